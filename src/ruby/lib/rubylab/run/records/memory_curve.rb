# frozen_string_literal: true

module Rubylab
  module Run
    module Records
      # One process's live memory against its calls. The first reading is from before any call.
      class MemoryCurve
        # @rbs @readings: Array[Meters::memory_reading]

        attr_reader :variant #: String

        #: (String) -> void
        def initialize(variant)
          @variant = variant
          @readings = []
        end

        #: (Meters::memory_reading) -> void
        def add(reading) = @readings << reading

        #: () -> Integer
        def calls = @readings.fetch(-1).fetch(:calls)

        # What the first call loads is left out.
        #: () -> Integer
        def gain = bytes - @readings.fetch(1, @readings.fetch(0)).fetch(:bytes)

        # Whether the later half of its calls added anything. Python decides whether that is a leak.
        #: () -> bool
        def growing?
          earlier = @readings.select { |reading| reading.fetch(:calls) < calls / 2 }
          blocks = @readings.fetch(-1).fetch(:blocks)
          earlier.all? { |each| each.fetch(:bytes) < bytes } || earlier.all? { |each| each.fetch(:blocks) < blocks }
        end

        #: () -> json_object
        def to_h
          columns = @readings.fetch(0).keys.to_h { |name| [name, @readings.map { |reading| reading[name] }] }
          { variant:, live_memory: columns }
        end

        private

        #: () -> Integer
        def bytes = @readings.fetch(-1).fetch(:bytes)
      end
    end
  end
end
