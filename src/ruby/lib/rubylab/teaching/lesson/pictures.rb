# frozen_string_literal: true

require_relative "../../notebook/svg"

module Rubylab
  module Lesson
    # Pictures that more than one lesson needs.
    module Pictures
      FILLS = [Notebook::Svg::GREY, Notebook::Svg::BLUE, Notebook::Svg::GREEN, Notebook::Svg::ORANGE, Notebook::Svg::PINK, Notebook::Svg::RED, "#ffffff"].freeze #: Array[String]

      # A bar for each label. `unit` follows each number.
      #: (String, Hash[Object, number], ?unit: String) -> Notebook::Svg
      def self.bars(title, values, unit: "")
        svg = Notebook::Svg.new(760, 32 + (22 * values.size), title)
        svg.text(8, 16, title)
        margin = 16 + (7.3 * values.keys.map { |label| label.to_s.size }.max)
        values.each_with_index do |(label, value), row|
          length = (650 - margin) * value / values.values.max
          svg.text(margin - 6, 40 + (22 * row), label, anchor: "end")
          svg.box([margin, 27 + (22 * row), length, 17], Notebook::Svg::BLUE)
          svg.text(margin + length + 6, 40 + (22 * row), "#{value.round(value >= 100 ? 0 : 2)}#{unit}")
        end
        svg
      end

      # All 256 bytes, coloured by what the block calls each.
      #: (String) { (Integer) -> String } -> Notebook::Svg
      def self.byte_map(title, &)
        groups = (0..255).group_by(&)
        svg = Notebook::Svg.new(760, 356, title)
        svg.text(8, 16, title)
        groups.sort_by { |_, bytes| -bytes.size }.each_with_index do |(meaning, bytes), index|
          fill = FILLS.fetch(index % FILLS.size)
          svg.key(470, 30 + (22 * index), { "#{meaning} (#{bytes.size})" => fill })
          bytes.each do |byte|
            svg.box([8 + (28 * (byte % 16)), 28 + (20 * (byte / 16)), 27, 19], fill, format("%02X", byte))
          end
        end
        svg
      end

      # Boxes from top to bottom, with the `link` written between each and the next.
      #: (String, Array[String], link: String) -> Notebook::Svg
      def self.chain(title, labels, link:)
        svg = Notebook::Svg.new(760, 10 + (50 * labels.size), title)
        svg.text(8, 16, title)
        labels.each_with_index do |label, row|
          fill = row == labels.size - 1 ? Notebook::Svg::ORANGE : Notebook::Svg::BLUE
          svg.box([8 + (24 * row), 28 + (50 * row), 640, 26], fill, label, size: 12)
          svg.text(24 + (24 * row), 70 + (50 * row), "↓ #{link}") if row < labels.size - 1
        end
        svg
      end
    end
  end
end
