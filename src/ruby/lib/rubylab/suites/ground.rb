# frozen_string_literal: true

require_relative "../definition/settings"
require_relative "../errors"
require_relative "../processes/variant_failure"
require_relative "../toolchain/launches"
require_relative "look"
require_relative "recording"
require_relative "rounds"
require_relative "survey"

module Rubylab
  module Suites
    # Answers the calls of the Python package for one comparison of a suite. A test goes by its place in the first pass.
    class Ground
      # @rbs @study: Definition::Study
      # @rbs @command: command?
      # @rbs @settings: Definition::Settings
      # @rbs @progress: Support::Progress
      # @rbs @builds: Toolchain::Launches
      # @rbs @launches: Array[Toolchain::Launch]
      # @rbs @survey: Survey
      # @rbs @rounds: Rounds
      # @rbs @recording: Recording?

      NAMES = %w[suite_survey suite_open suite_round suite_look suite_end suite_say].freeze #: Array[String]

      # The `study` has the two sides as its variants. Without a `command`, the project's own is found.
      #: (Definition::Study, command?, options, Support::Progress) -> void
      def initialize(study, command, settings, progress)
        @study = study
        @command = command
        @settings = Definition::Settings.new(settings)
        @progress = progress
        @builds = Toolchain::Launches.new(keep: 2)
        @recording = nil
      end

      #: (String, json_object) -> untyped
      def answer(name, arguments)
        raise ArgumentError, "a suite has no service #{name.inspect}" unless NAMES.include?(name)

        __send__(name, **arguments)
      rescue Processes::VariantFailure => e
        raise Error, "the tests cannot be compared, since #{e.message}"
      end

      #: () -> void
      def close
        @progress.finish
        @recording&.close
        @builds.close
      end

      private

      #: () -> json_object
      def suite_survey
        @launches = @builds.open(@study.variants, @progress, study: @study) { |opened| opened }
        timeout = @settings.to_h[:timeout]&.to_f
        @survey = Survey.new(@launches, @command, timeout, @progress)
        # Two sides that share a database would undo each other's fixtures.
        whole = @settings.whole? || @study.variants.any? { |variant| variant.shared_stores.any? }
        @rounds = Rounds.new(@launches, @command, timeout:, whole:)
        @survey.to_h
      end

      #: (path: String, overwrite: bool, suspects: Array[Integer], screen: json_object, plan: options) -> nil
      def suite_open(path:, overwrite:, suspects:, screen:, plan:)
        recording = @recording = Recording.new(@study, @launches, @survey, suspects.map { |test| pairing(test) })
        recording.open(path, @settings, screen:, plan:, overwrite:)
        nil
      end

      # `repeats` has a test and its further runs. A round with a `number` is recorded. Returns each test's processes.
      #: (repeats: Array[[Integer, Integer]], number: Integer?) -> Array[Array[json_object]]
      def suite_round(repeats:, number:)
        started_at = Time.now
        found = @rounds.measure(repeats.sort.to_h { |test, count| [pairing(test), count] })
        repeats.map do |test, _|
          processes = processes_of(found[pairing(test)].to_a)
          @recording&.add_round(pairing(test), number, started_at, processes) if number && processes.any?
          processes.map(&:to_h)
        end
      end

      # `tests` says of each whether its later runs are the ones that changed. Each is sampled for so many `seconds`.
      #: (tests: Array[[Integer, bool]], seconds: number) -> nil
      def suite_look(tests:, seconds:)
        looks = @launches.each_with_index.to_h do |own, at|
          [own, Look.new(own, @survey.changed_lines.fetch(at), @survey)]
        end
        repeated = tests.sort.to_h.transform_keys { |test| pairing(test) }
        found = @rounds.visit(repeated.keys) do |test, sides|
          how = { seconds: seconds.to_f, limit: @rounds.limit(test, 1), repeated: repeated.fetch(test) }
          sides.map { |side| looks.fetch(side.launch).at(side, **how) } # steep:ignore
        end
        found.each { |test, sides| @recording&.append({ type: "look", benchmark: test.name, sides: }) }
        nil
      end

      #: (text: String) -> nil
      def suite_say(text:)
        @progress.say(text)
        nil
      end

      #: () -> nil
      def suite_end
        @recording&.append({ type: "end" })
        nil
      end

      #: (Array[Array[Worker::suite_reading]]) -> Array[Recording::Runs]
      def processes_of(logs)
        logs.reject(&:empty?).each_with_index.map do |readings, side|
          Recording::Runs.new(variant: @launches.fetch(side).name, readings:)
        end
      end

      #: (Integer) -> Pairing
      def pairing(place) = @survey.pairings.fetch(place)
    end
  end
end
