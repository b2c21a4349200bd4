# frozen_string_literal: true

require_relative "calibration"
require_relative "canonical"
require_relative "heap"
require_relative "probe"
require_relative "program"
require_relative "stopwatch"

$LOAD_PATH.unshift(File.expand_path("../..", __dir__))

# Of the gem, a worker has only its payloads.
module Rubylab
  autoload :Payloads, File.expand_path("payloads.rb", __dir__)

  module Worker
    # Answers the runner's requests. They travel on two pipes of their own, so the code may print or read stdin.
    class Session
      # @rbs @program: Program | IpsProgram
      # @rbs @requests: IO
      # @rbs @replies: IO
      # @rbs @stopwatch: Stopwatch

      EMPTY_LOOP_NS = 3_000_000
      # An input that has gained fewer bytes than this, such as a counter, has not grown.
      MIN_GROWTH_BYTES = 16

      #: (IO, IO) -> void
      def initialize(requests, replies)
        @requests = requests
        @replies = replies
        [requests, replies].each { |pipe| pipe.close_on_exec = true }
        @replies.sync = true
        @stopwatch = Stopwatch.new
      end

      # Ends with `exit!`, so that the code's `at_exit` hooks never run.
      #: () -> void
      def serve
        until @requests.eof?
          name, *arguments = Marshal.load(@requests) # rubocop:disable Security/MarshalLoad -- from our own runner
          reply(:ok, __send__(name, *arguments))
        end
      rescue Exception => e # rubocop:disable Lint/RescueException -- `exit` and SyntaxError are findings too
        reply(:error, Probe.causes(e))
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
        @program = Program.new(job)
        script = job[:script]
        return unless script

        require_relative "ips_program"
        # The script is still inside Benchmark.ips while we serve, so what it set up around that block stays alive.
        IpsProgram.find(script, job[:gems]) do |program|
          @program = program
          reply(:ok, nil)
          serve
        end
      end

      #: (String, Array[String]) -> Array[ips_block]
      def list_reports(path, gems)
        require_relative "ips_program"
        IpsProgram.list(path, gems)
      end

      #: () -> check
      def check
        input = Canonical.text(@program.inputs)
        { input: input, output: Canonical.text(@program.value) }
      end

      #: (Integer, bool) -> calibration
      def calibrate(max_ns, may_prefault)
        before = input_sizes
        settling = Calibration.of(@program.loop, max_ns, may_prefault)
        grown = input_sizes.select { |name, size| before[name] && size > before[name] + MIN_GROWTH_BYTES }
        floor_ns = Calibration.new(@program.empty_loop, EMPTY_LOOP_NS).call_ns
        { settling: settling, floor_ns: floor_ns, grown_inputs: grown.keys }
      end

      #: () -> Hash[String, Integer]
      def input_sizes
        @program.inputs.map { |name, value| [name, Canonical.size(value)] }.to_h
      end

      # Times one slice per order of 8 bytes, until an order for no calls. Nothing here allocates, so the only
      # garbage in the process is the code's own.
      #: (bool) -> slice_report
      def slices(prefault)
        order = String.new
        loop_to_time = @program.loop
        Heap.prepare(prefault)
        reply(:ok, nil)
        while @requests.read(8, order) && (calls = number(order, 4)).positive?
          @stopwatch.slice(loop_to_time, number(order, 0), calls)
          @replies.syswrite(".")
        end
        { readings: @stopwatch.readings, jit: Probe.jit, threads: Thread.list.size, peak_memory: Probe.peak_memory }
      end

      #: (String, Integer) -> Integer
      def number(bytes, at)
        (bytes.getbyte(at).to_i << 24) | (bytes.getbyte(at + 1).to_i << 16) | (bytes.getbyte(at + 2).to_i << 8) |
          bytes.getbyte(at + 3).to_i
      end

      #: (Integer, Integer) -> Float
      def spin(batch, nanoseconds)
        require_relative "sampling"
        Sampling.spin(@program.loop, batch, nanoseconds)
      end

      #: (Array[String], Integer, Integer) -> ruby_profile
      def ruby_frames(stackprof_path, batch, nanoseconds)
        $LOAD_PATH.unshift(*stackprof_path)
        Sampling.ruby_frames(@program.loop, batch, nanoseconds)
      end

      #: () -> state
      def state
        Probe.state
      end
    end
  end
end
