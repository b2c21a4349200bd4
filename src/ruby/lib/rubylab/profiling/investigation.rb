# frozen_string_literal: true

require_relative "../definition/benchmarks/in_worker"
require_relative "../definition/benchmarks/server"
require_relative "../definition/settings"
require_relative "../errors"
require_relative "../notes/evidence"
require_relative "../processes/parallel"
require_relative "../processes/variant_failure"
require_relative "../run/meters/calls"
require_relative "../run/meters/instructions"
require_relative "../worker/observing/yjit_counters"
require_relative "census"
require_relative "leaks"
require_relative "places"
require_relative "profiler"
require_relative "speedscope"
require_relative "subject"
require_relative "yjit"

module Rubylab
  module Profiling
    # Looks into a benchmark's variants, each in processes of its own, and gives the records for the result file.
    class Investigation
      # @rbs @explain: bool
      # @rbs @seconds: Float
      # @rbs @progress: Support::Progress

      PROFILE_SECONDS = 2.0
      # An explanation's profilers share this time among the benchmarks.
      EXPLAINING_SECONDS = 2.0
      EXPLAINING_RANGE = (0.5..1.0) #: Range[Float]
      BASE_TIMEOUT_SECONDS = 60
      TIMEOUT_PER_SECOND = 3
      MAX_COUNTED_ROWS = 300
      # A finding must show in independent processes: so many for what is sampled, and so many for what is counted.
      SAMPLED_PROCESSES = 3
      COUNTED_PROCESSES = 2

      # What was found out about one variant.
      class Dossier
        # @rbs @processes: Array[json_object]

        attr_reader :recordings #: Array[Recording]
        attr_reader :notes #: Array[Notes::Note]

        #: () -> void
        def initialize
          @processes = []
          @recordings = []
          @notes = []
        end

        # What the process of this number has shown.
        #: (?Integer) -> json_object
        def evidence(number = 0) = @processes[number] ||= {}

        #: () -> json_object
        def to_h = evidence.merge(repeats: @processes.drop(1))
      end

      # Takes profiles, and all the other evidence too.
      #: (Definition::Study, number?, Support::Progress) -> Investigation
      def self.explaining(study, seconds, progress)
        seconds ||= (EXPLAINING_SECONDS / study.benchmarks.size).clamp(EXPLAINING_RANGE)
        new(seconds, progress, explain: true)
      end

      # Each profiler samples each variant for `seconds`.
      #: (number?, Support::Progress, ?explain: bool) -> void
      def initialize(seconds, progress, explain: false)
        @seconds = (seconds || PROFILE_SECONDS).to_f
        raise Error, "the seconds to profile must be above zero" unless @seconds.positive?

        @progress = progress
        @explain = explain
      end

      #: (Definition::Benchmarks::Base, Array[Toolchain::Launch], Definition::Settings) -> Array[json_object]
      def records(benchmark, launches, settings)
        timeout = [BASE_TIMEOUT_SECONDS + (TIMEOUT_PER_SECOND * @seconds), settings.timeout].max
        patient = Definition::Settings.new(settings.to_h.merge(timeout:))
        # An explanation takes its times from the rounds, so its variants need not have the machine to themselves.
        width = @explain ? Run::Meters::Calls.starts_at_once(settings) : 1
        found = Processes::Parallel.map(launches, width) { |launch| look_into(benchmark, launch, patient) }
        notes = found.flat_map(&:notes).uniq
        profile = Speedscope.document(benchmark.name, found.flat_map(&:recordings), notes)
        evidence = launches.zip(found).map do |launch, own|
          { type: "evidence", benchmark: benchmark.name, variant: launch.name, **own.to_h }
        end
        record = { type: "profile", benchmark: benchmark.name, document: profile } #: json_object
        @explain ? [record, *evidence] : [record]
      end

      private

      #: (Definition::Benchmarks::Base, Toolchain::Launch, Definition::Settings) -> Dossier
      def look_into(benchmark, launch, settings)
        @progress.say("#{@explain ? "Looking into" : "Profiling"} #{launch.name} on #{benchmark.name}")
        found = Dossier.new
        if benchmark.single?
          found.notes << Notes::Evidence.not_repeatable(benchmark: benchmark.name)
        elsif benchmark.is_a?(Definition::Benchmarks::InWorker) && launch.ruby.cruby?
          gather(benchmark, launch, settings, found)
        else
          look_from_outside(benchmark, launch, settings, found)
        end
        found
      end

      # Only a server's memory can be seen from there.
      #: (Definition::Benchmarks::Base, Toolchain::Launch, Definition::Settings, Dossier) -> void
      def look_from_outside(benchmark, launch, settings, found)
        if benchmark.is_a?(Definition::Benchmarks::Server) && benchmark.scenario && launch.ruby.cruby?
          watch_memory(benchmark, launch, settings, found)
          return if @explain && settings.metric?("retained_bytes")
        end
        found.notes << Notes::Evidence.out_of_reach(variant: launch.name, benchmark: benchmark.name)
      end

      #: (Definition::Benchmarks::InWorker, Toolchain::Launch, Definition::Settings, Dossier) -> void
      def gather(benchmark, launch, settings, found)
        counting = @explain && settings.counts?
        part("profile", launch, found) { observe(benchmark, launch, settings, found, sampling: !counting) }
        watch_memory(benchmark, launch, settings, found)
        if counting && settings.metric?("instructions")
          part("instructions", launch, found) do
            COUNTED_PROCESSES.times { found.evidence(_1)[:instructions] = instructions(benchmark, launch, settings) }
          end
        end
        return unless found.evidence[:jit] == "yjit"

        part("YJIT counters", launch, found) do
          COUNTED_PROCESSES.times do |number|
            with_subject(benchmark, launch, settings, number, Worker::YjitCounters::FLAGS) do |subject|
              found.evidence(number)[:yjit] = Yjit.record(subject)
            end
          end
        end
      end

      #: (Definition::Benchmarks::InWorker, Toolchain::Launch, Definition::Settings, Dossier, sampling: bool) -> void
      def observe(benchmark, launch, settings, found, sampling:)
        profiler = Profiler.new(seconds_of_a_process, @progress)
        (sampling ? sampled_processes : COUNTED_PROCESSES).times do |number|
          with_subject(benchmark, launch, settings, number) do |subject|
            found.evidence(number)[:costs] = subject.costs.to_h if sampling
            profiler.sample(subject) if sampling
            is_counted = @explain && number < COUNTED_PROCESSES
            part("allocations", launch, found) { take_census(subject, found, number) } if is_counted
          end
        end
        found.recordings.concat(profiler.recordings)
        found.notes.concat(profiler.notes)
      end

      #: () -> Integer
      def sampled_processes = @explain ? SAMPLED_PROCESSES : 1

      #: () -> Float
      def seconds_of_a_process = @seconds / sampled_processes

      # A part that fails costs only itself.
      #: (String, Toolchain::Launch, Dossier) { () -> void } -> void
      def part(name, launch, found)
        yield
      rescue Error, Processes::VariantFailure => e
        reason = e.is_a?(Processes::VariantFailure) ? e.note.about(e.variant) : e.message
        found.notes << Notes::Evidence.part_failed(part: name, variant: launch.name, reason:)
      end

      # The processes after the first have ballast, as rounds have, or all would share the luck of one heap.
      #: (Definition::Benchmarks::InWorker, Toolchain::Launch, Definition::Settings, Integer, ?Array[String]) { (Subject) -> void } -> void
      def with_subject(benchmark, launch, settings, number, flags = [])
        meter = Run::Meters::Calls.new(benchmark, settings)
        drawn = { seed: Random.new_seed, max_bytes: Run::Meters::Calls::BALLAST_BYTES } #: Worker::ballast
        meter.with_worker(launch, settings.seeds.fetch(0), flags:, ballast: number.zero? ? nil : drawn) do |worker|
          yield Subject.new(launch, benchmark, worker, seconds_of_a_process / 2)
        end
      end

      #: (Subject, Dossier, Integer) -> void
      def take_census(subject, found, number)
        census = Census.new(subject)
        found.evidence(number).merge!(census.record, { jit: subject.proof.jit })
        found.notes.concat(census.notes)
      end

      #: (Definition::Benchmarks::InWorker | Definition::Benchmarks::Server, Toolchain::Launch, Definition::Settings, Dossier) -> void
      def watch_memory(benchmark, launch, settings, found)
        return unless @explain

        part("live memory", launch, found) do
          found.evidence.merge!(Leaks.new(benchmark, launch).record(settings, @seconds / 2))
        end
      end

      #: (Definition::Benchmarks::InWorker, Toolchain::Launch, Definition::Settings) -> json_object
      def instructions(benchmark, launch, settings)
        count = Run::Meters::Instructions.new(benchmark, settings).count_once(launch)
        places = Places.new(benchmark, launch)
        lines = count.lines.select { |(_, file, _), _| File.file?(file) }.max_by(MAX_COUNTED_ROWS, &:last)
        {
          functions: count.functions.max_by(MAX_COUNTED_ROWS, &:last).map do |name, own|
            { function: name, count: own }
          end,
          lines: lines.map { |(function, file, line), own| { function:, **places.record(file, line), count: own } }
        }
      end
    end
  end
end
