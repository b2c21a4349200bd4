# frozen_string_literal: true

require_relative "../text"

module Rubylab
  module Run
    # Shows where two values, written as text, differ.
    module Excerpts
      CONTEXT_BYTES = 40
      # A byte that is no text is shown as \xNN.
      CHARACTERS_PER_RAW_BYTE = 4

      # Both texts round their first difference, and its place if that is not near their start.
      #: (Hash[String, String]) -> [Hash[String, String], Integer?]
      def self.of(given)
        texts = given.transform_values { |text| Text.bytes_without_secrets(text) }
        expected = texts.values.fetch(0).b
        actual = texts.values.fetch(1).b
        differs_within = ->(size) { expected.byteslice(0, size) != actual.byteslice(0, size) } #: ^(Integer) -> bool
        at = (0..expected.bytesize).bsearch { |index| differs_within.call(index + 1) } || 0
        [texts.transform_values { |text| excerpt(text.b, at) }, at > CONTEXT_BYTES ? at : nil]
      end

      #: (String, Integer) -> String
      def self.excerpt(bytes, at)
        is_text = bytes.dup.force_encoding(Encoding::UTF_8).valid_encoding?
        context = is_text ? CONTEXT_BYTES : CONTEXT_BYTES / CHARACTERS_PER_RAW_BYTE
        from = [at - context, 0].max
        length = 2 * context
        part = Text.printable(bytes.byteslice(from, length)).gsub("\n") { "\\n" }
        "#{"..." if from.positive?}#{part}#{"..." if from + length < bytes.bytesize}"
      end
      private_class_method :excerpt
    end
  end
end
