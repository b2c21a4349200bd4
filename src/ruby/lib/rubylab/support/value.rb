# frozen_string_literal: true

module Rubylab
  module Support
    # The base of the small records that the layers pass to each other. Two are equal when their fields are, and each
    # freezes itself at the end of `initialize`. It stands in for Data, which Ruby 3.1 lacks.
    class Value
      # The fields by name. For a record of the result file, this is its JSON.
      #: () -> Hash[Symbol, untyped]
      def to_h = instance_variables.to_h { |name| [name.to_s.delete_prefix("@").to_sym, instance_variable_get(name)] }

      #: (Object) -> bool
      def ==(other) = other.is_a?(Value) && other.instance_of?(self.class) && other.to_h == to_h
      alias eql? ==

      #: () -> Integer
      def hash = to_h.hash
    end
  end
end
