# frozen_string_literal: true

require_relative "child_time"

module Rubylab
  module Worker
    # The VM's own running totals. One that this Ruby lacks reads nil.
    class Counters
      # @rbs @cruby: bool
      # @rbs @times_gc: bool
      # @rbs @jit: untyped
      # @rbs @jit_stats: Symbol?
      # @rbs @jit_key: Symbol

      # Taken before the user's code runs, since that may replace the clock.
      CLOCK = Process.method(:clock_gettime) #: Method
      MONOTONIC = Process::CLOCK_MONOTONIC #: Integer | Symbol
      # For each JIT: the method that gives its statistics, and the one among them that grows when it compiles.
      COMPILED = { "yjit" => %i[runtime_stats inline_code_size], "zjit" => %i[stats compiled_iseq_count] }.freeze #: Hash[String, Array[Symbol]]
      # YJIT compiles a method at its 30th call, but waits for the 120th once this many methods and blocks are loaded.
      JIT_CALLS = 30
      JIT_CALLS_IN_LARGE_PROGRAM = 120
      ISEQS_IN_LARGE_PROGRAM = 40_000

      #: () -> Integer
      def self.now
        CLOCK.call(MONOTONIC, :nanosecond)
      end

      #: () -> void
      def initialize
        @cruby = RUBY_ENGINE == "ruby"
        @times_gc = @cruby && GC.respond_to?(:total_time)
        @jit_stats = nil
      end

      # Called after the setup, which may have turned the JIT on.
      #: (String?) -> void
      def follow_jit(name)
        names = COMPILED[name.to_s]
        return unless names

        @jit = RubyVM.const_get(name.to_s.upcase)
        @jit_key = names.fetch(1)
        @jit_stats = names.fetch(0) if @jit.respond_to?(names.fetch(0))
      end

      # The calls after which the JIT has compiled a method that each of them runs once.
      #: (String?) -> Integer
      def jit_calls(name)
        return 0 unless name && name != "mjit"

        iseqs = @jit_stats && jit_statistic(:live_iseq_count, whole: true)
        iseqs.to_i > ISEQS_IN_LARGE_PROGRAM ? JIT_CALLS_IN_LARGE_PROGRAM : JIT_CALLS
      end

      #: () -> Integer?
      def compiled
        # Asking for one key allocates nothing, but needs Ruby 3.4.
        jit_statistic(@jit_key, whole: RUBY_VERSION < "3.4") if @jit_stats
      end

      #: () -> Integer?
      def cpu_ns
        CLOCK.call(Process::CLOCK_PROCESS_CPUTIME_ID, :nanosecond) if @cruby
      end

      # With that of child processes, which a turn on one core would hold back in the same way.
      #: () -> Integer?
      def other_threads_ns
        own = CLOCK.call(Process::CLOCK_THREAD_CPUTIME_ID, :nanosecond) if @cruby
        own && (cpu_ns.to_i - own + ChildTime.nanoseconds)
      end

      #: () -> Integer?
      def allocations
        GC.stat(:total_allocated_objects) if @cruby
      end

      #: () -> Integer?
      def gc_runs
        GC.count if @cruby
      end

      #: () -> Integer?
      def major_gc_runs
        GC.stat(:major_gc_count) if @cruby
      end

      #: () -> Integer?
      def gc_ns
        GC.total_time if @times_gc
      end

      private

      #: (Symbol, whole: bool) -> Integer?
      def jit_statistic(key, whole:)
        return @jit.__send__(@jit_stats, key) unless whole

        all = @jit.__send__(@jit_stats)
        all && all[key]
      end
    end
  end
end
