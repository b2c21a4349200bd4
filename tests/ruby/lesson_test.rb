# frozen_string_literal: true

class LessonTest < Minitest::Test
  include Rubylab::Lesson

  def test_lessons_draw_bad_bytes_as_hex_and_check_their_claims
    assert_includes table([{ text: "\xFF\0<" }]).to_html, "\\xFF\\x00&lt;"
    assert_raises(Rubylab::Lesson::FalseClaim) { claim("1 is 2") { false } }
    assert_match(/\ANot in this run/, observation("1 is 2") { false }.inspect)
  end

  def test_an_unanswered_exercise_says_so
    method = -> { your_answer }
    blank_c = run_c("VALUE f(VALUE self) { return YOUR_ANSWER; }", "p f")
    remarks = [exercise(your_answer, hint: "") { flunk }, exercise(hint: "") { method.call.size == 1 },
               exercise(blank_c, hint: "") { flunk }]

    remarks.each { |remark| assert_match(/\ANot answered yet/, remark.inspect) }
  end

  def test_a_wrong_answer_gets_the_hint_and_not_the_right_value
    too_large = exercise(2**31, hint: "look again") { Rubylab::Boxing.encode(2**31, bits: 32) == 0x7fffffff }

    assert_equal "Not yet: the check cannot use that answer. look again", too_large.inspect
    assert_match(/Not yet.*look again/, exercise(hint: "look again") { nil + 1 }.inspect)
  end

  def test_a_check_names_the_case_that_failed_and_not_its_answer
    assert_match(/\ACorrect/, exercise(hint: "") { try_cases(2 => 4) { |number| number + 2 } }.inspect)
    assert_equal "Not yet: for 3, yours gives 5. hint",
                 exercise(hint: "hint") { try_cases(2 => 4, 3 => 9) { |number| number + 2 } }.inspect
  end

  def test_an_exception_in_an_answer_gets_its_case_and_the_hint
    remark = exercise(hint: "hint") { try_cases("東" => "") { |text| text.encode("ISO-8859-1") } }

    assert_match(/\ANot yet: for "東", yours raised Encoding::UndefinedConversionError \(.*\)\. hint\z/, remark.inspect)
  end

  def test_a_method_that_an_exercise_rules_out_is_named
    remark = exercise(hint: "") { try_cases("é" => 2) { |text| only(text, :getbyte)[0, 1].bytesize } }

    assert_includes remark.inspect, 'yours calls [] on "é", for which it may use only getbyte'
  end

  def test_each_stage_has_its_c_beside_its_model
    Rubylab::Escape::STAGES.each do |stage|
      listing = Rubylab::Escape.listing(stage)

      assert_match(/^class /, listing.ruby)
      refute_match(/@rbs|#:/, listing.ruby)
      assert_match(/^char \*escape_\w+\(\.\.\.\) \{/, listing.c)
      assert_equal listing.c.count("{"), listing.c.count("}")
    end
  end

  # The dump comes second, since it scans the string.
  STRINGS = <<~'RUBY'
    require "json"
    require "objspace"
    long = "é" * 1000
    strings = [+"", "ab".dup, "x" * 615, "x" * 616, long, long[500..], long.dup.freeze, "h\xFF".dup, "é".b, 1.to_s,
               "é".encode("UTF-16LE"), String.new(capacity: 5000) << "a", :symbol.name, RUBY_VERSION, Class.new(String).new("a")]
    strings.each do |string|
      string.valid_encoding?
      ours = Rubylab::Lesson::StringLayout.new(string)
      theirs = JSON.parse(ObjectSpace.dump(string).scrub)
      kind = %w[embedded shared].find { theirs[_1] } || "heap"
      p [ours.kind.to_s, ours.coderange.to_s, ours.address, ours.bytesize, ours.first_bytes, ours.owner,
         ours.flags[11] == 1, Encoding.list[ours.flags[22..28]], ours.capacity]
      p [kind, theirs["coderange"], theirs["address"].hex, string.bytesize, string.bytes.first(16),
         theirs["references"]&.first&.hex, string.frozen?, string.encoding,
         (theirs["capacity"] || string.bytesize if kind == "heap")]
    end
  RUBY

  def test_a_strings_layout_is_what_objspace_reports
    ["3.4.8", RUBY_VERSION].each do |version|
      run = child("require #{layout_file.dump}\n#{STRINGS}", ruby: version)

      assert_equal 30, run.output.lines.size, run.inspect
      run.output.lines.each_slice(2) { |ours, theirs| assert_equal theirs, ours, version }
    end
  end

  def test_looking_inside_a_string_does_not_scan_it
    string = "é".b.force_encoding("UTF-8")

    assert_includes inside(string).to_svg, "coderange: unknown"
    assert_equal :unknown, inside(string).coderange
  end

  def test_a_ruby_with_another_layout_is_refused
    run = child("require #{layout_file.dump}; Rubylab::Lesson::StringLayout.new('a')", ruby: "3.3.6")

    assert_match(/known for 64-bit CRuby 3.4 and 4.0/, run.inspect)
    assert_raises(TypeError) { inside(:symbol) }
  end

  def layout_file = File.join(Rubylab::Support::Paths::LIB, "rubylab/teaching/lesson/string_layout")
end
