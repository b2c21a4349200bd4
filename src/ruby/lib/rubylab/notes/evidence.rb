# frozen_string_literal: true

require_relative "note"

module Rubylab
  module Notes
    # What a profile, an explanation or a count of instructions lacks.
    module Evidence
      #: (reason: String) -> Note
      def self.no_ruby_frames(reason:) = Note.new(:no_ruby_frames, "There are no Ruby frames: #{reason}", reason:)

      #: (reason: String) -> Note
      def self.no_native_frames(reason:)
        message = "There are no native frames: #{reason}\nInstall linux-perf, and allow it with " \
                  "`sudo sysctl kernel.perf_event_paranoid=2` (in a container, add the PERFMON capability)."
        Note.new(:no_native_frames, message, reason:)
      end

      #: (variant: String, benchmark: String) -> Note
      def self.out_of_reach(variant:, benchmark:)
        message = "Variant #{variant.inspect} was not looked into on #{benchmark.inspect}: only Ruby code on CRuby " \
                  "can be profiled, and no command or server."
        Note.new(:out_of_reach, message, variant:, benchmark:)
      end

      #: (part: String, variant: String, reason: String) -> Note
      def self.part_failed(part:, variant:, reason:)
        message = "The #{part} of variant #{variant.inspect} could not be had: #{reason}"
        Note.new(:part_failed, message, part:, variant:, reason:)
      end

      #: () -> Note
      def self.allocations_missed
        message = "The code starts the collector itself, so the objects that it had freed by then are not counted."
        Note.new(:allocations_missed, message)
      end

      #: (share: Float) -> Note
      def self.uncounted_time(share:)
        message = "spends #{(share * 100).round}% of its time in the collector, in the kernel or waiting, which a " \
                  "count of instructions misses. Measure its time as well"
        Note.new(:uncounted_time, message, share:)
      end

      #: (expected: Integer, actual: Integer) -> Note
      def self.count_disturbed(expected:, actual:)
        message = "cannot be counted: valgrind wrote #{actual} counts in place of #{expected}. The marks round the " \
                  "code are calls of getsid, so the code itself must not call Process.getsid"
        Note.new(:count_disturbed, message, expected:, actual:)
      end
    end
  end
end
