# frozen_string_literal: true

require "tmpdir"
require_relative "../processes/variant_failure"
require_relative "../processes/worker_channel"
require_relative "../run/assignment"
require_relative "../run/side_check"
require_relative "../support/clock"
require_relative "../support/paths"
require_relative "../text"
require_relative "../toolchain/unusable"
require_relative "../worker/scripts/trace"
require_relative "driver_jobs"

module Rubylab
  module CLI
    # What one untimed run of a script showed: its blocks, their titles, and its inline bundles.
    class ScriptListing
      # @rbs @printed: String
      # @rbs @script: Definition::Benchmarks::Script
      # @rbs @launch: Toolchain::Launch
      # @rbs @timeout: Float
      # @rbs @writes: bool

      SECONDS = 120.0
      # For a script that installs its gems, or whose tool calls each report once.
      LONG_SECONDS = 900.0
      MAX_TITLE_LENGTH = 80
      # What people put round a heading.
      ORNAMENT = /\A[\s=#*~_>─━═-]+|[\s=#*~_<:─━═-]+\z/ #: Regexp
      HEADING = /\A\s*([=*~_>─━═-]{2,}|#+ )/ #: Regexp

      # Those that have a report, in the script's order.
      attr_reader :blocks #: Array[Worker::script_block]
      attr_reader :locks #: Array[String]
      # How long the script took.
      attr_reader :seconds #: Float

      #: (Definition::Benchmarks::Script, Toolchain::Launch, Float?) -> void
      def initialize(script, launch, timeout)
        @script = script
        @launch = launch
        @timeout = timeout || (script.inline_bundle? || script.tools != [:ips] ? LONG_SECONDS : SECONDS)
        start = Support::Clock.now
        Dir.mktmpdir("rubylab") do |folder|
          @locks = list(folder).map { |lock| without_copies(lock) }
          @printed = File.binread(File.join(folder, "printed"))
          @blocks = read_blocks(folder).reject { |block| block[:labels].empty? }.sort_by { |block| block[:position] }
        end
        @seconds = Support::Clock.now - start
      end

      # Gives each block its `dependent` reports. Any other is measured without the ones before it, which would cost
      # time and leave their garbage in its heap.
      #: () -> void
      def find_dependent_reports
        blocks.each do |block|
          traces = block[:traces].to_h
          block[:dependent] = traces.keys.select do |index|
            @writes || !alike?(traces.fetch(index), alone(block, index))
          end
        end
      end

      # What the script printed as a heading since the block before, if anything.
      #: (Worker::script_block) -> String?
      def title(block)
        from = blocks.take_while { |other| other != block }.last&.fetch(:printed) || 0
        text = Text.utf8(@printed.byteslice(from, [block[:printed] - from, 0].max))
        lines = Text.printable(text.gsub(/\e\[[\d;]*m/, "").tr("\t\r", "  ")).lines.map(&:chomp)
        worded = lines.each_index.select { |at| lines[at].match?(/[[:alnum:]]/) }
        chosen = worded.reverse.find { |at| heading?(lines, at) } || worded.last
        lines[chosen][0, MAX_TITLE_LENGTH * 2].to_s.gsub(ORNAMENT, "")[0, MAX_TITLE_LENGTH] if chosen
      end

      private

      # It has ornaments of its own, or a rule below it.
      #: (Array[String], Integer) -> bool
      def heading?(lines, at)
        below = lines.fetch(at + 1, "")
        lines[at].match?(HEADING) || (below.match?(HEADING) && !below.match?(/[[:alnum:]]/))
      end

      #: (String) -> Array[String]
      def list(folder)
        locks, use = with_worker { |worker, job| worker.list_reports(job, folder) }
        # A file that one report wrote would still be there when the next is tried alone.
        @writes = use.footprint.written.any? { |file| !file.start_with?(File.realpath(folder)) }
        locks
      rescue Processes::VariantFailure => e
        under = @launch.variant.options.empty? ? "" : ", under #{@launch.variant},"
        raise Toolchain::Unusable.of_note("#{@script.name}#{under}", e.note, [@launch.name])
      end

      #: (Worker::script_block, Integer) -> Worker::script_trace?
      def alone(block, index)
        trace, = with_worker do |worker, job|
          script = job[:script] #: untyped
          script[:place] = { **block.slice(:forks, :block, :labels), report: index, after: false, single: false,
                                                                     job: nil }
          worker.trace_report(job, bytes: block[:tool] == :memory)
        end
        trace
      rescue Processes::VariantFailure
        nil
      end

      #: (Worker::script_trace, Worker::script_trace?) -> bool
      def alike?(trace, other)
        other ? trace[:output] == other[:output] && Worker::Scripts::Trace.alike?(trace, other) : false
      end

      #: [Outcome] () { (Processes::WorkerChannel, Worker::job) -> Outcome } -> [Outcome, Run::FileUse]
      def with_worker
        assignment = Run::Assignment.new(@script, @launch)
        job = assignment.job(seed: 0, unroll: false, pilot: true)
        Run::SideCheck.around(@launch) do
          Processes::WorkerChannel.open(assignment.start_worker, @timeout, []) { |worker| yield worker, job }
        end
      end

      #: (String) -> Array[Worker::script_block]
      def read_blocks(folder)
        Dir.glob("*.block", base: folder).map do |name|
          block = Marshal.load(File.binread(File.join(folder, name))) # rubocop:disable Security/MarshalLoad -- our worker's
          block[:document] ? block.merge(DriverJobs.new(@script.name, in_users_folder(block[:document])).fields) : block
        end
      end

      # The script has put the path of this side's copy into code that every side is to run.
      #: (untyped) -> untyped
      def in_users_folder(value)
        case value
        when String then @launch.checkouts.reduce(value) { |text, copy| text.gsub(copy.root) { users_own(copy) } }
        when Hash then value.transform_values { |item| in_users_folder(item) }
        when Array then value.map { |item| in_users_folder(item) }
        else value
        end
      end

      #: (Toolchain::Checkout) -> String
      def users_own(copy) = copy.original(copy.root) || copy.root

      # A variant's copy has another path in each run. Bundler reads such a gem afresh in any case.
      #: (String) -> String
      def without_copies(lock)
        copy = %r{/#{File.basename(Support::Paths.copies)}/\h{8}/}
        lock.split(/(?<=\n\n)/).reject { |section| section.start_with?("PATH") && section.match?(copy) }.join
      end
    end
  end
end
