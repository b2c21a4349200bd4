# frozen_string_literal: true

require_relative "sketch"

module Rubylab
  module Worker
    # Finds the inputs that the code changes, so that later calls do other work than the first.
    class InputWatch
      # @rbs @program: Program | Scripts::ReportProgram
      # @rbs @sketches: Array[Hash[String, Sketch]]

      # An input still grows if it gains at least this share of what its earlier rate would give. A cache that has
      # filled up does not.
      MIN_SHARE_OF_RATE = 0.25
      # Less than both of these is the chance difference between entries that replace each other.
      MIN_CHANGE_PER_CALL = 0.5
      MIN_SHARE_OF_SIZE = 0.1

      #: (Program | Scripts::ReportProgram) -> void
      def initialize(program)
        @program = program
        @sketches = []
      end

      # Called five times: before and after the first call, after many more, after one more, and at the end.
      #: () -> void
      def look
        @sketches << @program.watched.map { |name, value| [name, Sketch.new(value)] }.to_h
      end

      # Each changed input's name, with :grows, :shrinks or :changes.
      #: (Integer, Integer) -> Hash[String, Symbol]
      def findings(many_calls, last_calls)
        names = @sketches.map(&:keys).inject { |common, keys| common & keys }.to_a
        found = {} #: Hash[String, Symbol]
        names.each do |name|
          finding = finding(@sketches.map { |sketches| sketches.fetch(name) }, many_calls, last_calls)
          found[name] = finding if finding
        end
        found
      end

      private

      #: (Array[Sketch], Integer, Integer) -> Symbol?
      def finding(sketches, many_calls, last_calls)
        fresh, first, later, after_one_more, last = sketches #: [Sketch, Sketch, Sketch, Sketch, Sketch]
        gain = later.size - first.size
        telling = [[MIN_CHANGE_PER_CALL * many_calls, MIN_SHARE_OF_SIZE * first.size].min.to_f, 1.0].max
        goes_on = last.size - later.size >= MIN_SHARE_OF_RATE * gain * last_calls / many_calls
        return :grows if gain >= telling && goes_on
        return :shrinks if -gain >= telling || emptied?(fresh, first, later)
        return :changes if first.reordered?(fresh) && !later.reordered?(first)

        :changes if !fresh.blank && fresh.digest != first.digest && left_alone?(first, later, after_one_more)
      end

      # The first call took most of what there was.
      #: (Sketch, Sketch, Sketch) -> bool
      def emptied?(fresh, first, later)
        fresh.size >= Sketch::MIN_INNER_LIST && [first, later].all? { |each| each.size * 2 < fresh.size }
      end

      # After sort! or gsub!, later calls find nothing to do. Code that goes on overwriting entries keeps its work.
      #: (Sketch, Sketch, Sketch) -> bool
      def left_alone?(first, later, after_one_more)
        first.digest == later.digest && later.digest == after_one_more.digest &&
          later.identity == after_one_more.identity
      end
    end
  end
end
