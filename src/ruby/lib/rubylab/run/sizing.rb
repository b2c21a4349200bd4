# frozen_string_literal: true

require_relative "../notes/study"
require_relative "../processes/variant_failure"
require_relative "scout"

module Rubylab
  module Run
    # Chooses the sizes at which a benchmark with a `scale:` is measured. It climbs the range until a call takes too
    # long, and an advisor then adds sizes where curves cross or bend. The rounds come later and are all fresh, so the
    # choice cannot bias them.
    class Sizing
      # @rbs @benchmark: Definition::Benchmarks::Base
      # @rbs @scale: Definition::Benchmarks::Scale
      # @rbs @launches: Array[Toolchain::Launch]
      # @rbs @settings: Definition::Settings
      # @rbs @scout: Scout
      # @rbs @looks: Array[look]
      # @rbs @limits: Hash[Symbol, Float]
      # @rbs @telling_size: Integer?
      # @rbs @last_fitting: look?

      # A call may take this share of a size's budget, which leaves room for six rounds of a few calls. Under valgrind
      # it takes a hundred times as long.
      CALL_SHARE = 1.0 / 15
      COUNTED_CALL_SHARE = 1.0 / 150
      # Code that is slow from the start may still grow by this factor.
      MIN_GROWTH = 10
      # A round has several processes, and several rounds run at once.
      MAX_MORE_BYTES = 256_000_000.0
      # A call that is over its limit by this factor is not waited for.
      PATIENCE = 10
      MIN_TIMEOUT = 2.0
      # A climb that ends within this factor of its start tries so many sizes below the one that was too large.
      SHORT_CLIMB = 8
      STEPS_BACK = 2
      SIZES_OF_A_COUNT = 6
      # Rough times that differ by this factor say which variant is the slowest.
      BEHIND = 1.25

      # Why the sizes end before the range does. Nil if they do not.
      attr_reader :note #: Notes::Note?

      #: (Definition::Benchmarks::Base, Definition::Benchmarks::Scale, Array[Toolchain::Launch], Definition::Settings) -> void
      def initialize(benchmark, scale, launches, settings)
        @benchmark = benchmark
        @scale = scale
        @launches = launches
        @settings = settings
        @scout = Scout.new(benchmark, settings)
        @looks = []
        @limits = {}
      end

      # Shards must agree on their sizes, and a count takes long for each, so neither gets any that are added.
      #: (_Advisor?) -> Array[Integer]
      def sizes(advisor)
        reached = @scale.with(to: climb)
        round = @settings.counts? ? reached.sizes(SIZES_OF_A_COUNT) : reached.sizes
        may_add = round.size > 1 && !@settings.sharded? && !@settings.counts?
        chosen = advisor && may_add ? refined(round, advisor) : round
        chosen | [@telling_size].compact
      end

      private

      # Returns the largest size that can be measured.
      #: () -> Integer
      def climb
        fitting = @scale.steps.take_while { |size| fits?(size) }
        largest = fitting.last || @scale.from
        too_large = @scale.steps[fitting.size]
        STEPS_BACK.times do
          break if too_large.nil? || too_large - largest < 2 || largest > SHORT_CLIMB * @scale.from

          middle = Math.sqrt(largest * too_large).round
          fits?(middle) ? largest = middle : too_large = middle
        end
        largest
      end

      #: (Integer) -> bool
      def fits?(size)
        look = @scout.look([size], @launches, timeout)
        @looks << look
        slowest = look[:times].fetch(0).max_by { |rough| rough[:seconds].min.to_f } #: rough
        costs = { call: slowest[:seconds].min.to_f, setup: @scout.setup_seconds, memory: @scout.peak_memory.to_f }
        @limits = limits_from(costs) if @limits.empty?
        cost = costs.keys.find { |name| costs.fetch(name) > @limits.fetch(name) }
        @last_fitting = look unless cost
        stop_at(size, cost, slowest[:variant]) if cost
        @telling_size = size if cost && behind?(look, slowest[:variant]) && !behind?(@last_fitting, slowest[:variant])
        cost.nil?
      rescue Processes::VariantFailure => e
        take_failure(size, e)
        false
      end

      #: (Hash[Symbol, Float]) -> Hash[Symbol, Float]
      def limits_from(first)
        budget = @settings.budget_for(@benchmark)
        share = @settings.metric?("instructions") ? COUNTED_CALL_SHARE : CALL_SHARE
        { call: [share * budget, MIN_GROWTH * first.fetch(:call)].max,
          setup: (2 * first.fetch(:setup)) + [budget, 1.0].max, memory: first.fetch(:memory) + MAX_MORE_BYTES }
      end

      #: () -> Float
      def timeout = @limits.empty? ? @settings.timeout : [PATIENCE * @limits.fetch(:call), MIN_TIMEOUT].max

      # Whether it is clearly slower than all the others. A size at which a variant first falls behind is measured
      # although it is over a limit, or the smaller sizes alone would pass a gate.
      #: (look?, String) -> bool
      def behind?(look, variant)
        return false unless look

        seconds = look[:times].fetch(0).to_h { |rough| [rough[:variant], rough[:seconds].min.to_f] }
        others = seconds.except(variant).values
        others.any? && seconds.fetch(variant) > BEHIND * others.max.to_f
      end

      # A size at which only some variants fail is measured, so that the result says so. The first is in any case. A
      # hang of one that was behind already only means that it has grown too slow.
      #: (Integer, Processes::VariantFailure) -> void
      def take_failure(size, failure)
        return if size == @scale.from

        hangs = failure.note.code == :hang
        is_news = !(hangs && behind?(@last_fitting, failure.variant))
        others = @launches.reject { |launch| launch.name == failure.variant }
        @telling_size = size if is_news && others.any? { |launch| works?(size, launch) }
        return stop_at(size, :call, failure.variant) if hangs

        @note = Notes::Study.fails_from_size(parameter: @scale.parameter, size:, variant: failure.variant,
                                             cause: failure.note)
      end

      #: (Integer, Toolchain::Launch) -> bool
      def works?(size, launch)
        @scout.look([size], [launch], timeout)
        true
      rescue Processes::VariantFailure
        false
      end

      #: (Integer, Symbol, String) -> void
      def stop_at(size, cost, variant)
        @note = Notes::Study.too_large(parameter: @scale.parameter, size:, variant:, cost: cost.to_s,
                                       limit: @limits.fetch(cost).round(3))
      end

      #: (Array[Integer], _Advisor) -> Array[Integer]
      def refined(round, advisor)
        advice = advisor.advise_sizes(round, @looks)
        while (sizes = advice[:look])
          @looks << look_if_possible(sizes)
          advice = advisor.advise_sizes(round, @looks)
        end
        advice[:sizes] || round
      end

      # Code may fail at sizes between those that worked, such as odd ones. The advisor then learns nothing there.
      #: (Array[Integer]) -> look
      def look_if_possible(sizes)
        @scout.look(sizes, @launches, timeout)
      rescue Processes::VariantFailure
        { sizes:, times: [] }
      end
    end
  end
end
