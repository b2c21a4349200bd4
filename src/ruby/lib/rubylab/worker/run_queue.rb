# frozen_string_literal: true

module Rubylab
  module Worker
    # Tells how much of a slice went to other programs, from Linux's own counts. Time that the code chose to spend
    # asleep or waiting for I/O stays its own. Nothing here allocates.
    class RunQueue
      SLEEPS = "\nvoluntary_ctxt_switches:\t".b.freeze #: String
      DIGITS = (48..57).freeze #: Range[Integer]

      #: () -> void
      def initialize
        paths = %w[status schedstat].map { |name| "/proc/thread-self/#{name}" }
        files = paths.all? { |path| File.readable?(path) } ? paths.map { |path| File.new(path, "rb") } : nil #: untyped
        @status = files&.first #: untyped
        @schedule = files&.last #: untyped
        @text = String.new #: untyped
      end

      # The dearer of the two readings, so it is taken before the lead-in.
      #: () -> void
      def prepare
        @sleeps = sleeps if @status
      end

      #: () -> void
      def start
        @waited = waited if @status
      end

      # The part of `off_cpu` nanoseconds since `start` that was not the code's doing.
      #: (Integer) -> Integer
      def stolen(off_cpu)
        return 0 unless @status && off_cpu.positive?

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
        number(read(@schedule).index(" ") + 1)
      end

      #: (File) -> untyped
      def read(file)
        file.sysseek(0)
        file.sysread(8192, @text)
      end

      #: (Integer) -> Integer
      def number(at)
        value = 0
        while DIGITS.cover?(byte = @text.getbyte(at))
          value = (value * 10) + byte - DIGITS.begin
          at += 1
        end
        value
      end

      # @rbs @sleeps: Integer
      # @rbs @waited: Integer
    end
  end
end
