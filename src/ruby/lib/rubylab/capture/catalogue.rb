# frozen_string_literal: true

require_relative "origin"

module Rubylab
  module Capture
    # Finds what the user has added to the modules of Ruby and of libraries. A method or a constant at the top level
    # is such an addition to Object.
    class Catalogue
      # @rbs @origin: Origin
      # @rbs @modules: Array[Module]
      # @rbs @added_methods: Array[[Module, Symbol]]?

      # With those that it only makes private or public.
      #: (Module) -> Array[Symbol]
      def self.method_names(mod) = mod.instance_methods(false) + mod.private_instance_methods(false)

      # The module's own, where a prepended module has one of the same name.
      #: (Module, Symbol) -> UnboundMethod
      def self.method_of(mod, name)
        method = mod.instance_method(name)
        prepended = mod.ancestors.take_while { |ancestor| !ancestor.equal?(mod) }
        method = method.super_method || break while prepended.include?(method.owner)
        method
      end

      # `main` is the object that is `self` at the top level.
      #: (Origin, Object) -> void
      def initialize(origin, main)
        @origin = origin
        named = ObjectSpace.each_object(Module).reject { |mod| mod.singleton_class? || origin.own_module?(mod) }
        @modules = [*named, *named.map(&:singleton_class), main.singleton_class]
      end

      #: () -> Array[[Module, Symbol]]
      def added_methods
        @added_methods ||= @modules.flat_map do |mod|
          names = Catalogue.method_names(mod).select do |name|
            @origin.own?(Catalogue.method_of(mod, name).source_location)
          end
          names.map { |name| [mod, name] } #: Array[[Module, Symbol]]
        end
      end

      #: () -> Array[[Module, Symbol]]
      def added_constants
        @modules.flat_map do |mod|
          names = mod.constants(false).select { |name| @origin.own?(mod.const_source_location(name, false)) }
          names.reject { |name| mod.autoload?(name) }.map { |name| [mod, name] } #: Array[[Module, Symbol]]
        end
      end

      # The modules into which the user has mixed one of their own.
      #: () -> Array[Module]
      def extended
        @modules.select do |mod|
          inherited = mod.is_a?(Class) ? mod.superclass&.ancestors.to_a : [] #: Array[Module]
          (mod.ancestors - inherited - [mod]).any? { |mixin| own_mixin?(mixin) }
        end
      end

      # A library's module counts only at the top level, where `include Math` would put it.
      #: (Module, Module) -> bool
      def carried_mixin?(mod, mixin)
        own_mixin?(mixin) || (mod == Object && Origin.name_of(mixin)&.match?(Origin::TOOLS) == false)
      end

      # A second name for one of Ruby's own methods has no source to go by, so all of them are offered.
      #: () -> Array[[Module, Symbol]]
      def aliases
        added_methods.map(&:first).uniq.flat_map do |mod|
          methods = Catalogue.method_names(mod).to_h { |name| [name, Catalogue.method_of(mod, name)] }
          methods.select! { |name, method| method.original_name != name && !@origin.own?(method.source_location) }
          methods.keys.map { |name| [mod, name] } #: Array[[Module, Symbol]]
        end
      end

      private

      # Libraries mix in modules without a name, too.
      #: (Module) -> bool
      def own_mixin?(mixin)
        return @origin.own_module?(mixin) if Origin.name_of(mixin)

        Catalogue.method_names(mixin).any? { |name| @origin.own?(mixin.instance_method(name).source_location) }
      end
    end
  end
end
