# frozen_string_literal: true

require_relative "../support/value"

module Rubylab
  module Definition
    # The code that a variant's `path:`, `git:` or `app:` asks for.
    class CheckoutRequest < Support::Value
      attr_reader :option #: Symbol
      # A folder, or for `git:` also a URL.
      attr_reader :origin #: String
      # Nil for the working copy.
      attr_reader :ref #: String?
      # When a result is repeated, its entry in `checkouts`: the code that was measured then.
      attr_reader :recorded #: json_object?

      #: (option: Symbol, origin: String, ref: String?, recorded: json_object?) -> void
      def initialize(option:, origin:, ref:, recorded:)
        super()
        @option = option
        @origin = origin
        @ref = ref
        @recorded = recorded
        freeze
      end
    end
  end
end
