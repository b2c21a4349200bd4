# frozen_string_literal: true

require_relative "../round_cost"
require_relative "byte_count"
require_relative "slice_sizing"
require_relative "steady_state"
require_relative "turns"

module Rubylab
  module Run
    module Meters
      # How long a process should live, and how many rounds can run at once. Cheap code gets many short rounds, since
      # its noise lies between processes. Code that works its heap, or is slow to start, gets few long ones.
      class SlicePlan
        # @rbs @settings: Definition::Settings
        # @rbs @budget: Float
        # @rbs @by_variant: Hash[String, CallFigures]
        # @rbs @cores: Integer
        # @rbs @figures: Array[CallFigures]
        # @rbs @lanes: Integer
        # @rbs @has_long_lives: bool

        # The usual life of a process after its setup, and that of one which takes pages or sets off collections.
        LIFE_SECONDS = 0.08
        LIFE_SECONDS_WITH_HEAP = 0.5
        # Variants are alike if their objects and their times are within these factors. What the harness does to the
        # caches and to the heap then costs each of them about the same.
        ALIKE_OBJECTS = 1.25
        ALIKE_TIMES = 2
        # Code that allocates goes through its whole heap, which no lead-in refills. So unlike variants get longer
        # slices, as far as a life has room for so many.
        HEAP_SLICE_NS = 10_000_000.0
        HEAP_SLICES_PER_LIFE = 40
        LIFE_SHARE_FOR_MEMORY = 0.5
        # Where the peak is asked about, the slowest variant's untimed calls take this share of a round.
        ROUND_SHARE_FOR_PEAK = 0.25
        # A life is at least so many turns.
        TURNS_PER_LIFE = 8
        # A round is usually measured for so many times as long as it took to start, and at least as long as that.
        LIFE_PER_SETUP = 2
        MIN_MEASURE_SECONDS = 0.03
        # Short rounds are tried only where so many of them fit into a usual one.
        MIN_SHORT_ROUNDS_PER_ROUND = 1.3
        # Within the user's budget, lives are shortened to make room for this many rounds. Fewer leave t very wide.
        WANTED_ROUNDS = 6
        # Without interleaving, only more time averages out the machine's changes of speed.
        WHOLE_SCHEDULE_FACTOR = 2
        # MJIT runs a C compiler, and JRuby and TruffleRuby compile in tiers over seconds.
        SLOW_JIT_WARMUP_SECONDS = 3.0
        # More rounds at once would compete for the shared cache, and for the runner.
        MAX_LANES = 4
        # Further lanes are used only while all their workers together stay under this.
        MAX_BYTES_FOR_LANES = 1 << 30
        # A shorter run is a smoke test, and gains nothing from a second lane.
        MIN_BUDGET_FOR_LANES = 1.0
        NOMINAL_SECONDS_PER_VARIANT = 0.25

        # The machine has so many `cores`, and can hold so many `lanes` each to a core of its own. A benchmark that is
        # `one_of_many` sizes keeps its lives within its budget, even where the user has set none.
        #: (Hash[String, CallFigures], Definition::Settings, Float, cores: Integer, lanes: Integer, ?one_of_many: bool) -> void
        def initialize(by_variant, settings, budget, cores:, lanes:, one_of_many: false)
          @has_long_lives = settings.open_budget? && !one_of_many
          @settings = settings
          @budget = budget
          @by_variant = by_variant
          @figures = by_variant.values
          @cores = cores
          @lanes = usable_lanes(lanes)
        end

        #: () -> RoundCost
        def round_cost
          count = @figures.size
          warmups = @figures.sum(0.0) { |figures| warmup_seconds(figures) } #: Float
          start = setup_seconds + warmups + untimed_seconds
          least = start + (count * (first_call_seconds + min_measure_seconds))
          settled = start + (count * settle_seconds / SteadyState::MAX_WARMUP_SHARE)
          wanted = start + [count * life_seconds, LIFE_PER_SETUP * setup_seconds].max
          affordable = @has_long_lives ? wanted : [wanted, @budget * @lanes / WANTED_ROUNDS].min
          usual = [affordable, settled, least].max
          # A budget may cut a long warm-up short, so only the affordable part of a life is sure.
          sizing = sizing((usual - start) / count, (affordable - start) / count, short_round(usual))
          RoundCost.new(min_seconds: least, usual_seconds: usual, nominal_seconds: NOMINAL_SECONDS_PER_VARIANT * count,
                        sizing:, lanes: @lanes, elastic: true)
        end

        private

        # For processes that will live for so many seconds, and at least for the sure ones.
        #: (Float, Float, SliceSizing::ShortRound?) -> SliceSizing
        def sizing(seconds, sure_seconds, short_round)
          variants = @by_variant.transform_values { |figures| variant_sizing(figures) }
          schedule = @settings.whole? ? "whole" : "interleaved"
          SliceSizing.new(variants:, schedule:, alike: alike?, least_slice_ns: least_slice_ns(seconds),
                          memory_calls: memory_calls(sure_seconds), short_round:)
        end

        # Unlike variants need room for their longer slices, and a peak or a planned warm-up needs its calls.
        #: (Float) -> SliceSizing::ShortRound?
        def short_round(usual_seconds)
          return if !alike? || @settings.whole? || @settings.metric?("peak_memory")
          return if @figures.any? { |figures| warmup_seconds(figures).positive? }

          life = [LIFE_SECONDS, TURNS_PER_LIFE * turn_seconds, settle_seconds / SteadyState::MAX_WARMUP_SHARE].max.to_f
          turns = [@figures.size * life, setup_seconds].max.to_f
          short = SliceSizing::ShortRound.new(seconds: setup_seconds + turns, turn_seconds: turns)
          short if MIN_SHORT_ROUNDS_PER_ROUND * short.seconds <= usual_seconds
        end

        #: (CallFigures) -> SliceSizing::Variant
        def variant_sizing(figures)
          calls = (slice_ns / figures.call_ns).clamp(1.0, Turns::MAX_CALLS.to_f).round(1).to_f
          SliceSizing::Variant.new(calls:, block_setup_ns: figures.block_setup_ns,
                                   jit_calls: figures.jit_calls, warmup_seconds: warmup_seconds(figures),
                                   min_seconds: min_measure_seconds, jit: figures.jit, pin: !figures.slow_jit)
        end

        # As many as the slowest variant surely has time for.
        #: (Float) -> Integer
        def memory_calls(seconds)
          calls_in(@settings.metric?("peak_memory") ? peak_seconds : LIFE_SHARE_FOR_MEMORY * seconds)
        end

        #: (Float) -> Integer
        def calls_in(seconds)
          slowest_ns = [*@figures.map(&:call_ns), 1.0].max.to_f
          (seconds * 1e9 / slowest_ns).floor.clamp(1, Turns::MAX_CALLS)
        end

        #: () -> Float
        def peak_seconds = ROUND_SHARE_FOR_PEAK * @budget * @lanes / WANTED_ROUNDS

        # What UntimedPeaks takes of a round. It makes the calls twice.
        #: () -> Float
        def untimed_seconds
          return 0.0 unless @settings.metric?("peak_memory")

          calls = 2 * calls_in(peak_seconds)
          @figures.sum(0.0) { |figures| figures.start_seconds + (calls * figures.call_ns / 1e9) }
        end

        #: (Float) -> Float
        def least_slice_ns(seconds)
          return Turns::MIN_SLICE_NS if alike? || @figures.none?(&:uses_heap)

          (seconds * 1e9 / HEAP_SLICES_PER_LIFE).round.to_f.clamp(Turns::MIN_SLICE_NS, HEAP_SLICE_NS)
        end

        #: () -> bool
        def alike?
          objects = @figures.map(&:objects)
          times = @figures.map(&:call_ns)
          most_objects = (ALIKE_OBJECTS * objects.min.to_f) + ByteCount::STRAY_PER_CALL
          objects.max.to_f <= most_objects && times.max.to_f <= ALIKE_TIMES * times.min.to_f
        end

        #: () -> Float
        def slice_ns = Turns.slice_ns(@figures.map(&:call_ns), @figures.map(&:block_setup_ns).max.to_f)

        # For one process, on average.
        #: () -> Float
        def turn_seconds = @figures.sum(0.0) { |figures| [figures.call_ns, slice_ns].max } / @figures.size / 1e9

        #: (CallFigures) -> Float
        def warmup_seconds(figures) = @settings.warmup || (figures.slow_jit ? SLOW_JIT_WARMUP_SECONDS : 0.0)

        # The first call is always warm-up.
        #: () -> Float
        def first_call_seconds = @settings.warmup ? 0.0 : @figures.map(&:call_ns).max.to_f / 1e9

        #: () -> Float
        def settle_seconds = @settings.warmup ? 0.0 : [@figures.map(&:settle_ns).max.to_f / 1e9, first_call_seconds].max

        # A slow setup is never followed by a mere moment of measuring, unless the whole budget is one.
        #: () -> Float
        def min_measure_seconds
          after_setup = [setup_seconds, @budget / 2].min / @figures.size
          [[MIN_MEASURE_SECONDS, @budget / 2].min, turn_seconds, after_setup].max.to_f
        end

        #: () -> Float
        def life_seconds
          usual = @figures.any?(&:uses_heap) ? LIFE_SECONDS_WITH_HEAP : LIFE_SECONDS
          usual *= WHOLE_SCHEDULE_FACTOR if @settings.whole?
          [usual, TURNS_PER_LIFE * turn_seconds].max.to_f
        end

        # A round's setups run side by side, on the cores that its lane has.
        #: () -> Float
        def setup_seconds
          return @figures.sum(0.0, &:start_seconds) if @settings.whole?

          cores = @lanes > 1 ? 1 : @cores
          [@figures.map(&:start_seconds).max.to_f, @figures.sum(0.0, &:start_cpu_seconds) / cores].max
        end

        # Each lane is a core of its own. Code that waits may share what it waits for, so it gets one lane.
        #: (Integer) -> Integer
        def usable_lanes(most)
          return 1 if @settings.whole? || @budget < MIN_BUDGET_FOR_LANES
          return 1 if @figures.any?(&:waits) || @figures.any?(&:slow_jit)

          fitting = MAX_BYTES_FOR_LANES / [@figures.sum { |figures| figures.peak_memory.to_i }, 1].max
          [most, @settings.cores || MAX_LANES, fitting].min.to_i.clamp(1, nil)
        end
      end
    end
  end
end
