# frozen_string_literal: true

require "json"
require "prism"

# A cell can be run again at any time only if no other cell overwrites a name that it reads.
class LessonCellsTest < Minitest::Test
  NOTEBOOKS = File.expand_path("../../notebooks", __dir__)

  # What one cell does with the notebook's own local variables, in the order of its source.
  class Uses < Prism::Visitor
    attr_reader :written, :needed

    def initialize
      super
      @depth = 0
      @written = Set.new
      @needed = Set.new
    end

    def visit_def_node(_node) = nil

    def visit_block_node(node) = deeper { visit_child_nodes(node) }

    def visit_lambda_node(node) = deeper { visit_child_nodes(node) }

    def visit_local_variable_read_node(node)
      @needed << node.name if node.depth == @depth && !@written.include?(node.name)
    end

    def visit_local_variable_write_node(node)
      visit_child_nodes(node)
      @written << node.name if node.depth == @depth
    end
    alias visit_local_variable_target_node visit_local_variable_write_node

    private

    def deeper
      @depth += 1
      yield
      @depth -= 1
    end
  end

  def overwritten(cells)
    locals = cells.flat_map { |cell| Prism.parse(cell).value.locals }.uniq
    uses = cells.map { |cell| Uses.new.tap { Prism.parse(cell, scopes: [locals]).value.accept(_1) } }
    locals.select { |name| uses.count { _1.written.include?(name) } > 1 && uses.any? { _1.needed.include?(name) } }
  end

  def test_the_check_finds_a_name_that_is_overwritten_also_from_a_block
    assert_equal %i[a b], overwritten(["a = b = c = 1", "p a, b", "a = 2; 1.times { b = 2 }", "c = 2; p c"])
  end

  Dir.glob(["00-*.ipynb", "learn/*.ipynb"], base: NOTEBOOKS).each do |name|
    notebook = JSON.parse(File.read(File.join(NOTEBOOKS, name), encoding: "UTF-8"))
    next unless notebook.dig("metadata", "kernelspec", "language") == "ruby"

    define_method("test_no_cell_of_#{name}_overwrites_what_another_reads") do
      cells = notebook["cells"].select { _1["cell_type"] == "code" }.map { _1["source"].join }

      assert_empty overwritten(cells)
    end
  end
end
