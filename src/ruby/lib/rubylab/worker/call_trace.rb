# frozen_string_literal: true

require_relative "counters"

module Rubylab
  module Worker
    # What one call of the code does, step by step. Loading a file counts as nothing, since a library may do that on
    # its first use. Tracing slows a process for good, so it gets one of its own.
    class CallTrace
      # @rbs @methods: Array[untyped]
      # @rbs @loading: Integer
      # @rbs @since: Integer?

      LOADERS = %i[require require_relative load].freeze #: Array[Symbol]
      EVENTS = %i[line call return b_call c_call c_return].freeze #: Array[Symbol]
      # More than this says no more, and tracing a long call to its end could take minutes.
      MAX_STEPS = 200_000

      # The lines, blocks and methods that were begun.
      attr_reader :steps #: Integer
      # The nanoseconds in each method that is written in C, by its name.
      attr_reader :times #: Hash[Symbol, Integer]

      #: () { () -> void } -> void
      def initialize(&call)
        @steps = @loading = 0
        @methods = []
        @times = Hash.new(0)
        trace = TracePoint.new(*EVENTS) { |point| @steps < MAX_STEPS ? note(point) : point.disable }
        @since = nil
        trace.enable(&call)
      end

      # C code may set itself up on its first use, so the methods that the `later` call has too are left out.
      #: (CallTrace) -> Integer
      def ns_in_c_beyond(later)
        times.reject { |name, _| later.times.key?(name) }.values.inject(0, :+)
      end

      private

      #: (TracePoint) -> void
      def note(point)
        add_time if @loading.zero?
        ends = %i[return c_return].include?(point.event)
        if point.event != :line && point.event != :b_call
          @loading += ends ? -1 : 1 if loads_file?(point)
          if ends
            @methods.pop
          else
            @methods.push(point.event == :c_call ? point.method_id : nil)
          end
        end
        @steps += 1 if @loading.zero? && !ends
        @since = Counters.now
      end

      #: () -> void
      def add_time
        since = @since
        method = @methods.last
        times[method] += Counters.now - since if since && method
      end

      # JSON.load and its like are work.
      #: (TracePoint) -> bool
      def loads_file?(point)
        LOADERS.include?(point.method_id) && [Kernel, Kernel.singleton_class].include?(point.defined_class)
      end
    end
  end
end
