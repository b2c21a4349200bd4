# frozen_string_literal: true

require_relative "mentions"

module Rubylab
  module Capture
    # A place where blocks were written: its `self`, the modules around it, and those of its locals that they use.
    class Scope
      # @rbs @binding: Binding

      # The variables that are carried, each with the binding that it was found in.
      attr_reader :locals #: Hash[Symbol, Binding]
      # Those that a block assigns to.
      attr_reader :assigned #: Array[Symbol]

      # IRuby works on a copy of Ruby's own `main`.
      #: (untyped) -> bool
      def self.main?(object)
        object.is_a?(Object) && object.instance_of?(Object) && object.to_s == "main"
      end

      # Whether a name means one variable in both. Only writing to it can show that.
      #: (Symbol, Binding, Binding) -> bool
      def self.shared?(name, first, second)
        return false unless first.local_variable_defined?(name) && second.local_variable_defined?(name)

        value = first.local_variable_get(name)
        mark = Object.new
        begin
          first.local_variable_set(name, mark)
          mark.equal?(second.local_variable_get(name))
        ensure
          first.local_variable_set(name, value)
        end
      end

      #: (Binding) -> void
      def initialize(binding)
        @binding = binding
        @locals = {}
        @assigned = []
      end

      #: () -> untyped
      def receiver = @binding.receiver

      # From the outermost.
      #: () -> Array[Module]
      def nesting = @binding.eval("::Module.nesting").reverse

      # Whether a block that was written at `binding` could have been written here.
      #: (Binding, Mentions) -> bool
      def fits?(binding, mentions)
        names = mentions.outer_locals
        names.any? && receiver.equal?(binding.receiver) && nesting == Scope.new(binding).nesting &&
          names.all? { |name| Scope.shared?(name, @binding, binding) }
      end

      # Any object can stand in for a `self` that the code calls only Kernel's methods on.
      #: (Mentions) -> bool
      def needs_receiver?(mentions)
        return false if Scope.main?(receiver)
        return true if mentions.any_of?(:SELF, :IVAR, :IASGN)

        names = mentions.own_calls.select { |name| receiver.respond_to?(name, true) }
        owners = names.map { |name| Kernel.instance_method(:method).bind_call(receiver, name).owner }
        (owners - Object.ancestors).any?
      end

      # The variables that are also carried in another scope, where an assignment in one would not reach the other.
      #: (Scope) -> Array[Symbol]
      def split_with(other)
        (assigned & other.locals.keys & locals.keys).select do |name|
          Scope.shared?(name, locals.fetch(name), other.locals.fetch(name))
        end
      end
    end
  end
end
