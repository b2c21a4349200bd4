# frozen_string_literal: true

require_relative "canonical"
require_relative "input_watch"
require_relative "rack_watch"

module Rubylab
  module Worker
    # A pilot's look at the work: what goes in, what comes out, and whether both stay the same from call to call.
    class Examination
      # @rbs @program: Program | Ips::ReportProgram
      # @rbs @watch: InputWatch
      # @rbs @output: String

      # Different data only earns a warning, so its first part will do. A return value gets some seconds.
      MAX_INPUT_NODES = 400_000
      MAX_OUTPUT_NODES = 3_000_000

      #: (Program | Ips::ReportProgram) -> void
      def initialize(program)
        @program = program
        @watch = InputWatch.new(program)
      end

      #: () -> check
      def first_call
        input = Canonical.new(@program.inputs, MAX_INPUT_NODES)
        look
        value, statuses = RackWatch.during { @program.value }
        output = Canonical.new(value, MAX_OUTPUT_NODES)
        look
        @output = output.text
        { input: input.text, output: output.text, coverage: output.coverage, statuses: statuses }
      end

      # After the pilot has made `calls_made` more calls. It makes `more_calls` itself.
      #: (Integer, Integer) -> changes
      def later_calls(calls_made, more_calls)
        look
        output = Canonical.new(@program.value, MAX_OUTPUT_NODES).text
        look
        @program.loop.call(more_calls) if more_calls.positive?
        look
        { inputs: @watch.findings(calls_made, 1 + more_calls), later_output: output == @output ? nil : output }
      end

      private

      # At the inputs as the next call will get them.
      #: () -> void
      def look
        @program.before_each
        @watch.look
      end
    end
  end
end
