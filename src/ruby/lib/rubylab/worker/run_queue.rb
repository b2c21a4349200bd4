# frozen_string_literal: true

module Rubylab
  module Worker
    # Tells how much of a slice went to other programs. Linux counts the time that a thread was ready to run but
    # had no core. Time that the code chose to spend asleep or waiting for I/O is not in that count, and stays its own.
    class RunQueue
      STATISTICS = "/proc/thread-self/schedstat"
      SPACE = 32
      ZERO = 48

      # @rbs @waited: Integer
      # @rbs @turns: Integer

      #: () -> void
      def initialize
        @file = File.readable?(STATISTICS) ? File.new(STATISTICS, "rb") : nil #: untyped
        @line = String.new #: untyped
      end

      #: () -> void
      def start
        return unless @file

        read
        @waited = field(1)
        @turns = field(2)
      end

      # The part of `off_cpu` nanoseconds since `start` that was not the code's doing.
      #: (Integer) -> Integer
      def stolen(off_cpu)
        return 0 unless @file && off_cpu.positive?

        read
        # A kernel that keeps no statistics writes zeros.
        return 0 if @turns.zero?
        # The thread never left its core, so the hypervisor or an interrupt took the time.
        return off_cpu if field(2) == @turns

        waited = field(1) - @waited
        waited < off_cpu ? waited : off_cpu # rubocop:disable Style/MinMaxComparison -- an Array on Ruby 2.3
      end

      private

      #: () -> void
      def read
        @file.sysseek(0)
        @file.sysread(96, @line)
      end

      # Parses in place, where `split` would allocate.
      #: (Integer) -> Integer
      def field(wanted)
        index = -1
        value = 0
        while (byte = @line.getbyte(index += 1))
          wanted -= 1 if byte == SPACE
          value = (value * 10) + byte - ZERO if wanted.zero? && byte >= ZERO
        end
        value
      end
    end
  end
end
