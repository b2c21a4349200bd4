# frozen_string_literal: true

require_relative "../clock"
require_relative "../machine"
require_relative "../proof"
require_relative "pace"

module Rubylab
  # How each kind of benchmark is measured. A meter answers three questions from the runner:
  #
  # 1. `pilot`: start one variant once, untimed. What is it really, what does it return, and how fast is it roughly?
  # 2. `plan`: given the pilots, how many rounds fit the budget? This is fixed before any round is seen.
  # 3. `round`: measure all variants once more, in fresh processes.
  module Meters
    # What a pilot found. `input` and `output` are the text of the work and of its outcome.
    class Pilot
      attr_reader :launch #: Toolchain::Launch
      attr_reader :proof #: Proof?
      attr_reader :input #: String
      attr_reader :output #: String?
      attr_reader :figures #: Hash[Symbol, untyped]
      attr_reader :warnings #: Array[String]

      #: (Toolchain::Launch, untyped, input: String, output: String?, figures: Hash[Symbol, untyped]) -> void
      def initialize(launch, state, input:, output:, figures:)
        @launch = launch
        @proof = state && Proof.new(launch, state)
        @input = input
        @output = output
        @figures = figures
        @warnings = proof&.warnings || []
        faults = proof&.faults || []
        raise VariantFailure.new(launch.name, faults.join("; ")) if faults.any?
      end

      #: () -> String
      def name = launch.name
    end

    # What the meters share.
    class Base
      MOST_ROUNDS = 1000

      #: (untyped, Settings) -> void
      def initialize(benchmark, settings)
        @benchmark = benchmark
        @settings = settings
        @paces = {} #: Hash[Array[String], Pace]
      end

      #: () -> Float
      def budget = (@settings.budget || @benchmark.default_budget).to_f

      # How many variants may start at once.
      #: () -> Integer
      def starts_at_once = 1

      private

      # Runs one round of these variants. Another set of them would start and take turns at another pace.
      #: (Array[Toolchain::Launch], Float) { (Pace) -> untyped } -> untyped
      def paced(launches, deadline)
        pace = (@paces[launches.map(&:name).sort] ||= Pace.new)
        pace.round(deadline) { yield pace }
      end

      # Whole cycles of seeds, and two rounds of each at least. Shards must agree without speaking to each other,
      # so they go by `nominal` seconds a round and not by what their own machine needs.
      #: (Float, Float, nominal: Float) -> Integer
      def rounds_for(seconds, per_round, nominal:)
        seeds = @settings.seeds.size
        fitting = @settings.sharded? ? budget / nominal : seconds / [per_round, 0.001].max
        @settings.rounds || ([[fitting.floor, MOST_ROUNDS].min / seeds, 2].max * seeds)
      end
    end
  end
end
