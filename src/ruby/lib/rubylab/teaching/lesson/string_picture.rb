# frozen_string_literal: true

require_relative "../../notebook/svg"
require_relative "string_flags"

module Rubylab
  module Lesson
    # Draws a String's flags, its slot, and its bytes where they lie.
    class StringPicture
      # @rbs @layout: StringLayout
      # @rbs @svg: Notebook::Svg

      LEFT = 60
      BIT = 21
      WORD = 104
      BYTE = 21
      SLOT_TOP = 92
      BLOCK_TOP = 162
      ANCHORS = { StringFlags::NOT_EMBEDDED => "end", StringFlags::FROZEN => "start" }.freeze #: Hash[Integer, String]

      #: (StringLayout) -> void
      def initialize(layout)
        @layout = layout
        @svg = Notebook::Svg.new(780, layout.kind == :embedded ? 144 : 214, layout.inspect)
      end

      #: () -> String
      def to_svg
        @svg.text(8, 16, @layout.inspect)
        draw_flags
        @svg.text(8, SLOT_TOP + 17, "slot")
        draw_word(0, "flags", "see above", Notebook::Svg::GREY)
        draw_word(1, "class", "String", Notebook::Svg::GREY)
        draw_word(2, "length", @layout.bytesize, Notebook::Svg::GREY)
        @layout.kind == :embedded ? draw_bytes(SLOT_TOP, "the bytes, inside the slot") : draw_pointer_and_block
        @svg.to_svg
      end

      private

      # The low 32 bits, with the highest on the left.
      #: () -> void
      def draw_flags
        @svg.text(8, 44, "flags")
        32.times do |bit|
          fill = flag_fields.find { |bits, _, _| bits.cover?(bit) }&.last || Notebook::Svg::GREY
          @svg.box([LEFT + ((31 - bit) * BIT), 29, BIT - 1, 22], fill, @layout.flags[bit])
        end
        flag_fields.each do |bits, meaning, _|
          middle = LEFT + ((31.5 - ((bits.begin + bits.end) / 2.0)) * BIT)
          # Neighbours take turns, so that their words do not run together.
          baseline = [StringFlags::CODERANGE.begin, StringFlags::SHARED].include?(bits.begin) ? 79 : 65
          @svg.text(middle, baseline, meaning, size: 11, anchor: ANCHORS.fetch(bits.begin, "middle"))
        end
      end

      #: () -> Array[[Range[Integer], String, String]]
      def flag_fields
        [[StringFlags::ENCODING, "encoding: #{@layout.encoding.name}", Notebook::Svg::GREEN],
         [StringFlags::CODERANGE, "coderange: #{@layout.coderange}", Notebook::Svg::ORANGE],
         one_flag(StringFlags::NOT_EMBEDDED, "bytes elsewhere", Notebook::Svg::BLUE),
         one_flag(StringFlags::SHARED, "shared", Notebook::Svg::PINK),
         one_flag(StringFlags::FROZEN, "frozen", Notebook::Svg::RED)]
      end

      #: (Integer, String, String) -> [Range[Integer], String, String]
      def one_flag(bit, name, fill) = [bit..bit, "#{name}: #{@layout.flags[bit].zero? ? "no" : "yes"}", fill]

      #: (Integer, String, Object?, String) -> void
      def draw_word(place, name, content, fill)
        @svg.box([LEFT + (place * WORD), SLOT_TOP, WORD - 2, 26], fill, content)
        @svg.text(LEFT + ((place + 0.5) * WORD), SLOT_TOP + 41, name, size: 11, anchor: "middle")
      end

      #: () -> void
      def draw_pointer_and_block
        draw_word(3, "pointer", hex(@layout.bytes_address), Notebook::Svg::BLUE)
        @svg.text(LEFT + (3 * WORD) + 4, BLOCK_TOP - 10, "↓", size: 20)
        if (owner = @layout.owner)
          draw_word(4, "owner", hex(owner), Notebook::Svg::PINK)
          draw_bytes(BLOCK_TOP, "the bytes, borrowed from the owner")
        else
          draw_word(4, "capacity", @layout.capacity, Notebook::Svg::GREY)
          draw_bytes(BLOCK_TOP, "the bytes, in a block from malloc")
        end
      end

      #: (Integer, String) -> void
      def draw_bytes(top, caption)
        left = LEFT + (3 * WORD)
        bytes = @layout.first_bytes
        bytes.each_with_index do |byte, index|
          label = byte.between?(0x21, 0x7E) ? byte.chr : format("%02X", byte)
          @svg.box([left + (index * BYTE), top, BYTE - 1, 26], Notebook::Svg::BLUE, label)
        end
        @svg.text(left + (bytes.size * BYTE) + 4, top + 17, "…") if @layout.bytesize > bytes.size
        @svg.text(left, top + 41, caption, size: 11)
      end

      #: (Integer) -> String
      def hex(address) = "0x#{address.to_s(16)}"
    end
  end
end
