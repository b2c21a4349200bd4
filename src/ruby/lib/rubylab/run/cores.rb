# frozen_string_literal: true

require_relative "../toolchain/shell"
require_relative "machine"

module Rubylab
  module Run
    # Which cores a run may time on, and how to hold a process to them.
    module Cores
      DEVICES = "/sys/devices"
      # Cores of one kind can differ a little in their capacity, since some may be clocked higher.
      MIN_SHARE_OF_CAPACITY = 0.9

      # Those that this process may use, and that are of the fastest kind. Empty where it cannot pin.
      #: () -> Array[Integer]
      def self.usable = fastest(allowed)

      # One of each set of hardware threads that share a core.
      #: () -> Array[Integer]
      def self.separate
        usable.uniq { |core| Machine.read("#{DEVICES}/system/cpu/cpu#{core}/topology/thread_siblings_list") || core }
      end

      # Two pieces of code have another ratio on an efficiency core. Intel lists its performance cores for perf, and
      # ARM gives each core a capacity.
      #: (Array[Integer], ?String) -> Array[Integer]
      def self.fastest(cores, devices = DEVICES)
        performance = cores & numbers(Machine.read("#{devices}/cpu_core/cpus"))
        return performance if performance.any?

        capacities = cores.to_h { |core| [core, Machine.read("#{devices}/system/cpu/cpu#{core}/cpu_capacity").to_f] }
        least = MIN_SHARE_OF_CAPACITY * capacities.values.max.to_f
        cores.select { |core| capacities.fetch(core) >= least }
      end

      # All that this process starts within the block inherits these cores, also where it is not pinned to one.
      #: [Outcome] (?Array[Integer]) { () -> Outcome } -> Outcome
      def self.keeping_to_one_kind(cores = usable)
        before = allowed
        return yield if cores == before

        begin
          pin([Process.pid], cores)
          yield
        ensure
          pin([Process.pid], before)
        end
      end

      # What goes before a command that is to run on that core from its start.
      #: (Integer?) -> Array[String]
      def self.pinning_prefix(core) = core ? [Toolchain::Shell.which("taskset").to_s, "-c", core.to_s] : []

      # Holds processes to the cores, with all their threads. One shell starts the tools faster than we could.
      #: (Array[Integer], Array[Integer]) -> void
      def self.pin(pids, cores)
        script = pids.map { |pid| "taskset -a -p -c #{cores.join(",")} #{pid} &" }.join(" ")
        Kernel.system("#{script} wait", out: File::NULL, err: File::NULL)
      end

      #: () -> Array[Integer]
      def self.allowed
        Toolchain::Shell.which("taskset") ? numbers(Machine.field("/proc/self/status", "Cpus_allowed_list")) : []
      end

      # From a list such as "0-3,8".
      #: (String?) -> Array[Integer]
      def self.numbers(list) = list.to_s.split(",").flat_map { |range| (range.to_i..range.split("-").last.to_i).to_a }
      private_class_method :allowed, :numbers
    end
  end
end
