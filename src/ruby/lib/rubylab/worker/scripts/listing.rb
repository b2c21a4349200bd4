# frozen_string_literal: true

require_relative "block"
require_relative "forks"
require_relative "script"
require_relative "trace"

module Rubylab
  module Worker
    module Scripts
      # Runs a script once without timing it, to find its blocks. A forked child has no way to the runner, so each
      # block, and all that the script prints, goes to a file in the runner's folder.
      class Listing
        # @rbs @job: script_job
        # @rbs @folder: String
        # @rbs @forks: Forks
        # @rbs @records: Hash[Block, untyped]
        # @rbs @has_called: bool

        #: (script_job, String) -> void
        def initialize(job, folder)
          @job = job
          @folder = folder
          @forks = Forks.new(nil)
          @records = {}
          @has_called = false
        end

        # Returns the lock of each inline bundle.
        #: () -> Array[String]
        def run
          $stdout.reopen(File.join(@folder, "printed"), "a")
          $stdout.sync = true
          @forks.install
          Trace.install
          run_script
          @job[:inline] ? Scripts.const_get(:InlineBundle)::LOCKS : []
        end

        #: (Block) -> void
        def enter(block)
          index, position = @forks.next_block
          traces = {} #: Hash[Integer, script_trace]
          @records[block] = { tool: block.tool, position: position, forks: @forks.path, block: index,
                              printed: $stdout.stat.size, traces: traces }.merge(block.wishes)
        end

        # A report is traced if one has been called before it, since it may depend on that.
        #: (Block, Integer) ?{ (^() -> untyped) -> untyped } -> untyped
        def meet(block, index)
          entry = block.entries.fetch(index)
          traces = @records.fetch(block)[:traces]
          traced = -> { traces[index] = Trace.of(entry, @job[:path], bytes: block.tool == :memory) }
          call = @has_called ? traced : -> { Trace.watching(&entry.one_call) }
          return @has_called && call.call unless block_given?

          @has_called = true
          yield call
        end

        #: () { () -> void } -> void
        def rehearse(&calls)
          @has_called = true
          Trace.watching(&calls)
        end

        #: (Block) -> void
        def leave(block)
          codes = block.entries.map(&:code)
          save(@records.fetch(block).update(labels: block.labels, repeats_code: codes.uniq.size < codes.size))
        end

        # The script compares the reports of these blocks.
        #: (Array[Block]) -> void
        def join(blocks)
          return if blocks.size < 2

          records = blocks.map { |block| @records.fetch(block) }
          records.each { |record| save(record.update(joined_by: "comparison #{records.fetch(0)[:position]}")) }
        end

        private

        #: () -> void
        def run_script
          Script.new(@job).run(self)
        rescue SystemExit => e
          raise unless e.success?
        end

        #: (script_block) -> void
        def save(record)
          File.binwrite(File.join(@folder, "#{record[:position].join("-")}.block"), Marshal.dump(record))
        end
      end
    end
  end
end
