# frozen_string_literal: true

require "etc"
require "socket"
require_relative "../toolchain/shell"

module Rubylab
  module Run
    # The computer that measures: what to record of it, and how to hold a process to one of its cores.
    module Machine
      #: () -> json_object
      def self.describe
        system = Etc.uname
        memory_kilobytes = field("/proc/meminfo", "MemTotal")
        { host: ENV.fetch("RUBYLAB_HOST") { Socket.gethostname }, cpu: cpu, cores: Etc.nprocessors,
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

      # Holds processes to one core, with all their threads. One shell starts the tools faster than we could.
      #: (Array[Integer], Integer) -> void
      def self.pin(pids, core)
        script = pids.map { |pid| "taskset -a -p -c #{core} #{pid} &" }.join(" ")
        Kernel.system("#{script} wait", out: File::NULL, err: File::NULL)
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

      #: (String, String) -> String?
      def self.field(path, name) = read(path).to_s[/^#{name}\s*:\s*(.*)$/, 1]

      #: (String) -> String?
      def self.read(path)
        File.read(path).strip
      rescue SystemCallError
        nil
      end
      private_class_method :cpu, :mitigations, :field, :read
    end
  end
end
