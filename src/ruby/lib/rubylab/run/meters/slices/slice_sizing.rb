# frozen_string_literal: true

require_relative "../../../support/value"

module Rubylab
  module Run
    module Meters
      # The part of a plan that belongs to the meter of Ruby code.
      class SliceSizing < Support::Value
        # What the pilot expects of one variant. A round sizes its slices from its own latest ones.
        class Variant < Support::Value
          attr_reader :calls, :turn_seconds, :block_setup_ns #: Float
          attr_reader :lead_in, :jit_calls #: Integer
          # For one process: the least warm-up, and the least that is measured after it.
          attr_reader :warmup_seconds, :min_seconds #: Float
          attr_reader :jit #: String?
          attr_reader :pin #: bool

          #: (calls: Float, lead_in: Integer, turn_seconds: Float, block_setup_ns: Float, jit_calls: Integer,
          #   warmup_seconds: Float, min_seconds: Float, jit: String?, pin: bool) -> void
          def initialize(calls:, lead_in:, turn_seconds:, block_setup_ns:, jit_calls:, warmup_seconds:, min_seconds:,
                         jit:, pin:)
            super()
            @calls = calls
            @lead_in = lead_in
            @turn_seconds = turn_seconds
            @block_setup_ns = block_setup_ns
            @jit_calls = jit_calls
            @warmup_seconds = warmup_seconds
            @min_seconds = min_seconds
            @jit = jit
            @pin = pin
            freeze
          end

          # The file keeps the names, and the two switches, that rubylab 0.1 wrote.
          #: () -> json_object
          def to_h
            { **super.except(:min_seconds, :jit_calls), least_seconds: min_seconds, settle_slices: jit_calls,
                                                        settle_calls: 1, phase_slices: 0, prefault: false }
          end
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
