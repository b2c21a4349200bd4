# frozen_string_literal: true

require_relative "../definition/benchmarks/in_worker"
require_relative "../notes/sides"
require_relative "../notes/study"
require_relative "../notes/work"
require_relative "../processes/parallel"
require_relative "../processes/variant_failure"
require_relative "../support/clock"
require_relative "../toolchain/sides/differences"
require_relative "../toolchain/unusable"
require_relative "agreement"
require_relative "changed_inputs"
require_relative "known_pilots"
require_relative "meters/pilot"
require_relative "planner"
require_relative "preparation"
require_relative "records/check"
require_relative "records/plan"
require_relative "records/problem"

module Rubylab
  module Run
    # Pilots each variant of one benchmark under each seed, compares the pilots, and fixes the number of rounds.
    class Preparer
      # @rbs @benchmark: Definition::Benchmarks::Base
      # @rbs @meter: Meters::Meter
      # @rbs @launches: Array[Toolchain::Launch]
      # @rbs @settings: Definition::Settings
      # @rbs @spare_seconds: Float
      # @rbs @known: KnownPilots
      # @rbs @checks: Array[Records::Check]
      # @rbs @problems: Array[Records::Problem]

      # A plan that needs more than this multiple of the budget earns a warning.
      MAX_OVERRUN = 1.25

      # Two variants are needed for a comparison, unless the benchmark never had more than one.
      #: (Integer, Integer) -> bool
      def self.enough_variants?(left, planned) = left >= [planned, 2].min

      # The plan may take the `spare_seconds` beyond its budget, if it needs them.
      #: (Definition::Benchmarks::Base, Meters::Meter, Array[Toolchain::Launch], Definition::Settings, ?spare_seconds: Float, ?known: KnownPilots) -> void
      def initialize(benchmark, meter, launches, settings, spare_seconds: 0.0, known: KnownPilots.new)
        @known = known
        @spare_seconds = spare_seconds + settings.spare_for(benchmark)
        @benchmark = benchmark
        @meter = meter
        @launches = launches
        @settings = settings
        @checks = []
        @problems = []
      end

      #: () -> Preparation
      def call
        start = Support::Clock.now
        @benchmark.fresh_inputs = nil if @benchmark.is_a?(Definition::Benchmarks::InWorker) # steep:ignore
        pilots_by_seed = @settings.seeds.map { |seed| pilot_all(seed) }
        @benchmark.notes.each { |note| add_problem(note) }
        note_fresh_inputs
        warn_of_identical_variants
        warn_of_unreached_changes
        add_problem(Notes::Study.seeds_ignored) if seeds_ignored?(pilots_by_seed)
        pilots = pilots_by_seed.fetch(0).select { |pilot| valid_launches.include?(pilot.launch) }
        plan = plan(pilots, Support::Clock.now - start)
        Preparation.new(checks: @checks, problems: @problems.uniq(&:message), plan: plan)
      end

      private

      #: () -> Float
      def budget = @settings.budget_for(@benchmark)

      #: () -> Array[Toolchain::Launch]
      def valid_launches
        failed = @problems.select(&:invalid?).map(&:variant)
        @launches.reject { |launch| failed.include?(launch.name) }
      end

      #: (Notes::Note, ?variant: String?) -> void
      def add_problem(note, variant: nil)
        @problems << Records::Problem.new(note, benchmark: @benchmark.name, variant:)
      end

      #: (Integer) -> Array[Meters::Pilot]
      def pilot_all(seed)
        outcomes = try_pilots(seed)
        outcomes = try_pilots(seed) if start_refreshing?(outcomes)
        pilots = outcomes.grep(Meters::Pilot) #: Array[Meters::Pilot]
        failures = outcomes.grep(Processes::VariantFailure) #: Array[Processes::VariantFailure]
        if pilots.empty? && failures.any? && failures.all?(&:bad_input?)
          raise Toolchain::Unusable.of_note(@benchmark.to_s, failures.fetch(0).note, failures.map(&:variant))
        end

        failures.each { |failure| add_problem(failure.note, variant: failure.variant) }
        pilots.each do |pilot|
          @checks << Records::Check.new(pilot, benchmark: @benchmark.name, seed: seed)
          pilot.warnings.each { |note| add_problem(note, variant: pilot.variant) }
        end
        @problems.concat(Agreement.new(@benchmark).problems(pilots))
        pilots
      end

      #: (Integer) -> Array[Meters::Pilot | Processes::VariantFailure]
      def try_pilots(seed)
        Processes::Parallel.map(valid_launches, @meter.starts_at_once) { |launch| try_pilot(launch, seed) }
      end

      # Every variant then has its inputs put back, so that stopping the clock costs each of them the same.
      #: (Array[Meters::Pilot | Processes::VariantFailure]) -> bool
      def start_refreshing?(outcomes)
        benchmark = @benchmark
        changed = outcomes.grep(ChangedInputs) #: Array[ChangedInputs]
        return false unless changed.any? && benchmark.is_a?(Definition::Benchmarks::InWorker)

        benchmark.fresh_inputs = changed.map(&:inputs).reduce(:merge)
        true
      end

      #: () -> void
      def note_fresh_inputs
        benchmark = @benchmark
        return unless benchmark.is_a?(Definition::Benchmarks::InWorker) && benchmark.fresh_inputs.any?
        return if @problems.any? { |problem| problem.note.code == :input_changed }

        add_problem(Notes::Work.fresh_input(inputs: benchmark.fresh_inputs))
      end

      # A pilot that was killed from outside gets a second try.
      #: (Toolchain::Launch, Integer, ?again: bool) -> (Meters::Pilot | Processes::VariantFailure)
      def try_pilot(launch, seed, again: true)
        benchmark = @benchmark
        fresh_inputs = benchmark.fresh_inputs if benchmark.is_a?(Definition::Benchmarks::InWorker)
        pilot, use = @known.checked(launch, [benchmark.name, seed, fresh_inputs, benchmark.single?]) do
          @meter.pilot(launch, seed)
        end
        pilot.with_warnings(use.warnings, reach: use.reach)
      rescue Processes::VariantFailure => e
        e.killed? && again ? try_pilot(launch, seed, again: false) : e
      end

      #: () -> void
      def warn_of_identical_variants
        groups = valid_launches.group_by do |launch|
          [launch.ruby.executable, launch.treatment, @benchmark.work_for(launch.variant)]
        end
        groups.each_value do |launches|
          note = Notes::Study.identical_variants(other: launches.fetch(0).name)
          launches.drop(1).each { |launch| add_problem(note, variant: launch.name) }
        end
      end

      # Each variant is held against the first, where their files are all that they differ in.
      #: () -> void
      def warn_of_unreached_changes
        first, *others = valid_launches
        others.each do |launch|
          next unless first && alike?(first, launch)

          files = Toolchain::Differences.files(first.side, launch.side)
          checks = @checks.select { |check| [first.name, launch.name].include?(check.variant) }
          next if files.empty? || checks.any? { |check| check.reach&.reached.to_h.keys.intersect?(files) }

          add_problem(Notes::Sides.change_not_reached(other: first.name, files:), variant: launch.name)
        end
      end

      #: (*Toolchain::Launch) -> bool
      def alike?(*launches)
        launches.uniq { |launch| [launch.surroundings, @benchmark.work_for(launch.variant)] }.one?
      end

      #: (Array[Array[Meters::Pilot]]) -> bool
      def seeds_ignored?(pilots_by_seed)
        firsts = pilots_by_seed.filter_map(&:first)
        firsts.size > 1 && firsts.uniq { |pilot| [pilot.input, pilot.output] }.one?
      end

      #: (Array[Meters::Pilot], Float) -> Records::Plan
      def plan(pilots, pilot_seconds)
        benchmark = @benchmark.name
        variants = @launches.map(&:name)
        return Records::Plan.new(benchmark:, variants:) unless Preparer.enough_variants?(pilots.size, variants.size)

        planner = Planner.new(@meter.round_cost(pilots), @settings, budget:, seconds: budget - pilot_seconds,
                                                                    spare_seconds: @spare_seconds)
        plan = planner.plan(benchmark, variants)
        seconds = pilot_seconds + (plan.rounds * plan.seconds_per_round)
        is_over = seconds > MAX_OVERRUN * (budget + @spare_seconds)
        add_problem(Notes::Study.over_budget(seconds:, budget:)) if is_over && !@settings.rounds
        plan
      end
    end
  end
end
