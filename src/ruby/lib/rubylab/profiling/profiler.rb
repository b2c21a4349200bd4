# frozen_string_literal: true

require_relative "../errors"
require_relative "../notes/evidence"
require_relative "../toolchain/gems/release"
require_relative "perf"
require_relative "recording"
require_relative "ruby_frames"

module Rubylab
  module Profiling
    # Samples the workers of one variant with each profiler in turn. One that is missing costs only its own frames.
    class Profiler
      # @rbs @seconds: Float
      # @rbs @progress: Support::Progress
      # @rbs @subjects: Array[Subject]
      # @rbs @samples: Hash[String, Array[Samples]]

      STACKPROF_VERSION = "0.2.28"
      # The worker looks at perf once in a stretch.
      STRETCH_NS = 50_000_000

      attr_reader :notes #: Array[Notes::Note]

      # Each profiler samples each worker for so many `seconds`.
      #: (Float, Support::Progress) -> void
      def initialize(seconds, progress)
        @seconds = seconds
        @progress = progress
        @subjects = []
        @samples = { "ruby" => [], "native" => [] }
        @notes = []
      end

      # Native frames come first, since the Ruby ones change how the VM adds Strings.
      #: (Subject) -> void
      def sample(subject)
        @subjects << subject
        @samples.fetch("native").concat(native_frames(subject))
        @samples.fetch("ruby").concat(ruby_frames(subject))
      end

      #: () -> Array[Recording]
      def recordings
        @samples.reject { |_, parts| parts.empty? }.map do |frames, parts|
          times = @subjects.map { |subject| frames == "ruby" ? subject.costs.call_ns : subject.costs.user_ns }
          first = @subjects.fetch(0)
          Recording.new(first.launch, frames:, parts:, call_ns: times.sum(0.0) / times.size, places: first.places)
        end
      end

      private

      #: (Subject) -> Array[Samples]
      def ruby_frames(subject)
        build = Toolchain::Release.new(subject.launch.ruby, "stackprof", STACKPROF_VERSION).install(@progress)
        samples = RubyFrames.read(subject.worker.observe(:ruby_frames, build.load_path, subject.batch,
                                                         (@seconds * 1e9).to_i))
        raise Error, "stackprof recorded no sample" if samples.stacks.empty?

        [samples]
      rescue Error => e
        @notes << Notes::Evidence.no_ruby_frames(reason: e.message)
        []
      end

      #: (Subject) -> Array[Samples]
      def native_frames(subject)
        [Perf.record(subject.pid, @seconds) { subject.worker.observe(:stretch, subject.batch, STRETCH_NS) }]
      rescue Error => e
        @notes << Notes::Evidence.no_native_frames(reason: e.message)
        []
      end
    end
  end
end
