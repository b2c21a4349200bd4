# frozen_string_literal: true

require "digest"
require "etc"
require "socket"
require_relative "../toolchain/shell"

module Rubylab
  module Run
    # The computer that measures: what to record of it, and how to hold a process to one of its cores.
    module Machine
      # Places in /proc/PID/stat, after the command's name.
      MINOR_FAULTS = 7
      USER_TICKS = 11
      SYSTEM_TICKS = 12

      #: () -> json_object
      def self.describe
        system = Etc.uname
        memory_kilobytes = field("/proc/meminfo", "MemTotal")
        { host: ENV.fetch("RUBYLAB_HOST") { opaque_id }, cpu: cpu, cores: Etc.nprocessors,
          memory_bytes: memory_kilobytes && (memory_kilobytes.to_i * 1024),
          kernel: "#{system[:sysname]} #{system[:release]} #{system[:machine]}", mitigations: mitigations,
          governor: read("/sys/devices/system/cpu/cpu0/cpufreq/scaling_governor"),
          load_average: read("/proc/loadavg")&.to_f }
      end

      # The cores that this process may use. Empty where it cannot pin.
      #: () -> Array[Integer]
      def self.cores
        list = field("/proc/self/status", "Cpus_allowed_list") if Toolchain::Shell.which("taskset")
        list.to_s.split(",").flat_map { |range| (range.to_i..range.split("-").last.to_i).to_a }
      end

      # One of each set of hardware threads that share a core.
      #: () -> Array[Integer]
      def self.separate_cores
        cores.uniq { |core| read("/sys/devices/system/cpu/cpu#{core}/topology/thread_siblings_list") || core }
      end

      # What goes before a command that is to run on that core from its start.
      #: (Integer?) -> Array[String]
      def self.pinning_prefix(core) = core ? [Toolchain::Shell.which("taskset").to_s, "-c", core.to_s] : []

      # A process's minor page faults so far. Nil where the system does not say.
      #: (Integer) -> Integer?
      def self.page_faults(pid) = process_counts(pid)&.at(MINOR_FAULTS)&.to_i

      #: (Integer) -> Float?
      def self.cpu_seconds(pid)
        counts = process_counts(pid)
        return unless counts

        ticks = counts.values_at(USER_TICKS, SYSTEM_TICKS).sum(&:to_i)
        ticks.fdiv(Etc.sysconf(Etc::SC_CLK_TCK).to_i)
      end

      # Holds processes to one core, with all their threads. One shell starts the tools faster than we could.
      #: (Array[Integer], Integer) -> void
      def self.pin(pids, core)
        script = pids.map { |pid| "taskset -a -p -c #{core} #{pid} &" }.join(" ")
        Kernel.system("#{script} wait", out: File::NULL, err: File::NULL)
      end

      # It tells machines apart without naming one. With the system's own random id in it, no guess can be checked.
      #: () -> String
      def self.opaque_id
        digest = Digest::SHA256.hexdigest(["rubylab", read("/etc/machine-id"), Socket.gethostname].join("\0"))
        "machine-#{digest[0, 8]}"
      end

      #: () -> String
      def self.cpu
        return field("/proc/cpuinfo", "model name") || Etc.uname[:machine] unless RUBY_PLATFORM.include?("darwin")

        Toolchain::Shell.run("sysctl failed", %w[/usr/sbin/sysctl -n machdep.cpu.brand_string]).strip
      end

      #: () -> Hash[String, String?]
      def self.mitigations
        Dir.glob("/sys/devices/system/cpu/vulnerabilities/*").to_h { |path| [File.basename(path), read(path)] }
      end

      #: (Integer) -> Array[String]?
      def self.process_counts(pid) = read("/proc/#{pid}/stat")&.then { |text| text.b.rpartition(") ").last.split }

      #: (String, String) -> String?
      def self.field(path, name) = read(path).to_s[/^#{name}\s*:\s*(.*)$/, 1]

      #: (String) -> String?
      def self.read(path)
        File.read(path).strip
      rescue SystemCallError
        nil
      end
      private_class_method :opaque_id, :cpu, :mitigations, :process_counts, :field, :read
    end
  end
end
