# frozen_string_literal: true

require "io/nonblock"
require "tempfile"
require_relative "../notes/failures"
require_relative "../notes/process_words"
require_relative "../support/paths"
require_relative "children"
require_relative "failure_report"
require_relative "variant_failure"

module Rubylab
  module Processes
    # Starts and stops one worker. WorkerChannel does the talking, over the two pipes that are opened here.
    class WorkerProcess
      # @rbs @log: File

      MAIN = File.join(Support::Paths::WORKER, "main.rb") #: String
      GEM_SETUP = File.join(Support::Paths::WORKER, "gem_setup.rb") #: String
      EXIT_WAIT_SECONDS = 10.0
      # Signals that come from outside. A crash raises others.
      KILLS = %w[KILL TERM HUP INT].freeze #: Array[String]

      attr_reader :variant #: String
      attr_reader :pid #: Integer
      attr_reader :requests, :replies #: IO

      # `ruby` is any command that runs a Ruby file, so a meter may put a tool such as valgrind before the interpreter.
      #: (String, env, Array[String], ?flags: Array[String], ?chdir: String) -> void
      def initialize(variant, env, ruby, flags: [], chdir: Dir.pwd)
        @variant = variant
        @log = Tempfile.create("rubylab-worker")
        worker_reads, requests = IO.pipe(binmode: true)
        replies, worker_writes = IO.pipe(binmode: true)
        @requests = requests
        @replies = replies
        # JRuby takes an empty non-blocking pipe for a closed one.
        [worker_reads, worker_writes].each { |pipe| pipe.nonblock = false }
        streams = { out: File::NULL, err: @log, 3 => worker_reads, 4 => worker_writes }
        @pid = Children.start(env, [*ruby, "-r#{GEM_SETUP}", *flags, MAIN], { **streams, chdir: chdir })
        [worker_reads, worker_writes].each(&:close)
      end

      # Why the worker has closed its pipes.
      #: () -> VariantFailure
      def death
        status = Children.wait(pid, EXIT_WAIT_SECONDS)
        signal = Notes::ProcessWords.ending_fields(status)[:signal]
        return VariantFailure.new(variant, Notes::Failures.killed(signal:)) if signal && KILLS.include?(signal)

        VariantFailure.new(variant, Notes::Failures.died(status: status, log: FailureReport.log_excerpt(@log.path)))
      end

      # Does not wait, so that several workers can free their memory at once. `stop` must follow.
      #: () -> void
      def kill = Children.signal(pid, "KILL")

      #: () -> void
      def stop
        return if @log.closed?

        Children.stop(pid)
        [requests, replies, @log].each(&:close)
        File.unlink(@log.path)
      end
    end
  end
end
