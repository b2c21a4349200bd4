# frozen_string_literal: true

require_relative "../../support/value"

module Rubylab
  module Run
    module Records
      # One worker's part of a round.
      class SlicedProcess < Support::Value
        attr_reader :variant #: String
        # Equally long columns, with one entry for each slice. The first `warmup_slices` are not measured.
        attr_reader :slices #: Hash[Symbol, Array[Integer]]
        attr_reader :warmup_slices, :threads #: Integer
        # What was still changing when the round ended. Nil if the process had reached its steady state.
        attr_reader :unsettled #: Symbol?
        # The CPU time of all its threads but the main one.
        attr_reader :other_threads_ns #: Integer?
        # The most that had been resident after so many calls, which are the same for every variant.
        attr_reader :peak_memory #: Integer?
        attr_reader :memory_calls #: Integer
        # The same after all its calls.
        attr_reader :last_peak_memory #: Integer?
        # Per call, where it was counted.
        attr_reader :allocated_bytes #: Float?
      end
    end
  end
end
