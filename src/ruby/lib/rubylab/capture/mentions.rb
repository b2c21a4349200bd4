# frozen_string_literal: true

require_relative "script"

module Rubylab
  module Capture
    # The names that a piece of source uses.
    class Mentions
      # @rbs @nodes: Array[RubyVM::AbstractSyntaxTree::Node]
      # @rbs @statements: Array[Array[Integer]]

      ASSIGNMENTS = %i[LASGN DASGN GASGN IASGN CDECL].freeze #: Array[Symbol]
      READINGS = %i[LVAR DVAR GVAR IVAR CONST].freeze #: Array[Symbol]
      LOCALS = %i[LVAR LASGN DVAR DASGN].freeze #: Array[Symbol]

      # `locals` are those that exist around the source. Raises SyntaxError.
      #: (String, ?Array[Symbol]) -> void
      def initialize(source, locals = [])
        declarations = locals.map { |name| "#{name} = " }.join
        tree = Script.quietly { RubyVM::AbstractSyntaxTree.parse("#{declarations}nil\n#{source}\n") }
        @nodes = nodes_in(tree).select { |node| node.first_lineno > 1 }
        @statements = tree.children.last.children.grep(RubyVM::AbstractSyntaxTree::Node).map { |node| place_of(node) }
      end

      # Methods, constants, variables and Symbols alike. An attribute's writer counts as mentioned with its reader.
      #: () -> Array[Symbol]
      def words = @nodes.flat_map { |node| node.children.grep(Symbol) }.uniq.flat_map { |word| [word, :"#{word}="] }

      #: () -> Array[Symbol]
      def outer_locals = names_of(LOCALS)

      #: () -> Array[Symbol]
      def assigned = names_of(ASSIGNMENTS)

      #: () -> Array[Symbol]
      def read = names_of(READINGS)

      # Whether an outer local is read, and not only after a statement of the source's own has replaced its value.
      #: (Symbol) -> bool
      def reads_first?(name)
        own = @nodes.select { |node| LOCALS.include?(node.type) && node.children.first == name }
        replacements = own.select { |node| ASSIGNMENTS.include?(node.type) && @statements.include?(place_of(node)) }
        replaced_at = replacements.map { |node| [node.last_lineno, node.last_column] }.min
        own.select { |node| READINGS.include?(node.type) }.any? do |node|
          replaced_at.nil? || ([node.first_lineno, node.first_column] <=> replaced_at).to_i.negative?
        end
      end

      # The methods that are called without a receiver.
      #: () -> Array[Symbol]
      def own_calls = names_of(%i[FCALL VCALL])

      #: (*Symbol) -> bool
      def any_of?(*types) = @nodes.any? { |node| types.include?(node.type) }

      private

      #: (RubyVM::AbstractSyntaxTree::Node) -> Array[Integer]
      def place_of(node) = [node.first_lineno, node.first_column, node.last_lineno, node.last_column]

      #: (Array[Symbol]) -> Array[Symbol]
      def names_of(types)
        nodes = @nodes.select { |node| types.include?(node.type) }
        nodes.map { |node| node.children.first }.grep(Symbol).uniq
      end

      # Without those that name a block's or a method's own variable. No depth of nesting can overflow the stack.
      #: (RubyVM::AbstractSyntaxTree::Node) -> Array[RubyVM::AbstractSyntaxTree::Node]
      def nodes_in(tree)
        nodes = [] #: Array[RubyVM::AbstractSyntaxTree::Node]
        pending = [[tree, []]] #: Array[[RubyVM::AbstractSyntaxTree::Node, Array[Symbol]]]
        while (entry = pending.shift)
          node, own = entry
          own += node.children.first if node.type == :SCOPE && !node.equal?(tree)
          nodes << node unless LOCALS.include?(node.type) && own.include?(node.children.first)
          node.children.grep(RubyVM::AbstractSyntaxTree::Node).each { |child| pending << [child, own] }
        end
        nodes
      end
    end
  end
end
