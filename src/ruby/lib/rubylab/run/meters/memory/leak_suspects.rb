# frozen_string_literal: true

require_relative "../../../errors"
require_relative "../../../processes/variant_failure"
require_relative "../../../support/clock"
require_relative "memory_watch"

module Rubylab
  module Run
    module Meters
      # The variants whose processes kept taking memory while they were timed. A young heap does that too, so each is
      # watched afterwards in a process of its own.
      class LeakSuspects
        # @rbs @budget: Float
        # @rbs @longest: Hash[String, Array[Integer]]
        # @rbs @named: Array[String]
        # @rbs @watched: Array[String]

        MIN_READINGS = 8
        # In each of the last two quarters of its longest life.
        MIN_GROWTH_BYTES = 65_536
        # A shorter run is a smoke test.
        MIN_BUDGET = 1.0
        # The watch takes the first share of the budget. While memory still grows it takes the second, or the seconds.
        SHARE = 0.03
        SHARE_WHILE_GROWING = 0.25
        SECONDS_WHILE_GROWING = 2.0

        #: (Float) -> void
        def initialize(budget)
          @budget = budget
          @longest = {}
          @named = []
          @watched = []
        end

        # `sizes` are those of one process, at even gaps.
        #: (String, Array[Integer]) -> void
        def note(variant, sizes)
          @longest[variant] = sizes if sizes.size > @longest[variant].to_a.size
        end

        #: (String) -> void
        def add(variant) = @named << variant

        # The block starts those that have not been watched yet, and hands them to `watch`. The times stand if it fails.
        #: (Array[Toolchain::Launch]) { (Array[Toolchain::Launch]) -> Array[Records::MemoryCurve] } -> Array[Records::MemoryCurve]
        def follow_up(launches)
          due = launches.select { |launch| launch.ruby.cruby? && suspect?(launch.name) }
          return [] if due.empty? || @budget < MIN_BUDGET

          @watched.concat(due.map(&:name))
          yield due
        rescue Error, Processes::VariantFailure
          []
        end

        #: (Array[_Watched]) -> Array[Records::MemoryCurve]
        def watch(processes)
          now = Support::Clock.now
          limit = now + [SHARE_WHILE_GROWING * @budget, SECONDS_WHILE_GROWING].max
          MemoryWatch.new(processes).run(now + (SHARE * @budget), limit)
        end

        private

        #: (String) -> bool
        def suspect?(variant)
          !@watched.include?(variant) && (@named.include?(variant) || grew?(@longest[variant].to_a))
        end

        #: (Array[Integer]) -> bool
        def grew?(sizes)
          return false if sizes.size < MIN_READINGS

          half, three_quarters, whole = [2, 3, 4].map { |quarters| sizes.fetch((sizes.size * quarters / 4) - 1) } #: [Integer, Integer, Integer]
          [three_quarters - half, whole - three_quarters].all? { |growth| growth >= MIN_GROWTH_BYTES }
        end
      end
    end
  end
end
