# frozen_string_literal: true

class BoxingTest < Minitest::Test
  include Rubylab::Lesson

  Boxing = Rubylab::Boxing
  BOUNDARIES = <<~RUBY
    edges = [2.0**-255, 2.0**257, 1.0, 0.0].flat_map { |edge| [edge.prev_float, edge, edge.next_float] }
    random = Random.new(1)
    floats = (edges + Array.new(300) { (random.rand + 1) * (2.0**random.rand(-300..300)) }).flat_map { |f| [f, -f] }
    integers = [0, 2**30, 2**62, 2**64].flat_map { |n| [n - 1, n, n + 1, -n - 1, -n, 1 - n] }
    [nil, true, false, :+, :!, :~, "text", Float::INFINITY, Float::NAN] + floats + integers
  RUBY

  def test_the_arithmetic_matches_the_real_words_of_several_rubies
    values = eval(BOUNDARIES) # rubocop:disable Security/Eval -- the same source runs in each Ruby
    ["2.3.3", "2.7.2", "3.1.2", "3.2.2", "3.4.8", RUBY_VERSION].each do |version|
      words = child("require 'fiddle'; puts((#{BOUNDARIES}).map { |v| Fiddle.dlwrap(v) % 2**64 })",
                    ruby: version).output.split

      assert_equal values.size, words.size
      values.zip(words.map(&:to_i)) { |value, word| assert_agrees(value, word, version) }
    end
  end

  def assert_agrees(value, word, version)
    if Boxing::Word.new(word, version: version).kind == :pointer
      assert_raises(ArgumentError, value.inspect) { Boxing.encode(value, version: version) }
    else
      assert_equal word, Boxing.encode(value, version: version), "#{value.inspect} on #{version}"
      assert_equal value.inspect, Boxing.decode(word, version: version).inspect
    end
  end

  def test_live_symbols_and_pointers
    assert_equal :each_slice, Boxing.decode(Boxing.encode(:each_slice))
    assert_equal :pointer, Boxing.decode(Boxing.word(Object.new)).kind
    assert_raises(ArgumentError) { Boxing.encode(:each_slice, version: "3.1") }
  end

  # From CRuby's headers: no 32-bit Ruby runs here.
  def test_words_of_32_bits
    words = %w[3.1 3.2].map { |version| [nil, true, Boxing::UNDEF, :+, -1].map { Boxing.encode(_1, version: version, bits: 32) } }

    assert_equal [[4, 2, 6, 0x2b0e, 0xffffffff], [2, 6, 10, 0x2b0e, 0xffffffff]], words
    assert_equal(-(2**30), Boxing.decode(0x80000001, bits: 32))
    [2**30, 1.5].each { |value| assert_raises(ArgumentError) { Boxing.encode(value, bits: 32) } }
    assert_raises(ArgumentError) { Boxing.decode(2**32, bits: 32) }
  end

  def test_a_picture_has_every_bit_in_order
    [5, 1.5, nil, :+, "text"].each do |value|
      bits = Boxing.show(value).to_svg.scan(%r{>([01])</text>}).join

      assert_equal Boxing.word(value).to_s(2).rjust(64, "0"), bits
    end
  end
end
