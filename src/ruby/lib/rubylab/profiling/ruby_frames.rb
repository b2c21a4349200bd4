# frozen_string_literal: true

require_relative "../support/paths"
require_relative "../text"
require_relative "samples"

module Rubylab
  module Profiling
    # Reads stackprof's raw profile.
    module RubyFrames
      TOP_LEVEL = /\A(block (\(\d+ levels\) )?in )?<(main|top \(required\)|compiled)>\z/ #: Regexp
      BENCHMARK = "(benchmark)"

      # `raw` is flat: a depth, that many frames from the root, and a count; then the next stack.
      #: (Worker::ruby_profile) -> Samples
      def self.read(profile)
        samples = Samples.new
        raw = profile[:raw].to_a
        times = profile[:microseconds].to_a.dup
        at = 0
        while at < raw.size
          depth = raw[at]
          ids = raw[at + 1, depth].to_a
          frames = ids.filter_map { |id| profile[:frames][id] }
          lines = profile[:raw_lines].to_a[at + 1, depth].to_a
          count = times.shift(raw[at + depth + 1]).count { |time| Samples.inside?(profile[:windows], time * 1000) }
          # A signal that arrives while stackprof stores a sample overwrites it, and leaves frames without a name.
          add(samples, frames.zip(lines), count) if count.positive? && frames.size == ids.size
          at += depth + 2
        end
        samples
      end

      #: (String) -> String
      def self.name(label) = Text.utf8(label).sub(TOP_LEVEL, BENCHMARK)

      # The worker's own frames are cut off. Time in a core method goes to the line of Ruby that called it.
      #: (Samples, Array[[Worker::frame, Integer?]], Integer) -> void
      def self.add(samples, frames, count)
        last_of_worker = frames.rindex { |frame, _| frame[:file].to_s.start_with?(Support::Paths::WORKER) }
        own = last_of_worker ? frames.drop(last_of_worker + 1) : frames
        names = own.map { |frame, _| name(frame[:name]) }
        return samples.add(names, count, under: Samples::COLLECTOR, place: nil) if names.first == Samples::COLLECTOR

        written = own.rindex { |frame, _| !frame[:file].to_s.match?(/\A(<(cfunc>|internal:)|\z)/) }
        # Without a frame of the user's, this is the worker reading its clock.
        return unless written

        frame, line = own.fetch(written)
        stack = names.chunk_while { |one, other| one == other }.map { |run| run.fetch(0) }
        under = names.fetch(written) if written < own.size - 1
        samples.add(stack, count, under:, place: line.to_i.positive? ? [frame[:file].to_s, line.to_i] : nil)
      end
      private_class_method :add
    end
  end
end
