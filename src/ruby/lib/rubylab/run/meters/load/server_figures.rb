# frozen_string_literal: true

require_relative "../../../support/value"

module Rubylab
  module Run
    module Meters
      module Load
        # What the pilot of a server measured. `action_seconds` is the time for every client to do one action.
        class ServerFigures < Support::Value
          attr_reader :boot_seconds, :action_seconds #: Float
        end
      end
    end
  end
end
