# frozen_string_literal: true

require "objspace"
require_relative "../reflection"

module Rubylab
  module Worker
    # Says what keeps an object alive: the variable or constant from which the fewest references lead to it.
    class Holders
      # @rbs @scope: Binding
      # @rbs @names: Hash[untyped, String]
      # @rbs @internals: Hash[String, bool]

      # What these refer to has a name of its own, or is only on a stack.
      NOT_ENTERED = [Module, Thread, Fiber, Binding].freeze #: Array[Module]
      # Ruby's own globals have other names than these, and reading some of them prints a warning.
      GLOBAL = /\A\$[[:alpha:]_]\w*\z/.freeze #: Regexp
      OF_RUBY = %i[$_ $FILENAME $KCODE $SAFE $IGNORECASE].freeze #: Array[Symbol]

      #: (Binding) -> void
      def initialize(scope)
        @scope = scope
        @names = {}
        @names.compare_by_identity
        @internals = {}
      end

      # A name for each, or nil where none leads to it, as when C code holds it.
      #: (Array[untyped]) -> Array[String?]
      def of(objects)
        level = objects.empty? ? [] : roots.select { |object, name| reach(object, name) } #: Array[[untyped, String]]
        until level.empty? || objects.all? { |object| @names.key?(object) }
          level = level.flat_map { |object, name| next_from(object, name) }
        end
        objects.map { |object| @names[object] }
      end

      private

      # False for one that is known already.
      #: (untyped, String) -> bool
      def reach(object, name)
        if Reflection.kind?(object, ObjectSpace::InternalObjectWrapper)
          # Each look at one of the VM's own objects gives a new wrapper. Its text has the address, whereas
          # `internal_object_id` crashes Ruby 4.0.
          return !@internals.key?(object.inspect) && (@internals[object.inspect] = true)
        end
        return false if @names.key?(object)

        @names[object] = name
        !Reflection.kind?(object, *NOT_ENTERED)
      end

      #: (untyped, String) -> Array[[untyped, String]]
      def next_from(object, name)
        is_internal = Reflection.kind?(object, ObjectSpace::InternalObjectWrapper)
        # Of the VM's own objects, only these hold a closure's variables.
        return [] if is_internal && object.type != :T_IMEMO

        named = is_internal || !Reflection.kind?(object, Kernel) ? [] : variables(object, name) #: Array[[untyped, String]]
        others = ObjectSpace.reachable_objects_from(object).to_a.map { |other| [other, name] } #: Array[[untyped, String]]
        (named + others).select { |other, own_name| reach(other, own_name) }
      end

      #: (untyped, String) -> Array[[untyped, String]]
      def variables(object, name)
        Reflection.variables_of(object).map { |variable, value| [value, "#{name}.#{variable}"] }
      end

      #: () -> Array[[untyped, String]]
      def roots
        globals = Kernel.global_variables.grep(GLOBAL) - OF_RUBY
        of_main = Reflection.variables_of(@scope.receiver).keys
        named = (globals + of_main + @scope.local_variables).map { |name| [@scope.eval(name.to_s), name.to_s] } #: Array[[untyped, String]]
        named + ObjectSpace.each_object(Module).flat_map { |owner| of_module(owner) } + of_threads
      end

      #: (Module) -> Array[[untyped, String]]
      def of_module(owner)
        name = Reflection.name_of(owner)
        return [] if name.nil? || name.start_with?("Rubylab::Worker")

        prefix = owner.equal?(Object) ? "" : "#{name}::"
        shared = Reflection.call(Module, :class_variables, owner, false).map do |variable|
          [Reflection.call(Module, :class_variable_get, owner, variable), "#{name}.#{variable}"]
        end
        constants(owner).map { |constant, value| [value, "#{prefix}#{constant}"] } + variables(owner, name) + shared
      end

      # Without loading any.
      #: (Module) -> Array[[Symbol, untyped]]
      def constants(owner)
        names = Reflection.call(Module, :constants, owner, false) #: Array[Symbol]
        loaded = names.reject { |name| Reflection.call(Module, :autoload?, owner, name) }
                      .select { |name| Reflection.call(Module, :const_defined?, owner, name, false) }
        loaded.map { |name| [name, Reflection.call(Module, :const_get, owner, name, false)] }
      end

      #: () -> Array[[untyped, String]]
      def of_threads
        Thread.list.flat_map do |thread|
          thread.keys.map { |key| [thread[key], "Thread.current[#{key.inspect}]"] } +
            thread.thread_variables.map { |key| [thread.thread_variable_get(key), "the thread variable #{key}"] }
        end
      end
    end
  end
end
