# frozen_string_literal: true

require "rubylab/worker/program"

# The timed loop.
class ProgramTest < Minitest::Test
  def test_a_call_does_not_run_beside_the_value_of_the_one_before
    held = []
    source = Rubylab::Worker::Program.loop_source("held << __value; [:large]", false, [])

    assert_equal(-1, Rubylab::Worker::Program.evaluate(binding, { text: source, file: "(loop)", line: 1 }).call(3))
    assert_equal [nil, nil, nil], held
  end

  def test_a_call_does_not_run_beside_the_locals_of_the_one_before
    seen = []
    [true, false].each { |unroll| loop_of("own ||= nil; seen << own; own = :large", binding, unroll:).call(18) }

    assert_equal [nil] * 36, seen
  end

  def test_a_closure_keeps_the_locals_of_the_last_call
    kept = []
    loop_of("own = 7; kept << -> { own }", binding).call(1)

    assert_equal [7], kept.map(&:call)
  end

  def test_a_name_is_a_method_until_the_code_assigns_it
    seen = []
    loop_of("seen << name; name = 1", binding).call(2)

    assert_equal [name, name], seen
  end

  def test_the_codes_own_locals_are_found_without_running_it
    scope = binding
    code = "scope = raise; a, (b, *c) = 1; /(?<größe>.)/ =~ ''; [1].each { |inner| inner }; for d in [] do end # end"

    assert_equal %i[a b c größe d], Rubylab::Worker::Program.own_locals(code) { |text| scope.eval(text) }
  end

  private

  def loop_of(code, scope, unroll: false)
    own_locals = Rubylab::Worker::Program.own_locals(code) { |text| scope.eval(text) }
    scope.eval(Rubylab::Worker::Program.loop_source(code, unroll, own_locals))
  end
end
