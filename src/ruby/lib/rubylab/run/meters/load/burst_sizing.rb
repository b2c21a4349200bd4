# frozen_string_literal: true

require_relative "../../../support/value"

module Rubylab
  module Run
    module Meters
      module Load
        # The part of a plan that belongs to the meter of servers. Both count the actions of one client.
        class BurstSizing < Support::Value
          attr_reader :warmup_actions, :burst_actions #: Integer
        end
      end
    end
  end
end
