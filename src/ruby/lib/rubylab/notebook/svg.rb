# frozen_string_literal: true

require_relative "../text"
require_relative "drawn"

module Rubylab
  module Notebook
    # A small picture for a notebook. It has its own white ground, so it reads in a dark theme too.
    class Svg
      # @rbs @width: number
      # @rbs @height: number
      # @rbs @description: String
      # @rbs @parts: Array[String]

      include Drawn

      # Light tints of Okabe and Ito's colours. Whatever is tinted also carries a label.
      BLUE = "#b5daf3"
      GREEN = "#a6dfcb"
      ORANGE = "#f8d68c"
      RED = "#f0a57a"
      PINK = "#e9c2d9"
      GREY = "#ececec"

      #: (number, number, String) -> void
      def initialize(width, height, description)
        @width = width
        @height = height
        @description = description
        @parts = []
      end

      # A filled rectangle, with a label in its middle.
      #: (Array[number], String, ?Object?, ?size: number) -> void
      def box(frame, fill, label = nil, size: 11)
        left, top, width, height = frame.map { |number| number.round(1) } #: [number, number, number, number]
        @parts << %(<rect x="#{left}" y="#{top}" width="#{width}" height="#{height}" fill="#{fill}"/>)
        text(left + (width / 2.0), top + (height / 2.0) + (size * 0.36), label, size: size, anchor: "middle") if label
      end

      #: (number, number, Object, ?size: number, ?anchor: String) -> void
      def text(left, baseline, words, size: 12, anchor: "start")
        # A dollar sign would start mathematics in a notebook, unless it stands in an element of its own.
        content = Text.xml(words).gsub("$", "<tspan>$</tspan>")
        place = %(x="#{left.round(1)}" y="#{baseline.round(1)}")
        @parts << %(<text #{place} font-size="#{size}" text-anchor="#{anchor}">#{content}</text>)
      end

      # Swatches with their meanings, in a row.
      #: (number, number, Hash[String, String]) -> void
      def key(left, top, meanings)
        meanings.each do |meaning, fill|
          box([left, top, 12, 12], fill)
          text(left + 16, top + 10, meaning, size: 11)
          left += 34 + (6.7 * meaning.size)
        end
      end

      #: () -> String
      def to_svg
        <<~SVG
          <svg xmlns="http://www.w3.org/2000/svg" width="#{@width}" height="#{@height}" viewBox="0 0 #{@width} #{@height}"
           font-family="DejaVu Sans Mono, Menlo, Consolas, monospace" fill="#222" role="img">
          <title>#{Text.xml(@description)}</title><rect width="100%" height="100%" fill="#fff"/>#{@parts.join}</svg>
        SVG
      end

      #: () -> String
      def inspect = Text.printable(@description)
    end
  end
end
