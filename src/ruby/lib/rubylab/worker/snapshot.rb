# frozen_string_literal: true

require_relative "sketch"

module Rubylab
  module Worker
    # What an input holds at one moment, so that the parts which the code changes can be put back in place. Everything
    # that refers to the input then sees it fresh, whether by a constant, a closure or another object.
    class Snapshot
      # @rbs @parts: Array[part]
      # @rbs @holds_connection: bool

      MAX_PARTS = 1_000_000
      PLAIN = [Array, Hash, String].freeze #: Array[Class]
      # Their state lies outside Ruby, and would not match an object's variables that were turned back.
      CONNECTIONS = [IO, Thread].freeze #: Array[Class]

      # The kinds of state that the object has, each with a shallow copy.
      #: (untyped) -> Hash[Symbol, untyped]
      def self.states_of(object)
        states = { variables: object.instance_variables.map { |name| [name, object.instance_variable_get(name)] }.to_h }
        states[:content] = content_of(object)
        states[:position] = object.pos if Sketch.reader?(object)
        states.reject { |_, state| state.nil? }
      end

      #: (untyped) -> untyped
      def self.content_of(object)
        return String.new(object) if object.is_a?(String)
        return object.dup if object.is_a?(Hash)

        Array.new(object.to_a) if Sketch.container?(object)
      end

      #: (untyped) -> void
      def initialize(input)
        @parts = []
        @holds_connection = false
        seen = {} #: Hash[untyped, bool]
        seen.compare_by_identity
        pending = [input]
        until pending.empty? || @parts.size > MAX_PARTS
          object = pending.pop
          next if seen.key?(object) || !changeable?(object)

          seen[object] = true
          pending.concat(add(object))
        end
      end

      # Forgets the parts that are still as they were, so that `restore` takes no longer than it must.
      #: () -> void
      def keep_changed
        @parts.reject! { |object, kind, state| same?(state, Snapshot.states_of(object)[kind]) }
        @parts.clear if @holds_connection && @parts.any? { |_, kind, _| kind == :variables }
      end

      #: () -> void
      def restore
        @parts.each do |object, kind, state|
          case kind
          when :content then restore_content(object, state)
          when :position then object.pos = state
          else restore_variables(object, state)
          end
        end
      end

      private

      #: (untyped) -> bool
      def changeable?(object)
        case object
        when Numeric, Symbol, nil, true, false, Module, Proc then false
        else Object === object # rubocop:disable Style/CaseEquality -- a BasicObject has no `is_a?`
        end
      end

      # Returns the objects that it refers to.
      #: (untyped) -> Array[untyped]
      def add(object)
        is_reader = Sketch.reader?(object)
        @holds_connection ||= !is_reader && CONNECTIONS.any? { |kind| object.is_a?(kind) }
        states = Snapshot.states_of(object)
        states.each { |kind, state| @parts << [object, kind, state] } unless object.frozen?
        inner = states.values.flat_map { |state| members(state) }
        is_reader && object.respond_to?(:string) ? inner << object.string : inner
      end

      #: (untyped) -> Array[untyped]
      def members(state)
        return state.to_a.flatten(1) if state.is_a?(Hash)

        state.is_a?(Array) ? state : []
      end

      #: (untyped, untyped) -> bool
      def same?(before, after)
        return before == after && before.encoding == after.encoding if before.is_a?(String)
        return before == after unless before.is_a?(Enumerable)

        members(before).map(&:__id__) == members(after).map(&:__id__)
      end

      # The memory is copied now. If it stayed shared with our copy, code that writes would pay for that in its time.
      #: (untyped, untyped) -> void
      def restore_content(object, content)
        case object
        when Array then object[0, object.size] = content
        when Struct then content.each_with_index { |member, index| object[index] = member }
        else object.replace(content)
        end
        return unless object.is_a?(String) && !object.empty?

        object.setbyte(0, content.getbyte(0))
        object.valid_encoding?
      end

      #: (untyped, Hash[Symbol, untyped]) -> void
      def restore_variables(object, variables)
        (object.instance_variables - variables.keys).each { |name| object.__send__(:remove_instance_variable, name) }
        variables.each { |name, value| object.instance_variable_set(name, value) }
      end
    end
  end
end
