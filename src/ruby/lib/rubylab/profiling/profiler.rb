# frozen_string_literal: true

require_relative "perf"
require_relative "ruby_frames"

module Rubylab
  module Profiling
    # Profiles one benchmark under each variant, and gives a document in speedscope's format. What only rubylab reads
    # stands under a key of its own.
    class Profiler
      STACKPROF_VERSION = "0.2.28"
      # Reaches the compiler without replacing the Ruby's own flags, and changes no instruction.
      DEBUG_BUILD = ["--with-arch_flag=-g"].freeze #: Array[String]
      WARMUP_NS = 400_000_000

      #: (Study, String?, untyped, Progress) -> void
      def initialize(study, name, seconds, progress)
        raise Error, "the seconds to profile must be above zero" unless seconds.positive?

        @study = study
        @benchmark = choose(name) #: untyped
        @seconds = seconds
        @progress = progress
        @settings = Settings.new(study.settings.merge(timeout: 60 + (3 * seconds)))
        @notes = [] #: Array[String]
      end

      #: () -> untyped
      def document
        variants = @benchmark.takers(@study.variants).map do |variant|
          Variant.new(variant.name, variant.to_h.except(:name).merge(build: variant[:build].to_a + DEBUG_BUILD))
        end
        taken = Toolchain::Launch.all(variants, @progress).flat_map { |launch| sample(launch) }
        raise Error, @notes.join("\n") if taken.empty?

        Scrubber.new(variants, [@benchmark]).call(speedscope(taken))
      rescue VariantFailure => e
        raise Error, "variant #{e.variant.inspect} #{e.message}"
      ensure
        @progress.finish
      end

      private

      #: (String?) -> untyped
      def choose(name)
        usable = @study.benchmarks.select { |benchmark| benchmark.meter == Meters::Calls }
        usable.find { |benchmark| name.nil? || benchmark.name == name } or
          raise Error, "there is no benchmark of Ruby code#{" called #{name.inspect}" if name} to profile; " \
                       "there are #{usable.map(&:name).inspect}"
      end

      #: (Toolchain::Launch) -> Array[untyped]
      def sample(launch)
        @progress.note("Profiling #{launch.name}")
        raise Error, "#{launch.variant}: only CRuby can be profiled" unless launch.ruby.cruby?

        Meters::Calls.new(@benchmark, @settings).prepared(launch, @settings.seeds.fetch(0)) do |worker|
          batch = (2e6 / [worker.ask(:spin, 1, WARMUP_NS), 1].max).ceil
          faults = Proof.new(launch, worker.ask(:state)).faults
          raise VariantFailure.new(launch.name, faults.join("; ")) if faults.any?

          { "ruby" => ruby_frames(worker, batch),
            "native" => native_frames(worker, batch) }.compact.map do |frames, samples|
            { variant: launch.name, frames: frames, samples: samples,
              lines: samples.listing(@benchmark.sources(launch.variant)) }
          end
        end
      end

      #: (WorkerProcess, Integer) -> Samples?
      def ruby_frames(worker, batch)
        notify = ->(text) { @progress.note(text) } #: ^(String) -> void
        build = Toolchain::GemBuild.release(worker.launch.ruby, "stackprof", STACKPROF_VERSION, [], notify)
        RubyFrames.read(worker.ask(:ruby_frames, build.load_path, batch, (@seconds * 1e9).to_i))
      rescue Error => e
        note("There are no Ruby frames: #{e.message}")
      end

      #: (WorkerProcess, Integer) -> Samples?
      def native_frames(worker, batch)
        Perf.record(worker.pid, @seconds) { worker.ask(:spin, batch, 100_000_000) }
      rescue Error => e
        note("There are no native frames: #{e.message}\n#{Perf::REMEDY}")
      end

      #: (String) -> nil
      def note(text)
        @notes |= [text]
        nil
      end

      #: (Array[untyped]) -> untyped
      def speedscope(taken)
        frames = taken.flat_map { |each| each[:samples].stacks.keys }.flatten.uniq.each_with_index.to_h
        profiles = taken.map do |each|
          weights = each[:samples].weights
          { type: "sampled", name: "#{each[:variant]} (#{each[:frames]})", unit: "nanoseconds", startValue: 0,
            endValue: weights.sum, samples: each[:samples].stacks.keys.map { frames.values_at(*_1) }, weights: weights }
        end
        { "$schema": "https://www.speedscope.app/file-format-schema.json", name: @benchmark.name,
          exporter: "rubylab@#{VERSION}",
          shared: { frames: frames.keys.map { |name| { name: name } } }, profiles: profiles,
          rubylab: { notes: @notes, profiles: taken.map { |each| each.except(:samples) } } }
      end
    end
  end
end
