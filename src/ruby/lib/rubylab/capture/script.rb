# frozen_string_literal: true

require "ripper"
require_relative "refusal"

module Rubylab
  module Capture
    # The text of one file, cell or line of irb, and the place of each block and method in it.
    class Script
      # @rbs @places: Array[place]?

      # Where InstructionSequence#to_a keeps what we need.
      DETAILS = 4
      KIND = 9
      LOCALS = 10

      attr_reader :text #: String

      # Ruby's parser warns again of whatever it warned of when the user's code was loaded.
      #: [Outcome] () { () -> Outcome } -> Outcome
      def self.quietly
        verbose = $VERBOSE
        $VERBOSE = nil
        yield
      ensure
        $VERBOSE = verbose
      end

      #: (String) -> void
      def initialize(text)
        @text = text.dup.force_encoding(Encoding::UTF_8)
        raise Refusal, "its source is not UTF-8. #{Refusal::IN_FILE}" unless @text.valid_encoding?
      end

      #: () -> bool
      def frozen_strings? = text[/\A\uFEFF?(?:\s*#.*\n)*/].to_s.match?(/frozen[_-]string[_-]literal:\s*true/i)

      #: (place) -> bool
      def refinements_before?(place) = text.lines.first(place[:range].first).any?(/^\s*using[ (]+[A-Z:]/)

      # Ruby keeps the text of an `eval`, but not the number that its first line had. So the text is compiled again,
      # and the block is found by its columns and its height.
      #: (RubyVM::InstructionSequence, whole_file: bool) -> place
      def place_of(code, whole_file:)
        wanted = describe(code, [])
        alike = places.select { |place| shape(place) == shape(wanted) }
        alike.select! { |place| place[:range] == wanted[:range] } if whole_file
        found = alike.one? ? alike.first : choose(alike, wanted, code)
        found || raise(Refusal, "its source cannot be found in #{code.path}. Define it again, by itself")
      end

      #: (place) -> String
      def slice(place)
        first_line, first_column, last_line, last_column = place[:range]
        lines = text.b.lines[(first_line - 1)...last_line].to_a #: Array[String]
        lines[-1] = lines.fetch(-1).byteslice(0, last_column).to_s
        lines.join.byteslice(first_column..).to_s.force_encoding(Encoding::UTF_8)
      end

      private

      #: () -> Array[place]
      def places
        @places ||= places_in(Script.quietly { RubyVM::InstructionSequence.compile(text) }, [])
      rescue SyntaxError
        raise Refusal, "the code around it cannot be parsed by itself. Define it again, in a cell of its own"
      end

      #: (RubyVM::InstructionSequence, Array[String]) -> Array[place]
      def places_in(parent, nesting)
        found = [] #: Array[place]
        parent.each_child do |child|
          place = describe(child, nesting)
          found << place
          found.concat(places_in(child, place[:kind] == :class ? [*nesting, child.label] : nesting))
        end
        # An `ensure` clause is compiled twice.
        found.uniq { |place| place.values_at(:kind, :range) }
      end

      #: (RubyVM::InstructionSequence, Array[String]) -> place
      def describe(code, nesting)
        fields = code.to_a
        kind = fields.fetch(KIND)
        range, node = fields.fetch(DETAILS).values_at(:code_location, :node_id)
        { kind:, name: kind == :method ? code.label : nil, range:, node:, nesting: }
      end

      #: (place) -> Array[Object?]
      def shape(place)
        first_line, first_column, last_line, last_column = place[:range]
        [place[:kind], place[:name], first_column, last_column, last_line - first_line]
      end

      # Among blocks of one shape. The parser's numbering can shift where a cell uses an earlier cell's locals, so it
      # counts only if the names in the text do not speak against it.
      #: (Array[place], place, RubyVM::InstructionSequence) -> place?
      def choose(alike, wanted, code)
        compiled = code.disasm.scrub
        fitting = alike.select { |place| identifiers(slice(place)).all? { |name| compiled.include?(name) } }
        numbered = (fitting.empty? ? alike : fitting).find { |place| place[:node] == wanted[:node] }
        numbered || (fitting.first if fitting.map { |place| slice(place) }.uniq.one?)
      end

      #: (String) -> Array[String]
      def identifiers(source)
        Ripper.lex("f #{source}").drop(1).filter_map { |_, kind, word| word if kind == :on_ident }
      end
    end
  end
end
