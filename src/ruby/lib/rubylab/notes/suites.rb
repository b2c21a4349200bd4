# frozen_string_literal: true

require_relative "note"
require_relative "process_words"

module Rubylab
  module Notes
    # Why a side's tests could not be run. A `log` is the last lines that its command printed.
    module Suites
      #: (test: String?, log: Array[String]) -> Note
      def self.ended_early(test:, log:)
        message = "ended in the middle of its tests#{", at #{test}" if test}"
        Note.invalid(:died, message, ProcessWords.with_log(message, log))
      end

      #: (status: Process::Status?, log: Array[String]) -> Note
      def self.no_tests(status:, log:)
        message = "ran no test of Minitest, test-unit or RSpec, and its command #{ProcessWords.ending(status)}"
        Note.invalid(:died, message, ProcessWords.with_log(message, log))
      end
    end
  end
end
