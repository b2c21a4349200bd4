# frozen_string_literal: true

require_relative "entry"

module Rubylab
  module Worker
    # Runs other tools' scripts unchanged. A script is blocks of reports, and each tool has an adapter that says so.
    module Scripts
      # One `Benchmark.ips`, `Benchmark.bm` or the like, and all that an adapter has to do with the rest of rubylab.
      # The adapter opens a block, and offers each report at the moment at which its tool would run it.
      class Block
        # @rbs @whole: bool

        class << self
          # A Listing or a Finder.
          attr_accessor :visitor
        end

        # A key of Script::TOOLS.
        attr_reader :tool #: Symbol
        # What the script asked of its tool, as fields of a `script_block`.
        attr_reader :wishes #: options
        # Those that are known so far.
        attr_reader :entries #: Array[Entry]

        # Without `entries`, the tool learns of each report only as it runs it.
        #: [Outcome] (Symbol, ?Array[Entry]?, ?options) { (Block) -> Outcome } -> Outcome
        def self.open(tool, entries = nil, wishes = {})
          block = new(tool, entries, wishes)
          visitor.enter(block)
          outcome = yield block
          visitor.leave(block)
          outcome
        end

        #: (Symbol, Array[Entry]?, options) -> void
        def initialize(tool, entries, wishes)
          @tool = tool
          @entries = entries.to_a.dup
          @wishes = wishes
          @whole = !entries.nil?
        end

        # Whether all of its reports were known from the start.
        #: () -> bool
        def whole?
          @whole
        end

        #: () -> Array[String]
        def labels
          entries.map { |entry| entry.label.to_s }
        end

        # For a tool that runs all reports once before it times any. That is passed over along with the earlier reports.
        #: () -> void
        def rehearse
          Block.visitor.rehearse { entries.each { |entry| entry.one_call.call } }
        end

        # It never returns if this is the report to measure. A tool that calls each report once gives a block, which
        # gets the code if that is to run now. Returns the block's value, or nil if the report was passed over.
        #: (Entry) ?{ (^() -> untyped) -> untyped } -> untyped
        def offer(entry, &call_once)
          entries << entry unless whole?
          Block.visitor.meet(self, entries.index(entry).to_i, &call_once)
        end
      end
    end
  end
end
