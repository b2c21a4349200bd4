# frozen_string_literal: true

require_relative "../errors"
require_relative "../notes/evidence"
require_relative "../toolchain/gems/release"
require_relative "perf"
require_relative "recording"
require_relative "ruby_frames"

module Rubylab
  module Profiling
    # Samples one worker with each profiler in turn. One that is missing costs only its own frames.
    class Profiler
      # @rbs @subject: Subject
      # @rbs @seconds: Float
      # @rbs @progress: Support::Progress

      STACKPROF_VERSION = "0.2.28"
      # The worker looks at perf once in a stretch.
      STRETCH_NS = 100_000_000

      attr_reader :notes #: Array[Notes::Note]

      #: (Subject, Float, Support::Progress) -> void
      def initialize(subject, seconds, progress)
        @subject = subject
        @seconds = seconds
        @progress = progress
        @notes = []
      end

      # Native frames come first, since the Ruby ones change how the VM adds Strings.
      #: () -> Array[Recording]
      def recordings = [native_frames, ruby_frames].compact.reverse

      private

      #: () -> Recording?
      def ruby_frames
        build = Toolchain::Release.new(@subject.launch.ruby, "stackprof", STACKPROF_VERSION).install(@progress)
        samples = RubyFrames.read(worker.observe(:ruby_frames, build.load_path, @subject.batch, (@seconds * 1e9).to_i))
        raise Error, "stackprof recorded no sample" if samples.stacks.empty?

        recording("ruby", samples, @subject.costs.call_ns)
      rescue Error => e
        @notes << Notes::Evidence.no_ruby_frames(reason: e.message)
        nil
      end

      #: () -> Recording?
      def native_frames
        samples = Perf.record(@subject.pid, @seconds) { worker.observe(:stretch, @subject.batch, STRETCH_NS) }
        recording("native", samples, @subject.costs.user_ns)
      rescue Error => e
        @notes << Notes::Evidence.no_native_frames(reason: e.message)
        nil
      end

      #: () -> Processes::WorkerChannel
      def worker = @subject.worker

      #: (String, Samples, Float) -> Recording
      def recording(frames, samples, call_ns)
        Recording.new(@subject.launch, frames:, samples:, call_ns:, places: @subject.places)
      end
    end
  end
end
