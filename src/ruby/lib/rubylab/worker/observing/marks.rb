# frozen_string_literal: true

module Rubylab
  module Worker
    # Callgrind writes out its counts whenever this C function is called, so two calls fence off a stretch of code.
    module Marks
      # Hardly any program calls it, and the runner notices if one does.
      FUNCTION = "getsid"

      #: () -> void
      def self.resume
        Process.getsid
      end

      #: () -> void
      def self.pause
        Process.getsid
      end

      # An empty stretch, which shows what the marks themselves cost.
      #: (_Instrument) -> void
      def self.nothing(observer)
        observer.resume
        observer.pause
      end
    end
  end
end
