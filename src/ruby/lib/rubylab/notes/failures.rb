# frozen_string_literal: true

require_relative "note"
require_relative "process_words"

module Rubylab
  module Notes
    # Why a variant's worker or command could not be measured. A `log` is the last lines that the process printed.
    module Failures
      # `details` are fit to publish, and `in_full` is the same with every error's message.
      #: (error: String?, details: String, in_full: String) -> Note
      def self.raised(error:, details:, in_full:)
        Note.invalid(:raised, "raised #{details}", ("raised #{in_full}" if in_full != details), error:, details:)
      end

      #: (seconds: Float) -> Note
      def self.hang(seconds:)
        message = "hangs: it gave no answer in #{format("%g", seconds)} s; if it is only slow, raise --timeout"
        Note.invalid(:hang, message, seconds:)
      end

      #: (status: _Ending?, log: Array[String]) -> Note
      def self.died(status:, log:)
        message = "#{ProcessWords.ending(status)} before it was done"
        Note.invalid(:died, message, ProcessWords.with_log(message, log), **ProcessWords.ending_fields(status))
      end

      #: (signal: String) -> Note
      def self.killed(signal:)
        Note.invalid(:killed, "was killed by SIG#{signal}, from outside or for lack of memory", signal:)
      end

      #: (jit: String?) -> Note
      def self.jit_changed(jit:)
        Note.invalid(:wrong_ruby, "changed its JIT during the run, to #{jit || "none"}", jit:, case: "jit_changed")
      end

      #: (reason: String) -> Note
      def self.command_not_started(reason:)
        Note.invalid(:died, "cannot start its command: #{reason}", reason:, case: "command_not_started")
      end

      #: (seconds: Float, log: Array[String]) -> Note
      def self.command_hang(seconds:, log:)
        message = "hangs: its command was not done in #{format("%g", seconds)} s; raise --timeout"
        Note.invalid(:hang, message, ProcessWords.with_log(message, log), seconds:, case: "command_hang")
      end

      #: (status: Process::Status, log: Array[String]) -> Note
      def self.command_failed(status:, log:)
        message = "failed: its command #{ProcessWords.ending(status)}"
        Note.invalid(:died, message, ProcessWords.with_log(message, log), **ProcessWords.ending_fields(status),
case: "command_failed")
      end

      #: (pattern: String, log: Array[String]) -> Note
      def self.pattern_not_found(pattern:, log:)
        message = "printed nothing that matches #{pattern}"
        Note.invalid(:not_printed, message, ProcessWords.with_log(message, log), pattern:, case: "pattern_not_found")
      end

      #: (metric: String, text: String, log: Array[String]) -> Note
      def self.metric_not_a_number(metric:, text:, log:)
        detail = ProcessWords.with_log("printed #{text.inspect} as its #{metric}, which is no number", log)
        Note.invalid(:not_printed, "printed something that is no number as its #{metric}", detail,
                     metric:,
                     case: "metric_not_a_number")
      end
    end
  end
end
