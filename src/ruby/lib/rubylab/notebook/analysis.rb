# frozen_string_literal: true

require_relative "../errors"
require_relative "../text"
require_relative "../toolchain/shell"
require_relative "analysis_process"
require_relative "display"

module Rubylab
  module Notebook
    # The way from Ruby to the Python package, where all statistics and figures live.
    module Analysis
      # The status for an `invalid` verdict is no failure here, since the output shows that verdict.
      ANSWERED = [0, 3].freeze #: Array[Integer]
      LOCK = Mutex.new #: Mutex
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

      # Lets Python import what these commands need, while we do something else.
      #: (*String) -> void
      def self.start(*commands)
        words = program
        @process ||= AnalysisProcess.new(words, PYTHON_ENV, commands) if words
      rescue SystemCallError => e
        raise Error, "cannot start #{words&.first}: #{e.message}"
      end

      # Waits until Python is idle, so that nothing is measured beside it.
      #: () -> void
      def self.await = @process && talk(&:await)

      # What `rubylab` gives for these arguments, of which the second is a file.
      #: (Array[String]) -> reply
      def self.ask(arguments)
        raise Error, advice(arguments.fetch(1)) unless program

        talk { |process| process.ask(arguments) }
      end

      # The standard output alone.
      #: (Array[String]) -> String
      def self.call(arguments)
        reply = ask(arguments)
        return reply[:output] if ANSWERED.include?(reply[:status])

        raise Error, Text.printable(reply[:errors]).sub(/\Ausage:.*: error: |\Arubylab: /m, "").strip
      end

      # For `inspect` and `to_html`, which show an error in place of raising it: there it would hang IRuby.
      #: (Array[String]) -> String
      def self.text(arguments)
        call(arguments)
      rescue Error, SystemCallError => e
        e.message
      end

      #: (Array[String]) -> String
      def self.html(arguments)
        call(arguments)
      rescue Error, SystemCallError => e
        "<pre>#{Text.html(e.message)}</pre>"
      end

      #: (Array[String], String, options) -> Display
      def self.report(inputs, destination, options)
        output = call(["report", *inputs, "--output=#{destination}", *flags(options)])
        destination = output.lines(chomp: true).fetch(-1) if options[:free_name]
        link = destination.b.gsub(%r{[^\w./-]}n) { |byte| format("%%%02X", byte.ord) }
        Display.new(%(Wrote <a href="#{link}">#{Text.html(destination)}</a>), "Wrote #{destination}")
      end

      #: (options) -> Array[String]
      def self.flags(options)
        options.select { |_, value| value }.map do |name, value|
          "--#{name.to_s.tr("_", "-")}#{"=#{Array(value).join(",")}" unless value == true}"
        end
      end

      # After an interrupt its answer would come too late, and be taken for the next one. So it is replaced.
      #: [Outcome] () { (AnalysisProcess) -> Outcome } -> Outcome
      def self.talk
        LOCK.synchronize do
          start
          process = @process || raise(Error, advice("RESULT"))
          @process = nil
          outcome = yield process
          @process = process
          outcome
        ensure
          process&.stop unless @process
        end
      end
      private_class_method :talk
    end
  end
end
