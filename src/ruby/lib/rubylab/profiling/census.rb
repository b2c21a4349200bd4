# frozen_string_literal: true

require_relative "../notes/evidence"

module Rubylab
  module Profiling
    # What can be counted in a worker: its live heap, and the objects and queries of a call.
    class Census
      # @rbs @subject: Subject

      MAX_CALLS = 200
      MIN_CALLS = 5
      SLOW_CALL_NS = 200_000_000
      MAX_ROWS = 200
      MAX_SQL_LENGTH = 300

      attr_reader :notes #: Array[Notes::Note]

      #: (Subject) -> void
      def initialize(subject)
        @subject = subject
        @notes = []
      end

      # All figures but the heap's are per call.
      #: () -> json_object
      def record
        heap = @subject.worker.observe(:live_heap)
        count = @subject.worker.observe(:allocations, calls) #: Worker::allocation_count
        @notes << Notes::Evidence.allocations_missed unless count[:whole]
        { heap:, allocations: rows(count[:allocated]), queries: }
      end

      private

      #: () -> Integer
      def calls = @subject.costs.call_ns > SLOW_CALL_NS ? 1 : @subject.batch.clamp(MIN_CALLS, MAX_CALLS)

      # The smallest are gathered into one row, so that the total stays right.
      #: (Array[Worker::allocation]) -> Array[json_object]
      def rows(counted)
        sorted = counted.sort_by { |row| -row[4] }
        rest = sorted.drop(MAX_ROWS)
        shown = sorted.first(MAX_ROWS)
        shown << ["(elsewhere)", 0, "(several)", rest.sum { _1[3] }, rest.sum { _1[4] }] if rest.any?
        shown.map do |file, line, name, objects, bytes|
          { **@subject.places.record(file, line), class: name, objects: objects.fdiv(calls), bytes: bytes.fdiv(calls) }
        end
      end

      #: () -> Array[json_object]?
      def queries
        counted = @subject.worker.observe(:queries, calls) #: Array[Worker::query]?
        counted&.max_by(MAX_ROWS) { |query| query[:count] }&.map do |query|
          { sql: query[:sql][0, MAX_SQL_LENGTH], **@subject.places.record(query[:file], query[:line]),
            queries: query[:count].fdiv(calls) }
        end
      end
    end
  end
end
