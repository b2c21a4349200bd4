# frozen_string_literal: true

require_relative "../text"
require_relative "note"

module Rubylab
  module Notes
    # The ways in which the timed work is not what it seems, or could not be checked.
    module Work
      FRESH_INPUT = "so later calls do other work than the first. Give each call a fresh one, with " \
                    "`before_each:` in a study or `dup` in a script"
      EXCERPT_BYTES = 60

      # `how` is what Worker::InputWatch found.
      #: (String, Symbol) -> Note
      def self.of_input(name, how)
        input = Text.utf8(name)
        return input_grows(input:) if how == :grows

        how == :shrinks ? input_used_up(input:) : input_changed(input:)
      end

      #: (input: String) -> Note
      def self.input_grows(input:) = Note.new(:input_grows, "grows its own input `#{input}`, #{FRESH_INPUT}", input:)

      #: (input: String) -> Note
      def self.input_used_up(input:) = Note.new(:input_used_up, "uses up its input `#{input}`, #{FRESH_INPUT}", input:)

      #: (input: String) -> Note
      def self.input_changed(input:)
        Note.new(:input_changed, "changes its input `#{input}` in the first call, #{FRESH_INPUT}", input:)
      end

      #: (first: String, later: String) -> Note
      def self.value_changes(first:, later:)
        first, later = [first, later].map { |text| excerpt(text) }
        message = "returns another value from call to call (first #{first}, later #{later}), so later calls may do " \
                  "other work than the first. If that is meant, give a study `check: false`"
        Note.new(:value_changes, message, first:, later:)
      end

      #: (classes: Array[String]) -> Note
      def self.value_not_comparable(classes:)
        names = classes.map { |name| Text.utf8(name) }
        message = "returns a value that could not be compared, since it holds an object of class " \
                  "#{names.join(", ")}. Set `check:` to an expression over `result`, such as `result.first(10)`"
        Note.new(:value_not_comparable, message, classes: names)
      end

      #: () -> Note
      def self.value_too_large
        message = "returns a value so large that only its first part was compared. Set `check:` to a summary of it"
        Note.new(:value_too_large, message)
      end

      #: (seconds: Float, share: Float) -> Note
      def self.setup_in_block(seconds:, share:)
        message = "spends #{format("%.3g", seconds * 1000)} ms outside its block's loop, which adds about " \
                  "#{(share * 100).round}% to its time. Move that setup above the report"
        Note.new(:setup_in_block, message, seconds:, share:)
      end

      #: (statements: Array[String]) -> Note
      def self.setting_not_carried(statements:)
        message = "A library's settings are not copied to the measured processes, so the blocks ran without " \
                  "#{statements.map { |statement| "`#{statement}`" }.join(" and ")}. Repeat that in `setup:`."
        Note.new(:setting_not_carried, message, statements:)
      end

      #: (String) -> String
      def self.excerpt(value)
        text = Text.bytes_without_secrets(value)
        start = Text.printable(text.byteslice(0, EXCERPT_BYTES)).gsub("\n") { "\\n" }
        text.bytesize > EXCERPT_BYTES ? "#{start}..." : start
      end
      private_class_method :excerpt
    end
  end
end
