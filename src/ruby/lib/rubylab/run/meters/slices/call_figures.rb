# frozen_string_literal: true

require_relative "../../../support/value"

module Rubylab
  module Run
    module Meters
      # What the pilot of Ruby code measured. Worker::Calibration says how.
      class CallFigures < Support::Value
        # From starting the process to the end of its setup.
        attr_reader :start_seconds #: Float
        # One call of the code, and one pass of the empty loop.
        attr_reader :call_ns, :floor_ns #: Float
        # The calls, and their time, until the heap stopped growing.
        attr_reader :settle_calls, :settle_ns #: Integer
        # Both are zero unless malloc is what sets off the collector.
        attr_reader :prefault_ns, :cycle_calls #: Integer
        # The locals of the setup that the code made larger.
        attr_reader :grown_inputs #: Array[String]

        #: (Worker::calibration, start_seconds: Float) -> void
        def initialize(calibration, start_seconds:)
          super()
          settling = calibration[:settling]
          @start_seconds = start_seconds
          @call_ns = settling[:call_ns]
          @settle_calls = settling[:settle_calls]
          @settle_ns = settling[:settle_ns]
          @prefault_ns = settling[:prefault_ns]
          @cycle_calls = settling[:cycle_calls]
          @floor_ns = calibration[:floor_ns]
          @grown_inputs = calibration[:grown_inputs]
          freeze
        end

        #: () -> json_object
        def to_h = super.except(:grown_inputs)
      end
    end
  end
end
