# frozen_string_literal: true

require_relative "../support/value"

module Rubylab
  # Every warning and failure that the gem reports is worded in this folder, by a method that also states its
  # severity. Cases that have one remedy share a code, and have a field `case`. docs/notes.md lists the codes.
  module Notes
    # A finding, as a code and its fields. The sentence is for people, and no code reads it.
    class Note < Support::Value
      attr_reader :code #: Symbol
      # :invalid, :caution or :remark.
      attr_reader :severity #: Symbol
      attr_reader :fields #: Hash[Symbol, field]
      # In a note about a variant, this goes on from the variant's name: "raised IOError: ...".
      attr_reader :message #: String

      # What the code returned, raised or printed. That may be the user's data, so it is for their screen alone.
      attr_reader :detail #: String?
      # A clause for the lines before the verdicts. Empty if a reader need not see the note first.
      attr_reader :headline #: String

      # A limit that cannot turn an answer round.
      #: (Symbol, String, ?String?, **field) -> Note
      def self.remark(code, message, detail = nil, **fields)
        new(code:, severity: :remark, fields:, message:, detail:, headline: "")
      end

      # The variant gets no verdict.
      #: (Symbol, String, ?String?, **field) -> Note
      def self.invalid(code, message, detail = nil, **fields) = remark(code, message, detail, **fields).as_invalid

      #: () -> Note
      def as_invalid = with(severity: :invalid)

      #: (?String) -> Note
      def as_caution(headline = "") = with(severity: :caution, headline:)

      #: () -> bool
      def invalid? = severity == :invalid

      # For the result.
      #: () -> Hash[Symbol, untyped]
      def to_h = super.except(:detail)

      # The whole sentence.
      #: (String?) -> String
      def about(variant) = variant ? "variant #{variant.inspect} #{message}" : message

      # As `message`, with the detail where there is one.
      #: () -> String
      def on_screen = detail || message
    end
  end
end
