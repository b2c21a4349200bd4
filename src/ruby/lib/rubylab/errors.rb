# frozen_string_literal: true

module Rubylab
  # A fault that the user can mend: in the study, a file, or the set-up. The message is all that is shown.
  class Error < StandardError; end

  # One variant could not be measured. The run records it and goes on with the others.
  class VariantFailure < StandardError
    attr_reader :variant #: String?

    # `input` marks a missing file or bad syntax, which is the study's own fault if every variant meets it.
    #: (String?, String, ?input: bool) -> void
    def initialize(variant, message, input: false)
      super(message)
      @variant = variant
      @input = input
    end

    #: () -> bool
    def input? = @input
  end

  # A server failed one request. The round is left out for every variant, and counted.
  class RoundFailure < VariantFailure; end
end
