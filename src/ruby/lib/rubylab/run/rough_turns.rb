# frozen_string_literal: true

require_relative "../worker/stopwatch"

module Rubylab
  module Run
    # A few short slices of some workers in turn. It is enough to choose what to measure, and no verdict rests on it.
    class RoughTurns
      # @rbs @workers: Array[Processes::WorkerChannel]
      # @rbs @slice_ns: Integer

      # The first calls are mostly cold caches and the clock, so their number grows by steps.
      MAX_GROWTH = 20
      MAX_CALLS = 1_000_000
      # Slow code gets fewer turns, so that it takes no longer than this many slices for each turn that was asked for.
      MAX_SLICES_PER_TURN = 20

      #: (Array[Processes::WorkerChannel], slice_ns: Integer) -> void
      def initialize(workers, slice_ns:)
        @workers = workers
        @slice_ns = slice_ns
      end

      # One for each worker. Raises Processes::VariantFailure, after which the workers are of no more use.
      #: (Integer) -> Array[rough]
      def take(turns)
        @workers.each(&:order_start_of_slices).each(&:await_start_of_slices)
        sized = @workers.map { |worker| calls_in_a_slice(worker) }
        longest_ns = [*sized.map(&:last), 1].max.to_i
        count = (turns * MAX_SLICES_PER_TURN * @slice_ns / longest_ns).clamp(1, turns)
        readings = Array.new(count) { |turn| take_turn(sized.map(&:first), turn) }.transpose
        @workers.each(&:end_slices)
        @workers.each_with_index.map { |worker, at| summary(worker, readings.fetch(at), sized.fetch(at).first) }
      end

      private

      # With the time that the last try took.
      #: (Processes::WorkerChannel, ?Integer) -> [Integer, Integer]
      def calls_in_a_slice(worker, calls = 1)
        spent_ns = own_ns(worker.slice(0, calls))
        return [calls, 0] unless spent_ns.positive?

        fitting = (calls * @slice_ns / spent_ns).clamp(1, MAX_CALLS)
        return [fitting, spent_ns] if fitting <= 4 * calls

        calls_in_a_slice(worker, [fitting / 2, calls * MAX_GROWTH].min.to_i)
      end

      # Every other turn goes backwards, so that no worker always follows the same one.
      #: (Array[Integer], Integer) -> Array[Array[Integer?]]
      def take_turn(calls, turn)
        order = turn.even? ? @workers.zip(calls) : @workers.zip(calls).reverse
        readings = order.map { |worker, count| worker.slice(count.to_i / 8, count.to_i) }
        turn.even? ? readings : readings.reverse
      end

      #: (Processes::WorkerChannel, Array[Array[Integer?]], Integer) -> rough
      def summary(worker, readings, calls)
        { variant: worker.variant, seconds: readings.map { |reading| own_ns(reading) / 1e9 / calls },
          objects: readings.map { |reading| field(reading, :allocations) }.min.to_f / calls }
      end

      #: (Array[Integer?]) -> Integer
      def own_ns(reading) = field(reading, :wall_ns) - field(reading, :stolen_ns)

      #: (Array[Integer?], Symbol) -> Integer
      def field(reading, name) = reading[Worker::Stopwatch::FIELDS.index(name).to_i].to_i
    end
  end
end
