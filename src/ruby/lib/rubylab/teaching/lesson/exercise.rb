# frozen_string_literal: true

require_relative "../../support/paths"
require_relative "c_run"
require_relative "remark"

module Rubylab
  module Lesson
    # Checks an answer, and says how it went without giving the right one away.
    class Exercise
      # @rbs @answer: Object?
      # @rbs @hint: String

      # Stands where the student has not written yet. A Symbol, so that a cell that ends with it reads well.
      BLANK = :not_answered_yet

      # Ends a check, with a reason that is meant for the student.
      class Miss < StandardError; end

      # Inside a check, a blank ends the check at once. Outside, it is a value that can be passed to one.
      #: () -> Symbol
      def self.blank = Thread.current[:rubylab_exercise] ? throw(BLANK) : BLANK

      # Our own errors are made to be helpful, so they tend to name the value that would have been right.
      #: (Exception) -> bool
      def self.ours?(error) = error.backtrace&.first&.start_with?(Support::Paths::LIB) || false

      # Two Strings can look alike and differ in their label.
      #: (Object?) -> String
      def self.shown(value)
        return value.inspect unless value.is_a?(String) && value.encoding != Encoding::UTF_8 && !value.ascii_only?

        "#{value.inspect} (labelled #{value.encoding.name.sub("ASCII-8BIT", "BINARY")})"
      end

      #: (Exception) -> String
      def self.named(error) = "#{error.class} (#{error.message.scrub.lines.first&.chomp})"

      #: (Object?, String) -> void
      def initialize(answer, hint)
        @answer = answer
        @hint = hint
      end

      #: () { () -> Object? } -> Notebook::Display
      def check(&)
        return unanswered if blank?
        return uncompiled unless compiled?

        Thread.current[:rubylab_exercise] = true
        catch(BLANK) { return yield ? Remark.of(Remark::GOOD, "Correct", "well done.") : wrong("here is a hint.") }
        unanswered
      rescue StandardError, ScriptError, SystemStackError => e
        wrong(explain(e))
      ensure
        Thread.current[:rubylab_exercise] = nil
      end

      private

      #: () -> bool
      def blank?
        answer = @answer
        answer.is_a?(CRun) ? answer.blank? : BLANK.equal?(answer)
      end

      #: () -> bool
      def compiled?
        answer = @answer
        !answer.is_a?(CRun) || answer.compiled?
      end

      # The hint is about the logic, which nothing has tried yet.
      #: () -> Notebook::Display
      def uncompiled = Remark.of(Remark::BAD, "Not yet", "start with the compiler's first message.", @answer.inspect)

      #: () -> Notebook::Display
      def unanswered
        place = @answer.is_a?(CRun) ? CRun::BLANK : "your_answer"
        Remark.of(Remark::NEUTRAL, "Not answered yet", "write yours in place of #{place}, and run the cell again.")
      end

      #: (String) -> Notebook::Display
      def wrong(reason)
        Remark.of(Remark::BAD, "Not yet", "#{reason} #{@hint}", (@answer.inspect if @answer.is_a?(CRun)))
      end

      #: (Exception) -> String
      def explain(error)
        return error.message if error.is_a?(Miss)
        return "your answer gave nil." if error.is_a?(NoMethodError) && error.message.match?(/ for nil\b/)

        Exercise.ours?(error) ? "the check cannot use that answer." : "yours raised #{Exercise.named(error)}."
      end
    end
  end
end
