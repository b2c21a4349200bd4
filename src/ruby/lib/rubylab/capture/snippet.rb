# frozen_string_literal: true

require_relative "mentions"
require_relative "refusal"
require_relative "script"

module Rubylab
  module Capture
    # The source of one block or method.
    class Snippet
      # @rbs @code: RubyVM::InstructionSequence
      # @rbs @block: Proc?
      # @rbs @place: place

      # What stands before a block's first statement: its brace or `do`, and its parameters.
      OPENING = /\A(?:lambda|proc|->)\s*(?:\([^)]*\)|[\w, ]*?)\s*(?:\{|do\b)(?:\s*\|[^|]*\|)?(?:\s*\n)?/ #: Regexp
      RECEIVER_OF_DEF = /\Adef\s+(?:[$@]*\w+|\(.*?\))\s*(?:\.|::)\s*/ #: Regexp
      # In the timing loop, these would end the loop or would not parse.
      NOT_INLINE = %i[NEXT RETURN BREAK REDO RESCUE ENSURE].freeze #: Array[Symbol]

      # An expression that makes the block, or a `def` without a receiver.
      attr_reader :text #: String
      attr_reader :script #: Script
      attr_reader :mentions #: Mentions

      # `scripts` are those that were read before, by their text.
      #: (Proc | UnboundMethod, ?Hash[String, Script]) -> void
      def initialize(callable, scripts = {})
        code = RubyVM::InstructionSequence.of(callable) if defined?(RubyVM::InstructionSequence)
        @code = code || raise(Refusal, "it has no Ruby source. Write it as a block, such as -> { name(list) }")
        @block = callable.is_a?(Proc) ? callable : nil
        @script = read_script(scripts)
        @place = script.place_of(@code, whole_file: @code.script_lines.nil?)
        @text = whole(script.slice(@place))
        @mentions = parse
        refuse_refinements
      end

      # False for a method that `define_method` made of a block.
      #: () -> bool
      def def? = @place[:kind] == :method

      #: () -> String
      def path = @code.path

      # The labels of the classes and modules that it stands in, from the outermost.
      #: () -> Array[String]
      def nesting = @place[:nesting]

      # `label` stands for the file where there is none.
      #: (String) -> Worker::source
      def source(label)
        file, line = File.file?(path) ? [File.expand_path(path), @code.first_lineno] : ["(#{label})", 1]
        { text:, file:, line:, frozen: script.frozen_strings? }
      end

      # A block's statements.
      #: () -> String
      def body
        statements = text.sub(OPENING, "").sub(/(\}|end)\z/, "").rstrip
        statements.include?("\n") ? statements : statements.strip
      end

      # Whether the body means the same when it is pasted into a loop. There its locals would outlive the call.
      #: () -> bool
      def inline? = (own_locals - @block&.parameters.to_a.map(&:last)).empty? && !mentions.any_of?(*NOT_INLINE)

      private

      #: (Hash[String, Script]) -> Script
      def read_script(scripts)
        text = @code.script_lines&.join || (File.binread(path) if File.file?(path))
        raise Refusal, "Ruby has not kept its source. Define it again, after `require \"rubylab\"`" unless text

        scripts[text] ||= Script.new(text)
      end

      #: (String) -> String
      def whole(slice)
        return slice.sub(RECEIVER_OF_DEF, "def ") if def?

        # Some Rubies count a lambda's arrow as part of it.
        rest = slice.delete_prefix("->").lstrip
        return "->#{rest}" unless rest.match?(/\A(\{|do\b)/)

        @block&.lambda? == false ? "proc #{rest}" : "lambda #{rest}"
      end

      #: () -> Array[Object]
      def own_locals = @code.to_a.fetch(Script::LOCALS)

      # A binding also lists the locals that are assigned further down, which the block cannot see.
      #: () -> Mentions
      def parse
        compiled = @code.disasm.scrub
        around = @block&.binding&.local_variables.to_a - own_locals
        Mentions.new(text, around.select { |name| compiled.include?("#{name}@") })
      rescue SyntaxError
        raise Refusal, "its source does not stand by itself. It may not yield, and a heredoc must end inside the block"
      end

      #: () -> void
      def refuse_refinements
        scope = @block&.binding
        refined = scope ? scope.eval("::Module.used_modules").any? : script.refinements_before?(@place)
        return unless refined

        raise Refusal, "it is written under `using`. Put the refined calls into methods, in a file that you `require`"
      end
    end
  end
end
