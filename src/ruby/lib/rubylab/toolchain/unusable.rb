# frozen_string_literal: true

require_relative "../errors"

module Rubylab
  module Toolchain
    # Variants that will not build or load. A search through revisions goes on without them.
    class Unusable < Error
      attr_reader :variants #: Array[String]
      attr_reader :reason #: String

      # For a variant that failed as it ran the `subject`.
      #: (String, Notes::Note, Array[String]) -> Unusable
      def self.of_note(subject, note, variants)
        new("#{subject} #{note.on_screen}", variants, reason: "#{subject} #{note.message}")
      end

      # Names the variant in any Error from the block.
      #: [Outcome] (Definition::Variant) { () -> Outcome } -> Outcome
      def self.about(variant)
        yield
      rescue Error => e
        raise new("#{variant}: #{e.message}", [variant.name])
      end

      # A search keeps the `reason`, so that holds none of the user's data.
      #: (String, Array[String], ?reason: String) -> void
      def initialize(message, variants, reason: message)
        super(message)
        @variants = variants
        @reason = reason
      end

      #: () -> json_object
      def to_h = { kind: "unusable", message:, variants:, reason: }
    end
  end
end
