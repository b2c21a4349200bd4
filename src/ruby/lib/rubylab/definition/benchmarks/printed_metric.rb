# frozen_string_literal: true

require_relative "../../errors"
require_relative "../../support/value"
require_relative "../options"

module Rubylab
  module Definition
    module Benchmarks
      # The `metric:` of a command: a figure that it prints, such as frames a second.
      class PrintedMetric < Support::Value
        TYPES = { name: [String], pattern: [Regexp], history: [Regexp], unit: [String],
                  better: [:lower, :higher, "lower", "higher"] }.freeze #: Options::patterns
        REQUIRED = %i[name pattern unit better].freeze #: Array[Symbol]

        attr_reader :name, :unit, :better #: String
        attr_reader :pattern #: Regexp
        # Matches each value that the metric had during the process.
        attr_reader :history #: Regexp?

        #: (String, options) -> void
        def initialize(owner, options)
          missing = REQUIRED - Options.check(owner, options, TYPES).keys
          raise Error, "#{owner} needs #{missing.join(", ")}" if missing.any?

          super(**options.slice(:name, :unit, :pattern), better: options[:better].to_s, history: options[:history])
        end
      end
    end
  end
end
