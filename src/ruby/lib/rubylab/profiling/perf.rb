# frozen_string_literal: true

require "tmpdir"
require_relative "../errors"
require_relative "../toolchain/shell"
require_relative "samples"

module Rubylab
  module Profiling
    # Samples a running worker's native frames. The cpu-clock event needs no hardware counters, so it works in a VM.
    module Perf
      # The interpreter's way down to the benchmark, which is the same under every sample.
      INTERPRETER = /\A(rb_)?vm_(exec|call|sendish|yield|invoke)|\A(rb_yield|invoke_block|\[unknown\]\z)/ #: Regexp
      COMPILER_SUFFIX = /\.(isra|part|constprop|lto_priv|cold).*|@.*/ #: Regexp

      # The block keeps the worker busy for a moment, and returns its nanoseconds per call.
      #: (Integer, Float) { () -> Float } -> Samples
      def self.record(pid, seconds, &)
        perf = Toolchain::Shell.which("perf") or raise Error, "perf is not installed"
        Dir.mktmpdir("rubylab") do |folder|
          data = File.join(folder, "perf.data")
          # Unwinding by DWARF, since Ruby and its gems are built without frame pointers.
          command = [perf, "record", "--no-buildid-cache", "-e", "cpu-clock:u", "-F", "999", "--call-graph",
                     "dwarf,16384", "-p", pid.to_s, "-o", data, "--", "sleep", seconds.to_s]
          Samples.new(busy_during(command, &)).tap { |samples| read(perf, data, samples) }
        end
      end

      # However long perf takes to attach.
      #: (Array[String]) { () -> Float } -> Float
      def self.busy_during(command)
        recorder = Thread.new { Toolchain::Shell.run("perf may not record here", command) }
        recorder.report_on_exception = false
        times = [yield]
        times << yield while recorder.alive?
        recorder.join
        times.sum(0.0) / times.size
      ensure
        recorder&.kill
      end

      #: (String, String, Samples) -> void
      def self.read(perf, data, samples)
        script = Toolchain::Shell.run("perf cannot read its own record",
                                      [perf, "script", "-i", data, "--no-inline", "-F", "ip,sym,dso"])
        leaves = Hash.new(0) #: Hash[[String, String], Integer]
        script.split(/\n\s*\n/).each do |sample|
          frames = sample.lines.filter_map { |line| frame(line) }
          next if frames.empty?

          samples.stacks[stack(frames)] += 1
          leaf = frames.fetch(0)
          leaves[[leaf[:library], leaf[:address]]] += 1
        end
        raise Error, "perf recorded no sample" if samples.stacks.empty?

        leaves.group_by { |(library, _), _| library }.each { |library, counts| add_lines(samples, library, counts) }
      end

      #: (String) -> native_frame?
      def self.frame(line)
        match = line.match(/\A\s*(\h+) (.*) \((.*)\)$/)
        { address: match[1].to_s, name: match[2].to_s, library: match[3].to_s } if match
      end

      # From the root. Recursion is folded, or a JSON tree's depth would split each function into slivers.
      #: (Array[native_frame]) -> Array[String]
      def self.stack(frames)
        names = frames.reverse.map do |frame|
          frame[:name] == "[unknown]" ? "(in #{File.basename(frame[:library])})" : frame[:name].sub(COMPILER_SUFFIX, "")
        end
        inner = names.drop((names.index { |name| name.start_with?("vm_exec") } || -1) + 1)
        inner = inner.grep_v(INTERPRETER).drop_while { |name| name.start_with?("(in ") }
        folded = [] #: Array[String]
        inner.each { |name| folded = folded.take_while { |caller| caller != name } << name }
        folded.empty? ? ["(interpreter)"] : folded
      end

      # Only libraries built with -g have lines, and only those whose source is still there are worth listing.
      #: (Samples, String, Array[[[String, String], Integer]]) -> void
      def self.add_lines(samples, library, counts)
        tool = %w[addr2line x86_64-conda-linux-gnu-addr2line].filter_map { Toolchain::Shell.which(_1) }.first
        return unless tool && File.file?(library)

        addresses = counts.map { |(_, address), _| address }
        places = Toolchain::Shell.run("addr2line failed", [tool, "-e", library, *addresses]).lines
        places.zip(counts.map(&:last)) do |place, count|
          file, line = place.match(/\A(.*):(\d+)/)&.captures
          samples.lines[[file.to_s, line.to_i]] += count.to_i if file && File.file?(file)
        end
      end
      private_class_method :busy_during, :read, :frame, :stack, :add_lines
    end
  end
end
