# frozen_string_literal: true

require "rubylab/worker/canonical"

# Equal values get equal texts and unequal ones do not, also where the text is only a fingerprint.
class CanonicalTest < Minitest::Test
  Worker = Rubylab::Worker
  Point = Struct.new(:x, :y)

  def test_a_fingerprint_is_equal_just_when_the_values_are
    random = Random.new(1)
    values = Array.new(1500) { random_value(random, 3) }
    by_print = values.group_by { |value| fingerprint(value) }

    assert_equal values.uniq.size, by_print.size
    assert(by_print.each_value.all? { |group| group.uniq.size == 1 })
  end

  def test_shared_parts_count_as_their_copies_do
    row = (1..100).to_a

    assert_equal fingerprint(Array.new(50) { row.dup }), fingerprint([row] * 50)
  end

  def test_a_tree_of_shared_parts_takes_no_longer_than_its_objects
    tree = ->(leaf) { 200.times.inject([leaf]) { |below, _| [below, below] } }
    one, other = [1, 2].map { |leaf| Worker::Canonical.new(tree.call(leaf), 10_000) }

    refute_equal one.text, other.text
    assert one.coverage[:whole]
  end

  def test_a_cycle_ends
    one, other = [1, 2].map { |item| [item].tap { |list| list << list } }

    refute_equal fingerprint(one), fingerprint(other)
  end

  def test_what_cannot_be_seen_into_is_named_wherever_it_lies
    value = { rows: [Point.new(-> {}, BasicObject.new)] }

    assert_equal({ whole: true, opaque_classes: %w[Proc BasicObject] }, Worker::Canonical.new(value, 100).coverage)
  end

  private

  def fingerprint(value) = Worker::Fingerprint.new(Worker::Parts.new, 1_000_000).of(value)

  def random_value(random, depth)
    items = depth.zero? ? [] : Array.new(random.rand(3)) { random_value(random, depth - 1) }
    [0, 1, -1, nil, "", "0", "\0", :a, items, items, items.zip(items.reverse).to_h, Point.new(*items)].sample(random:)
  end
end
