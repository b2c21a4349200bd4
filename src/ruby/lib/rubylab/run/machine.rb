# frozen_string_literal: true

require "digest"
require "etc"
require "socket"
require_relative "../toolchain/shell"

module Rubylab
  module Run
    # The computer that measures: what to record of it, and what its kernel counts for a process.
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

      # A process's minor page faults so far. Nil where the system does not say.
      #: (Integer) -> Integer?
      def self.page_faults(pid) = process_counts(pid)&.at(MINOR_FAULTS)&.to_i

      # The most that has been resident, in bytes.
      #: (Integer) -> Integer?
      def self.peak_memory(pid) = field("/proc/#{pid}/status", "VmHWM")&.then { |kilobytes| kilobytes.to_i * 1024 }

      #: (Integer) -> Float?
      def self.cpu_seconds(pid)
        counts = process_counts(pid)
        return unless counts

        ticks = counts.values_at(USER_TICKS, SYSTEM_TICKS).sum(&:to_i)
        ticks.fdiv(Etc.sysconf(Etc::SC_CLK_TCK).to_i)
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
      def self.field(path, name) = read(path).to_s.scrub[/^#{name}\s*:\s*(.*)$/, 1]

      #: (String) -> String?
      def self.read(path)
        File.read(path).strip
      rescue SystemCallError
        nil
      end
      private_class_method :opaque_id, :cpu, :mitigations, :process_counts
    end
  end
end
