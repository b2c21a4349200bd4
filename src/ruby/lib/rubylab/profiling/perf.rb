# frozen_string_literal: true

require "tmpdir"
require_relative "../errors"
require_relative "../toolchain/shell"
require_relative "native_frames"
require_relative "samples"

module Rubylab
  module Profiling
    # Samples a running worker's native frames. The cpu-clock event needs no hardware counters, so it works in a VM.
    module Perf
      # Unwinding is by DWARF, since Ruby and its gems are built without frame pointers. The clock is the worker's.
      # Some kernels refuse an ordinary user who asks for the kernel's frames too, even with an event of user code.
      RECORD = %w[record --no-buildid --no-buildid-cache --no-bpf-event -e cpu-clock:u -F 999 -k CLOCK_MONOTONIC
                  --call-graph dwarf,16384 --user-callchains].freeze #: Array[String]
      # perf would ask addr2line about each frame of each sample. NativeFrames asks once for each address.
      SCRIPT = %w[script --no-inline --ns -F time,ip,sym,dso].freeze #: Array[String]

      # The block keeps the worker busy for a moment.
      #: (Integer, Float) { () -> Worker::stretch } -> Samples
      def self.record(pid, seconds, &)
        perf = Toolchain::Shell.which("perf") or raise Error, "perf is not installed"
        Dir.mktmpdir("rubylab") do |folder|
          data = File.join(folder, "perf.data")
          stretches = busy_during([perf, *RECORD, "-p", pid.to_s, "-o", data, "--", "sleep", seconds.to_s], &)
          read(Toolchain::Shell.run("perf cannot read its own record", [perf, *SCRIPT, "-i", data]), stretches)
        end
      end

      # However long perf takes to attach.
      #: (Array[String]) { () -> Worker::stretch } -> Array[Worker::stretch]
      def self.busy_during(command)
        recorder = Thread.new { Toolchain::Shell.run("perf may not record here", command) }
        recorder.report_on_exception = false
        stretches = [yield]
        stretches << yield while recorder.alive?
        recorder.join
        stretches
      ensure
        recorder&.kill
      end

      #: (String, Array[Worker::stretch]) -> Samples
      def self.read(script, stretches)
        timed = script.split(/\n\s*\n/).map do |sample|
          [sample[/\d+\.\d{9}/].to_s.delete(".").to_i, sample.lines.filter_map { |line| frame(line) }]
        end #: Array[[Integer, Array[native_frame]]]
        working = within(timed, stretches.flat_map { |stretch| stretch[:windows] })
        raise Error, "perf recorded no sample" if working.empty?

        NativeFrames.new(working, idle: within(timed, stretches.flat_map { |stretch| stretch[:idle] })).samples
      end

      #: (Array[[Integer, Array[native_frame]]], Array[Integer]) -> Array[Array[native_frame]]
      def self.within(timed, edges)
        timed.filter_map { |time, frames| frames if frames.any? && Samples.inside?(edges, time) }
      end

      #: (String) -> native_frame?
      def self.frame(line)
        match = line.match(/\A\s*(\h+) (.*) \((.*)\)$/)
        { address: match[1].to_s, name: match[2].to_s, library: match[3].to_s } if match
      end
      private_class_method :busy_during, :read, :within, :frame
    end
  end
end
