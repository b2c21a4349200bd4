# frozen_string_literal: true

module Rubylab
  module Escape
    # One move of a model: the bytes that it took, the work that this needed, and what it wrote.
    class Step
      attr_reader :at, :size #: Integer
      attr_reader :work #: Symbol
      attr_reader :output #: String

      #: (Integer, Integer, Symbol, String) -> void
      def initialize(at, size, work, output)
        @at = at
        @size = size
        @work = work
        @output = output
      end
    end

    # What the Ruby models share: the rule, the spelling, and the walk. A stage says only what happens at one place.
    class Model
      # @rbs @string: String
      # @rbs @at: Integer
      # @rbs @script_safe: bool
      # @rbs @ascii_only: bool

      SHORT_FORMS = { "\b" => "b", "\f" => "f", "\n" => "n", "\r" => "r", "\t" => "t", '"' => '"', "\\" => "\\",
                      "/" => "/" }.transform_keys(&:ord).freeze #: Hash[Integer, String]
      SEPARATORS = [0x2028, 0x2029].freeze #: Array[Integer]

      #: (bool, bool) -> void
      def initialize(script_safe, ascii_only)
        @script_safe = script_safe
        @ascii_only = ascii_only
      end

      #: (String) -> Array[Step]
      def steps(string)
        @string = string
        @at = 0
        steps = [] #: Array[Step]
        while @at < string.bytesize
          steps << step
          @at += steps.fetch(-1).size
        end
        steps
      end

      private

      #: () -> Step
      def step = raise(NotImplementedError)

      #: (Integer) -> bool
      def escape?(code)
        return true if code < 0x20 || code == '"'.ord || code == "\\".ord
        return true if @script_safe && (code == "/".ord || SEPARATORS.include?(code))

        @ascii_only && code >= 0x80
      end

      #: () -> Integer
      def byte = @string.getbyte(@at).to_i

      #: (Integer) -> String
      def ahead(size) = @string.byteslice(@at, size).to_s.b

      # How many bytes a UTF-8 character has, from its first. A byte from the middle of one counts as 1.
      #: (Integer) -> Integer
      def length_of(lead) = 1 + [0xC0, 0xE0, 0xF0].count { |bound| lead >= bound }

      #: () -> Integer
      def code_point = ahead(length_of(byte)).unpack("U").fetch(0).to_i

      #: (Integer, Symbol) -> Step
      def pass(size, work) = Step.new(@at, size, work, ahead(size))

      #: () -> Step
      def escape
        units = code_point.chr(Encoding::UTF_8).encode(Encoding::UTF_16BE).unpack("n*")
        spelling = SHORT_FORMS.key?(byte) ? "\\#{SHORT_FORMS[byte]}" : units.map { format("\\u%04x", _1) }.join
        Step.new(@at, length_of(byte), :escape, spelling)
      end
    end
  end
end
