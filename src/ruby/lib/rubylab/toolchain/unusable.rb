# frozen_string_literal: true

require_relative "../errors"

module Rubylab
  module Toolchain
    # Variants that will not build or load. A search through revisions goes on without them.
    class Unusable < Error
      attr_reader :variants #: Array[String]

      # Names the variant in any Error from the block.
      #: [Outcome] (Definition::Variant) { () -> Outcome } -> Outcome
      def self.about(variant)
        yield
      rescue Error => e
        raise new("#{variant}: #{e.message}", [variant.name])
      end

      #: (String, Array[String]) -> void
      def initialize(message, variants)
        super(message)
        @variants = variants
      end
    end
  end
end
