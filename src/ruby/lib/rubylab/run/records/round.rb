# frozen_string_literal: true

require_relative "../../support/value"

module Rubylab
  module Run
    module Records
      # One process for each variant, measured together.
      class Round < Support::Value
        attr_reader :benchmark #: String
        attr_reader :number, :seed #: Integer
        attr_reader :started_at #: Time
        attr_reader :witness #: bool
        attr_reader :processes #: Array[Meters::process]

        # The seed is text, since many JSON readers round large integers.
        #: () -> json_object
        def to_h
          { type: "round", benchmark:, round: number, seed: seed.to_s, at: started_at.to_f.round(3), witness:,
            processes: processes.map(&:to_h) }
        end
      end
    end
  end
end
