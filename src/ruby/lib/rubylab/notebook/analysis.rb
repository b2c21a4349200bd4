# frozen_string_literal: true

require "open3"
require_relative "../errors"
require_relative "../text"
require_relative "../toolchain/shell"

module Rubylab
  module Notebook
    # The way from Ruby to the Python package, where all statistics and figures live.
    module Analysis
      # The status for an `invalid` verdict is no failure here, since the output shows that verdict.
      ANSWERED = [0, 3].freeze #: Array[Integer]
      PYTHON_ENV = { "PYTHONUTF8" => "1" }.freeze #: Hash[String, String]

      #: () -> String?
      def self.command = ENV.fetch("RUBYLAB_COMMAND") { Toolchain::Shell.which("rubylab") }

      # The words that start it. `rubylab run` names its own Python, since the command may not be on PATH.
      #: () -> Array[String]?
      def self.program
        python = ENV.fetch("RUBYLAB_PYTHON", nil)
        python ? [python, "-P", "-m", "rubylab"] : command&.then { |path| [path] }
      end

      #: (String) -> String
      def self.advice(arguments)
        "The verdict comes from rubylab's Python package, which is not on PATH. Install it (`pip install .` or " \
          "`make setup` in a checkout of rubylab), here or on another machine, and run: rubylab compare #{arguments}"
      end

      # Returns the standard output of `rubylab` with these arguments, of which the second is a file.
      #: (Array[String]) -> String
      def self.call(arguments)
        executable, *words = program
        raise Error, advice(arguments.fetch(1)) unless executable

        output, errors, status = Open3.capture3(PYTHON_ENV, [executable, executable], *words, *arguments) # steep:ignore
        raise Error, Text.printable(errors).strip unless ANSWERED.include?(status.exitstatus)

        Text.utf8(output)
      end
    end
  end
end
