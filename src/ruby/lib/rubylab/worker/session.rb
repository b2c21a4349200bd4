# frozen_string_literal: true

require_relative "ballast"
require_relative "counters"
require_relative "probe"
require_relative "program"
require_relative "slice_server"
require_relative "stopwatch"

$LOAD_PATH.unshift(File.expand_path("../..", __dir__))

# Of the gem, a worker has only its payloads.
module Rubylab
  autoload :Payloads, File.expand_path("payloads.rb", __dir__)

  module Worker
    # Answers the runner's requests. They travel on two pipes of their own, so the code may print or read stdin.
    # What only a pilot needs is loaded only there, so that a round's heap is as near as can be to a plain Ruby's.
    class Session
      # @rbs @program: Program | Ips::ReportProgram
      # @rbs @requests: IO
      # @rbs @replies: IO
      # @rbs @stopwatch: Stopwatch
      # @rbs @counters: Counters
      # @rbs @examination: Examination
      # @rbs @observer: Observer
      # @rbs @watcher: Watcher
      # @rbs @slice_server: SliceServer
      # @rbs @work: call_loop
      # @rbs @own_calls: Integer
      # @rbs @ballast: Array[Array[String]]?

      #: (IO, IO) -> void
      def initialize(requests, replies)
        @requests = requests
        @replies = replies
        [requests, replies].each { |pipe| pipe.close_on_exec = true }
        @replies.sync = true
        @own_calls = 0
        @counters = Counters.new
        @stopwatch = Stopwatch.new(@counters)
        @slice_server = SliceServer.new(requests, replies, @stopwatch)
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
        reply(:error, [Probe.causes(e), variables_read])
      ensure
        exit!(0)
      end

      private

      #: (Symbol, Object?) -> void
      def reply(status, value)
        @replies.write(Marshal.dump([status, value]))
      end

      #: (job) -> void
      def prepare(job)
        watch_variables(job[:withheld])
        ballast = job[:ballast]
        @ballast = ballast && Ballast.draw(ballast[:seed], ballast[:max_bytes])
        @program = Program.new(job, @stopwatch)
        script = job[:script]
        return keep_fresh(job[:fresh]) unless script

        require_relative "ips/report_program"
        require_relative "ips/script"
        # The script is still inside Benchmark.ips while we serve, so what it set up around that block stays alive.
        Ips::Script.new(script).find do |entry|
          @program = Ips::ReportProgram.new(entry, script[:path], @stopwatch)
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

      #: (job, String) -> Array[String]
      def list_reports(job, folder)
        require_relative "ips/listing"
        watch_variables(job[:withheld])
        Ips::Listing.new(job[:script] || raise("this job has no script"), folder).run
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

      # The most that has been resident, once so many more calls are made.
      #: (Integer) -> Integer?
      def peak_after(calls)
        (@work ||= @program.loop).call(calls)
        Probe.peak_memory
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
