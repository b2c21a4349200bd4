# frozen_string_literal: true

require_relative "forks"
require_relative "script"

module Rubylab
  module Worker
    module Ips
      # Runs a script once without timing it, to find its blocks. A forked child has no way to the runner, so each
      # block, and all that the script prints, goes to a file in the runner's folder.
      class Listing
        # @rbs @job: script_job
        # @rbs @folder: String
        # @rbs @forks: Forks
        # @rbs @blocks: Hash[Job, ips_block]

        #: (script_job, String) -> void
        def initialize(job, folder)
          @job = job
          @folder = folder
          @forks = Forks.new(nil)
          @blocks = {}
        end

        # Returns the lock of each inline bundle.
        #: () -> Array[String]
        def run
          $stdout.reopen(File.join(@folder, "printed"), "a")
          $stdout.sync = true
          @forks.install
          run_script
          @job[:inline] ? Ips.const_get(:InlineBundle)::LOCKS : []
        end

        private

        #: () -> void
        def run_script
          on_compare = ->(jobs) { join(jobs) }
          Script.new(@job).run(on_compare) { |job| add(job) }
        rescue SystemExit => e
          raise unless e.success?
        end

        #: (Job) -> void
        def add(job)
          index, position = @forks.next_block
          save(job, { position: position, forks: @forks.path, block: index, seconds: job.seconds,
                      labels: job.list.map { |entry| entry.label.to_s }, printed: $stdout.stat.size,
                      joined_by: job.held_path, held: job.run_single?, saves: job.hold?, ignored: job.ignored,
                      repeats_code: job.list.map(&:code).uniq.size < job.list.size })
          job.suite.replay(job)
        end

        #: (Array[Job]) -> void
        def join(jobs)
          return if jobs.size < 2

          name = "comparison #{@blocks.fetch(jobs.fetch(0))[:position]}"
          jobs.each { |job| save(job, @blocks.fetch(job).merge(joined_by: name)) } # steep:ignore
        end

        #: (Job, ips_block) -> void
        def save(job, block)
          @blocks[job] = block
          File.binwrite(File.join(@folder, "#{block[:position].join("-")}.block"), Marshal.dump(block))
        end
      end
    end
  end
end
