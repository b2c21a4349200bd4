# frozen_string_literal: true

require_relative "catalogue"
require_relative "origin"
require_relative "refusal"

module Rubylab
  module Capture
    # Describes classes, modules and methods as they are now, in steps that a worker can follow. No class body runs
    # again, so nothing that it did on the side happens twice.
    class Definitions
      # @rbs @context: Context
      # @rbs @origin: Origin
      # @rbs @references: Hash[Module, Worker::reference]

      # The user's own modules, each after its superclass and its namespace.
      attr_reader :outlines #: Array[Worker::outline]
      attr_reader :mixins #: Array[Worker::mixin]
      attr_reader :method_steps #: Array[Worker::method_step]

      #: (Context, Origin) -> void
      def initialize(context, origin)
        @context = context
        @origin = origin
        @references = {}
        @references.compare_by_identity
        @outlines = []
        @mixins = []
        @method_steps = []
      end

      # How a worker finds the module. One of the user's own is carried from here on.
      #: (Module) -> Worker::reference
      def reference(mod)
        @references[mod] ||= if mod.singleton_class? then singleton_reference(mod)
                             elsif @origin.own_module?(mod) then outline(mod)
                             else library_reference(mod)
                             end
      end

      # The modules that stand before and after `mod` among its ancestors, of those that the block keeps.
      #: (Module) { (Module) -> bool } -> void
      def add_mixins(mod, &)
        inherited = mod.is_a?(Class) ? mod.superclass&.ancestors.to_a : [] #: Array[Module]
        own = mod.ancestors.first(mod.ancestors.size - inherited.size)
        at = own.index(mod).to_i
        { prepend: own.first(at), include: own.drop(at + 1) }.each do |how, modules|
          modules.select(&).reverse_each { |mixin| @mixins << [reference(mod), how, reference(mixin)] }
        end
      end

      #: (Module, Symbol) -> void
      def add_method(owner, name)
        method = Catalogue.method_of(owner, name)
        label = "method `#{name}`#{" of #{owner}" if Origin.name_of(owner) && owner != Object}"
        step = { owner: reference(owner), name:, original: method.original_name, visibility: visibility(owner, name) }
        @method_steps << step.merge(@context.naming(label) { making(owner, name, method, label) }) # steep:ignore
      end

      private

      #: (Module) -> Worker::reference
      def library_reference(mod)
        @context.libraries.use(mod)
        [:constant, Origin.name_of(mod)]
      end

      #: (Module) -> Worker::reference
      def singleton_reference(singleton)
        object = ObjectSpace.each_object(singleton).find { |each| each.singleton_class.equal?(singleton) }
        object.is_a?(Module) ? [:singleton, reference(object)] : [:main_singleton, nil]
      end

      #: (Module) -> Worker::reference
      def outline(mod)
        Origin.name_of(mod)&.then { @context.refuse_projects(Object.const_source_location(_1), "#{_1} is defined in") }
        path = Origin.name_of(mod).to_s.split("::")
        name = path.pop
        home = reference(path.empty? ? Object : Object.const_get(path.join("::"))) if name
        superclass = mod.is_a?(Class) ? mod.superclass : nil
        step = { home:, name:, superclass: superclass && reference(superclass) } #: untyped
        @outlines << step.merge(members(mod, superclass))
        @context.later { fill(mod) }
        [:own, @outlines.size - 1]
      end

      # What Struct.new or Data.define was given.
      #: (untyped, Class?) -> options
      def members(mod, superclass)
        return {} unless %w[Struct Data].include?(superclass&.name) && mod.respond_to?(:members)

        { members: mod.members, keyword_init: superclass == Struct ? mod.keyword_init? : nil }
      end

      #: (Module) -> void
      def fill(mod)
        [mod, mod.singleton_class].each do |owner|
          add_mixins(owner) { true }
          Catalogue.method_names(owner).each { |name| add_method(owner, name) }
        end
        @context.add_state_of(mod)
      end

      #: (Module, Symbol) -> Symbol
      def visibility(owner, name)
        return :private if owner.private_method_defined?(name, false)

        owner.protected_method_defined?(name, false) ? :protected : :public
      end

      # A method that is :inherent comes with the class, as a Struct's readers do, or only has a new visibility.
      #: (Module, Symbol, UnboundMethod, String) -> options
      def making(owner, name, method, label)
        aliased = method.original_name != name
        code = RubyVM::InstructionSequence.of(method)
        in_ruby = !code.nil? && !code.path.start_with?("<internal:")
        is_carried = aliased ? @origin.own?(method.source_location) : method.owner == owner
        return from_source(owner, method, label) if in_ruby && is_carried
        return { how: :alias } if aliased

        is_attribute = code.nil? && method.source_location && method.owner == owner
        { how: is_attribute && !member?(owner, name) ? :attribute : :inherent }
      end

      #: (untyped, Symbol) -> bool
      def member?(owner, name)
        %w[Struct
           Data].include?(owner.ancestors.grep(Class)[1]&.name) && owner.members.include?(name.name.chomp("=").to_sym)
      end

      #: (Module, UnboundMethod, String) -> options
      def from_source(owner, method, label)
        snippet = @context.snippet(method)
        return { how: :block, block: @context.proc_met(block_of(method)) } unless snippet.def?

        @context.add_code(snippet)
        passes_keywords = method.parameters.include?(%i[keyrest **]) && !snippet.text.match?(/\*\*|\.\.\./)
        { how: :def, source: snippet.source(label), nesting: nesting(snippet, owner), passes_keywords: }
      end

      # Ruby does not hand out the block that `define_method` was given, but it is among the living objects.
      #: (UnboundMethod) -> Proc
      def block_of(method)
        require "objspace"
        entries = ObjectSpace.reachable_objects_from(method).to_a.grep(ObjectSpace::InternalObjectWrapper)
        blocks = entries.flat_map { |entry| ObjectSpace.reachable_objects_from(entry).to_a.grep(Proc) }
        blocks.first || raise(Refusal, "the block that defines it cannot be found. #{Refusal::IN_FILE}")
      end

      # The modules in which the method's constants are looked up. A label has only the last part of a name.
      #: (Snippet, Module) -> Array[Worker::reference]
      def nesting(snippet, owner)
        around = [] #: Array[Module]
        snippet.nesting.each do |label|
          name = label[/\A<(?:class|module):(.*)>\z/, 1]
          around << (name ? opened(name, around.last, owner) : owner)
        end
        around.map { |mod| reference(mod) }
      end

      #: (String, Module?, Module) -> Module
      def opened(name, outer, owner)
        parts = owner.inspect[/[[:upper:]][\w:]*(?=>*\z)/].to_s.delete_prefix("Class:").split("::")
        at = parts.rindex(name)
        path = at ? parts[..at].to_a.join("::") : name
        scope = at || outer.nil? ? Object : outer
        return owner if Origin.name_of(owner).nil? && !owner.singleton_class? && !scope.const_defined?(path)

        scope.const_get(path)
      rescue NameError
        raise Refusal, "the class or module #{name} around it has no name at the top level. #{Refusal::IN_FILE}"
      end
    end
  end
end
