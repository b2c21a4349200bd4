# frozen_string_literal: true

require_relative "../errors"
require_relative "../notebook/display"
require_relative "../text"
require_relative "lesson/c_run"
require_relative "lesson/child"
require_relative "lesson/exercise"
require_relative "lesson/heap"
require_relative "lesson/only"
require_relative "lesson/own_stage"
require_relative "lesson/pictures"
require_relative "lesson/remark"
require_relative "lesson/string_layout"

module Rubylab
  # What the lessons are made with. `include Rubylab::Lesson` in a notebook.
  module Lesson
    # A lesson's prose said something that this Ruby does not bear out.
    class FalseClaim < StandardError; end

    # Checks what the prose has just said.
    #: (String) { () -> Object? } -> Notebook::Display
    def claim(statement)
      raise FalseClaim, Text.printable("not true in this Ruby: #{statement}") unless yield

      Remark.of(Remark::GOOD, "Checked", statement)
    end

    # A claim about speed. Noise or another processor can make it false, so it says that and lets the lesson go on.
    #: (String) { () -> Object? } -> Notebook::Display
    def observation(statement)
      return Remark.of(Remark::GOOD, "Measured", statement) if yield

      Remark.of(Remark::BAD, "Not in this run", "the lesson expects that #{statement}. Trust your own figures.")
    end

    # Tells the student how they did, and never stops the notebook. An `answer` that is still blank is not checked.
    #: (?Object?, hint: String) { () -> Object? } -> Notebook::Display
    def exercise(answer = nil, hint:, &) = Exercise.new(answer, hint).check(&)

    # For an exercise's check. It shows the first input for which the block gives a wrong result, but not the right one.
    #: (Hash[untyped, Object?]) { (untyped) -> Object? } -> bool
    def try_cases(wanted_by_input)
      wanted_by_input.all? do |input, wanted|
        given = yield input
        rule("for #{Exercise.shown(input)}, yours gives #{Exercise.shown(given)}") { wanted == given }
      rescue Exercise::Miss
        raise
      rescue StandardError, SystemStackError => e
        raise if Exercise.ours?(e)

        raise Exercise::Miss, "for #{Exercise.shown(input)}, yours raised #{Exercise.named(e)}."
      end
    end

    # The same for C that `run_c` has run with these calls. A call that should raise has the class as its value.
    #: (CRun, Hash[String, Object?]) -> bool
    def try_calls(run, wanted_by_call)
      wanted_by_call.all? do |call, wanted|
        given = run.value_of(call)
        rule("#{call} #{run.crashed? ? "crashed Ruby" : "did not return"}") { given }
        rule("#{call} gives #{given}, and should give #{wanted.inspect}") { given == wanted.inspect }
      end
    end

    # For an exercise's check: the object, with no methods but these.
    #: (Object, *Symbol) -> Only
    def only(object, *names) = Only.new(object, names)

    # For an exercise's check. It tells the student the `reason` unless the block is true.
    #: (String) { () -> Object? } -> true
    def rule(reason) = yield ? true : raise(Exercise::Miss, "#{reason}.")

    # What `make lessons` writes in place of a solution.
    #: () -> Symbol
    def your_answer = Exercise.blank

    # Hashes as rows. Unlike IRuby.table, it escapes, shows bad bytes as hex, and cuts nothing.
    #: (Array[Hash[Object, Object?]]) -> Notebook::Display
    def table(rows)
      grid = [rows.fetch(0).keys, *rows.map(&:values)]
      html = grid.each_with_index.map do |cells, index|
        tag = index.zero? ? "th" : "td"
        "<tr>#{cells.map { |cell| "<#{tag} style=\"text-align:left\">#{Text.html(cell)}</#{tag}>" }.join}</tr>"
      end
      text = grid.map { |cells| cells.map { |cell| Text.utf8(cell) }.join(" | ") }.join("\n")
      Notebook::Display.new("<table>#{html.join}</table>", text)
    end

    # Runs Ruby source in another process. Takes a variant's options, such as `ruby:` and `gems:`.
    #: (String, **untyped) -> Child
    def child(code, **options)
      process = Child.launch(options) { |launch| Child.new(launch, ["-e", code]) }
      process.status ? process : raise(Error, "the child was not done in #{Child::SECONDS.round} s")
    end

    # Compiles C into an extension, and runs Ruby source with it in another process. Takes the options of `child`.
    # Given several pieces of source, it prints each with its value.
    #: (String, String | Array[String], ?seconds: Integer, **untyped) -> CRun
    def run_c(source, code, seconds: CRun::SECONDS, **options) = CRun.of_methods(source, code, seconds, options)

    # Compiles a stage of the escaper, called `my_stage`, and compares its bytes with the json gem's.
    #: (String, ?seconds: Integer) -> OwnStage
    def check_stage(source, seconds: CRun::SECONDS) = OwnStage.check(source, seconds)

    # The flags and the memory of a live String, as they are at this moment.
    #: (String) -> StringLayout
    def inside(string) = StringLayout.new(string)
  end
end
