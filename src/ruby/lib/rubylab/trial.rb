# frozen_string_literal: true

require_relative "agreement"
require_relative "together"

module Rubylab
  # One benchmark across its variants: first the untimed checks, then the rounds. It hands records to its block, and
  # leaves out a variant that fails while the others go on.
  class Trial
    attr_reader :benchmark #: untyped
    attr_reader :records #: Array[untyped]
    attr_accessor :plan #: untyped
    # The variant at fault in each round that was left out.
    attr_reader :spoilers #: Array[String]

    #: (untyped, Array[Toolchain::Launch], Settings) -> void
    def initialize(benchmark, launches, settings)
      @benchmark = benchmark
      @settings = settings
      @meter = benchmark.meter.new(benchmark, settings)
      @launches = benchmark.takers(launches.map(&:variant)).map { |variant| launches.find { _1.variant == variant } } #: Array[untyped]
      @least = [@launches.size, 2].min #: Integer
      @records = []
      @spoilers = []
      @plan = nil
    end

    # Fills `records` and `plan`.
    #: () -> void
    def prepare
      start = Clock.now
      names = @launches.map(&:name)
      pilots = @settings.seeds.map { |seed| check(seed) }
      warn_of_twins
      problem(nil, Agreement::IDLE_SEED) if Agreement.seed_ignored?(pilots)
      survivors = pilots.fetch(0).select { |pilot| @launches.include?(pilot.launch) }
      @plan = { type: "plan", benchmark: benchmark.name, takers: names, rounds: 0, seconds_per_round: 0.0 }
      make_plan(survivors, @meter.budget - (Clock.now - start)) if measurable?
    end

    #: () -> bool
    def measurable? = @launches.size >= @least

    #: (String) -> void
    def drop(variant) = @launches.reject! { |launch| launch.name == variant }

    # A round that a variant breaks is begun again without it, so every recorded round is a whole one.
    #: (Integer, Random, Float) { (untyped) -> void } -> void
    def round(number, random, deadline, &)
      seed = @settings.seed_of(number)
      at = Time.now.to_f.round(3)
      processes = @meter.round(@launches, plan, seed: seed, random: random, deadline: deadline)
      yield({ type: "round", benchmark: benchmark.name, round: number, seed: seed.to_s, at: at, processes: processes })
    rescue RoundFailure => e
      leave_out(number, e).each(&)
    rescue VariantFailure => e
      yield problem(e.variant, e.message, invalid: true)
      retry if measurable?
    end

    private

    # The rounds that survive many failures are no fair sample, so past a fifth the variant is invalid.
    #: (Integer, RoundFailure) -> Array[untyped]
    def leave_out(number, failure)
      name = failure.variant.to_s
      spoilers << name
      record = { type: "left_out", benchmark: benchmark.name, round: number, variant: name, message: failure.message }
      rounds = @settings.share_of(plan[:rounds]).size
      return [record] if spoilers.size <= (rounds > 2 ? [rounds / 5, 1].max : 0)

      [record,
       problem(name, "#{failure.message}; #{spoilers.size} of #{rounds} rounds were lost so, which is too many",
               invalid: true)]
    end

    #: (Integer) -> Array[Meters::Pilot]
    def check(seed)
      outcomes = Together.map(@launches, @meter.starts_at_once) do |launch|
        @meter.pilot(launch, seed)
      rescue VariantFailure => e
        e
      end
      failures, pilots = outcomes.partition { |outcome| outcome.is_a?(VariantFailure) }
      raise Error, "#{benchmark} #{failures.first.message}" if pilots.empty? && failures.any? && failures.all?(&:input?)

      failures.each { |failure| problem(failure.variant, failure.message, invalid: true) }
      pilots.each { |pilot| note(pilot, seed) }
      Agreement.new(pilots, strict: benchmark.strict?).each_problem do |name, text, invalid|
        problem(name, text, invalid: invalid)
      end
      pilots
    end

    #: (Meters::Pilot, Integer) -> void
    def note(pilot, seed)
      records << { type: "check", benchmark: benchmark.name, variant: pilot.name, seed: seed.to_s,
                   input: Agreement.digest(pilot.input), output: pilot.output && Agreement.digest(pilot.output.to_s),
                   **pilot.figures, **pilot.proof.to_h }
      pilot.warnings.each { |warning| problem(pilot.name, warning) }
    end

    #: () -> void
    def warn_of_twins
      groups = @launches.group_by do |launch|
        [launch.ruby.executable, launch.treatment, benchmark.work_for(launch.variant)]
      end
      groups.each_value do |first, *twins|
        twins.each do |twin|
          problem(twin.name, "is the same as #{first.variant} in every way; if that is not meant, check its options")
        end
      end
    end

    #: (Array[Meters::Pilot], Float) -> void
    def make_plan(pilots, seconds)
      plan.merge!(@meter.plan(pilots, seconds))
      least = plan.delete(:least_seconds)
      plan[:seconds_per_round] = [seconds / plan[:rounds], least].max
      needed = least * plan[:rounds]
      return unless needed > 1.5 * @meter.budget && !@settings.rounds

      problem(nil, format("Two rounds need about %<needed>.1f s, more than the budget of %<budget>g s, and give a " \
                          "wide answer; raise --budget.", needed: needed, budget: @meter.budget))
    end

    #: (String?, String, ?invalid: bool) -> untyped
    def problem(variant, text, invalid: false)
      drop(variant) if invalid && variant
      record = { type: "problem", benchmark: benchmark.name, variant: variant, invalid: invalid,
                 message: variant ? "variant #{variant.inspect} #{text}" : text }
      records << record unless records.include?(record)
      record
    end
  end
end
