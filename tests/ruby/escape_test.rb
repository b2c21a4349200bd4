# frozen_string_literal: true

class EscapeTest < Minitest::Test
  Escape = Rubylab::Escape
  MODES = [true, false].product([true, false]).map { |safe, ascii| { script_safe: safe, ascii_only: ascii } }
  SPECIALS = ['"', "\\", "/", "\n", "\0", "\x1f", "\x7f", "é", "€", "\u2028", "\u2029", "\u2027", "倩", "😀"].freeze

  def outcome
    yield.then { |text| [text, text.encoding, text.valid_encoding?] }
  rescue JSON::GeneratorError => e
    e.class
  end

  def assert_as_json(input, model: false)
    MODES.each do |mode|
      wanted = outcome { JSON.generate(input, **mode) }
      Escape::STAGES.each do |stage|
        assert_equal wanted, outcome { Escape.generate(input, stage: stage, model: model, **mode) }, "#{stage} #{mode}"
      end
    end
  end

  def test_the_c_stages_are_built
    assert_predicate Escape::Native, :available?
  end

  def test_each_special_at_every_place_in_every_length_round_the_vector_width
    (0..70).each do |length|
      assert_as_json((0..length).flat_map { |at| SPECIALS.map { |special| ("x" * length).insert(at, special) } })
    end
  end

  def test_every_alignment_of_a_shared_buffer
    long = "#{"abcdefg" * 150}\"€\n#{"x" * 40}"

    assert_as_json((0..64).map { |start| long.byteslice(start..) })
  end

  def test_random_text_in_c_and_in_the_models
    random = Random.new(1)
    strings = Array.new(2000) do
      density = random.rand
      Array.new(random.rand(90)) { random.rand < density ? SPECIALS.sample(random: random) : "x" }.join
    end

    assert_as_json(strings)
    assert_as_json(strings.first(60) + (0..0x7f).map { |byte| "1234567#{byte.chr}90123456" }, model: true)
  end

  def test_every_code_point
    assert_as_json([*0..0xD7FF, *0xE000..0x10FFFF].pack("U*"))
  end

  def test_other_encodings_binary_and_broken_strings
    labelled = ["é", "a", "", "\xff", "\x81",
                "a\xE2\x80"].product(%w[BINARY UTF-8 US-ASCII Shift_JIS Windows-1252 UTF-16LE UTF-7])
    strings = labelled.map { |bytes, encoding| bytes.dup.force_encoding(encoding) }
    (strings + %w[UTF-16BE UTF-32LE ISO-8859-1].map { "é\n/".encode(_1) }).product([true, false]) do |string, model|
      assert_as_json(string, model: model)
      assert_as_json(["fine", string], model: model)
    end
    assert_as_json([])
  end

  def test_under_gc_stress_and_compaction
    strings = Array.new(6) { |size| "\0é" * (30 * size) } << "é".encode("UTF-16LE")
    wanted = JSON.generate(strings)
    # Loading the extension under stress would take minutes.
    Escape::Native.available?
    GC.verify_compaction_references(expand_heap: true, toward: :empty)
    GC.auto_compact = true
    GC.stress = true
    got = Escape::STAGES.map { |stage| Escape.generate(strings, stage: stage) }
    GC.stress = false

    assert_equal [wanted], got.uniq
  ensure
    GC.stress = GC.auto_compact = false
  end

  def test_bad_arguments_are_named
    assert_match(/code_points/, assert_raises(ArgumentError) { Escape.generate("a", stage: :nope) }.message)
    assert_raises(TypeError) { Escape.generate(["a", 1], stage: :vectors) }
  end

  def test_a_trace_shows_what_the_e2_entry_saves
    work = %i[length_table e2_entry].map { |stage| Escape.trace("東京€", stage: stage, script_safe: true).work }

    assert_equal [{ decode: 3 }, { look_up: 2, decode: 1 }], work
    assert_includes Escape.trace("<\0", stage: :words).to_svg, "&lt;"
  end
end
