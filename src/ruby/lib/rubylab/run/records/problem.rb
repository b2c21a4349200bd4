# frozen_string_literal: true

require_relative "../../support/value"

module Rubylab
  module Run
    # What a run writes to the result file. Each `to_h` is the JSON that docs/result-file.md describes.
    module Records
      # A note about a variant, a benchmark, or (with neither) the whole run.
      class Problem < Support::Value
        attr_reader :note #: Notes::Note
        attr_reader :benchmark, :variant #: String?

        #: (Notes::Note, ?benchmark: String?, ?variant: String?) -> void
        def initialize(note, benchmark: nil, variant: nil)
          super(note:, benchmark:, variant:)
        end

        # Whether the variant gets no verdict because of it.
        #: () -> bool
        def invalid? = note.invalid?

        #: () -> String
        def message = note.about(variant)

        # What the result leaves out, for the user's screen.
        #: () -> String?
        def detail = note.detail && "On #{benchmark}, variant #{variant.inspect} #{note.detail}"

        #: () -> json_object
        def to_h
          whole = detail ? "#{message}\n  The details were shown during the run, and are not kept." : message
          { type: "problem", benchmark:, variant:, invalid: invalid?, **note.to_h, message: whole }
        end
      end
    end
  end
end
