# frozen_string_literal: true

require "tmpdir"
require_relative "../processes/variant_failure"
require_relative "../processes/worker_channel"
require_relative "../run/assignment"
require_relative "../run/side_check"
require_relative "../support/paths"
require_relative "../text"
require_relative "../toolchain/unusable"

module Rubylab
  module CLI
    # What one untimed run of a benchmark-ips script showed: its blocks, their titles, and its inline bundles.
    class IpsListing
      # @rbs @printed: String

      SECONDS = 120.0
      SECONDS_WITH_INSTALLING = 900.0
      MAX_TITLE_LENGTH = 80
      # What people put round a heading.
      ORNAMENT = /\A[\s=#*~_>─━═-]+|[\s=#*~_<:─━═-]+\z/ #: Regexp
      HEADING = /\A\s*([=*~_>─━═-]{2,}|#+ )/ #: Regexp

      # Those that have a report, in the script's order.
      attr_reader :blocks #: Array[Worker::ips_block]
      attr_reader :locks #: Array[String]

      #: (Definition::Benchmarks::Script, Toolchain::Launch) -> void
      def initialize(script, launch)
        Dir.mktmpdir("rubylab") do |folder|
          @locks = list(script, launch, folder).map { |lock| without_copies(lock) }
          @printed = File.binread(File.join(folder, "printed"))
          @blocks = read_blocks(folder).reject { |block| block[:labels].empty? }.sort_by { |block| block[:position] }
        end
      end

      # What the script printed as a heading since the block before, if anything.
      #: (Worker::ips_block) -> String?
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

      #: (Definition::Benchmarks::Script, Toolchain::Launch, String) -> Array[String]
      def list(script, launch, folder)
        assignment = Run::Assignment.new(script, launch)
        job = assignment.job(seed: 0, unroll: false, pilot: true)
        seconds = script.inline_bundle? ? SECONDS_WITH_INSTALLING : SECONDS
        locks, = Run::SideCheck.around(launch) do
          Processes::WorkerChannel.open(assignment.start_worker, seconds, []) { _1.list_reports(job, folder) }
        end
        locks
      rescue Processes::VariantFailure => e
        under = launch.variant.options.empty? ? "" : ", under #{launch.variant},"
        raise Toolchain::Unusable.of_note("#{script.name}#{under}", e.note, [launch.name])
      end

      #: (String) -> Array[Worker::ips_block]
      def read_blocks(folder)
        Dir.glob("*.block", base: folder).map do |name|
          Marshal.load(File.binread(File.join(folder, name))) # rubocop:disable Security/MarshalLoad -- our worker's
        end
      end

      # A variant's copy has another path in each run. Bundler reads such a gem afresh in any case.
      #: (String) -> String
      def without_copies(lock)
        copy = %r{/#{File.basename(Support::Paths.copies)}/\h{8}/}
        lock.split(/(?<=\n\n)/).reject { |section| section.start_with?("PATH") && section.match?(copy) }.join
      end
    end
  end
end
