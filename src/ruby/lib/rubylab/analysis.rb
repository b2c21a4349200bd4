# frozen_string_literal: true

require "open3"
require_relative "toolchain/shell"

module Rubylab
  # The way from Ruby to the Python package, where all statistics and figures live.
  module Analysis
    #: () -> String?
    def self.command = ENV.fetch("RUBYLAB_COMMAND") { Toolchain::Shell.which("rubylab") }

    #: (String) -> String
    def self.advice(path)
      "The verdict comes from rubylab's Python package, which is not on PATH. Install it (`pip install .` or " \
        "`make setup` in a checkout of rubylab), here or on another machine, and run: rubylab compare #{path}"
    end

    # Exit status 3 only says that a verdict is `invalid`, which the output shows.
    #: (Array[String]) -> String
    def self.call(arguments)
      program = command or raise Error, advice(arguments.fetch(1))
      output, errors, status = Open3.capture3({ "PYTHONUTF8" => "1" }, [program, program], *arguments) # steep:ignore
      [0, 3].include?(status.exitstatus) ? Text.utf8(output) : raise(Error, Text.printable(errors).strip)
    end
  end
end
