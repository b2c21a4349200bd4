# frozen_string_literal: true

require_relative "counters"

module Rubylab
  module Worker
    # Keeps the code running while a profiler watches.
    module Sampling
      INTERVAL_MICROSECONDS = 500

      # Returns the nanoseconds per call.
      #: (call_loop, Integer, Integer) -> Float
      def self.spin(work, batch, nanoseconds)
        start = Counters.now
        calls = 0
        while calls.zero? || Counters.now - start < nanoseconds
          work.call(batch)
          calls += batch
        end
        (Counters.now - start).fdiv(calls)
      end

      # stackprof is loaded only now, after the setup has chosen its gems.
      #: (call_loop, Integer, Integer) -> ruby_profile
      def self.ruby_frames(work, batch, nanoseconds)
        require "stackprof"
        call_ns = 0.0
        profile = Object.const_get(:StackProf).run(mode: :wall, interval: INTERVAL_MICROSECONDS, raw: true) do
          call_ns = spin(work, batch, nanoseconds)
        end
        { call_ns: call_ns, frames: profile[:frames], raw: profile[:raw], raw_lines: profile[:raw_lines] }
      end
    end
  end
end
