# frozen_string_literal: true

require_relative "../errors"
require_relative "../processes/failure_report"
require_relative "../run/inputs"

module Rubylab
  module Profiling
    # A study as one run measured it. Its blocks may be captured anew, and its files edited, before anyone asks why.
    class Measured
      # @rbs @inputs: Hash[String, String]

      attr_reader :study #: Definition::Study

      # `inputs` are the digests of the user's files that the run used.
      #: (Definition::Study, Hash[String, String]) -> void
      def initialize(study, inputs)
        @study = study.dup.tap { |copy| copy.benchmarks.map!(&:dup) }
        @inputs = inputs.dup
      end

      #: () -> void
      def check_files
        now = Run::Inputs.digests(@inputs.keys)
        changed = @inputs.keys.find { |file| now[file] != @inputs[file] }
        return unless changed

        raise Error, "#{Processes::FailureReport.shorten(changed)} has changed since this result; run the study again"
      end
    end
  end
end
