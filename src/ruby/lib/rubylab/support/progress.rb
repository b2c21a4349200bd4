# frozen_string_literal: true

require "io/wait"
require_relative "../terms"
require_relative "../text"
require_relative "clock"

module Rubylab
  module Support
    # Says what a run is doing and how long is left. It is called only as a round begins.
    # This base class says nothing.
    class Progress
      # @rbs @shown_at: Float

      #: () -> Progress
      def self.for_console = $stderr.tty? ? Terminal.new : Log.new

      #: () -> void
      def initialize
        @shown_at = -Float::INFINITY
      end

      #: (String) -> void
      def say(text) = show(Terms.said(Text.utf8(text)), nil)

      # For a step that may take minutes, such as an install. It goes on saying that the step is still running.
      #: [Outcome] (String) { () -> Outcome } -> Outcome
      def during(text)
        say(text)
        ended, ending = IO.pipe
        started_at = Clock.now
        ticker = Thread.new do
          until ended.wait_readable(interval)
            say("Still #{text.sub(/\A./, &:downcase)}, after #{(Clock.now - started_at).round} s")
          end
        end
        yield
      ensure
        ending&.close
        ticker&.join
        ended&.close
      end

      # As `say`, for something that should stay in sight.
      #: (String) -> void
      def warn(text) = say(text)

      # For what the result leaves out. Nothing else will show it, so even a silent run does.
      #: (String) -> void
      def confide(text) = $stderr.write(line(text))

      #: (String, Integer, Integer, Float, Float) -> void
      def round(benchmark, number, rounds, seconds_left, fraction)
        return if number > 1 && Clock.now - @shown_at < interval

        @shown_at = Clock.now
        minutes, seconds = seconds_left.ceil.divmod(60)
        left = minutes.zero? ? "#{seconds} s" : "#{minutes} min #{seconds} s"
        show("#{benchmark}: round #{number} of #{rounds}, about #{left} left", fraction)
      end

      #: (String, Integer, Integer) -> void
      def test(side, number, tests)
        return if number > 1 && Clock.now - @shown_at < interval

        @shown_at = Clock.now
        show("#{Text.utf8(side)}: test #{number} of #{tests}", number.fdiv(tests))
      end

      #: () -> void
      def finish; end

      private

      #: (String) -> String
      def line(text) = "#{Terms.said(Text.printable(text))}\n"

      #: () -> Float
      def interval = 1.0

      #: (String, Float?) -> void
      def show(text, fraction); end

      # Shows only the steps that may take minutes, for a command that is otherwise silent.
      class LongSteps < Progress
        # @rbs @shown: Progress

        #: (Progress) -> void
        def initialize(shown)
          super()
          @shown = shown
        end

        #: [Outcome] (String) { () -> Outcome } -> Outcome
        def during(text, &)
          @shown.during(text, &)
        ensure
          @shown.finish
        end
      end

      # A line now and then, for CI logs.
      class Log < Progress
        private

        #: () -> Float
        def interval = 15.0

        #: (String, Float?) -> void
        def show(text, _fraction) = $stderr.write("#{Text.printable(text)}\n")
      end

      # One line, redrawn.
      class Terminal < Progress
        BAR_WIDTH = 12

        #: () -> void
        def finish = $stderr.write("\r\e[K")

        #: (String) -> void
        def warn(text) = $stderr.write("\r\e[K#{line(text)}")

        private

        #: (String, Float?) -> void
        def show(text, fraction)
          bar = fraction ? "[#{("#" * (fraction * BAR_WIDTH).floor).ljust(BAR_WIDTH)}] " : ""
          # Wrapping is off while we write, since a wrapped line cannot be redrawn.
          $stderr.write("\r\e[K\e[?7l#{bar}#{Text.printable(text).tr("\n", " ")}\e[?7h")
        end
      end
    end
  end
end
