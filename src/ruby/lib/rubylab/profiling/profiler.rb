# frozen_string_literal: true

require_relative "../definition/benchmarks/in_worker"
require_relative "../definition/settings"
require_relative "../errors"
require_relative "../notes/study"
require_relative "../processes/variant_failure"
require_relative "../run/assignment"
require_relative "../run/meters/calls"
require_relative "../run/treatment_check"
require_relative "../storage/scrubber"
require_relative "../toolchain/gems/release"
require_relative "../toolchain/launch"
require_relative "perf"
require_relative "recording"
require_relative "ruby_frames"
require_relative "speedscope"

module Rubylab
  module Profiling
    # Profiles one benchmark under each variant.
    class Profiler
      # @rbs @study: Definition::Study
      # @rbs @benchmark: Definition::Benchmarks::InWorker
      # @rbs @seconds: Float
      # @rbs @progress: Support::Progress
      # @rbs @settings: Definition::Settings
      # @rbs @notes: Array[Notes::Note]

      STACKPROF_VERSION = "0.2.28"
      # Reaches the compiler without replacing the Ruby's own flags, and changes no instruction.
      DEBUG_BUILD = ["--with-arch_flag=-g"].freeze #: Array[String]
      WARMUP_NS = 400_000_000
      # The worker looks at its clock once in a batch, and at perf once in a stretch.
      BATCH_NS = 2_000_000
      STRETCH_NS = 100_000_000
      BASE_TIMEOUT_SECONDS = 60
      TIMEOUT_PER_SECOND = 3

      #: (Definition::Study, String?, Float, Support::Progress) -> void
      def initialize(study, name, seconds, progress)
        raise Error, "the seconds to profile must be above zero" unless seconds.positive?

        @study = study
        @benchmark = choose(name)
        @seconds = seconds
        @progress = progress
        timeout = BASE_TIMEOUT_SECONDS + (TIMEOUT_PER_SECOND * seconds)
        @settings = Definition::Settings.new(study.settings.merge(timeout: timeout))
        @notes = []
      end

      #: () -> json_object
      def document
        variants = @benchmark.participants(@study.variants).map { |variant| variant.built_with(DEBUG_BUILD) }
        @benchmark.capture(variants)
        recordings = Toolchain::Launch.open(variants, @progress) { |all| all.flat_map { |launch| sample(launch) } }
        raise Error, @notes.map(&:message).join("\n") if recordings.empty?

        Storage::Scrubber.new(variants, [@benchmark]).call(Speedscope.document(@benchmark.name, recordings, @notes))
      rescue Processes::VariantFailure => e
        raise Error, e.message
      ensure
        @progress.finish
      end

      private

      #: (String?) -> Definition::Benchmarks::InWorker
      def choose(name)
        usable = @study.benchmarks.grep(Definition::Benchmarks::InWorker) #: Array[Definition::Benchmarks::InWorker]
        chosen = usable.find { |benchmark| name.nil? || benchmark.name == name }
        return chosen if chosen

        raise Error, "there is no benchmark of Ruby code#{" called #{name.inspect}" if name} to profile; " \
                     "there are #{usable.map(&:name).inspect}"
      end

      #: (Toolchain::Launch) -> Array[Recording]
      def sample(launch)
        @progress.say("Profiling #{launch.name}")
        raise Error, "#{launch.variant}: only CRuby can be profiled" unless launch.ruby.cruby?

        Run::Meters::Calls.new(@benchmark, @settings).with_worker(launch, @settings.seeds.fetch(0)) do |worker, _|
          call_ns = [worker.spin(1, WARMUP_NS), 1.0].max
          batch = (BATCH_NS / call_ns).ceil
          Run::TreatmentCheck.new(launch, worker.state).proof
          taken = { "ruby" => ruby_frames(launch, worker, batch), "native" => native_frames(worker, batch) }
          sources = Run::Assignment.new(@benchmark, launch).sources
          taken.filter_map do |frames, samples|
            Recording.new(variant: launch.name, frames:, samples:, lines: samples.listing(sources)) if samples
          end
        end
      end

      #: (Toolchain::Launch, Processes::WorkerChannel, Integer) -> Samples?
      def ruby_frames(launch, worker, batch)
        build = Toolchain::Release.new(launch.ruby, "stackprof", STACKPROF_VERSION).install(@progress)
        RubyFrames.read(worker.ruby_frames(build.load_path, batch, (@seconds * 1e9).to_i))
      rescue Error => e
        @notes |= [Notes::Study.no_ruby_frames(reason: e.message)]
        nil
      end

      #: (Processes::WorkerChannel, Integer) -> Samples?
      def native_frames(worker, batch)
        Perf.record(worker.process.pid, @seconds) { worker.spin(batch, STRETCH_NS) }
      rescue Error => e
        @notes |= [Notes::Study.no_native_frames(reason: e.message)]
        nil
      end
    end
  end
end
