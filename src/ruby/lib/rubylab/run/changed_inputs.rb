# frozen_string_literal: true

require_relative "../notes/work"
require_relative "../processes/variant_failure"

module Rubylab
  module Run
    # A pilot's code changed its inputs. That is a failure only if it still does once they are put back for each call.
    class ChangedInputs < Processes::VariantFailure
      attr_reader :inputs #: Hash[String, Symbol]

      #: (String, Hash[String, Symbol]) -> void
      def initialize(variant, inputs)
        super(variant, Notes::Work.input_changed(inputs:))
        @inputs = inputs
      end
    end
  end
end
