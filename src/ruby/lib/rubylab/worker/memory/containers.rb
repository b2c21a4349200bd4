# frozen_string_literal: true

require "objspace"
require_relative "../reflection"
require_relative "survivors"

module Rubylab
  module Worker
    # Finds the Arrays, Hashes and Strings that grow. One that gains only numbers or bytes has no new object to trace.
    class Containers
      # @rbs @sizes: Array[[untyped, Integer]]

      SIZE_METHODS = { Array => :size, Hash => :size, String => :bytesize }.freeze #: Hash[Class, Symbol]
      MIN_BYTES = 200
      # A cache that is emptied now and then may happen to be fuller than before, but not as much as this.
      MIN_GROWTH = 1.1
      MAX_FOUND = 5
      CALLS_TO_FIND_LINE = 20

      #: () -> void
      def initialize
        large = SIZE_METHODS.keys.flat_map do |kind|
          ObjectSpace.each_object(kind).select { |object| ObjectSpace.memsize_of(object) >= MIN_BYTES }
        end
        @sizes = large.map { |object| [object, size_of(object)] }
      end

      # Those that have grown most, each with the line that adds to it. The block makes one more call.
      #: () { () -> void } -> Array[[untyped, leftover]]
      def grown(&call)
        gains = @sizes.select { |object, size| size_of(object) > MIN_GROWTH * size }.map do |object, size|
          [object, ObjectSpace.memsize_of(object) * (1 - size.fdiv(size_of(object)))]
        end
        gains.max_by(MAX_FOUND, &:last).map do |object, bytes|
          file, line = line_that_adds(object, &call)
          [object, { file: file, line: line, class: Reflection.class_name(object), objects: 0, bytes: bytes.round }]
        end
      end

      private

      #: (untyped) -> Integer
      def size_of(object)
        kind, method = SIZE_METHODS.find { |each, _| Reflection.kind?(object, each) }
        kind && method ? Reflection.call(kind, method, object) : 0
      end

      # The last line that began before it grew.
      #: (untyped) { () -> void } -> [String, Integer]
      def line_that_adds(object, &call)
        size = size_of(object)
        place = ["", 0] #: [String, Integer]
        lines = TracePoint.new(:line) { |event| place = [event.path, event.lineno] if size_of(object) <= size }
        lines.enable { CALLS_TO_FIND_LINE.times { call.call if size_of(object) <= size } }
        # Code that shares a line with the loop begins none, so the last one is then the worker's own.
        size_of(object) > size && !place.first.start_with?(Survivors::OWN_FOLDER) ? place : ["", 0]
      end
    end
  end
end
