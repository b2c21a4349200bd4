# frozen_string_literal: true

require_relative "../definition/benchmarks/test"
require_relative "../run/header"
require_relative "../run/machine"
require_relative "../run/records/check"
require_relative "../run/records/plan"
require_relative "../run/records/round"
require_relative "../storage/result_file"
require_relative "../storage/scrubber"
require_relative "../support/value"

module Rubylab
  module Suites
    # The result file of a suite. Its benchmarks are the suspects, so it is opened once those have been chosen.
    class Recording
      # @rbs @study: Definition::Study
      # @rbs @launches: Array[Toolchain::Launch]
      # @rbs @survey: Survey
      # @rbs @scrubber: Storage::Scrubber
      # @rbs @file: Storage::ResultFile

      # One side's part of a round.
      class Runs < Support::Value
        attr_reader :variant #: String
        attr_reader :readings #: Array[Worker::suite_reading]

        #: () -> json_object
        def to_h
          columns = %i[own_ns gc_ns allocations queries].to_h { |name| [name, readings.map { _1[name] }] }
          { variant:, runs: columns, first_loads: readings.first&.fetch(:loads) }
        end
      end

      #: (Definition::Study, Array[Toolchain::Launch], Survey, Array[Pairing]) -> void
      def initialize(study, launches, survey, suspects)
        tests = survey.pairings.to_h { |pairing| [pairing, Definition::Benchmarks::Test.new(pairing.name, {}, {})] }
        @study = study.dup
        @study.benchmarks.replace(suspects.map { |pairing| tests.fetch(pairing) })
        @launches = launches
        @survey = survey
        # It knows of every test, so that names which differ only in a password stay apart.
        @scrubber = Storage::Scrubber.new(@study.variants, tests.values)
      end

      # `screen` says how the suspects were chosen, and `plan` has fields of each one's plan.
      #: (String, Definition::Settings, screen: json_object, plan: options, overwrite: bool) -> void
      def open(path, settings, screen:, plan:, overwrite:)
        pilots = @survey.passes.map(&:pilot)
        header = Run::Header.of(@study, settings, @launches, pilots.filter_map(&:reach))
        @file = Storage::ResultFile.create(path, @scrubber.call(header), overwrite:)
        append({ type: "start", at: Time.now.to_f.round(3), machine: Run::Machine.describe })
        append({ type: "suite", **@survey.to_h, screen: })
        pilots.each { |pilot| append(Run::Records::Check.new(pilot, benchmark: "", seed: 1).to_h.merge(benchmark: nil)) }
        @survey.problems.each { |problem| append(problem) }
        variants = @launches.map(&:name)
        @study.benchmarks.each { |test| append(Run::Records::Plan.new(benchmark: test.name, variants:, **plan)) }
      end

      #: (Pairing, Integer, Time, Array[Runs]) -> void
      def add_round(pairing, number, started_at, processes)
        append(Run::Records::Round.new(benchmark: pairing.name, number:, seed: 1, started_at:, witness: false,
                                       processes:))
      end

      #: (Support::Value | json_object) -> void
      def append(record) = @file.append(@scrubber.call(record.to_h))

      #: () -> void
      def close = @file&.close
    end
  end
end
