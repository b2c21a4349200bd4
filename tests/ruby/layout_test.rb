# frozen_string_literal: true

require "prism"

# The gem's folders depend one way, and each file requires the files whose constants it uses.
class LayoutTest < Minitest::Test
  ROOT = File.join(Rubylab::Support::Paths::LIB, "rubylab")
  # From the top down. A file may use its own folder and those after it. "." is the documented constants.
  LAYERS = %w[cli . teaching notebook suites profiling hunting run storage toolchain processes definition capture notes
              support base worker].freeze
  BASE = %w[errors.rb secrets.rb support/paths.rb terms.rb text.rb version.rb].freeze
  # These run when they are loaded, or stand in for a gem, so only a worker may load them.
  SCRIPTS = %r{\Aworker/(((tools/|bare_)?main|parent|exit_report|gem_(setup|view))\.rb|stand_ins/|hooks/)}
  MODULES_WITH_FOLDERS = %w[Rubylab Boxing Carried Escape Payloads Worker].freeze
  FILES = Dir.glob("**/*.rb", base: ROOT).grep_v(SCRIPTS).freeze

  # The constants that one file's code names, each with the modules that it stands in.
  class References < Prism::Visitor
    attr_reader :found

    def initialize
      super
      @nesting = []
      @found = []
    end

    def visit_module_node(node) = inside(node)

    def visit_class_node(node)
      visit(node.superclass)
      inside(node)
    end

    def visit_constant_read_node(node) = @found << [node.slice, @nesting.dup]

    def visit_constant_path_node(node)
      @found << [node.slice, @nesting.dup] if node.slice.match?(/\A[A-Z][\w:]*\z/)
    end

    private

    def inside(node)
      @nesting.push([@nesting.last, node.constant_path.slice].compact.join("::"))
      visit(node.body)
      @nesting.pop
    end
  end

  def setup = FILES.each { |file| require File.join(ROOT, file) }

  # An old Ruby parses these as calls of methods, so neither RuboCop nor loading the file would show them.
  def test_the_worker_names_the_parameters_of_its_blocks
    unnamed = Dir.glob("worker/**/*.rb", base: ROOT).select do |file|
      Prism.parse_file(File.join(ROOT, file)).value.breadth_first_search do |node|
        %i[numbered_parameters_node it_parameters_node].include?(node.type)
      end
    end

    assert_empty unnamed
  end

  def test_every_folder_has_a_place
    assert_equal LAYERS.sort, FILES.map { |file| layer(file) }.uniq.sort
  end

  def test_no_file_requires_one_above_it
    upward = FILES.flat_map do |file|
      above = required_by(file).select { |other| LAYERS.index(layer(other)) < LAYERS.index(layer(file)) }
      above.map { |other| "#{file} requires #{other}" }
    end

    assert_empty upward
  end

  def test_the_harness_knows_nothing_of_the_teaching_models
    users = FILES.select { |file| required_by(file).any? { |other| layer(other) == "teaching" } }

    assert_equal %w[. teaching], users.map { |file| layer(file) }.uniq.sort
  end

  def test_each_file_requires_what_it_uses
    uses = FILES.to_h { |file| [file, files_used_by(file)] }
    missing = uses.flat_map { |file, used| (used - required_by(file)).map { |other| "#{file} uses #{other}" } }

    assert_includes uses.fetch("run/runner.rb"), "run/trial.rb"
    assert_empty missing
  end

  def test_the_roots_exist_and_no_other_file_of_the_harness_finds_its_own
    paths = Rubylab::Support::Paths
    roots = (paths.constants - [:RUNS]).map { |name| paths.const_get(name) } << File.dirname(paths::RUNS)
    finders = FILES.grep_v(%r{\Aworker/}).select { |file| text_of(file).include?("__dir__") }

    assert_empty(roots.reject { |root| File.exist?(root) })
    assert_equal ["support/paths.rb"], finders
  end

  private

  def text_of(file) = File.read(File.join(ROOT, file), encoding: Encoding::UTF_8)

  def layer(file)
    return "base" if BASE.include?(file)
    return "." if file.end_with?("/rubylab.rb")

    file.include?("/") ? file.split("/").first : "."
  end

  def required_by(file)
    text_of(file).scan(/^\s*require_relative "(.+)"/).map do |(path)|
      File.expand_path("#{path}.rb", File.dirname(File.join(ROOT, file))).delete_prefix("#{ROOT}/")
    end
  end

  def files_used_by(file)
    references = References.new
    Prism.parse(text_of(file)).value.accept(references)
    homes = references.found.filter_map { |name, nesting| home_of(name, nesting) }
    homes.select { |home| home.start_with?(ROOT) }.map { |home| home.delete_prefix("#{ROOT}/") }.uniq - [file]
  end

  # Nil for a constant that is not the gem's. Also for a module, which several files may open, if it has a folder.
  def home_of(name, nesting)
    scope = nesting.reverse.find { |each| Object.const_get(each).const_defined?(name[/\w+/], false) }
    return if scope.nil? || MODULES_WITH_FOLDERS.include?(name)

    Object.const_source_location("#{scope}::#{name}")&.first
  end
end
