# frozen_string_literal: true

class CCellTest < Minitest::Test
  include Rubylab::Lesson

  TWICE = "VALUE twice(VALUE self, VALUE n) { return LONG2FIX(FIX2LONG(n) * 2); }"
  # Other processors divide by zero without a signal.
  X86 = RUBY_PLATFORM.include?("x86_64")
  STAGE = <<~'C'
    static char *my_stage(struct sink *sink, char *out, struct text text, int mode, bool is_ascii) {
        const uint8_t *run = text.at;
        while (text.at < text.end) {
            uint8_t byte = *text.at;
            if (byte < 0x20 || byte == '"' || byte == '\\') out = flush_and_escape(sink, out, &run, &text);
            else text.at++;
        }
        return copy(out, run, text.end);
    }
  C

  def body(statements) = "VALUE f(VALUE self) {\n#{statements}\n}\n"

  def test_c_runs_on_each_of_our_rubies
    ["2.3.3", "2.4.3", "2.5.7", "2.6.6", "2.7.2", "3.1.2", "3.2.2", "3.3.6", "3.4.8", RUBY_VERSION].each do |version|
      assert_equal "42\n#{version}", run_c(TWICE, "puts twice(21), RUBY_VERSION", ruby: version).inspect
    end
  end

  def test_a_mistake_is_reported_at_the_students_line_also_inside_a_macro
    { "\n\nreturn LONG2FX(1);" => /Line 4 of your C: error: .*LONG2FX/,
      "return LONG2FIX(missing);" => /Line 2 of your C: error: 'missing' undeclared/,
      "return RSTRING_LEN(self, self);" => /Line 2 of your C: error: too many arguments/,
      "if (self) {\nreturn Qnil;" => /Line 4 of your C: error: expected declaration or statement/ }.each do |c, message|
      run = run_c(body(c), "p f")

      refute_predicate run, :compiled?
      assert_match message, run.inspect
      refute_includes run.inspect, Rubylab::Toolchain::Cache.root
    end
  end

  def test_a_crash_keeps_what_c_and_ruby_printed_before_it
    run = run_c(body('printf("from C\n"); return 16;'), "puts 'from Ruby'; p f")

    assert_predicate run, :crashed?
    assert_empty run.messages
    assert_match(/\Afrom Ruby\nfrom C\n.*Segmentation fault/m, run.inspect)
  end

  def test_endless_loops_are_stopped_and_are_no_crashes
    { "" => /stopped after 1 s/, 'printf("again\n");' => /stopped after writing 1 MB/ }.each do |statement, reason|
      run = run_c(body("for (;;) { #{statement} }\nreturn Qnil;"), "f", seconds: 1)

      assert_match reason, run.inspect
      assert_operator run.inspect.size, :<, 1000
      refute run.crashed? || run.success?
    end
  end

  def test_an_extension_with_its_own_init_runs_as_it_is
    source = <<~C
      #include "ruby.h"
      /* VALUE commented(VALUE self) { } */
      static VALUE size(VALUE module, VALUE text) { return LONG2NUM(RSTRING_LEN(text)); }
      RUBY_FUNC_EXPORTED void
      Init_sizes(void) { rb_define_singleton_method(rb_define_module("Sizes"), "of", size, 1); }
    C

    assert_equal "3", run_c(source, "p Sizes.of('€')").inspect
  end

  def test_a_function_may_have_the_name_of_one_that_ruby_itself_links_to
    assert_equal "7", run_c("VALUE step(VALUE self) { return INT2FIX(7); }", "p step").inspect
  end

  def test_bytes_that_are_not_utf8_are_shown_as_hex
    assert_equal "\\xFF", run_c(body('printf("\xff"); return Qnil;'), "f").inspect
  end

  def test_unchanged_c_is_not_compiled_again
    built = -> { Dir.glob(File.join(Rubylab::Toolchain::Cache.root, "cells/*/*.o")).map { [_1, File.mtime(_1)] } }
    run_c(TWICE, "twice(1)")
    before = built.call

    assert_equal "4", run_c(TWICE, "p twice(2)").inspect
    refute_empty before
    assert_equal before, built.call
  end

  def test_a_method_may_take_any_number_of_arguments
    source = "VALUE count(int argc, VALUE *argv, VALUE self) { return INT2FIX(argc); }"

    assert_equal "3\n", run_c(source, "p count(1, 2, 3)").output
  end

  def test_a_function_that_cannot_be_a_method_is_explained
    ["VALUE f(VALUE object, VALUE x)", "VALUE f(VALUE self, long x)", "int f(int x)"].each do |signature|
      assert_includes run_c("#{signature} { return 1; }", "f(1)").inspect, "Ruby cannot call f."
    end
    %w[index round select].each do |name|
      assert_includes run_c(TWICE.sub("twice", name), "").inspect, "already uses the name #{name}."
    end
  end

  def test_a_bad_limit_is_refused
    assert_match(/whole number/, assert_raises(Rubylab::Error) { run_c(TWICE, "", seconds: 0) }.message)
  end

  def test_jruby_is_refused_by_name
    skip "needs jruby" unless Rubylab::Lab.installed?("jruby")

    assert_match(/need CRuby/, assert_raises(Rubylab::Error) { run_c(TWICE, "", ruby: "jruby") }.message)
  end

  def test_a_stage_is_held_to_the_json_gems_bytes
    assert_predicate check_stage(STAGE), :correct?
    { %w[0x20 0x1f] => 'the input is the byte 1F; json writes \u001f; yours copied it',
      ["uint8_t byte", "signed char byte"] => "at byte 0 of 3, the input has the bytes C3 A9 (é); json copies it",
      ["run, text.end)", "run, run)"] => "has the byte 61 (a); json copies it; yours writes nothing",
      ["return copy", "exit(0); return copy"] => "printed nothing" }.each do |(right, wrong), report|
      stage = check_stage(STAGE.sub(right, wrong))

      refute_predicate stage, :correct?
      assert_includes stage.inspect, report
      assert_match(/No race yet/, race(stage, against: :words, inputs: {}).inspect)
    end
  end

  def test_a_stage_that_reads_past_its_text_is_caught_and_any_other_crash_is_reported
    peeking = STAGE.sub("uint8_t byte = *text.at;", "uint8_t byte = *text.at; ((volatile uint8_t *)text.at)[1];")

    assert_match(/read past the end of its text/, check_stage(peeking).inspect)
    assert_match(/Segmentation fault/, check_stage(STAGE.sub("= *text.at;", "= *(volatile uint8_t *)8;")).inspect)
  end

  def test_a_race_does_not_time_input_that_a_stage_refuses
    inputs = { "a Hash" => "{ 'a' => 1 }", "broken" => '["h\xFF"]', "fine" => "%w[a b]" }
    rows = nil
    capture_io { rows = race(check_stage(STAGE), against: :words, inputs:, budget: 0.2).comparisons }

    assert_equal([true, true, false], rows.map { |row| row[:warnings].join.include?("a race needs an Array") })
    assert_equal(%w[invalid invalid], rows.first(2).map { |row| row[:verdict] })
  end

  def test_a_stage_races_against_the_json_gem_with_an_interval
    rows = nil
    capture_io { rows = race(check_stage(STAGE, seconds: 5), against: :json, budget: 0.1).comparisons }

    assert_equal([["json 3.1.0", "yours"]] * 2, rows.map { |row| row.values_at(:baseline, :candidate) })
    assert(rows.all? { |row| row[:low] < row[:high] })
  end

  def test_feedback_on_c_names_the_call_and_keeps_the_hint_for_code_that_compiles
    cases = { "f(5)" => 5, "f(16)" => 16 }
    feedback = lambda do |statement|
      run = run_c("VALUE f(VALUE self, VALUE n) { #{statement} }", cases.keys)
      exercise(run, hint: "Think.") { try_calls(run, cases) }.inspect
    end

    assert_match(/\ANot yet: f\(5\) gives 2, and should give 5\. Think/, feedback.call("return FIX2LONG(n);"))
    assert_match(/f\(16\) crashed Ruby.*touched memory/m, feedback.call("return n == 11 ? n : 16;"))
    assert_match(/SIGFPE means/, feedback.call("volatile long zero = 0; return (long)n / zero;")) if X86
    refute_match(/Think/, feedback.call("return n"))
  end

  def test_a_stage_that_escapes_without_making_room_is_caught
    greedy = STAGE.sub("out = flush_and_escape(sink, out, &run, &text);",
                       "{ out = write_escape(copy(out, run, text.at), byte); run = ++text.at; }")

    assert_match(/past the end of its buffer/, check_stage(greedy).inspect)
  end
end
