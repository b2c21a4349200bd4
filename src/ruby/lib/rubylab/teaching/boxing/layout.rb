# frozen_string_literal: true

module Rubylab
  module Boxing
    NATIVE_BITS = [nil].pack("p").bytesize * 8 #: Integer

    # What a word stands for when it is no value that we can hand back: a :pointer, :undef, a :symbol or :invalid.
    class Opaque
      attr_reader :kind #: Symbol
      attr_reader :number #: Integer?

      #: (Symbol, ?Integer?) -> void
      def initialize(kind, number = nil)
        @kind = kind
        @number = number
      end

      #: (untyped) -> bool
      def ==(other) = other.is_a?(Opaque) && other.kind == kind && other.number == number

      #: () -> String
      def inspect
        { pointer: "a pointer to 0x#{number&.to_s(16)}", symbol: "the static symbol with ID #{number}", undef: "undef" }
          .fetch(kind, "no valid VALUE")
      end
      alias to_s inspect
    end

    UNDEF = Opaque.new(:undef).freeze #: Opaque

    # The tags of one Ruby on one word size, from CRuby's special_consts.h, and the arithmetic that goes with them.
    class Layout
      # @rbs @specials: Hash[Integer, untyped]
      # @rbs @symbol_tag: Integer
      # @rbs @version: String

      # nil, true and undef, by word size and by whether the Ruby is 3.2 or later. false is always 0.
      SPECIALS = { [64, false] => [0x08, 0x14, 0x34], [64, true] => [0x04, 0x14, 0x24],
                   [32, false] => [0x04, 0x02, 0x06], [32, true] => [0x02, 0x06, 0x0a] }.freeze #: Hash[untyped, Array[Integer]]
      FLONUM_ZERO = 0x8000000000000002
      # Operators of one character have that character's code as their ID, in every Ruby.
      OPERATOR = /\A[[:punct:]&&[:ascii:]&&[^_]]\z/ #: Regexp

      attr_reader :bits #: Integer

      #: (String, Integer) -> void
      def initialize(version, bits)
        raise ArgumentError, "a word has 64 or 32 bits, not #{bits.inspect}" unless [64, 32].include?(bits)
        raise ArgumentError, 'give a Ruby version from 2.0 on, such as "3.1"' unless version.to_s.match?(/\A[2-9]\.\d/)

        @version = version.to_s
        @bits = bits
        recent = Gem::Version.new(@version[/\A\d+\.\d+/].to_s) >= Gem::Version.new("3.2")
        @specials = [0, *SPECIALS.fetch([bits, recent])].zip([false, nil, true, UNDEF]).to_h
        @symbol_tag = bits == 64 ? 0x0c : 0x0e
      end

      #: () -> bool
      def running? = @version == RUBY_VERSION && bits == NATIVE_BITS

      #: () -> String
      def to_s = "#{bits}-bit Ruby #{@version}"

      #: () -> Range[Integer]
      def fixnums = -(1 << (bits - 2))..((1 << (bits - 2)) - 1)

      # nil and false come first: before 3.2 neither has a tag bit, so both look like pointers.
      #: (Integer) -> Symbol
      def kind(word)
        fits = word.is_a?(Integer) && (word >> bits).zero?
        raise ArgumentError, "#{word.inspect} is no unsigned #{bits}-bit word" unless fits
        return @specials[word].inspect.to_sym if @specials.key?(word)
        return :fixnum if word.odd?
        return :flonum if bits == 64 && word & 0b11 == 0b10
        return :symbol if word & 0xff == @symbol_tag

        (word % (bits / 8)).zero? ? :pointer : :invalid
      end

      #: (untyped) -> Integer?
      def encode(value)
        case value
        when Integer then ((value << 1) | 1) % (1 << bits) if fixnums.cover?(value)
        when Float then encode_float(value) if bits == 64
        when Symbol then (value.to_s.ord << 8) | @symbol_tag if value.match?(OPERATOR)
        else @specials.key(value)
        end
      end

      #: (Integer) -> untyped
      def decode(word)
        case (kind = kind(word))
        when :fixnum then (word - (word[bits - 1] << bits)) >> 1
        when :flonum then decode_float(word)
        when :symbol then decode_symbol(word >> 8)
        else @specials.fetch(word) { Opaque.new(kind, word) }
        end
      end

      #: (untyped) -> String
      def why_not(value)
        case value
        when Integer then "a fixnum lies in #{fixnums}, and any other Integer on the heap"
        when Float then bits == 64 ? "a flonum is +0.0, or from 2**-255 to 2**257 in size" : "it has no flonums"
        when Symbol then "this symbol is on the heap, or has an ID that only its own process knows"
        else "it is an object on the heap"
        end
      end

      private

      #: (Integer) -> untyped
      def decode_symbol(id) = id < 128 && id.chr.match?(OPERATOR) ? id.chr.to_sym : Opaque.new(:symbol, id)

      # The exponent must start with 011 or 100. Two of those bits follow from the third, and give way to the tag.
      #: (Float) -> Integer?
      def encode_float(float)
        raw = [float].pack("G").unpack("Q>").fetch(0).to_i
        return FLONUM_ZERO if raw.zero?
        # +2**-255 would come out as the word that stands for zero.
        return if raw == 0x3000000000000000 || ![0b011, 0b100].include?((raw >> 60) & 0b111)

        (rotate_left(raw, 3) & ~0b11) | 0b10
      end

      #: (Integer) -> untyped
      def decode_float(word)
        return 0.0 if word == FLONUM_ZERO

        [rotate_left((word & ~0b11) | (2 - word[63]), 61)].pack("Q>").unpack1("G")
      end

      #: (Integer, Integer) -> Integer
      def rotate_left(word, count) = ((word << count) | (word >> (64 - count))) % (1 << 64)
    end
  end
end
