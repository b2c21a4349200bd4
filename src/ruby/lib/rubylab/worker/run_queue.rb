# frozen_string_literal: true

module Rubylab
  module Worker
    # Tells how much of a slice went to other programs, from Linux's own counts. Time that the code chose to spend
    # asleep or waiting for I/O stays its own. Nothing here allocates.
    class RunQueue
      # @rbs @status: File
      # @rbs @schedule: File
      # @rbs @sleeps: Integer
      # @rbs @waited: Integer
      # @rbs @available: bool
      # @rbs @text: String

      SLEEPS = "\nvoluntary_ctxt_switches:\t".b.freeze #: String
      DIGITS = (48..57).freeze #: Range[Integer]

      # `folder` is the thread's own in /proc. Where that is missing, no time is ever taken as stolen.
      #: (?String) -> void
      def initialize(folder = "/proc/thread-self")
        status = File.join(folder, "status")
        schedule = File.join(folder, "schedstat")
        @available = File.readable?(status) && File.readable?(schedule)
        @status = File.new(status, "rb") if @available
        @schedule = File.new(schedule, "rb") if @available
        @text = String.new
      end

      # Reading /proc/thread-self/status is slow, so it is done before the untimed lead-in.
      #: () -> void
      def prepare
        @sleeps = sleeps if @available
      end

      #: () -> void
      def start
        @waited = waited if @available
      end

      # The part of `off_cpu` nanoseconds since `start` that was not the code's doing.
      #: (Integer) -> Integer
      def stolen(off_cpu)
        return 0 unless @available && off_cpu.positive?

        queued = waited - @waited
        # Code that never went to sleep lost all of it to other programs or to the hypervisor.
        queued < off_cpu && sleeps != @sleeps ? queued : off_cpu
      end

      private

      #: () -> Integer
      def sleeps
        at = read(@status).index(SLEEPS)
        # Without the count, no slice is taken to be free of sleep.
        at ? number(at + SLEEPS.bytesize) : (@sleeps || 0) + 1
      end

      # Nanoseconds for which this thread was ready to run but had no core.
      #: () -> Integer
      def waited
        number(read(@schedule).index(" ").to_i + 1)
      end

      #: (File) -> String
      def read(file)
        file.sysseek(0)
        file.sysread(8192, @text)
      end

      #: (Integer) -> Integer
      def number(at)
        value = 0
        while DIGITS.cover?(byte = @text.getbyte(at) || 0)
          value = (value * 10) + byte - DIGITS.begin
          at += 1
        end
        value
      end
    end
  end
end
