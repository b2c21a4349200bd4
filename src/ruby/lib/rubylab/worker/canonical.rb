# frozen_string_literal: true

require_relative "fingerprint"
require_relative "parts"
require_relative "reflection"

module Rubylab
  module Worker
    # Writes a value as text that is the same in every Ruby when the values are equal, so that processes which share
    # no objects can compare results. `inspect` and Marshal both change between versions.
    class Canonical
      # @rbs @parts: Parts
      # @rbs @ancestors: Hash[untyped, Integer]
      # @rbs @nodes_left: Integer
      # @rbs @whole: bool

      # Past either of these, the text is only a fingerprint. A String counts as one node for each 32 bytes.
      MAX_DEPTH = 240
      MAX_WRITTEN_NODES = 400_000

      attr_reader :text #: String

      #: (untyped) -> bool
      def self.data?(value)
        case value
        when String, Symbol, Numeric, Array, Hash, Struct, Range then true
        else false
        end
      end

      # Of a value with more than `max_nodes`, only the first part counts.
      #: (untyped, Integer) -> void
      def initialize(value, max_nodes)
        @parts = Parts.new
        @ancestors = {}
        @ancestors.compare_by_identity
        @nodes_left = MAX_WRITTEN_NODES
        @whole = true
        @text = Kernel.catch(:too_large) { write(value) } || fingerprint(value, max_nodes)
      end

      #: () -> coverage
      def coverage
        { whole: @whole, opaque_classes: @parts.opaque_classes }
      end

      private

      #: (untyped, Integer) -> String
      def fingerprint(value, max_nodes)
        fingerprint = Fingerprint.new(@parts, max_nodes)
        digest = fingerprint.of(value)
        @whole = fingerprint.whole?
        "a large value with the fingerprint #{digest.to_s(16)}"
      end

      #: (untyped) -> String
      def write(value)
        count(value)
        return "(itself, #{@ancestors.size - @ancestors.fetch(value)} up)" if @ancestors.key?(value)

        shape = @parts.of(value)
        return shape if shape.is_a?(String)

        Kernel.throw :too_large if shape.items.size > @nodes_left
        @ancestors[value] = @ancestors.size
        texts = shape.items.map { |item| write(item) }
        @ancestors.delete(value)
        shape.label.empty? ? join(shape.order, texts) : "#{shape.label}(#{join(shape.order, texts)})"
      end

      #: (untyped) -> void
      def count(value)
        @nodes_left -= 1
        bytes = Reflection.kind?(value, String) ? String.new(value).bytesize : 0
        @nodes_left -= bytes / Fingerprint::BYTES_PER_NODE
        Kernel.throw :too_large if @nodes_left.negative? || @ancestors.size > MAX_DEPTH
      end

      #: (Symbol, Array[String]) -> String
      def join(order, texts)
        return "[#{texts.join(", ")}]" if order == :list
        return texts.sort.join(", ") if order == :members

        "{#{texts.each_slice(2).map { |pair| pair.join(" => ") }.sort.join(", ")}}"
      end
    end
  end
end
