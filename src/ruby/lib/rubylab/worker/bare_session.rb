# frozen_string_literal: true

require_relative "ballast"
require_relative "program"

$LOAD_PATH.unshift(File.expand_path("../..", __dir__))

# Of the gem, a worker has only its payloads.
module Rubylab
  autoload :Payloads, File.expand_path("payloads.rb", __dir__)

  module Worker
    # Answers the runner's requests. They travel on two pipes of their own, so the code may print or read stdin.
    # This one only sets the code up and calls it. Every method that a worker loads takes slots of the heap, which
    # would otherwise hold the code's garbage, and so lowers its peak.
    class BareSession
      # @rbs @program: Program | Scripts::ReportProgram
      # @rbs @requests: IO
      # @rbs @replies: IO
      # @rbs @work: call_loop
      # @rbs @ballast: Array[Array[String]]?

      #: (IO, IO) -> void
      def initialize(requests, replies)
        @requests = requests
        @replies = replies
        [requests, replies].each { |pipe| pipe.close_on_exec = true }
        @replies.sync = true
      end

      # Ends with `exit!`, so that the code's `at_exit` hooks never run.
      #: () -> void
      def serve
        until @requests.eof?
          name, *arguments = Marshal.load(@requests) # rubocop:disable Security/MarshalLoad -- from our own runner
          reply(:ok, __send__(name, *arguments))
        end
      rescue SignalException => e
        # It came from outside and is no fault of the code, so the runner must see the signal itself.
        Signal.trap(e.signo, "SYSTEM_DEFAULT")
        Process.kill(e.signo, Process.pid)
      rescue Exception => e # rubocop:disable Lint/RescueException -- `exit` and SyntaxError are findings too
        require_relative "probe"
        reply(:error, [Probe.causes(e), variables_read])
      ensure
        exit!(0)
      end

      # The loop pauses its instrument for each `before_each`, and here there is nothing to pause.
      #: () -> void
      def pause; end

      #: () -> void
      def resume; end

      private

      #: () -> _Instrument
      def instrument
        self
      end

      #: (Symbol, Object?) -> void
      def reply(status, value)
        @replies.write(Marshal.dump([status, value]))
      end

      #: (job) -> void
      def prepare(job)
        watch_variables(job[:withheld])
        ballast = job[:ballast]
        @ballast = ballast && Ballast.draw(ballast[:seed], ballast[:max_bytes])
        @program = Program.new(job, instrument)
        script = job[:script]
        return keep_fresh(job[:fresh]) unless script

        require_relative "scripts/report_program"
        require_relative "scripts/script"
        # The script is still inside its block of reports while we serve, so what it set up around that stays alive.
        Scripts::Script.new(script).find do |entry|
          @program = Scripts::ReportProgram.new(entry, script[:path], instrument)
          keep_fresh(job[:fresh])
          reply(:ok, nil)
          serve
        end
      end

      #: (Hash[String, Symbol]) -> void
      def keep_fresh(changes)
        @program.keep_fresh(changes) unless changes.empty?
        nil
      end

      #: (Array[String]) -> void
      def watch_variables(withheld)
        return if withheld.empty?

        require_relative "env_watch"
        EnvWatch.start(withheld)
      end

      # Those of the withheld variables that the code has asked for.
      #: () -> Array[String]
      def variables_read
        Worker.const_defined?(:EnvWatch, false) ? EnvWatch::READ : []
      end

      # Returns the id of the process that made the calls, since a script may have forked.
      #: (Integer) -> Integer
      def run(calls)
        (@work ||= @program.loop).call(calls)
        Process.pid
      end
    end
  end
end
