# frozen_string_literal: true

require_relative "../support/value"

module Rubylab
  # Every warning and failure that the gem reports is worded in this folder, by a method named for its code.
  # docs/notes.md lists the codes.
  module Notes
    # A finding, as a code and its fields. The sentence is for people, and no code reads it.
    class Note < Support::Value
      attr_reader :code #: Symbol
      attr_reader :fields #: Hash[Symbol, field]
      # In a note about a variant, this goes on from the variant's name: "raised IOError: ...".
      attr_reader :message #: String

      # What the code returned, raised or printed. That may be the user's data, so it is for their screen alone.
      attr_reader :detail #: String?

      #: (Symbol, String, ?String?, **field) -> void
      def initialize(code, message, detail = nil, **fields)
        super()
        @code = code
        @fields = fields
        @message = message
        @detail = detail
        freeze
      end

      # For the result.
      #: () -> Hash[Symbol, untyped]
      def to_h = { code:, fields:, message: }

      # The whole sentence.
      #: (String?) -> String
      def about(variant) = variant ? "variant #{variant.inspect} #{message}" : message

      # As `message`, with the detail where there is one.
      #: () -> String
      def on_screen = detail || message
    end
  end
end
