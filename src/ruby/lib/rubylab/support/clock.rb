# frozen_string_literal: true

module Rubylab
  module Support
    # The runner's clock, for budgets and time limits. Workers time with their own.
    module Clock
      #: () -> Float
      def self.now = Process.clock_gettime(Process::CLOCK_MONOTONIC).to_f

      #: (Float) -> void
      def self.sleep(seconds) = Kernel.sleep(seconds)

      #: () { () -> void } -> Float
      def self.seconds
        start = now
        yield
        now - start
      end
    end
  end
end
