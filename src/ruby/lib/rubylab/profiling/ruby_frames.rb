# frozen_string_literal: true

require_relative "../support/paths"
require_relative "../text"
require_relative "samples"

module Rubylab
  module Profiling
    # Reads stackprof's raw profile.
    module RubyFrames
      # `raw` is flat: a depth, that many frames from the root, and a count; then the next stack.
      #: (Worker::ruby_profile) -> Samples
      def self.read(profile)
        samples = Samples.new(profile[:call_ns])
        raw = profile[:raw].to_a
        at = 0
        while at < raw.size
          depth = raw[at]
          frames = raw[at + 1, depth].to_a.map { |id| profile[:frames].fetch(id) }
          lines = profile[:raw_lines].to_a[at + 1, depth].to_a
          add(samples, frames.zip(lines), raw[at + depth + 1])
          at += depth + 2
        end
        samples
      end

      # The worker's own frames are cut off. Time in a C method goes to the line of Ruby that called it.
      #: (Samples, Array[[Worker::frame, Integer?]], Integer) -> void
      def self.add(samples, frames, count)
        last_of_worker = frames.rindex { |frame, _| frame[:file].to_s.start_with?(Support::Paths::WORKER) }
        own = last_of_worker ? frames.drop(last_of_worker + 1) : frames
        return if own.empty?

        names = own.map { |frame, _| Text.utf8(frame[:name]).sub(/\A(block in )?<main>\z/, "(benchmark)") }
        samples.stacks[names] += count
        frame, line = own.reverse.find { |_, number| number.to_i.positive? }
        samples.lines[[frame[:file].to_s, line.to_i]] += count if frame
      end
      private_class_method :add
    end
  end
end
