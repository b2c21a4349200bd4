# frozen_string_literal: true

require_relative "../../support/value"

module Rubylab
  module Run
    module Records
      # A round that counts for no variant, because this one's server failed a request in it.
      class LeftOut < Support::Value
        attr_reader :benchmark, :variant #: String
        attr_reader :round #: Integer
        attr_reader :note #: Notes::Note

        #: (Notes::Note, benchmark: String, variant: String, round: Integer) -> void
        def initialize(note, benchmark:, variant:, round:)
          super(note:, benchmark:, variant:, round:)
        end

        #: () -> json_object
        def to_h = { type: "left_out", benchmark:, round:, variant:, **note.to_h }
      end
    end
  end
end
