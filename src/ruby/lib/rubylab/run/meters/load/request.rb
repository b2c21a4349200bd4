# frozen_string_literal: true

require_relative "../../../support/value"

module Rubylab
  module Run
    module Meters
      module Load
        # One request that got a reply. `start` is on Support::Clock.
        class Request < Support::Value
          attr_reader :start, :seconds #: Float
          attr_reader :status, :client #: Integer

          #: (start: Float, seconds: Float, status: Integer, client: Integer) -> void
          def initialize(start:, seconds:, status:, client:)
            super()
            @start = start
            @seconds = seconds
            @status = status
            @client = client
            freeze
          end
        end
      end
    end
  end
end
