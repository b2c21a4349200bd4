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
    end
  end
end
