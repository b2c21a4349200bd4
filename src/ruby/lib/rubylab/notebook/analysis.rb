# frozen_string_literal: true

require_relative "../errors"
require_relative "../processes/link"
require_relative "../support/progress"
require_relative "../text"
require_relative "../toolchain/shell"
require_relative "display"
require_relative "python_process"

module Rubylab
  module Notebook
    # Calls the Python package, where all statistics and figures live. Its services.py lists what can be asked.
    module Analysis
      LOCK = Mutex.new #: Mutex

      # The one thing that the package may ask of us while it works: to show a line of progress.
      class Announcements
        # @rbs @progress: Support::Progress

        #: (Support::Progress) -> void
        def initialize(progress)
          @progress = progress
        end

        #: (String, json_object) -> nil
        def answer(_name, arguments)
          @progress.say(arguments.fetch(:text))
          nil
        end
      end

      # Where the package started us, it is the one that answers.
      #: (Processes::Link) -> void
      def self.use(link) = @parent = link

      #: () -> bool
      def self.available? = !(@parent || command).nil?

      #: (String) -> String
      def self.advice(arguments)
        "The verdict comes from rubylab's Python package, which is not on PATH. Install it (`pip install .` or " \
          "`make setup` in a checkout of rubylab), here or on another machine, and run: rubylab compare #{arguments}"
      end

      # Lets Python import what it needs to judge, or to draw too, while we do something else.
      #: (?drawing: bool) -> void
      def self.prepare(drawing: false)
        talk("RESULT") { |link| link.start("prepare", { drawing: }) } if available? && !@process
      end

      # Waits until Python is idle, so that nothing is measured beside it.
      #: () -> void
      def self.await = (@parent || @process) && talk("RESULT", &:finish)

      #: (String, **untyped) -> untyped
      def self.call(name, **arguments) = talk(arguments.fetch(:path, "RESULT")) { |link| link.call(name, arguments) }

      # For `inspect` and `to_html`, which show an error in place of raising it: there it would hang IRuby.
      #: (String, **untyped) -> String
      def self.text(name, **arguments)
        call(name, **arguments)
      rescue Error, SystemCallError => e
        e.message
      end

      #: (String, **untyped) -> String
      def self.html(name, **arguments)
        call(name, **arguments)
      rescue Error, SystemCallError => e
        "<pre>#{Text.html(e.message)}</pre>"
      end

      # With `free_name`, a destination that another comparison's report has taken gets a number.
      #: (Array[String], String, options, ?free_name: bool) -> Display
      def self.report(inputs, destination, options, free_name: false)
        Display.of(call("report", inputs:, destination:, options:, free_name:))
      end

      # For a call that takes long, and says meanwhile what it is doing.
      #: (Support::Progress, String, **untyped) -> untyped
      def self.call_showing(progress, name, **arguments)
        call_serving(Announcements.new(progress), name, **arguments)
      ensure
        progress.finish
      end

      # For a call during which the package has us work.
      #: (Processes::_Services, String, **untyped) -> untyped
      def self.call_serving(services, name, **arguments)
        talk("RESULT") { |link| link.call(name, arguments, services) }
      end

      #: () -> String?
      def self.command = Toolchain::Shell.which("rubylab")

      #: [Outcome] (String) { (Processes::Link) -> Outcome } -> Outcome
      def self.talk(path, &)
        LOCK.synchronize do
          parent = @parent
          parent ? yield(parent) : with_process(@process || PythonProcess.new(command || raise(Error, advice(path))), &)
        end
      end

      # After an interrupt its answer would come too late, and be taken for the next one. So it is replaced.
      #: [Outcome] (PythonProcess) { (Processes::Link) -> Outcome } -> Outcome
      def self.with_process(process)
        @process = nil
        outcome = yield process.link
        @process = process
        outcome
      rescue Processes::Link::Closed
        raise Error, "rubylab's Python package has stopped: #{process.last_words}"
      rescue Error
        @process = process
        raise
      ensure
        process.stop unless @process
      end
      private_class_method :command, :talk, :with_process
    end
  end
end
