# frozen_string_literal: true

module Rubylab
  # Finds where time and memory go: Ruby frames from stackprof, native ones from perf, and the counts behind `why`.
  module Profiling
    # What one profiler saw of one variant: how often each stack, and each source line.
    class Samples
      # @rbs @lines: Hash[[String, Integer], Integer]
      # @rbs @sites: Hash[[String, String?, String, Integer], Integer]

      HOT_LINES = 7
      NEIGHBOURS = 2
      MIN_HOT_SHARE = 0.005
      MAX_SITES = 150
      COLLECTOR = "(garbage collection)"

      attr_reader :stacks #: Hash[Array[String], Integer]

      # Whether a time falls into one of the worker's windows, whose `edges` are starts and ends in turn.
      #: (Array[Integer], Integer) -> bool
      def self.inside?(edges, nanoseconds) = edges.bsearch_index { |edge| edge > nanoseconds }.to_i.odd?

      #: () -> void
      def initialize
        @stacks = Hash.new(0)
        @lines = Hash.new(0)
        @sites = Hash.new(0)
      end

      # The `stack` is from the root. `under` names what its innermost frame was working for, where that says more.
      #: (Array[String], Integer, under: String?, place: [String, Integer]?) -> void
      def add(stack, count, under:, place:)
        @stacks[stack] += count
        @lines[place] += count if place
        file, line = place || ["", 0]
        @sites[[stack.fetch(-1), under, file, line]] += count
      end

      #: () -> Integer
      def total = stacks.values.sum

      # Each stack's share of one call, in nanoseconds.
      #: (Float) -> Array[Float]
      def weights(call_ns)
        each_ns = call_ns / total
        stacks.values.map { |count| (each_ns * count).round(3).to_f }
      end

      # The hottest lines with their neighbours.
      #: (Places) -> Array[json_object]
      def listing(places)
        all = total
        hot = @lines.max_by(HOT_LINES, &:last).select { |_, count| count > all * MIN_HOT_SHARE }.map(&:first)
        shown = hot.flat_map { |file, line| [file].product([*(line - NEIGHBOURS)..(line + NEIGHBOURS)]) }
        shown.uniq.filter_map do |file, line|
          text = places.text(file.to_s, line.to_i)
          share = @lines[[file.to_s, line.to_i]].fdiv(all).round(4)
          { file: places.name(file.to_s), line:, share:, text: } if text
        end
      end

      # The innermost frames, each with the line that it was at or was called from.
      #: (Places) -> Array[json_object]
      def sites(places)
        all = total
        @sites.max_by(MAX_SITES, &:last).map do |(function, under, file, line), count|
          { function:, under:, **places.record(file, line), share: count.fdiv(all).round(5) }
        end
      end
    end
  end
end
