# frozen_string_literal: true

require_relative "note"

module Rubylab
  module Notes
    # Where a script, or a study's code, runs otherwise under rubylab than it would by itself.
    module Scripts
      #: (variables: Array[String]) -> Note
      def self.variable_withheld(variables:)
        flags = variables.map { |name| "--env #{name}" }.join(" ")
        message = "ran without #{variables.join(", ")}, which you have set and which it would read; pass #{flags}"
        Note.new(:variable_withheld, message, variables:)
      end

      #: () -> Note
      def self.held_reports
        message = "The script's `hold!` times each report in another run, perhaps of other code, but here all ran " \
                  "the same. Give each report a variant of its name, such as --variant \"LABEL:env=NAME=1\" or " \
                  "--variant \"LABEL:git=.,ref=main\". --env NAME=VALUE sets a variable for all of them."
        Note.new(:held_reports, message)
      end

      #: (calls: Array[String]) -> Note
      def self.not_honoured(calls:)
        message = "The script's #{calls.map { |call| "`#{call}`" }.join(", ")} had no effect, since rubylab has its " \
                  "own statistics and reads and writes none of benchmark-ips's files."
        Note.new(:not_honoured, message, calls:)
      end
    end
  end
end
