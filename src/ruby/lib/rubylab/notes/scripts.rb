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
        message = "The script's #{calls.map { |call| "`#{call}`" }.join(", ")} had no effect, since rubylab has its " \
                  "own statistics and reads and writes none of benchmark-ips's files."
        Note.remark(:not_honoured, message, calls:)
      end
    end
  end
end
