# frozen_string_literal: true

require_relative "../notes/servers"
require_relative "../processes/variant_failure"
require_relative "preparer"
require_relative "records/left_out"
require_relative "records/problem"
require_relative "records/round"
require_relative "round_failure"

module Rubylab
  module Run
    # The rounds of one benchmark. A variant that fails is left out, while the others go on.
    class Trial
      # @rbs @meter: Meters::Meter
      # @rbs @settings: Definition::Settings
      # @rbs @launches: Array[Toolchain::Launch]
      # @rbs @lost_rounds: Integer

      # The rounds that survive many failures are no fair sample, so past one in this many the variant is invalid.
      ROUNDS_PER_LOST_ROUND = 5
      # An interval needs this many, so a shorter trial can lose none.
      MIN_ROUNDS = 2

      attr_reader :checkpoint #: Checkpoint
      # The numbers of the rounds that this run is to measure.
      attr_reader :pending_rounds #: Array[Integer]

      #: (Meters::Meter, Array[Toolchain::Launch], Definition::Settings, Checkpoint) -> void
      def initialize(meter, launches, settings, checkpoint)
        @meter = meter
        @settings = settings
        @checkpoint = checkpoint
        @launches = launches.select { |launch| checkpoint.variants.include?(launch.name) }
        @lost_rounds = checkpoint.lost_rounds
        @pending_rounds = settings.share_of(plan.rounds) - checkpoint.finished_rounds
      end

      #: () -> String
      def benchmark = plan.benchmark

      #: () -> Float
      def planned_seconds = plan.seconds_per_round * pending_rounds.size

      #: () -> bool
      def measurable? = Preparer.enough_variants?(@launches.size, plan.variants.size)

      # Yields the records to write. A round that a variant breaks is begun again without it, so every recorded round is
      # a whole one.
      #: (Integer, Random, Float) { (Support::Value) -> void } -> void
      def round(number, random, deadline)
        seed = @settings.seed_of(number)
        started_at = Time.now
        processes = @meter.round(@launches, plan, seed:, random:, deadline:)
        yield Records::Round.new(benchmark:, number:, seed:, started_at:, processes:)
      rescue RoundFailure => e
        @lost_rounds += 1
        yield Records::LeftOut.new(e.note, benchmark:, variant: e.variant, round: number)
        yield drop(e.variant, too_many_lost_rounds(e.note)) if @lost_rounds > max_lost_rounds
      rescue Processes::VariantFailure => e
        yield drop(e.variant, e.note)
        retry if measurable?
      end

      private

      #: () -> Records::Plan
      def plan = checkpoint.plan

      # With those that were done before an interruption.
      #: () -> Integer
      def own_rounds = @settings.share_of(plan.rounds).size

      #: () -> Integer
      def max_lost_rounds = own_rounds > MIN_ROUNDS ? [own_rounds / ROUNDS_PER_LOST_ROUND, 1].max : 0

      #: (Notes::Note) -> Notes::Note
      def too_many_lost_rounds(cause)
        Notes::Servers.too_many_lost_rounds(cause:, lost: @lost_rounds, rounds: own_rounds)
      end

      #: (String, Notes::Note) -> Records::Problem
      def drop(variant, note)
        @launches.reject! { |launch| launch.name == variant }
        Records::Problem.new(note, benchmark:, variant:, invalid: true)
      end
    end
  end
end
