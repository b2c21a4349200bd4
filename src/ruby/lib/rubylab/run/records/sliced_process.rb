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
        attr_reader :warmup_slices, :lead_in, :threads #: Integer
        # What was still changing when the round ended. Nil if the process had reached its steady state.
        attr_reader :unsettled #: Symbol?
        # The CPU time of all its threads but the main one.
        attr_reader :other_threads_ns #: Integer?
        attr_reader :peak_memory #: Integer?
        # Per call, where it was counted.
        attr_reader :allocated_bytes #: Float?

        #: (variant: String, slices: Hash[Symbol, Array[Integer]], warmup_slices: Integer, lead_in: Integer,
        #   unsettled: Symbol?, report: Worker::slice_report) -> void
        def initialize(variant:, slices:, warmup_slices:, lead_in:, unsettled:, report:)
          super()
          @variant = variant
          @warmup_slices = warmup_slices
          @lead_in = lead_in
          @unsettled = unsettled
          @threads = report[:threads]
          @other_threads_ns = report[:other_threads_ns]
          @peak_memory = report[:peak_memory]
          @allocated_bytes = report[:allocated_bytes]
          @slices = slices
          freeze
        end

        # With two fields that rubylab 0.1 wrote. No page is touched beforehand any more.
        #: () -> json_object
        def to_h = { page_faults: slices[:page_faults].to_a.drop(warmup_slices).sum, prefault: false, **super }
      end
    end
  end
end
