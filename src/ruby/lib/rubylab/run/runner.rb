# frozen_string_literal: true

require "securerandom"
require_relative "../definition/settings"
require_relative "../errors"
require_relative "../notes/study"
require_relative "../storage/result_file"
require_relative "../storage/scrubber"
require_relative "../support/clock"
require_relative "../terms"
require_relative "../text"
require_relative "../toolchain/launches"
require_relative "../toolchain/sides/project_code"
require_relative "checkpoint"
require_relative "cores"
require_relative "follow_up"
require_relative "forecast"
require_relative "header"
require_relative "inputs"
require_relative "interrupted"
require_relative "known_pilots"
require_relative "machine"
require_relative "meters/choice"
require_relative "passes"
require_relative "preparer"
require_relative "records/problem"
require_relative "repeatability"
require_relative "resumption"
require_relative "sized_study"
require_relative "trial"

module Rubylab
  # Runs a study: pilots, plans and rounds.
  module Run
    # Builds a study's variants, pilots every benchmark, and only then opens the result and measures.
    class Runner
      # @rbs @settings: Definition::Settings
      # @rbs @file: Storage::ResultFile
      # @rbs @resumption: Resumption?
      # @rbs @overrides: options
      # @rbs @progress: Support::Progress
      # @rbs @meters: Array[singleton(Meters::Meter)]
      # @rbs @advisor: _Advisor?
      # @rbs @investigation: _Investigation?
      # @rbs @pilots: KnownPilots
      # @rbs @started_at: Float
      # @rbs @max_time: Float
      # @rbs @reaches: Array[Records::Reach]
      # @rbs @details: Array[String]
      # @rbs @size_problems: Array[Records::Problem]
      # @rbs @scrubber: Storage::Scrubber

      SPARE_SHARE = 0.4

      # After a run, a digest of each file of the user's that it depends on and that no revision covers, by its path.
      attr_reader :inputs #: Hash[String, String]
      # After a run, it has the sizes that were chosen.
      attr_reader :study #: Definition::Study

      # `overrides` are settings that win over the study's own. The `advisor` says when a precision or a gate needs
      # more rounds.
      #: (Definition::Study, options, Support::Progress, ?meters: Array[singleton(Meters::Meter)], ?advisor: _Advisor?) -> void
      def initialize(study, overrides, progress, meters: Meters::Choice::ALL, advisor: nil)
        @study = study
        @overrides = Definition::Settings.new(overrides).to_h
        @progress = progress
        @meters = meters
        @advisor = advisor
        @inputs = {}
        @details = []
        @reaches = []
        @scrubber = Storage::Scrubber.new(study.variants, study.benchmarks)
      end

      # Writes the result to `path`. An `investigation` adds its records after the last round. A search gives the
      # `launches` and `pilots` of its earlier runs.
      #: (String, ?resume: bool, ?overwrite: bool, ?investigation: _Investigation?, ?launches: Toolchain::Launches, ?pilots: KnownPilots) -> void
      def run(path, resume: false, overwrite: false, investigation: nil, launches: Toolchain::Launches.new,
              pilots: KnownPilots.new)
        check_output(path, resume:, overwrite:)
        @settings = settings
        @investigation = investigation
        @pilots = pilots
        advisor&.validate
        launches.open(@study.variants, @progress, study: @study) do |opened|
          project = Toolchain::ProjectCode.new(@study, opened.map(&:side))
          @study.benchmarks.each { |benchmark| benchmark.capture(@study.variants, project) }
          project.check_definitions(opened.flat_map(&:changed_files))
          # What the study's file took from the project is the working copy's, which a revision has no part in.
          @inputs = Inputs.digests(@study.files_used.to_a.reject { |file| project.holds?(file) })
          run_with(opened, path, overwrite || resume)
        end
      ensure
        @progress.finish
        @details.uniq.each { |text| @progress.confide(text) }
      end

      private

      # A run that could not write its first line has left nothing to go on from, and so is resumed by starting it.
      #: (String, resume: bool, overwrite: bool) -> void
      def check_output(path, resume:, overwrite:)
        raise Error, "a run cannot append to #{path}; write plain JSON, and gzip it afterwards" if path.end_with?(".gz")
        raise Error, Storage::ResultFile.already_exists(path) if File.exist?(path) && !resume && !overwrite

        @resumption = resume && File.size?(path) ? Resumption.new(path, @scrubber) : nil
        @progress.warn("#{path} holds no run yet, so it starts now") if resume && !@resumption
      end

      #: () -> Definition::Settings
      def settings
        options = @study.settings.merge(@resumption&.settings.to_h, @overrides)
        Definition::Settings.new(options, @study.benchmarks)
      end

      #: (Array[Toolchain::Launch], String, bool) -> void
      def run_with(launches, path, overwrite)
        @progress.say("Measuring with #{launches.map { |launch| launch.ruby.name }.uniq.join(", ")}")
        @started_at = Support::Clock.now
        choose_sizes(launches)
        @resumption&.check_header(header(launches))
        trials = @study.benchmarks.map { |benchmark| prepare(benchmark, launches) }
        await_advisor
        announce(trials)
        # The header is made again now, since a bundle's first use writes its lock file, and the pilots say
        # which changes were used.
        with_file(path, header(launches), overwrite) { Cores.keeping_to_one_kind { measure(path, trials) } }
      end

      #: (Array[Toolchain::Launch]) -> void
      def choose_sizes(launches)
        sized = SizedStudy.new(@study, @settings, @progress)
        await_advisor if @study.scaled?
        @study = sized.choose(launches, @advisor, @resumption)
        @size_problems = sized.problems
        @settings = settings
        @scrubber = Storage::Scrubber.new(@study.variants, @study.benchmarks)
      end

      # Nil unless rounds may be added. A gate adds none to a number that the user fixed, unless there is a `max_time`.
      #: () -> _Advisor?
      def advisor
        gated = @advisor&.gate? && !@settings.sharded? && (@settings.rounds.nil? || @settings.max_time_given?)
        @advisor if gated || @settings.precision
      end

      # A quick run's budget is too short for some code, so a benchmark may also use a part of its time limit.
      #: () -> Float
      def spare_seconds = advisor&.quick? ? SPARE_SHARE * @settings.max_time / @study.benchmarks.size : 0.0

      # Python starts beside the pilots, but no round is measured beside it. The wait is not part of the time limit.
      #: () -> void
      def await_advisor
        before = Support::Clock.now
        @advisor&.await
        @started_at += Support::Clock.now - before
      end

      #: (Array[Trial]) -> void
      def announce(trials)
        spent = Support::Clock.now - @started_at
        forecast = Forecast.new(trials, spent, @settings)
        @max_time = @settings.max_time(forecast.seconds)
        @progress.say(forecast.sentence(advisor && @max_time))
      end

      #: (Array[Toolchain::Launch]) -> json_object
      def header(launches) = @scrubber.call(Header.of(@study, @settings, launches, @reaches))

      #: (Definition::Benchmarks::Base, Array[Toolchain::Launch]) -> Trial
      def prepare(benchmark, all_launches)
        @progress.say("Checking #{benchmark.name}")
        by_variant = all_launches.to_h { |launch| [launch.variant, launch] }
        launches = by_variant.fetch_values(*benchmark.participants(@study.variants))
        Repeatability.settle(benchmark, launches, @settings)
        meter = Meters::Choice.for(benchmark, @settings, @meters)
        preparation = Preparer.new(benchmark, meter, launches, @settings, spare_seconds:, known: @pilots).call
        @reaches.concat(preparation.checks.filter_map(&:reach)).each { |reach| inputs.merge!(reach.inputs) }
        overrun = preparation.problems.find { |problem| problem.note.code == :over_budget }
        @progress.warn("#{benchmark.name}: #{overrun.message}") if overrun
        checkpoint = @resumption&.checkpoint(preparation) || Checkpoint.at_start(preparation,
                                                                                 advisor&.planned_looks || 1)
        Trial.new(meter, launches, @settings, checkpoint)
      end

      #: (String, json_object, bool) { () -> void } -> void
      def with_file(path, header, overwrite)
        @file = @resumption ? Storage::ResultFile.reopen(path) : Storage::ResultFile.create(path, header, overwrite:)
        begin
          yield
        rescue Interrupt
          raise Interrupted, Terms.said("Interrupted. The finished rounds are in #{Text.utf8(path)}; to go on, give " \
                                        "that as --output, with --resume")
        ensure
          @file.close
        end
      rescue Errno::EACCES, Errno::EROFS, Errno::EISDIR, Errno::ENOTDIR, Errno::ENOSPC => e
        raise Error, "cannot go on with #{path}: #{e.message}"
      end

      #: (Support::Value | json_object) -> void
      def append(record)
        @details.concat([record.detail].compact) if record.is_a?(Records::Problem)
        @file.append(@scrubber.call(record.to_h))
      end

      #: (String, Array[Trial]) -> void
      def measure(path, trials)
        # The schedule has a seed of its own, apart from the data's: two runs must not share an unlucky order.
        schedule_seed = SecureRandom.random_number(1 << 32)
        append({ type: "start", at: Time.now.to_f.round(3), schedule_seed: schedule_seed, machine: Machine.describe })
        append(Records::Problem.new(Notes::Study.no_pinning)) if Cores.usable.empty?
        (trials.flat_map { |trial| trial.checkpoint.unwritten } + @size_problems).each { |record| append(record) }

        random = Random.new(schedule_seed)
        measure_rounds(trials, random)
        follow_up(path, trials, random)
        investigate(trials)
        append({ type: "end" })
      end

      #: (Array[Trial]) -> void
      def investigate(trials)
        @study.benchmarks.zip(trials) do |benchmark, trial|
          records = @investigation&.records(benchmark, trial.launches, @settings) if trial&.measurable?
          records&.each { |record| append(record) }
        end
      end

      #: (String, Array[Trial], Random) -> void
      def follow_up(path, trials, random)
        asked = advisor
        return unless asked && trials.any?(&:measurable?)

        follow_up = FollowUp.new(asked, @settings, started_at: @started_at, max_time: @max_time)
        until (extended = follow_up.look(path, trials) { |record| append(record) }).empty?
          @progress.say("Adding rounds to #{extended.map(&:benchmark).join(", ")}")
          measure_rounds(extended, random)
        end
      end

      #: (Array[Trial], Random) -> void
      def measure_rounds(trials, random)
        total_seconds = trials.sum(0.0, &:planned_seconds) #: Float
        Passes.of(trials, @study.benchmarks).each do |trial, passes|
          later_seconds = (trials - [trial]).select(&:measurable?).sum(0.0, &:planned_seconds) #: Float
          show_progress = lambda do |number, rounds, left_in_trial|
            left = left_in_trial + later_seconds
            @progress.round(trial.benchmark, number, rounds, left, 1 - (left / total_seconds))
          end #: ^(Integer, Integer, Float) -> void
          trial.measure(random, on_start: show_progress, spare_seconds:, passes:) { |record| append(record) }
        end
      end
    end
  end
end
