# frozen_string_literal: true

module Rubylab
  module Support
    # The base of the small, frozen records that the layers pass to each other. It stands in for Data, which Ruby 3.1
    # lacks. A subclass declares its fields with `attr_reader`, where they also get their types, and takes them as
    # keywords. Those in its DEFAULTS may be left out.
    class Value
      #: () -> Array[Symbol]
      def self.members = @members ||= []

      #: (*Symbol) -> Array[Symbol]
      def self.attr_reader(*names) = super.tap { members.concat(names) }

      #: (**untyped) -> void
      def initialize(**given)
        members = self.class.members
        fields = self.class.const_defined?(:DEFAULTS, false) ? self.class.const_get(:DEFAULTS).merge(given) : given
        wrong = (fields.keys - members) + (members - fields.keys)
        raise ArgumentError, "#{self.class} was given too few or too many fields: #{wrong.join(", ")}" if wrong.any?

        members.each { |name| instance_variable_set(:"@#{name}", fields[name]) }
        freeze
      end

      # A copy in which some fields have other values.
      #: (**untyped) -> instance
      def with(**changes)
        self.class.allocate.tap do |copy|
          Value.instance_method(:initialize).bind_call(copy, **values_by_name, **changes)
        end
      end

      # The fields by name. For a record of the result file, this is its JSON.
      #: () -> Hash[Symbol, untyped]
      def to_h = values_by_name

      #: (Object) -> bool
      def ==(other) = other.is_a?(Value) && other.instance_of?(self.class) && other.to_h == to_h
      alias eql? ==

      #: () -> Integer
      def hash = to_h.hash

      private

      #: () -> Hash[Symbol, untyped]
      def values_by_name = self.class.members.to_h { |name| [name, instance_variable_get(:"@#{name}")] }
    end
  end
end
