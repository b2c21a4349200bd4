# frozen_string_literal: true

module Rubylab
  # Starts, talks to and stops child processes. Nothing here knows what is being measured.
  module Processes
    # One variant could not be measured. The run records the note, and goes on with the other variants.
    class VariantFailure < StandardError
      # @rbs @bad_input: bool

      attr_reader :variant #: String
      attr_reader :note #: Notes::Note

      # `bad_input` marks a missing file or bad syntax, which is the study's own fault if every variant meets it.
      #: (String, Notes::Note, ?bad_input: bool) -> void
      def initialize(variant, note, bad_input: false)
        super("variant #{variant.inspect} #{note.on_screen}")
        @variant = variant
        @note = note
        @bad_input = bad_input
      end

      #: () -> bool
      def bad_input? = @bad_input

      # Whether the process was stopped from outside, as by `kill` or the kernel's out-of-memory killer.
      #: () -> bool
      def killed? = note.code == :killed
    end
  end
end
