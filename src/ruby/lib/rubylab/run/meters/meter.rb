# frozen_string_literal: true

module Rubylab
  module Run
    # The ways of measuring a benchmark.
    module Meters
      # The interface of a meter. To measure something new, subclass this and give the class to Runner as `meters:`.
      # One instance serves one benchmark for one run, so it may keep what it learns from round to round.
      #
      # `pilot` and `round` raise Processes::VariantFailure when a variant fails. The run goes on without that variant.
      class Meter
        # A meter for the benchmark, or nil if this class cannot measure its kind.
        #: (Definition::Benchmarks::Base, Definition::Settings) -> Meter?
        def self.for(_benchmark, _settings) = raise(NotImplementedError, "#{self} must define .for")

        # Starts one variant once, untimed. What is it really, what does it return, and roughly how fast is it?
        #: (Toolchain::Launch, Integer) -> Pilot
        def pilot(_launch, _seed) = raise(NotImplementedError, "#{self.class} must define #pilot")

        # What one round will cost, judged from the pilots of the first seed.
        #: (Array[Pilot]) -> RoundCost
        def round_cost(_pilots) = raise(NotImplementedError, "#{self.class} must define #round_cost")

        # Measures all variants once more, in fresh processes, and returns a record of each. If its RoundCost offered
        # several lanes, this is called from that many threads at once.
        #: (Array[Toolchain::Launch], Records::Plan, Slot) -> Array[process]
        def round(_launches, _plan, _slot) = raise(NotImplementedError, "#{self.class} must define #round")

        # After each round: what one needs from now on, if it has turned out that shorter ones will do.
        #: (Records::Plan) -> Float?
        def short_round_seconds(_plan) = nil

        # After some rounds: the live memory of those variants that seemed to leak in them.
        #: (Array[Toolchain::Launch]) -> Array[Records::MemoryCurve]
        def look_for_leaks(_launches) = []

        # How many variants may start at once.
        #: () -> Integer
        def starts_at_once = 1
      end
    end
  end
end
