# frozen_string_literal: true

require "etc"

module Rubylab
  module Run
    module Meters
      module Load
        # A server with all its workers, as /proc shows them. Elsewhere than on Linux every figure is nil.
        class ProcessTree
          # @rbs @group: Integer

          # Places in /proc/PID/stat, counted from the field after the name.
          USER_TICKS = 11
          SYSTEM_TICKS = 12
          THREADS = 17

          #: (Integer) -> void
          def initialize(group)
            @group = group
          end

          # Proportional set size, so that pages which forked workers share count once.
          #: () -> Integer?
          def memory = size("Pss")

          # Here they count once for each worker, as they do in `ps` and `top`.
          #: () -> Integer?
          def resident_memory = size("Rss")

          # Those that have a handler for this signal.
          #: (String) -> Array[Integer]
          def pids_catching(signal)
            bit = Signal.list.fetch(signal) - 1
            pids.select { |pid| read("/proc/#{pid}/status")[/^SigCgt:\s*(\h+)/, 1].to_s.hex[bit] == 1 }
          end

          # These, and all others that run the executable of one of them.
          #: (Array[Integer]) -> Array[Integer]
          def pids_of_same_program(known)
            pids.select { |pid| known.any? { |each| File.identical?("/proc/#{pid}/exe", "/proc/#{each}/exe") } }
          end

          #: () -> Integer
          def threads = stats.sum { |fields| fields[THREADS].to_i }

          #: () -> Array[Integer]
          def pids = Dir.glob("[0-9]*", base: "/proc").map(&:to_i).select { |pid| member?(pid) }

          # Paths, and names such as "socket:[123]".
          #: () -> Array[String]
          def open_files
            pids.flat_map { |pid| Dir.glob("/proc/#{pid}/fd/*") }.filter_map do |link|
              File.readlink(link)
            rescue SystemCallError
              nil
            end
          end

          #: () -> Float?
          def cpu_seconds
            ticks = stats.map { |fields| fields[USER_TICKS].to_i + fields[SYSTEM_TICKS].to_i }
            ticks.sum.fdiv(Etc.sysconf(Etc::SC_CLK_TCK).to_i) if ticks.any?
          end

          private

          #: (String) -> Integer?
          def size(field)
            kilobytes = pids.filter_map { |pid| read("/proc/#{pid}/smaps_rollup")[/^#{field}:\s*(\d+)/, 1] }
            kilobytes.sum(&:to_i) * 1024 if kilobytes.any?
          end

          # The fields of each member's stat file, from the one after its name.
          #: () -> Array[Array[String]]
          def stats = pids.map { |pid| read("/proc/#{pid}/stat").rpartition(") ").last.split }

          #: (Integer) -> bool
          def member?(pid)
            Process.getpgid(pid) == @group
          rescue SystemCallError
            false
          end

          #: (String) -> String
          def read(path)
            File.binread(path)
          rescue SystemCallError
            ""
          end
        end
      end
    end
  end
end
