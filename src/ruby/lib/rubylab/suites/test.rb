# frozen_string_literal: true

require_relative "../support/value"

module Rubylab
  module Suites
    # A test as one side has it.
    class Test < Support::Value
      attr_reader :name #: String
      # From the top of the checkout, unless it lies elsewhere.
      attr_reader :file #: String
      attr_reader :line #: Integer
      attr_reader :last_line #: Integer?
      # How many tests of this name and file come before it.
      attr_reader :earlier #: Integer

      # The same in every process of its side.
      #: () -> key
      def key = [file, name, earlier]

      # The indices of its lines. Where its end is not known, they are all of its file's.
      #: () -> Range[Integer?]
      def lines = last_line ? ((line - 1)...last_line) : (0..)
    end
  end
end
