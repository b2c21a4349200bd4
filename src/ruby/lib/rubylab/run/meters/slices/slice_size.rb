# frozen_string_literal: true

require_relative "../../../support/value"

module Rubylab
  module Run
    module Meters
      # The timed calls of a slice, on average, and the untimed calls before them.
      class SliceSize < Support::Value
        attr_reader :calls #: Float
        attr_reader :lead_in #: Integer

        #: (calls: Float, lead_in: Integer) -> void
        def initialize(calls:, lead_in:)
          super()
          @calls = calls
          @lead_in = lead_in
          freeze
        end
      end
    end
  end
end
