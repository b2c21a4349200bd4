# frozen_string_literal: true

module Rubylab
  # Finds where time and memory go: Ruby frames from stackprof, native ones from perf, and the counts behind `why`.
  module Profiling
    # What one profiler saw of one variant: how often each stack, and each source line.
    class Samples
      HOT_LINES = 7
      NEIGHBOURS = 2
      MIN_HOT_SHARE = 0.005
      MAX_SITES = 150
      COLLECTOR = "(garbage collection)"

      attr_reader :stacks #: Hash[Array[String], Integer]
      attr_reader :line_counts #: Hash[[String, Integer], Integer]
      attr_reader :site_counts #: Hash[[String, String?, String, Integer], Integer]

      # Whether a time falls into one of the worker's windows, whose `edges` are starts and ends in turn.
      #: (Array[Integer], Integer) -> bool
      def self.inside?(edges, nanoseconds) = edges.bsearch_index { |edge| edge > nanoseconds }.to_i.odd?

      #: (Array[Samples]) -> Samples
      def self.pooled(parts) = parts.each_with_object(new) { |part, all| all.add_all(part) }

      #: () -> void
      def initialize
        @stacks = Hash.new(0)
        @line_counts = Hash.new(0)
        @site_counts = Hash.new(0)
      end

      # The `stack` is from the root. `under` names what its innermost frame was working for, where that says more.
      #: (Array[String], Integer, under: String?, place: [String, Integer]?) -> void
      def add(stack, count, under:, place:)
        @stacks[stack] += count
        @line_counts[place] += count if place
        file, line = place || ["", 0]
        @site_counts[[stack.fetch(-1), under, file, line]] += count
      end

      #: (Samples) -> void
      def add_all(other)
        other.stacks.each { |stack, count| @stacks[stack] += count }
        other.line_counts.each { |place, count| @line_counts[place] += count }
        other.site_counts.each { |site, count| @site_counts[site] += count }
      end

      # What a part of these samples has of each stack and each of the `sites`, in their order.
      #: (Samples) -> json_object
      def counts_of(part)
        { stacks: stacks.keys.map { |stack| part.stacks[stack] }, sites: hot_sites.map do |site, _|
          part.site_counts[site]
        end }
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
        hot = @line_counts.max_by(HOT_LINES, &:last).select { |_, count| count > all * MIN_HOT_SHARE }.map(&:first)
        shown = hot.flat_map { |file, line| [file].product([*(line - NEIGHBOURS)..(line + NEIGHBOURS)]) }
        shown.uniq.filter_map do |file, line|
          text = places.text(file.to_s, line.to_i)
          share = @line_counts[[file.to_s, line.to_i]].fdiv(all).round(4)
          { file: places.name(file.to_s), line:, share:, text: } if text
        end
      end

      # The innermost frames, each with the line that it was at or was called from.
      #: (Places) -> Array[json_object]
      def sites(places)
        all = total
        hot_sites.map do |(function, under, file, line), count|
          { function:, under:, **places.record(file, line), share: count.fdiv(all).round(5) }
        end
      end

      private

      #: () -> Array[[[String, String?, String, Integer], Integer]]
      def hot_sites = site_counts.max_by(MAX_SITES, &:last)
    end
  end
end
