# frozen_string_literal: true

module Rubylab
  module Worker
    # The CPU time of this process's descendants: those that have ended, and on Linux those that still run.
    module ChildTime
      # In /proc/PID/stat, after the command's name: the process's own ticks, and those of its children that have ended.
      TICKS = (11..14).freeze #: Range[Integer]
      NS_PER_TICK = 10_000_000

      #: () -> Integer
      def self.nanoseconds
        times = Process.times
        ((times.cutime + times.cstime) * 1e9).round + (ticks_below("self") * NS_PER_TICK)
      end

      #: (String) -> Integer
      def self.ticks_below(pid)
        children = Dir.glob("/proc/#{pid}/task/*/children").flat_map { |path| read(path).split }
        children.map { |child| ticks(child) + ticks_below(child) }.inject(0, :+)
      end

      #: (String) -> Integer
      def self.ticks(pid)
        read("/proc/#{pid}/stat").rpartition(") ").last.split[TICKS].to_a.map(&:to_i).inject(0, :+)
      end

      # A process or a thread may end at any moment.
      #: (String) -> String
      def self.read(path)
        File.binread(path)
      rescue SystemCallError
        ""
      end
      private_class_method :ticks_below, :ticks, :read
    end
  end
end
