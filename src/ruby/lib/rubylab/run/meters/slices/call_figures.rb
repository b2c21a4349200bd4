# frozen_string_literal: true

require_relative "../../../support/value"

module Rubylab
  module Run
    module Meters
      # What the pilot of Ruby code measured. These figures size the rounds, and no verdict rests on them.
      class CallFigures < Support::Value
        # From starting the process to the end of its setup: the wall time, and the part of it that needed a core.
        attr_reader :start_seconds, :start_cpu_seconds #: Float
        # One call of the code, one pass of the empty loop, and what a counted block does outside its loop.
        attr_reader :call_ns, :floor_ns, :block_setup_ns #: Float
        # The objects that one call allocates. Zero if its Ruby does not count them.
        attr_reader :objects #: Float
        # The calls after which the JIT compiles a method. Zero without a JIT.
        attr_reader :jit_calls #: Integer
        # The JIT's name, and whether it compiles for seconds, in threads or programs of its own.
        attr_reader :jit #: String?
        attr_reader :slow_jit #: bool
        # The time until the counters were steady. Zero if they were so from the start.
        attr_reader :settle_ns #: Integer
        # Whether the code takes new pages or sets off collections. Such code can look steady and change later.
        attr_reader :uses_heap #: bool
        # Whether it spends much of its time off the CPU, waiting for something that other rounds may also want.
        attr_reader :waits #: bool
        # Whether it works in other threads or in child processes, which taking turns on one core would hold back.
        attr_reader :threaded #: bool
        attr_reader :peak_memory #: Integer?
      end
    end
  end
end
