# frozen_string_literal: true

require_relative "../../../support/value"

module Rubylab
  module Run
    module Meters
      # The part of a plan that belongs to the meter of Ruby code.
      class SliceSizing < Support::Value
        # How one variant is warmed up and sliced.
        class Variant < Support::Value
          attr_reader :size #: SliceSize
          # One slice with its lead-in, and the least that a process is measured for.
          attr_reader :turn_seconds, :min_seconds #: Float
          attr_reader :jit #: String?
          attr_reader :pin, :prefault #: bool
          # The warm-up: `settle_slices` of `settle_calls` each, a random share of `phase_slices` more, and then turns
          # for `warmup_seconds`.
          attr_reader :settle_slices, :settle_calls, :phase_slices #: Integer
          attr_reader :warmup_seconds #: Float

          #: (size: SliceSize, turn_seconds: Float, min_seconds: Float, jit: String?, pin: bool, prefault: bool,
          #   settle_slices: Integer, settle_calls: Integer, phase_slices: Integer, warmup_seconds: Float) -> void
          def initialize(size:, turn_seconds:, min_seconds:, jit:, pin:, prefault:, settle_slices:, settle_calls:,
                         phase_slices:, warmup_seconds:)
            super()
            @size = size
            @turn_seconds = turn_seconds
            @min_seconds = min_seconds
            @jit = jit
            @pin = pin
            @prefault = prefault
            @settle_slices = settle_slices
            @settle_calls = settle_calls
            @phase_slices = phase_slices
            @warmup_seconds = warmup_seconds
            freeze
          end

          #: () -> json_object
          def to_h = { **size.to_h, least_seconds: min_seconds, **super.except(:size, :min_seconds) }
        end

        attr_reader :variants #: Hash[String, Variant]
        # "interleaved" or "whole".
        attr_reader :schedule #: String

        #: (variants: Hash[String, Variant], schedule: String) -> void
        def initialize(variants:, schedule:)
          super()
          @variants = variants.freeze
          @schedule = schedule
          freeze
        end

        #: () -> json_object
        def to_h = { variants: variants.transform_values(&:to_h), schedule: }
      end
    end
  end
end
