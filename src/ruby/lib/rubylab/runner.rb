# frozen_string_literal: true

require "securerandom"
require_relative "progress"
require_relative "result"
require_relative "resumption"
require_relative "scrubber"
require_relative "toolchain/launch"
require_relative "trial"
require_relative "version"

module Rubylab
  # Runs a study: builds its variants, checks every benchmark, and only then opens the result and measures.
  class Runner
    NO_PINNING = "This system cannot hold a process to one core (that needs Linux and taskset), so expect wider " \
                 "intervals."

    #: (Study, Hash[Symbol, untyped], Progress?) -> void
    def initialize(study, overrides, progress)
      @study = study
      @overrides = Settings.new(overrides).to_h #: Hash[Symbol, untyped]
      @progress = progress || Progress.new #: Progress
      @scrubber = Scrubber.new(study.variants, study.benchmarks)
    end

    #: (String?, resume: bool, overwrite: bool) -> Result
    def run(path, resume:, overwrite:)
      target = path || scratch_path
      choose_settings(path, resume, overwrite)
      launches = Toolchain::Launch.all(@study.variants, @progress)
      @progress.note("Measuring with #{launches.map { _1.ruby.name }.uniq.join(", ")}")
      @resumption&.check(header(launches))
      queue = prepare(launches)
      # Made only now, since a bundle's first use writes its lock file.
      record(target, header(launches), overwrite) { measure(queue) }
      Result.new(File.expand_path(target), scratch: path.nil?)
    ensure
      @progress.finish
    end

    private

    #: () -> String
    def scratch_path
      File.join(Toolchain::Cache.root, "unsaved", "#{Text.slug(@study.name)}-#{SecureRandom.hex(4)}.json")
    end

    #: (String?, bool, bool) -> void
    def choose_settings(path, resume, overwrite)
      raise Error, "to resume, name the interrupted result with `to:`" if resume && !path
      raise Error, "a run cannot append to #{path}; write plain JSON, and gzip it afterwards" if path&.end_with?(".gz")
      raise Error, ResultFile.taken(path) if path && File.exist?(path) && !resume && !overwrite

      @resumption = path && resume ? Resumption.new(path) : nil
      @settings = Settings.new(@study.settings.merge(@resumption&.settings.to_h, @overrides))
    end

    #: (Array[Toolchain::Launch]) -> Hash[Symbol, untyped]
    def header(launches)
      builds = Agreement.digest(JSON.generate(launches.map(&:builds)))
      @scrubber.call({ rubylab: VERSION, id: SecureRandom.hex(8), study: @study.to_h, settings: @settings.to_h,
                       builds: builds })
    end

    # Each trial, with the rounds that are still to do, and the records that the file still lacks.
    #: (Array[Toolchain::Launch]) -> Array[[Trial, Array[Integer], Array[untyped]]]
    def prepare(launches)
      @study.benchmarks.map do |benchmark|
        @progress.note("Checking #{benchmark.name}")
        trial = Trial.new(benchmark, launches, @settings).tap(&:prepare)
        done = @resumption&.restore(trial, @scrubber.call(benchmark.name))
        [trial, @settings.share_of(trial.plan[:rounds]) - done.to_a, [*trial.records, trial.plan].reject { done }]
      end
    end

    #: (String, Hash[Symbol, untyped], bool) { () -> void } -> void
    def record(path, header, overwrite)
      @file = @resumption ? ResultFile.reopen(path) : ResultFile.create(path, header, overwrite: overwrite)
      begin
        yield
      rescue Interrupt
        raise Interrupt, "Interrupted. The finished rounds are in #{path}; go on with --resume, or with " \
                         "run(to: #{path.inspect}, resume: true)"
      ensure
        @file.close
      end
    rescue Errno::EACCES, Errno::EROFS, Errno::EISDIR, Errno::ENOTDIR, Errno::ENOSPC => e
      raise Error, "cannot go on with #{path}: #{e.message}"
    end

    #: (untyped) -> void
    def append(record) = @file.append(@scrubber.call(record))

    #: (Array[[Trial, Array[Integer], Array[untyped]]]) -> void
    def measure(queue)
      # The schedule has a seed of its own, apart from the data's: two runs must not share an unlucky order.
      schedule_seed = SecureRandom.random_number(1 << 32)
      append({ type: "start", at: Time.now.to_f.round(3), schedule_seed: schedule_seed, machine: Machine.describe })
      if Machine.cores.empty?
        append({ type: "problem", benchmark: nil, variant: nil, invalid: false,
                 message: NO_PINNING })
      end
      queue.flat_map(&:last).each { |record| append(record) }
      random = Random.new(schedule_seed)
      lengths = queue.map { |trial, rounds, _| rounds.size * trial.plan[:seconds_per_round] }
      queue.each_with_index do |(trial, rounds, _), index|
        measure_rounds(trial, rounds, random, later: lengths.drop(index + 1).sum, total: lengths.sum)
      end
      append({ type: "end" })
    end

    # Each round gets an equal share of the time that is left, so a slow start does not overrun the budget.
    #: (Trial, Array[Integer], Random, later: untyped, total: untyped) -> void
    def measure_rounds(trial, rounds, random, later:, total:)
      finish = Clock.now + (rounds.size * trial.plan[:seconds_per_round])
      rounds.each_with_index do |number, done|
        break unless trial.measurable?

        left = [finish - Clock.now, 0.0].max
        @progress.round(trial.benchmark.name, done + 1, rounds.size, left + later, 1 - ((left + later) / total))
        trial.round(number, random, Clock.now + (left / (rounds.size - done))) { |record| append(record) }
      end
    end

    # @rbs @settings: Settings
    # @rbs @file: ResultFile
    # @rbs @resumption: Resumption?
  end
end
