# frozen_string_literal: true

require_relative "reflection"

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
        Reflection.kind?(value, Array, Hash, Struct) || (defined?(Set) ? Reflection.kind?(value, Set) : false)
      end

      # Whether it has a position, up to which it has been read.
      #: (untyped) -> bool
      def self.reader?(object)
        return string_reader?(object) unless Reflection.kind?(object, File)

        # Reading nothing fails on a file that is closed, or open only for writing.
        object.read(0)
        object.stat.file?
      rescue IOError
        false
      end

      #: (untyped) -> bool
      def self.string_reader?(object)
        READERS.include?(Reflection.name_of(Reflection.class_of(object)))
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
          @size += Reflection.call(String, :bytesize, value) unless element
          Reflection.call(String, :hash, value)
        when Numeric, Symbol then [value].hash # rubocop:disable Security/CompoundHash -- it skips Object#hash
        when nil, true, false, Module then Reflection.id_of(value)
        when Object then Sketch.container?(value) ? visit_container(value, depth) : visit_object(value, depth)
        else 0
        end
      end

      #: (untyped, Integer) -> Integer
      def visit_container(container, depth)
        size = size_of(container)
        @size += size
        items = sample(container)
        @identity = [@identity, ids_of(items)].hash
        items.inject(size) { |digest, item| [digest, visit(item, depth + 1, true)].hash }
      end

      #: (untyped) -> Integer
      def size_of(container)
        case container
        when Struct then 0
        when Array then Reflection.call(Array, :size, container)
        when Hash then Reflection.call(Hash, :size, container)
        else container.size
        end
      end

      #: (untyped) -> Array[untyped]
      def sample(container)
        case container
        when Hash then first_pairs(container).flatten(1)
        when Struct then Reflection.call(Struct, :to_a, container)
        when Array then spread(container, size_of(container))
        else container.first(MAX_ELEMENTS)
        end
      end

      #: (Hash[untyped, untyped]) -> Array[untyped]
      def first_pairs(hash)
        pairs = [] #: Array[untyped]
        Reflection.call(Hash, :each_pair, hash) { |pair| break if (pairs << pair).size == MAX_ELEMENTS }
        pairs
      end

      #: (Array[untyped], Integer) -> Array[untyped]
      def spread(array, size)
        count = [size, MAX_ELEMENTS].min
        Reflection.call(Array, :values_at, array, *Array.new(count) { |index| index * size / count })
      end

      #: (Array[untyped]) -> Array[Integer]
      def ids_of(items)
        Reflection.call(Array, :map, items, &:__id__)
      end

      #: (untyped, Integer) -> Integer
      def visit_object(object, depth)
        return visit_reader(object) if Sketch.reader?(object)

        @size += object.size if Reflection.kind?(object, Thread::Queue)
        Reflection.variables_of(object).each_value { |value| visit(value, depth + 1, false) }
        Reflection.id_of(object)
      end

      #: (untyped) -> Hash[Symbol, [Integer, Integer]]
      def lists_in(object)
        found = {} #: Hash[Symbol, [Integer, Integer]]
        return found if !Reflection.kind?(object, Object) || Reflection.kind?(object, Module)

        Reflection.variables_of(object).each do |name, list|
          next unless Reflection.kind?(list, Array) && size_of(list).between?(MIN_INNER_LIST, MAX_NODES * 10)

          ids = ids_of(list)
          found[name] = [ids.hash, ids.sort.hash]
        end
        found
      end

      # Its size is what is left to read. One that only takes the code's output, as a logger's does, has none.
      #: (untyped) -> Integer
      def visit_reader(reader)
        @size += (Reflection.kind?(reader, File) ? reader.size : reader.string.bytesize) - reader.pos
        reader.pos
      end

      #: (untyped) -> bool
      def blank?(value)
        case value
        when String then String.new(value).b.squeeze.bytesize <= 1
        when Array then ids_of(sample(value)).uniq.size <= 1
        when Hash then ids_of(first_pairs(value).map(&:last)).uniq.size <= 1 && size_of(value) != 1
        when nil, true, false, Numeric then true
        else Reflection.kind?(value, Object) && Sketch.string_reader?(value) && value.string.empty?
        end
      end
    end
  end
end
