# frozen_string_literal: true

require_relative "../text"

module Rubylab
  # Takes profiles: Ruby frames from stackprof and native ones from perf.
  module Profiling
    # What one profiler saw of one variant: how often each stack, and each source line.
    class Samples
      # @rbs @call_ns: Float

      HOT_LINES = 7
      NEIGHBOURS = 2
      MIN_HOT_SHARE = 0.005

      attr_reader :stacks #: Hash[Array[String], Integer]
      attr_reader :lines #: Hash[[String, Integer], Integer]

      #: (Float) -> void
      def initialize(call_ns)
        @call_ns = call_ns
        @stacks = Hash.new(0)
        @lines = Hash.new(0)
      end

      # Each stack's share of one call, in nanoseconds.
      #: () -> Array[Float]
      def weights
        total = stacks.values.sum
        stacks.values.map { |count| (@call_ns * count.fdiv(total)).round(3).to_f }
      end

      # The hottest lines with their neighbours. The text goes into the profile, so that it reads anywhere.
      #: (Array[Definition::Source]) -> Array[json_object]
      def listing(sources)
        total = stacks.values.sum
        hottest = lines.max_by(HOT_LINES, &:last)
        hot = hottest.select { |_, count| count > total * MIN_HOT_SHARE }.map(&:first)
        places = hot.flat_map { |file, line| [file].product([*(line - NEIGHBOURS)..(line + NEIGHBOURS)]) }
        places.uniq.filter_map do |file, line|
          text = text_at(file.to_s, line.to_i, sources)
          next unless text

          share = lines[[file.to_s, line.to_i]].fdiv(total).round(4)
          { file: file.to_s.split("/").last(2).join("/"), line: line, share: share,
            text: Text.printable(text.rstrip.gsub("\t", "    ")) }
        end
      end

      private

      #: (String, Integer, Array[Definition::Source]) -> String?
      def text_at(file, line, sources)
        return if line < 1
        return Text.utf8(File.binread(file)).lines[line - 1] if File.file?(file)

        sources.find { |source| source.file == file }&.then { |source| source.text.lines[line - source.line] }
      end
    end
  end
end
