# frozen_string_literal: true

class PortTest < Minitest::Test
  Port = Rubylab::Run::Meters::Load::Port
  Offers = Struct.new(:numbers) { def offer = numbers.shift || Port.offer }

  def test_a_port_is_passed_over_until_it_is_released
    first = Port.new
    second = Port.new(Offers.new([first.number]))
    first.release
    third = Port.new(Offers.new([first.number]))

    refute_equal first.number, second.number
    assert_equal first.number, third.number
  ensure
    [second, third].compact.each(&:release)
  end
end
