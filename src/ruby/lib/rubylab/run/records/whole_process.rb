# frozen_string_literal: true

require_relative "../../support/value"

module Rubylab
  module Run
    module Records
      # One command's or one server's part of a round.
      class WholeProcess < Support::Value
        # One figure for the whole process. Without `better`, lower is better.
        class Metric < Support::Value
          attr_reader :name, :unit #: String
          attr_reader :value #: number
          attr_reader :better #: String?

          #: (String, String, number, ?better: String?) -> void
          def initialize(name, unit, value, better: nil)
            super(name:, unit:, value:, better:)
          end

          #: () -> json_object
          def to_h = super.compact
        end

        # A figure's course within the process. `at_us` counts from the start of the round.
        class Series < Support::Value
          attr_reader :name, :unit #: String
          attr_reader :values #: Array[number]
          attr_reader :at_us #: Array[Integer]?

          #: (String, String, Array[number], ?at_us: Array[Integer]?) -> void
          def initialize(name, unit, values, at_us: nil)
            super(name:, unit:, values:, at_us:)
          end

          #: () -> json_object
          def to_h = super.compact
        end

        attr_reader :variant #: String
        attr_reader :metrics #: Array[Metric]
        attr_reader :series #: Array[Series]
        attr_reader :traffic #: Traffic?

        DEFAULTS = { traffic: nil }.freeze #: Hash[Symbol, untyped]

        #: () -> json_object
        def to_h = { variant:, metrics: metrics.map(&:to_h), series: series.map(&:to_h), **traffic.to_h }
      end
    end
  end
end
