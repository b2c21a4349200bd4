# frozen_string_literal: true

require_relative "live_memory"

module Rubylab
  module Worker
    # Runs the code to see what it leaves behind. Nothing here is timed.
    class Watcher
      # @rbs @program: Program | Ips::ReportProgram
      # @rbs @work: call_loop
      # @rbs @survivors: Survivors?

      # Of the largest finding. The search for what holds a lesser one could go through the whole heap.
      MIN_SHARE = 0.001

      #: (Program | Ips::ReportProgram) -> void
      def initialize(program)
        LiveMemory.load_library
        @program = program
        @program.fresh_inputs&.keeps_growth = true
        @work = program.loop(self)
      end

      # The loop pauses its instrument for each `before_each`, whose objects are not the code's.
      #: () -> void
      def pause
        @survivors&.pause
      end

      #: () -> void
      def resume
        @survivors&.resume
      end

      #: (Integer) -> nil
      def run(calls)
        @work.call(calls)
        nil
      end

      #: () -> [Integer, Integer]
      def live_memory
        LiveMemory.read
      end

      # What is left of so many `calls` after `later_calls` more, in which a cache with a bound lets go of its share.
      #: (Integer, Integer) -> leftovers
      def leftovers(calls, later_calls)
        require_relative "containers"
        require_relative "holders"
        require_relative "survivors"
        containers = Containers.new
        survivors = @survivors = Survivors.new
        survivors.trace { run(calls) }
        @survivors = nil
        run(later_calls)
        LiveMemory.read
        blocks = LiveMemory.traced_blocks
        objects = survivors.remaining
        grown = containers.grown { run(1) }
        least = MIN_SHARE * (objects + grown).map { |_, row| row[:bytes] }.max.to_i
        grown = grown.select { |_, row| row[:bytes] >= least }
        holders = Holders.new(@program.scope).of((objects + grown).map(&:first))
        rows = (objects + grown).map(&:last)
        rows.zip(holders) { |row, holder| row[:holder] = holder }
        { objects: rows.take(objects.size), containers: rows.drop(objects.size), blocks: blocks }
      end
    end
  end
end
