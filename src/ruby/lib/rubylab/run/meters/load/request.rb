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
          # Its method and path, such as "GET /topics".
          attr_reader :name #: String
          # Whether the scenario named this status with `expect:`.
          attr_reader :expected #: bool
          # Where a redirect leads.
          attr_reader :location #: String?

          #: () -> bool
          def served? = expected || (200..299).cover?(status)
        end
      end
    end
  end
end
