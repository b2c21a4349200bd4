# frozen_string_literal: true

require_relative "note"

module Rubylab
  module Notes
    # Where a script, or a study's code, runs otherwise under rubylab than it would by itself.
    module Scripts
      #: (variables: Array[String]) -> Note
      def self.variable_withheld(variables:)
        flags = variables.map { |name| "--env #{name}" }.join(" ")
        message = "would read #{variables.join(", ")}, which you have set but not passed on. Give `#{flags}`, or " \
                  "unset it"
        Note.invalid(:variable_withheld, message, variables:)
      end

      #: (calls: Array[String]) -> Note
      def self.not_honoured(calls:)
        message = "The script's #{calls.map { |call| "`#{call}`" }.join(", ")} had no effect, since rubylab starts " \
                  "and judges the variants itself, and reads and writes none of the tool's files."
        Note.remark(:not_honoured, message, calls:)
      end

      #: () -> Note
      def self.not_a_report
        message = "What the script times with `Benchmark.measure` or `realtime` is not in this result. To have " \
                  "it measured, make it a report of `Benchmark.bm`."
        Note.remark(:not_honoured, message, case: "not_a_report")
      end

      #: () -> Note
      def self.single_calls
        message = "A second call would do other work than the first, so each process ran the code only as its own " \
                  "tool does. To time the later calls, give --stateful."
        Note.remark(:fresh_input, message, case: "single_calls")
      end

      #: (variants: Array[String]) -> Note
      def self.after_earlier_reports(variants:)
        message = "As in the script itself, its earlier reports ran before #{variants.map(&:inspect).join(", ")}, " \
                  "since they change what that finds or does."
        Note.remark(:fresh_input, message, variants:, case: "after_earlier_reports")
      end
    end
  end
end
