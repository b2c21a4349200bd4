# frozen_string_literal: true

require_relative "bare_session"
require_relative "counters"
require_relative "probe"
require_relative "program"
require_relative "slice_server"
require_relative "stopwatch"

module Rubylab
  module Worker
    # A session that can also time the code and look into it.
    # What only a pilot needs is loaded only there, so that a round's heap is as near as can be to a plain Ruby's.
    class Session < BareSession
      # @rbs @stopwatch: Stopwatch
      # @rbs @counters: Counters
      # @rbs @examination: Examination
      # @rbs @observer: Observer
      # @rbs @watcher: Watcher
      # @rbs @slice_server: SliceServer
      # @rbs @own_calls: Integer

      #: (IO, IO) -> void
      def initialize(requests, replies)
        super
        @own_calls = 0
        @counters = Counters.new
        @stopwatch = Stopwatch.new(@counters)
        @slice_server = SliceServer.new(requests, replies, @stopwatch)
      end

      private

      #: () -> _Instrument
      def instrument
        @stopwatch
      end

      #: (job, String) -> Array[String]
      def list_reports(job, folder)
        require_relative "scripts/listing"
        Scripts::Listing.new(script_of(job), folder).run
      end

      # Of the job's report, as the process finds it.
      #: (job, bool) -> void
      def trace_report(job, bytes)
        at_report(job) { |entry, path| Scripts::Trace.of(entry, path, bytes: bytes) }
      end

      # A loop of benchmark-driver is long enough for its first pass not to count.
      #: (job, bool) -> void
      def report_repeats?(job, bytes)
        is_loop = job.dig(:script, :place, :job, :passes).to_i > 1
        at_report(job) do |entry, path|
          entry.one_call.call if is_loop
          Scripts::Trace.repeats?(entry, path, bytes: bytes)
        end
      end

      # Replies with the block's value.
      #: (job) { (Scripts::Entry, String) -> Object } -> void
      def at_report(job)
        require_relative "scripts/script"
        require_relative "scripts/trace"
        Scripts::Trace.install
        script = script_of(job)
        Scripts::Script.new(script).find do |entry|
          reply(:ok, yield(entry, script[:path]))
          serve
        end
      end

      # It must be this process's first call.
      #: (bool) -> single_call
      def single_call(bytes)
        require_relative "scripts/single_call"
        Scripts::SingleCall.measure(bytes: bytes, &@program.one_call)
      end

      # The script gets the seed, and its variant's setup.
      #: (job) -> script_job
      def script_of(job)
        watch_variables(job[:withheld])
        Program.new(job, @stopwatch)
        job[:script] || raise("this job has no script")
      end

      #: () -> check
      def check
        require_relative "examination"
        @examination = Examination.new(@program)
        @examination.first_call
      end

      # The runner knows only of the calls in its slices.
      #: (Integer, Integer) -> changes
      def changes(calls_made, more_calls)
        @examination.later_calls(@own_calls + calls_made, more_calls)
      end

      # It must be this process's first call.
      #: () -> bool
      def memoised?
        require_relative "first_call"
        FirstCall.memoised?(@program, @counters, @stopwatch)
      end

      #: () -> fixed_costs
      def fixed_costs
        require_relative "fixed_costs"
        @counters.follow_jit(Probe.jit)
        jit_calls = @counters.jit_calls(Probe.jit)
        costs = FixedCosts.new(@stopwatch)
        floor_ns = costs.floor_ns(@program.empty_loop, jit_calls)
        block_setup_ns = @program.counted? ? costs.block_setup_ns(counting(@program.loop)) : 0.0
        { floor_ns: floor_ns, jit_calls: jit_calls, block_setup_ns: block_setup_ns }
      end

      #: (call_loop) -> call_loop
      def counting(work)
        lambda do |calls|
          @own_calls += calls
          work.call(calls)
        end
      end

      #: () -> slice_report
      def slices
        work = @program.loop
        @counters.follow_jit(Probe.jit)
        other_threads_before = @counters.other_threads_ns
        # A script may have forked, so the runner cannot know which process this is.
        reply(:ok, Process.pid)
        @slice_server.serve(work)
        { jit: Probe.jit, threads: Thread.list.size, peak_memory: Probe.peak_memory,
          other_threads_ns: other_threads_before && [@counters.other_threads_ns.to_i - other_threads_before, 0].max }
      end

      #: (Symbol, *Object) -> untyped
      def observe(request, *arguments)
        require_relative "observing/observer"
        @observer ||= Observer.new(@program, @counters)
        @observer.public_send(request, *arguments)
      end

      #: (Symbol, *Object) -> untyped
      def watch(request, *arguments)
        require_relative "memory/watcher"
        @watcher ||= Watcher.new(@program)
        @watcher.public_send(request, *arguments)
      end

      #: (String, source, bool) -> document_outcome
      def take_document(text, setup, as_text)
        require_relative "document_call"
        DocumentCall.outcome(@program, text, setup, as_text)
      end

      #: (String, source) -> Integer
      def time_document(text, setup)
        DocumentCall.time_afresh(@program, text, setup)
      end

      # Runs until the next request comes.
      #: () -> void
      def stay_busy
        require "io/wait"
        reply(:ok, nil)
        nil until @requests.wait_readable(0)
      end

      #: () -> state
      def state
        Probe.state
      end
    end
  end
end
