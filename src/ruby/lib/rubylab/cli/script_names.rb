# frozen_string_literal: true

require_relative "../text"

module Rubylab
  module CLI
    # What a script's blocks and reports are called, as benchmarks and as variants.
    class ScriptNames
      # @rbs @name: String
      # @rbs @blocks: Array[Worker::script_block]
      # @rbs @listing: ScriptListing?

      # The tools allow empty and repeated labels, and the script must run as it is.
      #: (Array[String]) -> Array[String]
      def self.distinct(labels)
        taken = [] #: Array[String]
        labels.each do |raw|
          label = Text.utf8(raw).strip
          label = "report" if label.empty?
          name = label
          count = 1
          name = "#{label} (#{count += 1})" while taken.include?(name)
          taken << name
        end
        taken
      end

      # `name` is the study's. A file of YAML has no `listing`.
      #: (String, Array[Worker::script_block], ScriptListing?) -> void
      def initialize(name, blocks, listing)
        @name = name
        @blocks = blocks
        @listing = listing
      end

      # Where each of these is a benchmark.
      #: (Array[Worker::script_block]) -> Array[String]
      def of_blocks(blocks)
        return [@name] if blocks.one?

        titles_of(blocks) || blocks.map { |block| "#{@name}, block #{@blocks.index(block).to_i + 1}" }
      end

      # Where each report is a benchmark: the names of each block's.
      #: () -> Array[Array[String]]
      def of_reports
        labels = @blocks.zip(titles_of(@blocks).to_a).flat_map do |block, title|
          kind = block[:tool] == :memory && !title && @blocks.uniq { _1[:tool] }.size > 1 ? "memory" : title
          block[:labels].map { |label| kind ? "#{kind}: #{Text.utf8(label).strip}" : label }
        end
        names = ScriptNames.distinct(labels)
        @blocks.map { |block| names.shift(block[:labels].size) }
      end

      private

      # Nil unless there are several blocks, and the script prints something else before each.
      #: (Array[Worker::script_block]) -> Array[String]?
      def titles_of(blocks)
        titles = blocks.filter_map { |block| @listing&.title(block) }
        ScriptNames.distinct(titles) if titles.size == blocks.size && titles.uniq.size > 1
      end
    end
  end
end
