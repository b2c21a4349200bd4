# frozen_string_literal: true

require_relative "../../notebook/drawn"
require_relative "../../notebook/svg"
require_relative "../../text"
require_relative "layout"

module Rubylab
  module Boxing
    # A VALUE that shows itself: its bits, from the highest on the left, with the tag and the other fields marked.
    class Word
      # @rbs @word: Integer
      # @rbs @value: untyped
      # @rbs @layout: Layout

      include Notebook::Drawn

      CELL = 12

      attr_reader :kind #: Symbol

      #: (Integer, ?version: String, ?bits: Integer) -> void
      def initialize(word, version: RUBY_VERSION, bits: NATIVE_BITS)
        @word = word
        @layout = Layout.new(version, bits)
        @kind = @layout.kind(word)
        @value = Boxing.decode(word, version: version, bits: bits)
      end

      #: () -> Integer
      def to_i = @word

      #: () -> String
      def inspect
        Text.printable("0x#{@word.to_s(16).rjust(@layout.bits / 4, "0")} is #{@value.inspect} (#{kind}, #{@layout})")
      end

      # Name, width and colour of each field, from the left.
      #: () -> Array[[String, Integer, String]]
      def fields
        bits = @layout.bits
        case kind
        when :fixnum then [["the integer, in two's complement", bits - 1, Notebook::Svg::BLUE], ["tag", 1, Notebook::Svg::ORANGE]]
        when :flonum then [["exponent", 9, Notebook::Svg::GREEN], ["mantissa", 52, Notebook::Svg::BLUE],
                           ["±", 1, Notebook::Svg::PINK], ["tag", 2, Notebook::Svg::ORANGE]]
        when :symbol then [["the symbol's ID", bits - 8, Notebook::Svg::BLUE], ["tag", 8, Notebook::Svg::ORANGE]]
        when :pointer then [["an address, so its low bits are zero", bits - (bits / 32) - 1, Notebook::Svg::BLUE],
                            ["tag", (bits / 32) + 1, Notebook::Svg::ORANGE]]
        else [["unused", bits - 8, Notebook::Svg::GREY], ["tag", 8, Notebook::Svg::ORANGE]]
        end
      end

      #: () -> String
      def to_svg
        svg = Notebook::Svg.new([(@layout.bits * CELL) + 24, 620].max, 68, inspect)
        svg.text(8, 16, inspect)
        fields.reduce(0) do |done, (name, width, fill)|
          width.times do |bit|
            svg.box([8 + ((done + bit) * CELL), 25, CELL - 1, 20], fill, @word[@layout.bits - 1 - done - bit])
          end
          svg.text(8 + ((done + (width / 2.0)) * CELL), 60, name, size: 11, anchor: "middle")
          done + width
        end
        svg.to_svg
      end
    end
  end
end
