# frozen_string_literal: true

module Rubylab
  module Worker
    # Looks into the user's objects with Ruby's own methods. Their classes may give any name another meaning, as
    # `def self.hash(text)` and `Struct.new(:class)` do, and a method at the top level does so for every object.
    module Reflection
      # Calls the method as `owner` defines it.
      #: (Module, Symbol, untyped, *untyped) ?{ (untyped) -> void } -> untyped
      def self.call(owner, name, object, *arguments, &block)
        owner.instance_method(name).bind(object).call(*arguments, &block)
      end

      # Whether it is of one of these kinds. A BasicObject may be asked too.
      #: (untyped, *Module) -> bool
      def self.kind?(object, *kinds)
        kinds.any? { |kind| kind === object } # rubocop:disable Style/CaseEquality -- `is_a?` is the object's own
      end

      #: (untyped) -> Class
      def self.class_of(object)
        call(Kernel, :class, object)
      end

      #: (Module) -> String?
      def self.name_of(kind)
        call(Module, :name, kind)
      end

      #: (untyped) -> String
      def self.class_name(object)
        name_of(class_of(object)) || "(anonymous class)"
      end

      #: (untyped) -> Integer
      def self.id_of(object)
        call(BasicObject, :__id__, object)
      end

      #: (untyped) -> Hash[Symbol, untyped]
      def self.variables_of(object)
        names = call(Kernel, :instance_variables, object) #: Array[Symbol]
        names.map { |name| [name, call(Kernel, :instance_variable_get, object, name)] }.to_h
      end
    end
  end
end
