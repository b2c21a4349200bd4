# frozen_string_literal: true

require_relative "leftovers"
require_relative "live_memory"

module Rubylab
  module Worker
    # As Watcher, for a process of a server. The runner sends the requests, and asks by a file and a signal.
    class ServerWatcher
      # @rbs @folder: String
      # @rbs @leftovers: Leftovers

      #: (String) -> void
      def initialize(folder)
        LiveMemory.load_library
        @folder = folder
      end

      # Its forks inherit the handler.
      #: () -> void
      def answer_signals
        Signal.trap(LiveMemory::SIGNAL) do
          answer = __send__(File.read(File.join(@folder, "question")))
          path = File.join(@folder, Process.pid.to_s)
          File.binwrite(path, Marshal.dump(answer))
          File.rename(path, "#{path}.answer")
        end
      end

      private

      #: () -> [Integer, Integer]
      def read
        LiveMemory.read
      end

      #: () -> Symbol
      def start_tracing
        @leftovers = Leftovers.new
        :started
      end

      #: () -> Symbol
      def stop_tracing
        @leftovers.stop_tracing
        :stopped
      end

      #: () -> Integer
      def take_stock
        @leftovers.take_stock
      end

      #: () -> leftovers
      def findings
        @leftovers.findings(TOPLEVEL_BINDING)
      end
    end
  end
end
