# frozen_string_literal: true

require_relative "../program"

module Rubylab
  module Worker
    class Carried
      # Defines the methods that Capture::Definitions described.
      class Methods
        # @rbs @modules: Modules
        # @rbs @steps: Array[method_step]

        #: (Modules, Array[method_step]) -> void
        def initialize(modules, steps)
          @modules = modules
          @steps = steps
        end

        # An alias keeps the method as it was before the user's `def` took its name, so aliases come first.
        #: () -> void
        def define
          each_step(:attribute) { |owner, step| define_attribute(owner, step[:name].to_s) }
          each_step(:alias) { |owner, step| owner.__send__(:alias_method, step[:name], step[:original]) }
          from_source = @steps.select { |step| step[:how] == :def }
          own_name, aliased = from_source.partition { |step| step[:name] == step[:original] }
          aliased.each { |step| define_alias(@modules.find(step[:owner]), step) }
          own_name.each { |step| define_from_source(@modules.find(step[:owner]), step) }
        end

        # Setting the visibility also fails for any method that did not come about.
        #: (Array[Proc]) -> void
        def finish(blocks)
          each_step(:block) do |owner, step|
            owner.__send__(:define_method, step[:name], blocks.fetch(step[:block].to_i))
          end
          @steps.each do |step|
            owner = @modules.find(step[:owner])
            owner.__send__(step[:visibility], step[:name]) unless step[:how] == :inherent && lacks?(owner, step[:name])
          end
        end

        private

        # A Struct of an older Ruby comes with fewer methods.
        #: (Module, Symbol) -> bool
        def lacks?(owner, name)
          !owner.method_defined?(name) && !owner.private_method_defined?(name)
        end

        #: (Symbol) { (untyped, method_step) -> void } -> void
        def each_step(how)
          @steps.each { |step| yield @modules.find(step[:owner]), step if step[:how] == how }
        end

        #: (Module, String) -> void
        def define_attribute(owner, name)
          owner.__send__(name.end_with?("=") ? :attr_writer : :attr_reader, name.chomp("="))
        end

        #: (untyped, method_step) -> void
        def define_alias(owner, step)
          define_from_source(owner, step)
          owner.__send__(:alias_method, step[:name], step[:original])
          owner.__send__(:remove_method, step[:original])
        end

        #: (Module, method_step) -> void
        def define_from_source(owner, step)
          place = @modules.binding_in(step[:nesting].to_a)
          source = step[:source] || raise("this method has no source")
          Program.evaluate(place, source, "->(__owner) { __owner.module_eval { #{source[:text]}\n} }").call(owner)
          owner.__send__(:ruby2_keywords, step[:original]) if step[:passes_keywords]
        end
      end
    end
  end
end
