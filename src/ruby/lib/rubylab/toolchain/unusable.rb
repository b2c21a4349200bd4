# frozen_string_literal: true

require_relative "../errors"

module Rubylab
  module Toolchain
    # Variants that will not build or load. A search through revisions goes on without them.
    class Unusable < Error
      attr_reader :variants #: Array[String]

      #: (String, Array[String]) -> void
      def initialize(message, variants)
        super(message)
        @variants = variants
      end
    end
  end
end
