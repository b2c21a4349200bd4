# frozen_string_literal: true

require_relative "reflection"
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
        states = { variables: Reflection.variables_of(object) }
        states[:content] = content_of(object)
        states[:position] = object.pos if Sketch.reader?(object)
        states.select { |_, state| state }
      end

      #: (untyped) -> untyped
      def self.content_of(object)
        case object
        when String then String.new(object)
        when Array then Array.new(object)
        when Hash then Reflection.call(Hash, :replace, {}, object)
        when Struct then Reflection.call(Struct, :to_a, object)
        else object.to_a if Sketch.container?(object)
        end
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
        else Reflection.kind?(object, Object)
        end
      end

      # Returns the objects that it refers to.
      #: (untyped) -> Array[untyped]
      def add(object)
        is_reader = Sketch.reader?(object)
        @holds_connection ||= !is_reader && Reflection.kind?(object, *CONNECTIONS)
        states = Snapshot.states_of(object)
        states.each { |kind, state| @parts << [object, kind, state] } unless Reflection.call(Kernel, :frozen?, object)
        inner = states.values.flat_map { |state| members(state) }
        Sketch.string_reader?(object) ? inner << object.string : inner
      end

      #: (untyped) -> Array[untyped]
      def members(state)
        return state.to_a.flatten(1) if Reflection.kind?(state, Hash)

        Reflection.kind?(state, Array) ? state : []
      end

      #: (untyped, untyped) -> bool
      def same?(before, after)
        return before == after && before.encoding == after.encoding if Reflection.kind?(before, String)
        return before == after unless Reflection.kind?(before, Enumerable)

        members(before).map(&:__id__) == members(after).map(&:__id__)
      end

      # The memory is copied now. If it stayed shared with our copy, code that writes would pay for that in its time.
      #: (untyped, untyped) -> void
      def restore_content(object, content)
        case object
        when Array then Reflection.call(Array, :[]=, object, 0, Reflection.call(Array, :size, object), content)
        when Struct then content.each_with_index { |member, at| Reflection.call(Struct, :[]=, object, at, member) }
        when Hash then Reflection.call(Hash, :replace, object, content)
        when String then restore_string(object, content)
        else object.replace(content)
        end
      end

      #: (String, String) -> void
      def restore_string(string, content)
        Reflection.call(String, :replace, string, content)
        Reflection.call(String, :setbyte, string, 0, content.getbyte(0)) unless content.empty?
        Reflection.call(String, :valid_encoding?, string)
      end

      #: (untyped, Hash[Symbol, untyped]) -> void
      def restore_variables(object, variables)
        added = Reflection.call(Kernel, :instance_variables, object) - variables.keys
        added.each { |name| Reflection.call(Kernel, :remove_instance_variable, object, name) }
        variables.each { |name, value| Reflection.call(Kernel, :instance_variable_set, object, name, value) }
      end
    end
  end
end
