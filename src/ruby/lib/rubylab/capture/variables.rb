# frozen_string_literal: true

require_relative "refusal"
require_relative "scope"
require_relative "values"

module Rubylab
  module Capture
    # The variables and constants that are carried, and the scopes that the locals belong to.
    class Variables
      # @rbs @context: Context
      # @rbs @values: Values
      # @rbs @scopes: Array[Scope]
      # @rbs @provided: Array[Symbol]
      # @rbs @receivers: Array[Integer]

      REACH_ANY_LOCAL = %i[binding eval].freeze #: Array[Symbol]

      attr_reader :assignments #: Array[Worker::assignment]
      # What each is called in a message and in the result.
      attr_reader :labels #: Array[String]

      # `provided` are the names that the worker gets in another way. The timed code stands in the first scope.
      #: (Context, Binding, Array[Symbol]) -> void
      def initialize(context, first, provided)
        @context = context
        @values = Values.new(context)
        @scopes = [Scope.new(first)]
        @provided = provided
        @assignments = []
        @labels = []
        @receivers = []
      end

      # `target` is a scope's number for a :local or a :self, and otherwise the module that has the variable.
      #: (Symbol, Integer | Worker::reference | nil, Symbol, untyped, String) -> void
      def add(kind, target, name, value, label)
        return if @provided.include?(name) && (kind != :local || target == 0) # rubocop:disable Style/NumericPredicate

        @labels << label
        # Marshal knows a module only by its name, and it may have none.
        place = @context.naming(label) do
          Module === value ? @context.definitions.reference(value) : @values.add(value, label) # rubocop:disable Style/CaseEquality
        end
        @assignments << [kind, target, name, place]
      end

      # Carries what a block takes from around it, and returns the number of its scope.
      #: (Binding, Mentions, ?Integer?) -> Integer
      def add_closure(binding, mentions, number = nil)
        number ||= @scopes.index do |scope|
          scope.fits?(binding, mentions)
        end || ((@scopes << Scope.new(binding)).size - 1)
        scope = @scopes.fetch(number)
        scope.assigned.concat(mentions.assigned)
        unnamed = mentions.own_calls.intersect?(REACH_ANY_LOCAL) ? plain_locals(binding) : [] #: Array[Symbol]
        (mentions.outer_locals | unnamed).each { |name| add_local(number, name, binding) }
        if scope.needs_receiver?(mentions) && !@receivers.include?(number)
          @receivers << number
          add(:self, number, :self, scope.receiver, "`self`")
        end
        number
      end

      #: () -> Array[Worker::scope]
      def scopes
        @scopes.map do |scope|
          { nesting: scope.nesting.map { |mod| @context.definitions.reference(mod) }, locals: scope.locals.keys }
        end
      end

      #: () -> String
      def dump
        assigning = @scopes.select { |scope| scope.assigned.intersect?(scope.locals.keys) }
        split = assigning.flat_map { |one| (@scopes - [one]).flat_map { |other| one.split_with(other) } }.first
        raise Refusal, "blocks from different places share and assign `#{split}`. #{Refusal::IN_SETUP}" if split

        @values.dump
      end

      private

      # Those that Marshal takes as they are. The others are left, since nothing says that the code wants them.
      #: (Binding) -> Array[Symbol]
      def plain_locals(binding)
        binding.local_variables.grep_v(/\A_/).select do |name|
          Marshal.dump(binding.local_variable_get(name))
        rescue TypeError
          false
        end
      end

      #: (Integer, Symbol, Binding) -> void
      def add_local(number, name, binding)
        locals = @scopes.fetch(number).locals
        earlier = locals[name]
        if earlier && !Scope.shared?(name, earlier, binding)
          raise Refusal, "its blocks use two different variables called `#{name}`. Rename one of them"
        end
        return if earlier

        locals[name] = binding
        add(:local, number, name, binding.local_variable_get(name), "`#{name}`")
      end
    end
  end
end
