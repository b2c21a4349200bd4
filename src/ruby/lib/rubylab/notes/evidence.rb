# frozen_string_literal: true

require_relative "note"

module Rubylab
  module Notes
    # What a profile, an explanation or a count of instructions lacks.
    module Evidence
      #: (reason: String) -> Note
      def self.no_ruby_frames(reason:)
        Note.remark(:evidence_missing, "There are no Ruby frames: #{reason}", reason:, case: "no_ruby_frames")
      end

      #: (reason: String) -> Note
      def self.no_native_frames(reason:)
        message = "There are no native frames: #{reason}\nInstall linux-perf, and allow it with " \
                  "`sudo sysctl kernel.perf_event_paranoid=2` (in a container, add the PERFMON capability)."
        Note.remark(:evidence_missing, message, reason:, case: "no_native_frames")
      end

      #: (variant: String, benchmark: String) -> Note
      def self.out_of_reach(variant:, benchmark:)
        message = "Variant #{variant.inspect} was not profiled on #{benchmark.inspect}: only Ruby code on CRuby " \
                  "can be profiled, and no command or server."
        Note.remark(:evidence_missing, message, variant:, benchmark:, case: "out_of_reach")
      end

      #: (benchmark: String) -> Note
      def self.not_repeatable(benchmark:)
        message = "#{benchmark.inspect} was not profiled, since that takes many calls, and its second call does " \
                  "other work than its first. To look into the later calls, give --stateful."
        Note.remark(:evidence_missing, message, benchmark:, case: "not_repeatable")
      end

      #: (part: String, variant: String, reason: String) -> Note
      def self.part_failed(part:, variant:, reason:)
        message = "The #{part} of variant #{variant.inspect} could not be had: #{reason}"
        Note.remark(:evidence_missing, message, part:, variant:, reason:, case: "part_failed")
      end

      #: () -> Note
      def self.allocations_missed
        message = "The code starts the collector itself, so the objects that it had freed by then are not counted."
        Note.remark(:evidence_missing, message, case: "allocations_missed")
      end

      #: (share: Float) -> Note
      def self.uncounted_time(share:)
        message = "spends #{(share * 100).round}% of its time in the collector, in the kernel or waiting, which a " \
                  "count of instructions misses. Measure its time as well"
        Note.remark(:uncounted_time, message, share:)
            .as_caution("much of the time goes to what a count of instructions misses")
      end

      #: (expected: Integer, actual: Integer) -> Note
      def self.count_disturbed(expected:, actual:)
        message = "cannot be counted: valgrind wrote #{actual} counts in place of #{expected}. The marks round the " \
                  "code are calls of getsid, so the code itself must not call Process.getsid"
        Note.invalid(:count_disturbed, message, expected:, actual:)
      end
    end
  end
end
