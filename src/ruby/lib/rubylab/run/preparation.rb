# frozen_string_literal: true

require_relative "../support/value"

module Rubylab
  module Run
    # What the pilots of one benchmark came to, before anything is timed.
    class Preparation < Support::Value
      attr_reader :checks #: Array[Records::Check]
      attr_reader :problems #: Array[Records::Problem]
      attr_reader :plan #: Records::Plan

      # The variants that passed their pilots.
      #: () -> Array[String]
      def valid_variants = plan.variants - problems.select(&:invalid?).map(&:variant)
    end
  end
end
