# frozen_string_literal: true

require "digest"
require "json"
require_relative "../definition/settings"
require_relative "../errors"
require_relative "../processes/variant_failure"
require_relative "../run/header"
require_relative "../run/runner"
require_relative "../storage/scrubber"
require_relative "../support/paths"
require_relative "../support/progress"
require_relative "../toolchain/launches"
require_relative "../toolchain/sides/project_code"
require_relative "pair"

module Rubylab
  module Hunting
    # Answers the calls of the Python package for the length of one hunt. The variants are built once for all of it.
    class Ground
      # @rbs @quarry: Quarry
      # @rbs @settings: options
      # @rbs @progress: Support::Progress
      # @rbs @launches: Toolchain::Launches
      # @rbs @study: Definition::Study
      # @rbs @scrubber: Storage::Scrubber
      # @rbs @timeout: Float
      # @rbs @pair: Pair?

      NAMES = %w[hunt_open hunt_check hunt_screen hunt_confirm hunt_say].freeze #: Array[String]
      CONFIRMING = { budget: 1.5, rounds: 6 }.freeze #: options
      CHECKING = { budget: 0.01, rounds: 2 }.freeze #: options

      # A run shows the values in which its variants differ, and here those may be of the user's whole payload.
      class Discreet < Support::Progress::LongSteps
        #: (String) -> void
        def confide(_text) = nil
      end

      # The `settings` are those of the runs that confirm a finding.
      #: (Quarry, options, Support::Progress) -> void
      def initialize(quarry, settings, progress)
        @quarry = quarry
        @settings = Definition::Settings.new(settings).to_h
        @progress = progress
        @launches = Toolchain::Launches.new(keep: 2)
        @study = quarry.study_of("[]")
        @scrubber = Storage::Scrubber.new(@study.variants, [])
      end

      #: (String, json_object) -> untyped
      def answer(name, arguments)
        raise ArgumentError, "a hunt has no service #{name.inspect}" unless NAMES.include?(name)

        __send__(name, **arguments)
      end

      #: () -> void
      def close
        end_pair
        @launches.close
      end

      private

      # The processes start with this document, and a call may take `timeout` seconds unless the user has said.
      #: (document: String, timeout: number) -> json_object
      def hunt_open(document:, timeout:)
        end_pair
        @study = @quarry.study_of(document)
        @timeout = (@settings[:timeout] || timeout).to_f
        @launches.open(@study.variants, long_steps, study: @study) do |opened|
          project = Toolchain::ProjectCode.new(@study, opened.map(&:side))
          @study.benchmarks.each { |benchmark| benchmark.capture(@study.variants, project) }
        end
        { variants: @scrubber.call(@study.variants.map(&:name)), data: Support::Paths.data }
      end

      # Holds the variants to all that a run does, and returns a digest of whatever the hunt depends on.
      #: (document: String, output: String) -> String
      def hunt_check(document:, output:)
        inputs = measure(@quarry.study_of(document), @settings.merge(CHECKING), output).inputs
        facts = [@study.to_h, @settings.slice(:seeds, :warmup), Run::Header.builds_digest(launches), inputs.values.sort]
        Digest::SHA256.hexdigest(JSON.generate(facts))[0, 16].to_s
      end

      # With `fresh`, the documents go to new processes. With no `turns`, they are not timed. A crash or a hang
      # takes long, so the rest get no reply.
      #: (documents: Array[String], turns: Integer, fresh: bool) -> Array[json_object]
      def hunt_screen(documents:, turns:, fresh:)
        end_pair if fresh
        replies = [] #: Array[json_object]
        documents.each do |text|
          replies << pair.screen(text, turns)
          break if replies.fetch(-1)[:is_fatal]
        end
        replies.map { |reply| reply[:detail] ? @scrubber.call(reply) : reply }
      end

      # A run like any other, of `effort` times the usual rounds.
      #: (document: String, effort: Integer, output: String) -> nil
      def hunt_confirm(document:, effort:, output:)
        study = @quarry.study_of(document)
        usual = (study.quick?(@settings) ? CONFIRMING : CONFIRMING.slice(:rounds)).merge(@settings)
        measure(study, usual.merge(usual.slice(:budget, :rounds).transform_values { |each| each * effort }), output)
        nil
      end

      #: (text: String) -> nil
      def hunt_say(text:)
        @progress.say(text)
        nil
      end

      # The pair has compared the values already, and knows which of them change by themselves.
      #: (Definition::Study, options, String) -> Run::Runner
      def measure(study, settings, output)
        end_pair
        study.benchmarks.each(&:allow_other_values)
        runner = Run::Runner.new(study, settings, long_steps)
        runner.run(output, overwrite: true, launches: @launches)
        runner
      end

      #: () -> Support::Progress
      def long_steps = Discreet.new(@progress)

      #: () -> Array[Toolchain::Launch]
      def launches = @launches.kept.sort_by { |launch| @study.variants.index(launch.variant).to_i }

      #: () -> Pair
      def pair
        known = @pair
        return known if known&.alive?

        made = @pair = Pair.new(launches.map { |launch| @quarry.for_each_document(launch) })
        settings = Definition::Settings.new(@settings)
        made.start(@study.ruby_benchmark(nil), launches, seed: settings.seeds.fetch(0), timeout: @timeout,
                                                         patience: (settings.timeout / @timeout).ceil)
        made
      rescue Processes::VariantFailure => e
        end_pair
        raise Error, "the hunt cannot start, since #{e.message}"
      end

      #: () -> void
      def end_pair
        @pair&.close
        @pair = nil
      end
    end
  end
end
