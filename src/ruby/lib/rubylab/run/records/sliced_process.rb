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
        attr_reader :warmup_slices, :lead_in, :page_faults, :threads #: Integer
        attr_reader :peak_memory #: Integer?
        attr_reader :prefault #: bool

        #: (variant: String, slices: Hash[Symbol, Array[Integer]], warmup_slices: Integer, lead_in: Integer,
        #   prefault: bool, page_faults: Integer, threads: Integer, peak_memory: Integer?) -> void
        def initialize(variant:, slices:, warmup_slices:, lead_in:, prefault:, page_faults:, threads:, peak_memory:)
          super()
          @variant = variant
          @warmup_slices = warmup_slices
          @lead_in = lead_in
          @prefault = prefault
          @page_faults = page_faults
          @threads = threads
          @peak_memory = peak_memory
          @slices = slices
          freeze
        end

        # A column without its warm-up.
        #: (Symbol) -> Array[Integer]
        def measured(column) = slices.fetch(column).drop(warmup_slices)
      end
    end
  end
end
