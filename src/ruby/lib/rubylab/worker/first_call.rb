# frozen_string_literal: true

require_relative "call_trace"
require_relative "canonical"
require_relative "counters"

module Rubylab
  module Worker
    # Whether the first call does the work, and later ones only hand its value out again. A library that sets itself up
    # on its first use is told from that by its later calls, which still have work of their own.
    module FirstCall
      # A later call that only reads a memoised value stays within these, even through Active Record's methods.
      MAX_LATER_STEPS = 100
      MAX_LATER_OBJECTS = 3
      # Each step takes no longer than this. Otherwise it is a call into C that does work of its own.
      MAX_NS_PER_STEP = 80
      # The first must have this many times the steps, or this much time in methods of C that later calls lack.
      MIN_STEP_FACTOR = 20
      MIN_NS_IN_C = 50_000
      MAX_VALUE_NODES = 10_000
      STRETCHES = 20
      CALLS_PER_STRETCH = 25

      #: (Program | Scripts::ReportProgram, Counters, Stopwatch) -> bool
      def self.memoised?(program, counters, stopwatch)
        call = program.one_call
        empty = traced(program, -> {}).first
        first, first_value = traced(program, call)
        first_text = Canonical.new(first_value, MAX_VALUE_NODES).text
        later, later_value = traced(program, call)
        steps = [later.steps - empty.steps, 1].max
        return false if steps > MAX_LATER_STEPS
        return false unless Canonical.new(later_value, MAX_VALUE_NODES).text == first_text
        return false if objects(program, call, counters) > MAX_LATER_OBJECTS
        return false if later_ns(program, stopwatch) > MAX_NS_PER_STEP * later.steps

        first.steps - empty.steps > MIN_STEP_FACTOR * steps || first.ns_in_c_beyond(later) > MIN_NS_IN_C
      end

      #: (Program | Scripts::ReportProgram, ^() -> untyped) -> [CallTrace, untyped]
      def self.traced(program, call)
        program.before_each
        value = nil
        [CallTrace.new { value = call.call }, value]
      end

      # The best of many short stretches, so that a busy machine or a new page cannot pass for work.
      #: (Program | Scripts::ReportProgram, Stopwatch) -> Float
      def self.later_ns(program, stopwatch)
        work = program.loop
        Array.new(STRETCHES) { stopwatch.slice(work, 0, CALLS_PER_STRETCH) }.min.to_i.fdiv(CALLS_PER_STRETCH)
      end

      # Ruby makes some objects for itself when a line first runs, so the fewest of several calls count.
      #: (Program | Scripts::ReportProgram, ^() -> untyped, Counters) -> Integer
      def self.objects(program, call, counters)
        Array.new(3) do
          program.before_each
          before = counters.allocations.to_i
          call.call
          counters.allocations.to_i - before
        end.min.to_i
      end
    end
  end
end
