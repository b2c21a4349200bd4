# frozen_string_literal: true

module Rubylab
  module Notes
    # How a process's end and its last lines are put into a sentence.
    module ProcessWords
      #: (_Ending?) -> { exit_status: Integer?, signal: String? }
      def self.ending_fields(status)
        number = status&.termsig
        { exit_status: status&.exitstatus, signal: number && Signal.signame(number) }
      end

      #: (_Ending?) -> String
      def self.ending(status)
        fields = ending_fields(status)
        fields[:signal] ? "was killed by SIG#{fields[:signal]}" : "exited with status #{fields[:exit_status]}"
      end

      # A note's detail. Nil if the process printed nothing.
      #: (String, Array[String]) -> String?
      def self.with_log(message, log) = ([message, *log].join("\n  ") if log.any?)
    end
  end
end
