# frozen_string_literal: true

require_relative "printed_metric"
require_relative "program"

module Rubylab
  module Definition
    module Benchmarks
      # `s.command`: a whole process, timed from start to exit.
      class Command < Program
        # A figure to read from the output, beside the time.
        attr_reader :metric #: PrintedMetric?

        #: (Object, options, params) -> void
        def initialize(name, options, params)
          super
          @metric = @options[:metric] && PrintedMetric.new("`metric:` of #{self}", @options[:metric])
        end

        #: () -> String
        def kind = "command"

        #: () -> bool
        def scalable? = true

        # The part of the output that variants must agree on. An output that holds a metric differs by nature.
        #: () -> (Regexp | bool)
        def check = @options.fetch(:check, metric.nil?)

        private

        #: () -> Options::patterns
        def option_types
          { run: [String, Array, Hash], metric: [Hash], check: [Regexp, true, false], params: [Hash], scale: [Hash] }
        end
      end
    end
  end
end
