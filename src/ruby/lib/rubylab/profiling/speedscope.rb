# frozen_string_literal: true

require_relative "../version"

module Rubylab
  module Profiling
    # Writes recordings in speedscope's format. What only rubylab reads stands under a key of its own.
    module Speedscope
      SCHEMA = "https://www.speedscope.app/file-format-schema.json"

      #: (String, Array[Recording], Array[Notes::Note]) -> json_object
      def self.document(name, recordings, notes)
        functions = recordings.flat_map { |recording| recording.samples.stacks.keys }.flatten.uniq
        numbers = functions.each_with_index.to_h
        { "$schema": SCHEMA, name: name, exporter: "rubylab@#{VERSION}",
          shared: { frames: functions.map { |function| { name: function } } },
          profiles: recordings.map { |recording| profile(recording, numbers) },
          rubylab: { notes: notes.map(&:message), coded_notes: notes.map(&:to_h), profiles: recordings.map(&:to_h) } }
      end

      #: (Recording, Hash[String, Integer]) -> json_object
      def self.profile(recording, numbers)
        weights = recording.samples.weights(recording.call_ns)
        stacks = recording.samples.stacks.keys.map { |stack| numbers.values_at(*stack) }
        { type: "sampled", name: "#{recording.variant} (#{recording.frames})", unit: "nanoseconds", startValue: 0,
          endValue: weights.sum, samples: stacks, weights: weights }
      end
      private_class_method :profile
    end
  end
end
