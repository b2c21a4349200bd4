# frozen_string_literal: true

require_relative "../../notebook/drawn"
require_relative "../../notebook/svg"

module Rubylab
  module Escape
    # The steps of one model over one string, drawn as its bytes with a bar under each step.
    class Trace
      # @rbs @stage: Symbol
      # @rbs @string: String

      include Notebook::Drawn

      FILLS = { decode: Notebook::Svg::ORANGE, compare: Notebook::Svg::PINK, look_up: Notebook::Svg::BLUE, block: Notebook::Svg::GREEN, escape: Notebook::Svg::RED }.freeze #: Hash[Symbol, String]
      CELL = 19
      PER_ROW = 44

      attr_reader :steps #: Array[Step]

      #: (Symbol, String, Array[Step]) -> void
      def initialize(stage, string, steps)
        @stage = stage
        @string = string
        @steps = steps
      end

      # How many steps did each kind of work.
      #: () -> Hash[Symbol, Integer]
      def work = steps.map(&:work).tally

      #: () -> String
      def inspect = "#{@stage}: #{steps.size} steps for #{@string.bytesize} bytes"

      #: () -> String
      def to_svg
        svg = Notebook::Svg.new(16 + (CELL * PER_ROW), 30 + (58 * @string.bytesize.fdiv(PER_ROW).ceil), inspect)
        svg.text(8, 16, inspect)
        svg.key(340, 6, FILLS.slice(*work.keys).transform_keys { |kind| "#{kind.to_s.tr("_", " ")} (#{work[kind]})" })
        draw_bytes(svg)
        steps.each { |step| draw_step(svg, step) }
        svg.to_svg
      end

      private

      #: (Integer) -> [Integer, Integer]
      def place(at) = [8 + (CELL * (at % PER_ROW)), 28 + (58 * (at / PER_ROW))]

      #: (Notebook::Svg) -> void
      def draw_bytes(svg)
        at = 0
        @string.each_char do |character|
          left, top = place(at)
          if character.match?(/[[:graph:]]/)
            svg.text(left + (CELL * character.bytesize / 2), top + 12, character, anchor: "middle")
          end
          character.each_byte do |byte|
            left, top = place(at)
            svg.box([left, top + 17, CELL - 1, 16], Notebook::Svg::GREY, format("%02X", byte), size: 10)
            at += 1
          end
        end
      end

      #: (Notebook::Svg, Step) -> void
      def draw_step(svg, step)
        (step.at...(step.at + step.size)).chunk { |at| at / PER_ROW }.each do |_, places|
          left, top = place(places.fetch(0))
          svg.box([left + 1, top + 36, (CELL * places.size) - 3, 13], FILLS.fetch(step.work),
                  step.work == :escape ? "\\" : nil, size: 10)
        end
      end
    end
  end
end
