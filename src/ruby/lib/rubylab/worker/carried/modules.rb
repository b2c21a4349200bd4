# frozen_string_literal: true

module Rubylab
  module Worker
    class Carried
      # Makes the user's classes and modules, still without methods, so that none of their hooks runs a second time.
      class Modules
        # @rbs @own: Array[Module]

        # The user may have given a library's constant a new value.
        #: (Module, Symbol | String, untyped) -> void
        def self.name(home, name, value)
          if home.const_defined?(name, false)
            return if !home.autoload?(name.to_sym) && home.const_get(name, false).equal?(value)

            home.__send__(:remove_const, name)
          end
          home.const_set(name, value)
        end

        #: (Array[outline], Array[mixin]) -> void
        def initialize(outlines, mixins)
          @own = []
          outlines.each { |outline| @own << make(outline) }
          # A module takes along only the mixins that it has by then, so the ones that are not classes go first.
          mixins.partition { |target, *| !find(target).is_a?(Class) }.flatten(1).each do |target, how, mixin|
            find(target).__send__(how, find(mixin))
          end
        end

        #: (reference) -> untyped
        def find(reference)
          kind, key = reference
          case kind
          when :own then @own.fetch(key)
          when :constant then Object.const_get(key)
          when :singleton then find(key).singleton_class
          else TOPLEVEL_BINDING.receiver.singleton_class
          end
        end

        # A new binding that looks constants up as code inside these modules would.
        #: (Array[reference]) -> Binding
        def binding_in(nesting)
          nesting.inject(TOPLEVEL_BINDING.eval("binding")) do |outer, reference|
            outer.eval("->(__module) { __module.module_eval('::Kernel.binding') }").call(find(reference))
          end
        end

        private

        #: (outline) -> Module
        def make(outline)
          superclass = outline[:superclass]
          made = superclass ? make_class(find(superclass), outline) : Module.new
          home = outline[:home]
          Modules.name(find(home), outline[:name].to_s, made) if home
          made
        end

        #: (untyped, outline) -> Class
        def make_class(superclass, outline)
          members = outline[:members]
          return Class.new(superclass) unless members
          return superclass.define(*members) unless superclass == Struct

          keywords = outline[:keyword_init]
          keywords.nil? ? superclass.new(*members) : superclass.new(*members, keyword_init: keywords)
        end
      end
    end
  end
end
