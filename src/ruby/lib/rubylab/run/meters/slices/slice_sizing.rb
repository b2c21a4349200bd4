# frozen_string_literal: true

require_relative "../../../support/value"

module Rubylab
  module Run
    module Meters
      # The part of a plan that belongs to the meter of Ruby code.
      class SliceSizing < Support::Value
        # What the pilot expects of one variant. A round sizes its slices from its own latest ones.
        class Variant < Support::Value
          attr_reader :calls, :block_setup_ns #: Float
          attr_reader :jit_calls #: Integer
          # For one process: the least warm-up, and the least that is measured after it.
          attr_reader :warmup_seconds, :min_seconds #: Float
          attr_reader :jit #: String?
          attr_reader :pin #: bool
        end

        # What a round would take with short lives: in all, and for the turns of all its processes.
        class ShortRound < Support::Value
          attr_reader :seconds, :turn_seconds #: Float
        end

        attr_reader :variants #: Hash[String, Variant]
        # "interleaved" or "whole".
        attr_reader :schedule #: String
        # Whether the variants' calls take about as many objects and as much time.
        attr_reader :alike #: bool
        attr_reader :least_slice_ns #: Float
        # The calls after which each process's peak memory is read.
        attr_reader :memory_calls #: Integer
        # Nil where rounds must keep their length, or would gain little.
        attr_reader :short_round #: ShortRound?

        #: (Array[String]) -> Hash[String, Variant]
        def of(names) = variants.slice(*names)

        #: () -> json_object
        def to_h = { sizing: variants.transform_values(&:to_h), schedule:, alike:, least_slice_ns: }
      end
    end
  end
end
