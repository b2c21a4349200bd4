# frozen_string_literal: true

require "objspace"
require_relative "../../errors"
require_relative "../../notebook/drawn"
require_relative "../boxing"
require_relative "../boxing/layout"
require_relative "string_flags"
require_relative "string_picture"

module Rubylab
  module Lesson
    # A copy of a live String's `struct RString`, read from memory. ObjectSpace.dump tells much the same, but it scans
    # the bytes, and so changes the coderange that it reports on.
    class StringLayout
      include Notebook::Drawn

      # The layout is private to CRuby. The tests hold these releases against ObjectSpace.dump.
      KNOWN_RUBIES = /\A(3\.4|4\.0)\./ #: Regexp
      CODERANGES = %i[unknown 7bit valid broken].freeze #: Array[Symbol]
      # The flags, the class and the length come before the bytes or their pointer.
      HEADER_BYTES = 24
      SHOWN_BYTES = 16

      attr_reader :address, :flags, :bytesize, :bytes_address #: Integer
      # The slot, and the block from malloc if the String owns one.
      attr_reader :memory #: Integer
      attr_reader :encoding #: Encoding
      attr_reader :first_bytes #: Array[Integer]
      # The size of the block, for a String of the kind :heap.
      attr_reader :capacity #: Integer?
      # The address of the String that owns the bytes, for one of the kind :shared.
      attr_reader :owner #: Integer?

      #: (String) -> void
      def initialize(string)
        refuse_unless_known(string)
        @address = Boxing.word(string)
        @flags, _class, @bytesize, pointer, last_word = read(address, 40).unpack("Q5") #: Array[Integer]
        @bytes_address = kind == :embedded ? address + HEADER_BYTES : pointer.to_i
        @capacity = kind == :heap ? last_word : nil
        @owner = kind == :shared ? last_word : nil
        @first_bytes = read(bytes_address, [bytesize, SHOWN_BYTES].min.to_i).bytes
        @encoding = string.encoding
        @memory = ObjectSpace.memsize_of(string)
      end

      # Where the bytes are: in the slot (:embedded), in a block of its own (:heap) or in another String (:shared).
      #: () -> Symbol
      def kind
        return :embedded if flags[StringFlags::NOT_EMBEDDED].zero?

        flags[StringFlags::SHARED].zero? ? :heap : :shared
      end

      #: () -> Symbol
      def coderange = CODERANGES.fetch(flags[StringFlags::CODERANGE])

      #: () -> String
      def inspect = "#{kind} String of #{bytesize} bytes, #{encoding.name}, coderange #{coderange}"

      #: () -> String
      def to_svg = StringPicture.new(self).to_svg

      private

      #: (Object) -> void
      def refuse_unless_known(string)
        raise TypeError, "expected a String, not #{string.class}" unless string.is_a?(String)
        return if RUBY_ENGINE == "ruby" && RUBY_VERSION.match?(KNOWN_RUBIES) && Boxing::NATIVE_BITS == 64

        raise Error, "a String's layout is known for 64-bit CRuby 3.4 and 4.0, and this is #{RUBY_DESCRIPTION}"
      end

      #: (Integer, Integer) -> String
      def read(from, size) = Object.const_get(:Fiddle)::Pointer.new(from).to_str(size)
    end
  end
end
