# frozen_string_literal: true

require "objspace"
require_relative "../reflection"
require_relative "survivors"

module Rubylab
  module Worker
    # Finds the Arrays, Hashes and Strings that grow. One that gains only numbers or bytes has no new object to trace.
    class Containers
      # @rbs @sizes: Hash[Integer, Integer]
      # @rbs @grown: Array[[untyped, leftover]]
      # @rbs @lines: TracePoint?

      SIZE_METHODS = { Array => :size, Hash => :size, String => :bytesize }.freeze #: Hash[Class, Symbol]
      MIN_BYTES = 200
      # A cache that is emptied now and then may happen to be fuller than before, but not as much as this.
      MIN_GROWTH = 1.1
      MAX_FOUND = 5

      # By their ids, so as to keep none alive. Puma makes a request's `env` early, and the request then fills it.
      #: () -> void
      def initialize
        @sizes = {}
        large.each { |object| @sizes[id_of(object)] = size_of(object) }
      end

      # Picks those that have grown most, and watches the calls from now on for the lines that add to them.
      # Returns how many they are.
      #: () -> Integer
      def follow_grown
        known = large.map { |object| [object, @sizes[id_of(object)]] } #: Array[[untyped, untyped]]
        gains = known.select { |object, size| size && size_of(object) > MIN_GROWTH * size }.map do |object, size|
          [object, ObjectSpace.memsize_of(object) * (1 - size.fdiv(size_of(object)))]
        end
        @grown = gains.max_by(MAX_FOUND, &:last).map do |object, bytes|
          [object, { file: "", line: 0, class: Reflection.class_name(object), objects: 0, bytes: bytes.round }]
        end
        @lines = lines_that_add.tap(&:enable) if @grown.any?
        @grown.size
      end

      #: () -> Array[[untyped, leftover]]
      def grown
        @lines&.disable
        @grown
      end

      private

      #: () -> Array[untyped]
      def large
        SIZE_METHODS.keys.flat_map do |kind|
          ObjectSpace.each_object(kind).select { |object| ObjectSpace.memsize_of(object) >= MIN_BYTES }
        end
      end

      #: (untyped) -> Integer
      def id_of(object)
        Reflection.call(BasicObject, :__id__, object)
      end

      #: (untyped) -> Integer
      def size_of(object)
        kind, method = SIZE_METHODS.find { |each, _| Reflection.kind?(object, each) }
        kind && method ? Reflection.call(kind, method, object) : 0
      end

      # Each gets the last line that began before it grew. The trace ends once all have theirs.
      #: () -> TracePoint
      def lines_that_add
        waiting = @grown.map { |object, row| [object, row, size_of(object)] } #: Array[[untyped, leftover, Integer]]
        file = ""
        line = 0
        TracePoint.new(:line) do |event|
          found, waiting = waiting.partition { |object, _, size| size_of(object) > size }
          # Code that shares a line with the loop begins none, so the last one is then the worker's own.
          found.each { |_, row, _| row.update(file: file, line: line) } unless file.start_with?(Survivors::OWN_FOLDER)
          file = event.path
          line = event.lineno
          event.disable if waiting.empty?
        end
      end
    end
  end
end
