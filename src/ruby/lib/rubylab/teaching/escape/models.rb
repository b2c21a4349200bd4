# frozen_string_literal: true

require_relative "model"

module Rubylab
  module Escape
    # Decode every character, then ask whether it needs escaping.
    class CodePoints < Model
      #: () -> Step
      def step = escape?(code_point) ? escape : pass(length_of(byte), :decode)
    end

    # Ruby remembers whether a string is all ASCII. If it is, each byte is its own code point.
    class AsciiPath < CodePoints
      #: () -> Step
      def step
        return super unless @string.ascii_only?

        escape?(byte) ? escape : pass(1, :compare)
      end
    end

    # One look in a table replaces the comparisons.
    class FlagTable < CodePoints
      # @rbs @flags: Array[bool]?

      #: () -> Step
      def step
        return super unless @string.ascii_only?

        flags = @flags ||= (0..127).map { |code| escape?(code) }
        flags[byte] ? escape : pass(1, :look_up)
      end
    end

    # The table also holds each character's length, so other text is stepped over without decoding.
    # Under script_safe, any character of three bytes might be U+2028 or U+2029.
    class LengthTable < Model
      # @rbs @table: Array[untyped]?

      #: () -> Step
      def step
        table = @table ||= (0..255).map { |lead| entry(lead) }
        case table[byte]
        when :escape then escape
        when :look_closer then escape?(code_point) ? escape : pass(3, :decode)
        else pass(table[byte], :look_up)
        end
      end

      #: (Integer) -> untyped
      def entry(lead)
        return :escape if escape?(lead)

        @script_safe && suspect?(lead) ? :look_closer : length_of(lead)
      end

      #: (Integer) -> bool
      def suspect?(lead) = length_of(lead) == 3
    end

    # Both separators begin with 0xE2, so the other fifteen lead bytes need no closer look.
    class E2Entry < LengthTable
      #: (Integer) -> bool
      def suspect?(lead) = lead == 0xE2
    end

    # Eight bytes as one integer. Subtracting n from every byte sets a new top bit only where a byte was below n.
    class Words < E2Entry
      ONES = 0x0101010101010101
      TOPS = 0x8080808080808080

      #: () -> Step
      def step = ahead(8).size == 8 && plain?(ahead(8).unpack("Q").fetch(0).to_i) ? pass(8, :block) : super

      #: (Integer) -> bool
      def plain?(word)
        wanted = ['"'.ord, "\\".ord] + (@script_safe ? ["/".ord, 0xE2] : [])
        return false if @ascii_only && word.anybits?(TOPS)

        !any_below?(word, 0x20) && wanted.none? { |code| any_below?(word ^ (ONES * code), 1) }
      end

      #: (Integer, Integer) -> bool
      def any_below?(word, bound) = (word - (ONES * bound)).anybits?(~word & TOPS)
    end

    # One instruction compares 16 bytes (32 with AVX2), and another gathers a bit from each answer.
    # The lowest bit of that mask says how far the plain text goes.
    class Vectors < E2Entry
      #: () -> Step
      def step
        lanes = ahead(16).bytes
        mask = lanes.each_with_index.sum { |lane, bit| entry(lane).is_a?(Symbol) ? 1 << bit : 0 }
        plain = mask.zero? ? lanes.size : (mask & -mask).bit_length - 1
        plain.zero? ? super : pass(plain, :block)
      end
    end
  end
end
