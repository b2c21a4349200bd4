# frozen_string_literal: true

require_relative "parts"

module Rubylab
  module Worker
    # A number that stands for a value too large, too deep or too tangled to write out. It is the same in every Ruby,
    # whether or not equal parts are one object, and it takes little memory.
    class Fingerprint
      # @rbs @parts: Parts
      # @rbs @nodes_left: Integer
      # @rbs @open: Hash[untyped, Integer]
      # @rbs @known: Hash[untyped, Integer]

      # The largest prime below 2**62, and a multiplier with no pattern. The worker may not load a digest library.
      PRIME = 0x3FFF_FFFF_FFFF_FFC7
      MULTIPLIER = 0x1E37_79B9_7F4A_7C15
      CHUNK_BYTES = 4096
      BYTES_PER_NODE = 32
      # Only a part with more nodes than this is remembered, in case it comes again.
      MIN_NODES_TO_REMEMBER = 32

      # A container whose items are being read. `total` is their digest so far.
      class Frame
        attr_reader :object #: untyped
        attr_reader :shape #: Parts::Shape
        attr_reader :nodes_left #: Integer
        attr_accessor :index, :total, :key #: Integer

        #: (untyped, Parts::Shape, Integer) -> void
        def initialize(object, shape, nodes_left)
          @object = object
          @shape = shape
          @nodes_left = nodes_left
          @index = @total = @key = 0
        end
      end

      #: (Parts, Integer) -> void
      def initialize(parts, max_nodes)
        @parts = parts
        @nodes_left = max_nodes
        @open = {}
        @open.compare_by_identity
        @known = {}
        @known.compare_by_identity
      end

      # False if the value had more nodes than were allowed, so that only its first part counts.
      #: () -> bool
      def whole?
        !@nodes_left.negative?
      end

      # It keeps a stack of its own, since a linked list can be deeper than Ruby's.
      #: (untyped) -> Integer
      def of(value)
        stack = [] #: Array[Frame]
        digest = enter(value, stack)
        while (frame = stack.last)
          add(frame, digest) if digest
          more = frame.index < frame.shape.items.size && whole?
          digest = more ? enter(frame.shape.items[frame.index], stack) : leave(frame, stack)
        end
        digest.to_i
      end

      private

      # The digest of a value that needs no walk. For any other it opens a frame, and gives nil.
      #: (untyped, Array[Frame]) -> Integer?
      def enter(value, stack)
        @nodes_left -= 1
        return mix(1, value) if Integer === value # rubocop:disable Style/CaseEquality -- a BasicObject has no is_a?
        return of_string(String.new(value)) if String === value # rubocop:disable Style/CaseEquality
        return @known[value] if @known.key?(value)
        return mix(2, stack.size - @open.fetch(value)) if @open.key?(value)

        shape = @parts.of(value)
        return of_bytes(shape) if shape.is_a?(String)

        @open[value] = stack.size
        stack << Frame.new(value, shape, @nodes_left)
        nil
      end

      # Entries and members are summed, so that their order does not count.
      #: (Frame, Integer) -> void
      def add(frame, digest)
        order = frame.shape.order
        if order == :list
          frame.total = mix(frame.total, digest)
        elsif order == :pairs && frame.index.even?
          frame.key = digest
        else
          entry = mix(frame.key, digest)
          frame.total = (frame.total + (entry * entry * entry)) % PRIME
        end
        frame.index += 1
      end

      #: (Frame, Array[Frame]) -> Integer
      def leave(frame, stack)
        stack.pop
        @open.delete(frame.object)
        kind = "#{frame.shape.label} #{frame.shape.order} #{frame.shape.items.size}"
        # Squared, so that moving an item into or out of a nested list cannot cancel out.
        digest = mix(of_bytes(kind), frame.total * frame.total)
        @known[frame.object] = digest if frame.nodes_left - @nodes_left > MIN_NODES_TO_REMEMBER
        digest
      end

      #: (String) -> Integer
      def of_string(string)
        digest = mix(3, string.bytesize)
        digest = mix(digest, of_bytes(string.encoding.name)) unless Parts.plain?(string)
        at = 0
        while at < string.bytesize && whole?
          chunk = string.byteslice(at, CHUNK_BYTES).to_s
          digest = mix(digest, of_bytes(chunk))
          @nodes_left -= chunk.bytesize / BYTES_PER_NODE
          at += CHUNK_BYTES
        end
        digest
      end

      #: (String) -> Integer
      def of_bytes(text)
        text.unpack("H*").first.to_s.to_i(16) % PRIME
      end

      #: (Integer, Integer) -> Integer
      def mix(digest, number)
        ((digest * MULTIPLIER) + number + 1) % PRIME
      end
    end
  end
end
