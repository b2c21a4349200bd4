# frozen_string_literal: true

require "json"
require "securerandom"
require_relative "../definition/settings"
require_relative "../errors"
require_relative "../notes/study"
require_relative "../storage/result_file"
require_relative "../storage/scrubber"
require_relative "../support/clock"
require_relative "../toolchain/launch"
require_relative "../version"
require_relative "checkpoint"
require_relative "interrupted"
require_relative "machine"
require_relative "meters/calls"
require_relative "meters/commands"
require_relative "meters/servers"
require_relative "preparer"
require_relative "records/check"
require_relative "records/problem"
require_relative "resumption"
require_relative "trial"

module Rubylab
  # Runs a study: pilots, plans and rounds.
  module Run
    # Builds a study's variants, pilots every benchmark, and only then opens the result and measures.
    class Runner
      # @rbs @settings: Definition::Settings
      # @rbs @file: Storage::ResultFile
      # @rbs @resumption: Resumption?
      # @rbs @study: Definition::Study
      # @rbs @overrides: options
      # @rbs @progress: Support::Progress
      # @rbs @meters: Array[singleton(Meters::Meter)]
      # @rbs @scrubber: Storage::Scrubber

      # For each benchmark, the first of these that can measure it is used.
      METERS = [Meters::Calls, Meters::Commands, Meters::Servers].freeze #: Array[singleton(Meters::Meter)]

      # `overrides` are settings that win over the study's own.
      #: (Definition::Study, options, Support::Progress, ?meters: Array[singleton(Meters::Meter)]) -> void
      def initialize(study, overrides, progress, meters: METERS)
        @study = study
        @overrides = Definition::Settings.new(overrides).to_h
        @progress = progress
        @meters = meters
        @scrubber = Storage::Scrubber.new(study.variants, study.benchmarks)
      end

      # Writes the result to `path`.
      #: (String, ?resume: bool, ?overwrite: bool) -> void
      def run(path, resume: false, overwrite: false)
        raise Error, "a run cannot append to #{path}; write plain JSON, and gzip it afterwards" if path.end_with?(".gz")
        raise Error, Storage::ResultFile.already_exists(path) if File.exist?(path) && !resume && !overwrite

        @resumption = resume ? Resumption.new(path, @scrubber) : nil
        @settings = Definition::Settings.new(@study.settings.merge(@resumption&.settings.to_h, @overrides))
        launches = Toolchain::Launch.all(@study.variants, @progress)
        @progress.say("Measuring with #{launches.map { |launch| launch.ruby.name }.uniq.join(", ")}")
        @resumption&.check_header(header(launches))
        trials = @study.benchmarks.map { |benchmark| prepare(benchmark, launches) }
        # The header is made again now, since a bundle's first use writes its lock file.
        with_file(path, header(launches), overwrite) { measure(trials) }
      ensure
        @progress.finish
      end

      private

      #: (Array[Toolchain::Launch]) -> json_object
      def header(launches)
        builds = Records::Check.fingerprint(JSON.generate(launches.map(&:builds)))
        @scrubber.call({ rubylab: VERSION, id: SecureRandom.hex(8), study: @study.to_h, settings: @settings.to_h,
                         builds: })
      end

      #: (Definition::Benchmarks::Base, Array[Toolchain::Launch]) -> Trial
      def prepare(benchmark, all_launches)
        @progress.say("Checking #{benchmark.name}")
        meter = meter_for(benchmark)
        by_variant = all_launches.to_h { |launch| [launch.variant, launch] }
        launches = by_variant.fetch_values(*benchmark.participants(@study.variants))
        preparation = Preparer.new(benchmark, meter, launches, @settings).call
        checkpoint = @resumption&.checkpoint(preparation) || Checkpoint.at_start(preparation)
        Trial.new(meter, launches, @settings, checkpoint)
      end

      #: (Definition::Benchmarks::Base) -> Meters::Meter
      def meter_for(benchmark)
        @meters.each do |meter_class|
          meter = meter_class.for(benchmark, @settings)
          return meter if meter
        end
        raise Error, "#{benchmark} is a #{benchmark.kind} benchmark, which cannot be measured in this way"
      end

      #: (String, json_object, bool) { () -> void } -> void
      def with_file(path, header, overwrite)
        @file = @resumption ? Storage::ResultFile.reopen(path) : Storage::ResultFile.create(path, header, overwrite:)
        begin
          yield
        rescue Interrupt
          raise Interrupted, "Interrupted. The finished rounds are in #{path}; go on with --resume, or with " \
                             "run(to: #{path.inspect}, resume: true)"
        ensure
          @file.close
        end
      rescue Errno::EACCES, Errno::EROFS, Errno::EISDIR, Errno::ENOTDIR, Errno::ENOSPC => e
        raise Error, "cannot go on with #{path}: #{e.message}"
      end

      #: (Support::Value | json_object) -> void
      def append(record) = @file.append(@scrubber.call(record.to_h))

      #: (Array[Trial]) -> void
      def measure(trials)
        # The schedule has a seed of its own, apart from the data's: two runs must not share an unlucky order.
        schedule_seed = SecureRandom.random_number(1 << 32)
        append({ type: "start", at: Time.now.to_f.round(3), schedule_seed: schedule_seed, machine: Machine.describe })
        append(Records::Problem.new(Notes::Study.no_pinning)) if Machine.cores.empty?
        trials.flat_map { |trial| trial.checkpoint.unwritten }.each { |record| append(record) }

        random = Random.new(schedule_seed)
        total_seconds = trials.sum(0.0, &:planned_seconds)
        trials.each_with_index do |trial, index|
          later_seconds = trials.drop(index + 1).sum(0.0, &:planned_seconds)
          measure_rounds(trial, random, later_seconds:, total_seconds:)
        end
        append({ type: "end" })
      end

      # Each round gets an equal share of the time that is left, so a slow start does not overrun the budget.
      #: (Trial, Random, later_seconds: Float, total_seconds: Float) -> void
      def measure_rounds(trial, random, later_seconds:, total_seconds:)
        rounds = trial.pending_rounds
        finish = Support::Clock.now + trial.planned_seconds
        rounds.each_with_index do |number, done|
          break unless trial.measurable?

          left_in_trial = [finish - Support::Clock.now, 0.0].max
          left_in_run = left_in_trial + later_seconds
          @progress.round(trial.benchmark, done + 1, rounds.size, left_in_run, 1 - (left_in_run / total_seconds))
          deadline = Support::Clock.now + (left_in_trial / (rounds.size - done))
          trial.round(number, random, deadline) { |record| append(record) }
        end
      end
    end
  end
end
