# frozen_string_literal: true

require_relative "../text"
require_relative "note"

module Rubylab
  module Notes
    # The ways in which the timed work is not what it seems, or could not be checked.
    module Work
      IF_MEANT = "If you mean to time the later calls, give --stateful"
      CHANGES = { grows: "grows", shrinks: "uses up", changes: "changes" }.freeze #: Hash[Symbol, String]

      # `inputs` has what Worker::InputWatch found.
      #: (inputs: Hash[String, Symbol]) -> Note
      def self.input_changed(inputs:)
        message = "#{changes(inputs)}, which we could not undo, so later calls do other work than the first. Make a " \
                  "fresh one in `before_each:`, or in a script's block. #{IF_MEANT}"
        Note.invalid(:input_changed, message, inputs: names(inputs))
      end

      #: (inputs: Hash[String, Symbol]) -> Note
      def self.fresh_input(inputs:)
        message = "The code #{changes(inputs)}, so each call got the input as the setup left it. Putting it back was " \
                  "not timed."
        Note.remark(:fresh_input, message, inputs: names(inputs))
      end

      # With `memoised`, later calls return the first one's value, and otherwise nothing.
      #: (memoised: bool) -> Note
      def self.only_first_call_works(memoised:)
        finding = memoised ? "does its work in the first call, and later ones only hand out that value" : "runs dry"
        finding += ": its first call returns a value, and later ones return nothing" unless memoised
        message = "#{finding}. Make the object anew in `before_each:`, or in a script's block. #{IF_MEANT}"
        Note.invalid(:input_changed, message, memoised:, case: "only_first_call_works")
      end

      #: (parameter: String, variable: String) -> Note
      def self.parameter_unread(parameter:, variable:)
        message = "runs no code that reads #{variable}, so it would do the same work for every `#{parameter}`"
        Note.invalid(:parameter_unread, message, parameter:)
      end

      #: (classes: Array[String]) -> Note
      def self.value_not_comparable(classes:)
        names = classes.map { |name| Text.utf8(name) }
        message = "returns a value that could not be compared, since it holds an object of class " \
                  "#{names.join(", ")}. Set `check:` to an expression over `result`, such as `result.first(10)`"
        Note.remark(:value_not_comparable, message, classes: names)
            .as_caution("the return values could not be compared")
      end

      #: () -> Note
      def self.value_too_large
        message = "returns a value so large that only its first part was compared. Set `check:` to a summary of it"
        Note.remark(:value_not_comparable, message, case: "value_too_large")
            .as_caution("the return values were only partly compared")
      end

      #: (seconds: Float, share: Float) -> Note
      def self.setup_in_block(seconds:, share:)
        message = "spends #{format("%.3g", seconds * 1000)} ms outside its block's loop, which adds about " \
                  "#{(share * 100).round}% to its time. Move that setup above the report"
        Note.remark(:setup_in_block, message, seconds:, share:)
            .as_caution("the time includes setup inside a report's block, and the interval was widened for that")
      end

      #: (Hash[String, Symbol]) -> String
      def self.changes(inputs)
        inputs.map { |name, how| "#{CHANGES.fetch(how)} its input `#{Text.utf8(name)}`" }.join(" and ")
      end

      #: (Hash[String, Symbol]) -> Array[String]
      def self.names(inputs) = inputs.keys.map { |name| Text.utf8(name) }
      private_class_method :changes, :names
    end
  end
end
