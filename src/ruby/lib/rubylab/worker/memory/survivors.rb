# frozen_string_literal: true

require "objspace"
require_relative "../reflection"
require_relative "live_memory"

module Rubylab
  module Worker
    # Follows the objects that some calls make, without keeping any of them alive.
    class Survivors
      # @rbs @places: ObjectSpace::WeakMap[untyped, [String, Integer]]
      # @rbs @known_places: Hash[[String, Integer], [String, Integer]]

      OWN_FOLDER = File.dirname(__dir__.to_s) #: String

      #: () -> void
      def initialize
        @places = ObjectSpace::WeakMap.new
        # The map's values are weak too, so they are kept here.
        @known_places = {}
      end

      #: () -> void
      def resume
        LiveMemory.start_tracing
      end

      #: () -> void
      def pause
        LiveMemory.stop_tracing
      end

      #: () -> void
      def start
        ObjectSpace.trace_object_allocations_start
        resume
      end

      # Tracing stays on through the collection, or a freed object's line would pass to the next one in its slot.
      #: () -> void
      def stop
        pause
        LiveMemory.read
        traced.each { |object| follow(object) }
        ObjectSpace.trace_object_allocations_stop
        ObjectSpace.trace_object_allocations_clear
      end

      # For each line and class, one of the objects that are still alive, and the totals of them all.
      #: () -> Array[[untyped, leftover]]
      def remaining
        groups = @places.keys.group_by { |object| [@places[object], Reflection.class_name(object)] }
        groups.values.map do |objects|
          first = objects.first
          file, line = @places[first]
          bytes = objects.inject(0) { |sum, object| sum + ObjectSpace.memsize_of(object) }
          [first, { file: file, line: line, class: Reflection.class_name(first), objects: objects.size, bytes: bytes }]
        end
      end

      private

      #: () -> Array[untyped]
      def traced
        ObjectSpace.each_object.select do |object|
          file = ObjectSpace.allocation_sourcefile(object)
          file && !file.start_with?(OWN_FOLDER)
        end
      end

      #: (untyped) -> void
      def follow(object)
        place = [ObjectSpace.allocation_sourcefile(object).to_s, ObjectSpace.allocation_sourceline(object).to_i] #: [String, Integer]
        @places[object] = (@known_places[place] ||= place)
      rescue ArgumentError, RuntimeError
        # Before Ruby 2.7 a weak map takes no frozen object.
        nil
      end
    end
  end
end
