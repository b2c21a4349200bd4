# frozen_string_literal: true

require_relative "canonical"
require_relative "counters"
require_relative "input_watch"
require_relative "rack_watch"
require_relative "sketch"

module Rubylab
  module Worker
    # A pilot's look at the work: what goes in, what comes out, and whether both stay the same from call to call.
    class Examination
      # @rbs @program: Program | Scripts::ReportProgram
      # @rbs @watch: InputWatch
      # @rbs @call: ^() -> untyped
      # @rbs @gave_something: bool
      # @rbs @first_ns: Integer

      # Different data only earns a warning, so its first part will do. A return value gets some seconds.
      MAX_INPUT_NODES = 400_000
      MAX_OUTPUT_NODES = 3_000_000
      EMPTY_CALLS = 20

      #: (Program | Scripts::ReportProgram) -> void
      def initialize(program)
        @program = program
        @watch = InputWatch.new(program)
        @call = program.one_call
      end

      #: () -> check
      def first_call
        input = Canonical.new(@program.inputs, MAX_INPUT_NODES)
        input_size = Sketch.new(@program.inputs.values).size
        look
        result, statuses = RackWatch.during { timed_call }
        @gave_something = !nothing?(result)
        output = Canonical.new(@program.checked(result), MAX_OUTPUT_NODES)
        look
        { input: input.text, input_size: input_size, output: output.text, coverage: output.coverage,
          statuses: statuses, first_ns: @first_ns }
      end

      # After the pilot has made `calls_made` more calls. It makes `more_calls` itself.
      #: (Integer, Integer) -> changes
      def later_calls(calls_made, more_calls)
        look
        result = @call.call
        dried_up = @gave_something && nothing?(result)
        look
        @program.loop.call(more_calls) if more_calls.positive?
        look
        { inputs: @watch.findings(calls_made, 1 + more_calls), dried_up: dried_up && stays_empty? }
      end

      private

      #: () -> untyped
      def timed_call
        start = Counters.now
        result = @call.call
        @first_ns = Counters.now - start
        result
      end

      #: (untyped) -> bool
      def nothing?(result)
        case result
        when nil, false then true
        when String, Array, Hash then result.empty?
        else false
        end
      end

      # Code may also return nothing by chance.
      #: () -> bool
      def stays_empty?
        (1..EMPTY_CALLS).all? do
          @program.before_each
          nothing?(@call.call)
        end
      end

      # At the inputs as the next call will get them.
      #: () -> void
      def look
        @program.before_each
        @watch.look
      end
    end
  end
end
