# frozen_string_literal: true

require_relative "../../errors"
require_relative "calls"
require_relative "commands"
require_relative "instructions"
require_relative "retention"
require_relative "server_retention"
require_relative "servers"
require_relative "single_calls"

module Rubylab
  module Run
    module Meters
      # Chooses how a benchmark is measured.
      module Choice
        ALL = [SingleCalls, Instructions, Retention, ServerRetention, Calls, Commands, Servers].freeze #: Array[singleton(Meter)]

        # The first of the `meters` that can measure it.
        #: (Definition::Benchmarks::Base, Definition::Settings, Array[singleton(Meter)]) -> Meter
        def self.for(benchmark, settings, meters)
          meters.each do |meter_class|
            meter = meter_class.for(benchmark, settings)
            return meter if meter
          end
          raise Error, "#{benchmark} is a #{benchmark.kind} benchmark, which cannot be measured in this way"
        end
      end
    end
  end
end
