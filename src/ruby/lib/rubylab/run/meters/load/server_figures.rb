# frozen_string_literal: true

require_relative "../../../support/value"

module Rubylab
  module Run
    module Meters
      module Load
        # What the pilot of a server measured. `action_seconds` is the time for every client to do one action.
        class ServerFigures < Support::Value
          attr_reader :boot_seconds, :action_seconds #: Float

          #: (boot_seconds: Float, action_seconds: Float) -> void
          def initialize(boot_seconds:, action_seconds:)
            super()
            @boot_seconds = boot_seconds
            @action_seconds = action_seconds
            freeze
          end
        end
      end
    end
  end
end
