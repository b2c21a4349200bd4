# frozen_string_literal: true

module Rubylab
  module Worker
    module Suites
      # Notes where a test is each time that the runner sends a signal. It needs no profiler in the project's bundle.
      class Stacks
        # @rbs @on: bool
        # @rbs @samples: Array[Array[Thread::Backtrace::Location]]

        # A process that is not ready for it ignores it.
        SIGNAL = "WINCH"

        #: () -> void
        def initialize
          @on = false
          @samples = []
          Signal.trap(SIGNAL) { @samples << caller_locations(1).to_a if @on }
        end

        #: [Outcome] () { () -> Outcome } -> Outcome
        def during
          @on = true
          yield
        ensure
          @on = false
        end

        #: () -> Hash[stack, Integer]
        def counts
          stacks = @samples.map { |frames| in_ruby(frames.map { |frame| frame_of(frame) }) }
          stacks.group_by(&:itself).map { |stack, alike| [stack, alike.size] }.to_h
        end

        private

        #: (Thread::Backtrace::Location) -> [String, Integer, String]
        def frame_of(frame)
          [(frame.absolute_path || frame.path).to_s, frame.lineno, frame.label.to_s]
        end

        # A method in C is given the line that called it.
        #: (stack) -> stack
        def in_ruby(stack)
          stack.reject.with_index do |(file, line, label), at|
            stack[at + 1].to_a.take(2) == [file, line] && !label.start_with?("block ")
          end
        end
      end
    end
  end
end
