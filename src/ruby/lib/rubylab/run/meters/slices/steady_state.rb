# frozen_string_literal: true

module Rubylab
  module Run
    module Meters
      # Finds where a round's warm-up ended, by looking back over all its slices. From there on, every process's
      # compiling, page faults, GC share and time per call must have stopped changing. They need not be zero: code that
      # faults for ever is steady. All variants get the same end, so that they are compared over the same moments.
      class SteadyState
        # @rbs @logs: Hash[String, SliceLog]
        # @rbs @earliest: Integer
        # @rbs @turns: Integer

        # The ends that are tried, as shares of the round's time. If the last will not do, the round was too short.
        WARMUP_SHARES = [0.06, 0.12, 0.2, 0.3, 0.4, 0.5].freeze #: Array[Float]
        MAX_WARMUP_SHARE = 0.5
        WINDOWS = 6
        # A cost has changed if it moved by this share of a call's time, and by so many times its own noise.
        COST_TOLERANCE = 0.03
        NOISE_FACTOR = 2.6
        # The machine moves every time, so a time counts only against the other variants', or if it moved by half.
        RELATIVE_TIME_TOLERANCE = 0.05
        TIME_TOLERANCE = 0.5
        # Rough costs, which only decide whether a change is worth waiting for.
        NS_PER_FAULT = 2000
        NS_PER_GC = 1_000_000
        NS_PER_OBJECT = 20
        # With fewer collections than this, one more or less would decide their share.
        MIN_COLLECTIONS = 3
        # For its first collections a heap takes new pages at a steady rate, and then often stops. Faults count as a
        # lasting cost only once they have outlived so many.
        COLLECTIONS_OF_YOUNG_HEAP = 20
        LATE_COMPILING_SHARE = 0.02

        # The number of turns that are warm-up, and what had not settled by then, by variant.
        attr_reader :warmup_turns #: Integer
        attr_reader :unsettled #: Hash[String, Symbol]
        # The first of the ends that were tried at which the counters were steady, whatever the times did.
        attr_reader :counters_settled_turns #: Integer

        # No warm-up ends before the turn `earliest`. If it is `fixed`, it ends there.
        #: (Hash[String, SliceLog], Integer, fixed: bool) -> void
        def initialize(logs, earliest, fixed:)
          @logs = logs
          @turns = logs.values.fetch(0).size
          ends = fixed ? [earliest] : possible_ends(earliest)
          found = ends.to_h { |turn| [turn, unsettled_after(turn)] }
          @warmup_turns = ends.find { |turn| found.fetch(turn).empty? } || ends.fetch(-1)
          @unsettled = found.fetch(@warmup_turns)
          settled = ends.find { |turn| found.fetch(turn).values.all?(:time) } || @warmup_turns
          @counters_settled_turns = settled == ends.first ? 0 : settled
        end

        #: () -> bool
        def reached? = unsettled.empty?

        private

        #: (Integer) -> Array[Integer]
        def possible_ends(earliest)
          spent = 0
          times = Array.new(@turns) { |turn| spent += @logs.values.sum { |log| log.sum(:elapsed_ns, turn..turn) } }
          ends = WARMUP_SHARES.map { |share| (times.index { |time| time >= share * spent } || 0) + 1 }
          last = @turns - 1
          ends.map { |turn| turn.clamp([earliest, last].min, last) }.uniq
        end

        #: (Integer) -> Hash[String, Symbol]
        def unsettled_after(turn)
          count = @turns - turn
          # So few slices are calls of a second or so, each of which holds its own collections.
          windows = Array.new(count < WINDOWS ? 0 : WINDOWS) do |index|
            (turn + (count * index / WINDOWS))...(turn + (count * (index + 1) / WINDOWS))
          end
          @logs.transform_values { |log| cause(log, turn, windows) }.compact
        end

        #: (SliceLog, Integer, Array[Range[Integer]]) -> Symbol?
        def cause(log, turn, windows)
          return :jit if compiling?(log, turn)
          return if windows.empty? || windows.any? { |window| !log.own_ns(window).positive? }
          return :page_faults if faults_unsettled?(log, turn, windows)
          return :collections if too_few_collections?(log, turn)
          return :gc if changes?(windows.map { |window| gc_ns(log, window).fdiv(log.own_ns(window)) }, COST_TOLERANCE)

          :time if time_changes?(log, windows)
        end

        #: (SliceLog, Integer) -> bool
        def compiling?(log, turn)
          compiled = log[:compiled]
          return false unless compiled

          late = compiled.fetch(-1) - compiled.fetch([turn - 1, 0].max)
          late > LATE_COMPILING_SHARE * compiled.fetch(-1)
        end

        #: (SliceLog, Integer, Array[Range[Integer]]) -> bool
        def faults_unsettled?(log, turn, windows)
          shares = fault_shares(log, turn, windows)
          young = log[:gc_runs] && log.sum(:gc_runs, 0...turn) < COLLECTIONS_OF_YOUNG_HEAP
          (young && mean(shares) > COST_TOLERANCE) || changes?(shares, COST_TOLERANCE)
        end

        #: (SliceLog, Integer, Array[Range[Integer]]) -> Array[Float]
        def fault_shares(log, turn, windows)
          call_ns = log.own_ns(turn..).fdiv(log.sum(:calls, turn..))
          windows.map do |window|
            calls = log.sum(:calls, window) + log.sum(:lead_in, window)
            log.sum(:page_faults, window) * NS_PER_FAULT / (calls * call_ns)
          end
        end

        #: (SliceLog, Range[Integer?]) -> Integer
        def gc_ns(log, slices) = log[:gc_ns] ? log.sum(:gc_ns, slices) : log.sum(:gc_runs, slices) * NS_PER_GC

        # A lone major collection may be the last of the setup's, or the first of many. Only more time can tell.
        #: (SliceLog, Integer) -> bool
        def too_few_collections?(log, turn)
          majors = log[:major_gc_runs]
          return false unless majors

          matters = COST_TOLERANCE * log.own_ns(turn..)
          garbage_ns = log.sum(:allocations, turn..) * NS_PER_OBJECT
          return true if garbage_ns > matters && log.sum(:gc_runs, turn..) < MIN_COLLECTIONS

          late_majors = majors.fetch(-1) - majors.fetch([turn - 1, 0].max)
          longest_gc_ns = (turn...@turns).map { |slice| gc_ns(log, slice..slice) }.max.to_i
          late_majors.between?(1, MIN_COLLECTIONS - 1) && late_majors * longest_gc_ns > matters
        end

        #: (SliceLog, Array[Range[Integer]]) -> bool
        def time_changes?(log, windows)
          own = windows.map { |window| log_time(log, window) }
          relative = windows.map do |window|
            log_time(log, window) - mean(@logs.values.map { |each| log_time(each, window) })
          end
          changes?(relative, RELATIVE_TIME_TOLERANCE) || changes?(own, TIME_TOLERANCE)
        end

        #: (SliceLog, Range[Integer]) -> Float
        def log_time(log, window) = Math.log([log.own_ns(window), 1].max.fdiv(log.sum(:calls, window)))

        # Whether the first or the last third differs from the rest. The noise is the median step from one window to
        # the next, which a single large step does not raise. Steps that all go one way are a trend, and no noise.
        #: (Array[Float], Float) -> bool
        def changes?(values, tolerance)
          steps = values.each_cons(2).map { |pair| pair.fetch(1) - pair.fetch(0) }
          trend = steps.all?(&:positive?) || steps.all?(&:negative?)
          noise = trend ? 0.0 : steps.map(&:abs).sort.fetch(steps.size / 2)
          allowed = tolerance + (NOISE_FACTOR * noise)
          [WINDOWS / 3, 2 * WINDOWS / 3].any? { |cut| (mean(values.take(cut)) - mean(values.drop(cut))).abs > allowed }
        end

        #: (Array[Float]) -> Float
        def mean(values) = values.sum(0.0) / values.size
      end
    end
  end
end
