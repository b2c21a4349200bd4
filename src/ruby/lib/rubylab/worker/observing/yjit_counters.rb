# frozen_string_literal: true

module Rubylab
  module Worker
    # Reads YJIT's statistics, in a Ruby that was started with FLAGS.
    class YjitCounters
      # @rbs @yjit: untyped
      # @rbs @growth: Hash[Symbol, Integer]

      FLAGS = %w[--yjit-stats --yjit-trace-exits].freeze #: Array[String]

      #: () -> void
      def initialize
        @yjit = RubyVM.const_get(:YJIT)
        @growth = Hash.new(0)
      end

      #: () -> void
      def resume
        counters.each { |name, value| @growth[name] -= value }
      end

      #: () -> void
      def pause
        counters.each { |name, value| @growth[name] += value }
      end

      # The block makes the calls.
      #: () { () -> void } -> yjit_count
      def count
        yield
        { totals: counters, growth: @growth.reject { |_, value| value.zero? }, exits: exits }
      end

      private

      #: () -> Hash[Symbol, Integer]
      def counters
        @yjit.runtime_stats.select { |_, value| value.is_a?(Integer) }
      end

      # The side exits under `count`. The list is flat: a length, the frames from the root, the instruction and a count.
      #: () -> Array[side_exit]
      def exits
        traced = @yjit.exit_locations
        counts = Hash.new(0) #: Hash[[[String, String, Integer], String], Integer]
        at = 0
        while traced && (length = traced[:raw][at])
          *stack, instruction = traced[:frames].values_at(*traced[:raw][at + 1, length])
          place = place_of(stack, traced[:lines][at + 1, length])
          counts[[place, instruction[:name]]] += traced[:raw][at + length + 1] if place
          at += length + 2
        end
        counts.map { |((method, file, line), instruction), count| [method, file, line, instruction, count] }
      end

      # Nil for an exit during the setup, the warm-up or our own counting.
      #: (Array[frame], Array[Integer]) -> [String, String, Integer]?
      def place_of(stack, lines)
        return unless stack.one? { |frame| frame[:file] == __FILE__ }

        frame, line = stack.zip(lines).reverse.find { |each, _| !each[:file].to_s.start_with?("<") }
        [frame[:name], frame[:file].to_s, line.to_i] if frame
      end
    end
  end
end
