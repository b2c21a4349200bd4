# frozen_string_literal: true

require_relative "exercise"

module Rubylab
  module Lesson
    # Stands for an object in an exercise that allows only some of its methods.
    class Only
      # @rbs @object: Object
      # @rbs @names: Array[Symbol]
      # @rbs @used: Set[Symbol]

      #: (Object, Array[Symbol]) -> void
      def initialize(object, names)
        @object = object
        @names = names
        @used = Set.new
      end

      #: () -> String
      def inspect = @object.inspect

      #: (Symbol) -> bool
      def used?(name) = @used.include?(name)

      #: (Symbol, *untyped) -> untyped
      def method_missing(name, *arguments)
        @used << name
        return @object.public_send(name, *arguments) if @names.include?(name)

        raise Exercise::Miss, "yours calls #{name} on #{inspect}, for which it may use only #{@names.join(" and ")}."
      end

      #: (Symbol, bool) -> bool
      def respond_to_missing?(name, _private) = @names.include?(name)
    end
  end
end
