# frozen_string_literal: true

require_relative "../support/value"

module Rubylab
  module Profiling
    # One profiler's samples of one variant.
    class Recording < Support::Value
      attr_reader :variant #: String
      # "ruby" or "native".
      attr_reader :frames #: String
      attr_reader :samples #: Samples
      # The hottest source lines, as Samples#listing gives them.
      attr_reader :lines #: Array[json_object]

      #: (variant: String, frames: String, samples: Samples, lines: Array[json_object]) -> void
      def initialize(variant:, frames:, samples:, lines:)
        super()
        @variant = variant
        @frames = frames
        @samples = samples
        @lines = lines
        freeze
      end
    end
  end
end
