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

      #: (passes: Integer) -> Note
      def self.whole_loop(passes:)
        message = "The figures are for all #{passes} passes of the `loop_count`, since each pass changes what the " \
                  "next one gets."
        Note.remark(:fresh_input, message, passes:, case: "whole_loop")
      end
    end
  end
end
