# frozen_string_literal: true

require_relative "../../../worker/program"
require_relative "slice_log"

module Rubylab
  module Run
    module Meters
      # In each turn every worker gets one slice, in random order and one at a time. All slices of a turn last about
      # equally long, so whatever the machine does in that moment it does to every variant.
      class Turns
        # @rbs @workers: Array[_Worker]
        # @rbs @random: Random
        # @rbs @block_setup_ns: Float
        # @rbs @least_ns: Float
        # @rbs @page_faults: Hash[String, Integer?]

        # Short slices cancel more of the machine's noise, but each pays for refilling the caches, and a slow call has
        # more to refill. So a slice lasts the geometric mean of the slowest call and this time.
        BALANCE_NS = 40_000_000.0
        MIN_SLICE_NS = 1_500_000.0
        # One turn in so many is so many times as long. Comparing the two kinds shows what the shortness costs.
        TURNS_PER_LONG_TURN = 24
        LONG_TURN_FACTOR = 8
        # Longer slices than this have nothing to refill that matters, and get no long turns.
        MAX_SHORT_SLICE_NS = 20_000_000.0
        # A quick variant is not kept running for as long as a call that takes more than this.
        MAX_SLICE_NS = 250_000_000.0
        LEAD_IN_SHARE = 0.1
        # Beyond this, refilling the caches is too small a part of one call to be worth a second call.
        NO_LEAD_IN_NS = 10_000_000
        # What a counted block does before its loop should be no more than one part in so many of a slice.
        SLICE_PER_BLOCK_SETUP = 100
        MAX_CALLS = 1 << 22
        # A slice has at most so many times the calls of the one before, in case that was unlike the rest.
        MAX_GROWTH = 16

        attr_reader :logs #: Hash[String, SliceLog]

        #: (Array[Float], Float, ?Float) -> Float
        def self.slice_ns(call_ns, block_setup_ns, least_ns = MIN_SLICE_NS)
          slowest = call_ns.max.to_f
          wanted = [Math.sqrt(slowest * BALANCE_NS), slowest, block_setup_ns * SLICE_PER_BLOCK_SETUP].max.to_f
          wanted.clamp(least_ns, MAX_SLICE_NS)
        end

        #: (Float, Float) -> Integer
        def self.lead_in(call_ns, slice_ns)
          return 0 if call_ns >= NO_LEAD_IN_NS

          (slice_ns * LEAD_IN_SHARE / [call_ns, slice_ns / MAX_CALLS].max).round.clamp(1, MAX_CALLS)
        end

        # `block_setup_ns` has an entry for each variant. Slices last for `least_ns` or more, on average.
        #: (Array[_Worker], Hash[String, Float], Random, ?least_ns: Float) -> void
        def initialize(workers, block_setup_ns, random, least_ns: MIN_SLICE_NS)
          @least_ns = least_ns
          @workers = workers
          @random = random
          @block_setup_ns = block_setup_ns.values.max.to_f
          @logs = workers.to_h { |worker| [worker.variant, SliceLog.new(0.0, block_setup_ns.fetch(worker.variant))] }
          @page_faults = workers.to_h { |worker| [worker.variant, worker.page_faults] }
        end

        #: () -> Integer
        def count = logs.values.fetch(0).size

        #: () -> void
        def take_single_calls = @workers.each { |worker| slice(worker, calls: 1, lead_in: 0, long: false) }

        # The length varies, so that no periodic cost can fall in step with the lead-in.
        #: () -> void
        def take
          usual_ns = Turns.slice_ns(logs.values.map(&:call_ns), @block_setup_ns, @least_ns)
          long = usual_ns <= MAX_SHORT_SLICE_NS && @random.rand(TURNS_PER_LONG_TURN).zero?
          slice_ns = usual_ns * (0.5 + @random.rand) * (long ? LONG_TURN_FACTOR : 1)
          @workers.shuffle(random: @random).each do |worker|
            log = logs.fetch(worker.variant)
            calls = calls_in(log, slice_ns)
            slice(worker, calls:, lead_in: lead_in_for(log, calls, usual_ns), long:)
          end
        end

        private

        # The VM allocates caches for the unrolled part of the loop when that first runs, which must be in a lead-in.
        #: (SliceLog, Integer, Float) -> Integer
        def lead_in_for(log, calls, usual_ns)
          return 0 if @block_setup_ns.positive?

          unrolled = Worker::Program::UNROLLED_CALLS
          usual = [Turns.lead_in(log.call_ns, usual_ns), calls].min
          calls >= unrolled && log[:calls].to_a.all? { |earlier| earlier < unrolled } ? [usual, unrolled].max : usual
        end

        #: (SliceLog, Float) -> Integer
        def calls_in(log, slice_ns)
          last = log[:calls]&.last
          return 1 unless last

          fitting = log.call_ns.positive? ? (slice_ns / log.call_ns).round : MAX_CALLS
          fitting.clamp(1, [last * MAX_GROWTH, MAX_CALLS].min)
        end

        #: (_Worker, calls: Integer, lead_in: Integer, long: bool) -> void
        def slice(worker, calls:, lead_in:, long:)
          reading = worker.slice(lead_in, calls)
          before = @page_faults[worker.variant]
          after = @page_faults[worker.variant] = worker.page_faults
          page_faults = before && ((after || before) - before)
          logs.fetch(worker.variant).add(reading, calls:, lead_in:, long: long ? LONG_TURN_FACTOR : 0, page_faults:)
        end
      end
    end
  end
end
