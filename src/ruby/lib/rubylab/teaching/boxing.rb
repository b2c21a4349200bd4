# frozen_string_literal: true

require_relative "boxing/layout"
require_relative "boxing/word"

module Rubylab
  # How CRuby fits a value into one machine word, the VALUE. `word` reads the real one; `encode` and `decode` get
  # there by arithmetic, for this Ruby or for another `version:` and word size (`bits:`).
  module Boxing
    #: (untyped) -> Integer
    def self.word(object)
      # Requiring it again would take far longer than the rest of this method.
      require "fiddle" unless Object.const_defined?(:Fiddle)
      Object.const_get(:Fiddle).dlwrap(object).to_i % (1 << NATIVE_BITS)
    end

    # Raises ArgumentError for a value that needs the heap.
    #: (untyped, ?version: String, ?bits: Integer) -> Integer
    def self.encode(immediate, version: RUBY_VERSION, bits: NATIVE_BITS)
      layout = Layout.new(version, bits)
      word = layout.encode(immediate) || (live_symbol_word(immediate) if layout.running?)
      word or raise ArgumentError, "#{immediate.inspect} has no fixed word in #{layout}: #{layout.why_not(immediate)}"
    end

    # A pointer is never followed: it comes back as an Opaque, as do undef and another process's symbols.
    #: (Integer, ?version: String, ?bits: Integer) -> untyped
    def self.decode(word, version: RUBY_VERSION, bits: NATIVE_BITS)
      layout = Layout.new(version, bits)
      value = layout.decode(word)
      return value unless layout.running? && value.is_a?(Opaque) && value.kind == :symbol

      Symbol.all_symbols.find { |symbol| word(symbol) == word } || value
    end

    # The picture of a live object's word.
    #: (untyped) -> Word
    def self.show(object) = Word.new(word(object))

    # Most symbols are numbered in the order in which this process met them, so only it can say.
    #: (untyped) -> Integer?
    def self.live_symbol_word(value)
      word(value) if value.is_a?(Symbol) && Word.new(word(value)).kind == :symbol
    end
    private_class_method :live_symbol_word
  end
end
