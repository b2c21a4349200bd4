# frozen_string_literal: true

require "io/nonblock"
require "tempfile"
require_relative "../notes/failures"
require_relative "../notes/process_words"
require_relative "../support/clock"
require_relative "../support/paths"
require_relative "children"
require_relative "failure_report"
require_relative "variant_failure"

module Rubylab
  module Processes
    # Starts and stops one worker. WorkerChannel does the talking, over the two pipes that are opened here.
    class WorkerProcess
      # @rbs @log: File
      # @rbs @parent: Parent?

      MAIN = File.join(Support::Paths::WORKER, "main.rb") #: String
      BARE_MAIN = File.join(Support::Paths::WORKER, "bare_main.rb") #: String
      GEM_SETUP = File.join(Support::Paths::WORKER, "gem_setup.rb") #: String
      EXIT_WAIT_SECONDS = 10.0
      # Signals that come from outside. A crash raises others.
      KILLS = %w[KILL TERM HUP INT].freeze #: Array[String]

      attr_reader :variant #: String
      attr_reader :pid #: Integer
      attr_reader :requests, :replies #: IO
      attr_reader :started_at #: Float
      # A forked worker is spared its parent's start. Zero for any other.
      attr_reader :spared_seconds #: Float

      # It is forked from the `parent` if that can be done, and otherwise started afresh.
      #: (String, Invocation, ?Parent?, ?main: String) -> void
      def initialize(variant, invocation, parent = nil, main: MAIN)
        @variant = variant
        @log = Tempfile.create("rubylab-worker")
        worker_reads, requests = IO.pipe(binmode: true)
        replies, worker_writes = IO.pipe(binmode: true)
        @requests = requests
        @replies = replies
        forked = parent.start(invocation, worker_reads, worker_writes, @log) if parent&.can_become?(invocation)
        @parent = forked && parent
        @spared_seconds = @parent&.start_seconds || 0.0
        @pid = forked || spawn(invocation, main, worker_reads, worker_writes)
        @started_at = Support::Clock.now
        [worker_reads, worker_writes].each(&:close)
      end

      # Why the worker has closed its pipes.
      #: () -> VariantFailure
      def death
        status = (@parent || Children).wait(pid, EXIT_WAIT_SECONDS)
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

        (@parent || Children).stop(pid)
        [requests, replies, @log].each(&:close)
        File.unlink(@log.path)
      end

      private

      #: (Invocation, String, IO, IO) -> Integer
      def spawn(invocation, main, worker_reads, worker_writes)
        # JRuby takes an empty non-blocking pipe for a closed one.
        [worker_reads, worker_writes].each { |pipe| pipe.nonblock = false }
        streams = { out: File::NULL, err: @log, 3 => worker_reads, 4 => worker_writes }
        command = [*invocation.ruby, "-r#{GEM_SETUP}", *invocation.flags, main]
        Children.start(invocation.env, command, { **streams, chdir: invocation.folder })
      end
    end
  end
end
