# frozen_string_literal: true

require_relative "containers"
require_relative "holders"
require_relative "live_memory"
require_relative "survivors"

module Rubylab
  module Worker
    # Finds what some calls leave behind, and what holds it. The caller makes the calls, between these steps.
    class Leftovers
      # @rbs @containers: Containers
      # @rbs @objects: Array[[untyped, leftover]]
      # @rbs @blocks: Array[held_block]

      # Of the largest finding. The search for what holds a lesser one could go through the whole heap.
      MIN_SHARE = 0.001

      attr_reader :survivors #: Survivors

      # The calls after this are traced.
      #: () -> void
      def initialize
        @containers = Containers.new
        @survivors = Survivors.new
        survivors.start
      end

      # More calls follow, in which a cache with a bound lets go of its share.
      #: () -> void
      def stop_tracing
        survivors.stop
      end

      # A few last calls follow, which show the line that adds to each container that has grown. Returns how many have.
      #: () -> Integer
      def take_stock
        LiveMemory.read
        @blocks = LiveMemory.traced_blocks
        @objects = survivors.remaining
        @containers.follow_grown
      end

      # `scope` has the local variables that may hold them.
      #: (Binding) -> leftovers
      def findings(scope)
        grown = @containers.grown
        least = MIN_SHARE * (@objects + grown).map { |_, row| row[:bytes] }.max.to_i
        found = [@objects, grown].map { |own| own.select { |_, row| row[:bytes] >= least } }
        all = found.flatten(1) #: Array[[untyped, leftover]]
        all.zip(Holders.new(scope).of(all.map(&:first))) { |(_, row), holder| row[:holder] = holder }
        { objects: found.fetch(0).map(&:last), containers: found.fetch(1).map(&:last), blocks: @blocks }
      end
    end
  end
end
