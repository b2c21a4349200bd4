# frozen_string_literal: true

require_relative "../support/value"

module Rubylab
  module Run
    # How far a benchmark has come. A trial starts from one: that of a new run, or one read from an interrupted result.
    class Checkpoint < Support::Value
      attr_reader :plan #: Records::Plan
      # Those that are still measured.
      attr_reader :variants #: Array[String]
      # The numbers of the rounds that are done, with those that were left out.
      attr_reader :finished_rounds #: Array[Integer]
      attr_reader :lost_rounds #: Integer
      # What the result file does not hold yet.
      attr_reader :unwritten #: Array[Support::Value]

      #: (Preparation, Integer) -> Checkpoint
      def self.at_start(preparation, planned_looks)
        plan = preparation.plan.with(planned_looks:)
        new(plan:, variants: preparation.valid_variants, finished_rounds: [], lost_rounds: 0,
            unwritten: [*preparation.checks, *preparation.problems, plan])
      end
    end
  end
end
