# frozen_string_literal: true

module Rubylab
  module Worker
    # A quick look at one input, to tell within one process whether the code changed it. Its cost is bounded, so it
    # sees the length of a large container but only a sample of the elements.
    class Sketch
      # @rbs @nodes_left: Integer

      MAX_NODES = 50_000
      MAX_ELEMENTS = 2_000
      MAX_DEPTH = 12
      MIN_INNER_LIST = 16
      READERS = %w[StringIO StringScanner].freeze #: Array[String]

      # Equal for equal content in equal order. The insides of other objects are left out, since a method that
      # memoises is no change to the input.
      attr_reader :digest #: Integer
      # Equal only if the containers hold the very same objects.
      attr_reader :identity #: Integer
      # The elements of its containers, and the bytes of those Strings that are not elements themselves. Overwriting
      # an entry of a cache therefore does not change it.
      attr_reader :size #: Integer
      # The long lists that an object holds, by its variables' names: their digests in order, and in any order.
      attr_reader :lists #: Hash[Symbol, [Integer, Integer]]
      # A single value, or empty or filled with one, as a place is before the code stores something in it.
      attr_reader :blank #: bool

      #: (untyped) -> bool
      def self.container?(value)
        [Array, Hash, Struct].any? { |kind| value.is_a?(kind) } || (defined?(Set) ? value.is_a?(Set) : false)
      end

      # Whether it has a position, up to which it has been read.
      #: (untyped) -> bool
      def self.reader?(object)
        return READERS.include?(object.class.name) unless object.is_a?(File)

        # Reading nothing fails on a file that is closed, or open only for writing.
        object.read(0)
        object.stat.file?
      rescue IOError
        false
      end

      #: (untyped) -> void
      def initialize(value)
        @nodes_left = MAX_NODES
        @size = @identity = 0
        @digest = visit(value, 0, false)
        @blank = blank?(value)
        @lists = lists_in(value)
      end

      # Whether a list inside the object has the elements that it had in the other sketch, in another order.
      #: (Sketch) -> bool
      def reordered?(other)
        lists.any? do |name, (in_order, in_any_order)|
          earlier = other.lists[name]
          earlier && earlier.first != in_order && earlier.last == in_any_order
        end
      end

      private

      #: (untyped, Integer, bool) -> Integer
      def visit(value, depth, element)
        return 0 if (@nodes_left -= 1).negative? || depth > MAX_DEPTH

        case value
        when String
          @size += value.bytesize unless element
          value.hash
        when Numeric, Symbol, nil, true, false, Module then value.hash
        when Object then Sketch.container?(value) ? visit_container(value, depth) : visit_object(value, depth)
        else 0
        end
      end

      #: (untyped, Integer) -> Integer
      def visit_container(container, depth)
        size = container.is_a?(Struct) ? 0 : container.size
        @size += size
        items = sample(container)
        @identity = [@identity, items.map(&:__id__)].hash
        items.inject(size) { |digest, item| [digest, visit(item, depth + 1, true)].hash }
      end

      #: (untyped) -> Array[untyped]
      def sample(container)
        return container.first(MAX_ELEMENTS).flatten(1) if container.is_a?(Hash)
        return container.to_a if container.is_a?(Struct)
        return container.first(MAX_ELEMENTS) unless container.is_a?(Array) && container.size > MAX_ELEMENTS

        Array.new(MAX_ELEMENTS) { |index| container[index * container.size / MAX_ELEMENTS] }
      end

      #: (untyped, Integer) -> Integer
      def visit_object(object, depth)
        return visit_reader(object) if Sketch.reader?(object)

        @size += object.size if object.is_a?(Thread::Queue)
        object.instance_variables.each { |name| visit(object.instance_variable_get(name), depth + 1, false) }
        object.__id__
      end

      #: (untyped) -> Hash[Symbol, [Integer, Integer]]
      def lists_in(object)
        found = {} #: Hash[Symbol, [Integer, Integer]]
        return found if !(Object === object) || object.is_a?(Module) # rubocop:disable Style/CaseEquality

        object.instance_variables.each do |name|
          list = object.instance_variable_get(name)
          next unless Array === list && list.size.between?(MIN_INNER_LIST, MAX_NODES * 10) # rubocop:disable Style/CaseEquality

          ids = list.map(&:__id__)
          found[name] = [ids.hash, ids.sort.hash]
        end
        found
      end

      # Its size is what is left to read. One that only takes the code's output, as a logger's does, has none.
      #: (untyped) -> Integer
      def visit_reader(reader)
        @size += (reader.is_a?(File) ? reader.size : reader.string.bytesize) - reader.pos
        reader.pos.hash
      end

      #: (untyped) -> bool
      def blank?(value)
        case value
        when String then value.b.squeeze.bytesize <= 1
        when Array then sample(value).map(&:__id__).uniq.size <= 1
        when Hash then value.first(MAX_ELEMENTS).map { |_, item| item.__id__ }.uniq.size <= 1 && value.size != 1
        when nil, true, false, Numeric then true
        when Object then empty_reader?(value)
        else false
        end
      end

      #: (untyped) -> bool
      def empty_reader?(object)
        READERS.include?(object.class.name) && object.string.empty?
      end
    end
  end
end
