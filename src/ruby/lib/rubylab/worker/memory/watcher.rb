# frozen_string_literal: true

require_relative "live_memory"

module Rubylab
  module Worker
    # Runs the code to see what it leaves behind. Nothing here is timed.
    class Watcher
      # @rbs @program: Program | Scripts::ReportProgram
      # @rbs @work: call_loop
      # @rbs @survivors: Survivors?

      #: (Program | Scripts::ReportProgram) -> void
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

      # What is left of so many `calls` after `later_calls` more. `last_calls` show the lines that add to containers.
      #: (Integer, Integer, Integer) -> leftovers
      def leftovers(calls, later_calls, last_calls)
        require_relative "leftovers"
        leftovers = Leftovers.new
        @survivors = leftovers.survivors
        run(calls)
        @survivors = nil
        leftovers.stop_tracing
        run(later_calls)
        run(last_calls) if leftovers.take_stock.positive?
        leftovers.findings(@program.scope)
      end
    end
  end
end
