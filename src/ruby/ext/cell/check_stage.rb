# frozen_string_literal: true

# Compares a student's stage with the json gem, in a child process that has loaded the stage. The short strings come
# first, so that the first difference is an easy one to read.
require "json"

specials = ['"', "\\", "\n", "\0", "\x1f", " ", "/", "\x7f", "é", "€", "\u2028", "😀"]
every_ascii = (0..0x7f).map { |byte| byte.chr(Encoding::UTF_8) }
every_place = (1..70).flat_map do |length|
  (0..length).to_a.product(specials).map { |place, special| ("x" * length).insert(place, special) }
end
random = Random.new(1)
mixed = Array.new(2000) do
  Array.new(random.rand(100)) { random.rand(4).zero? ? specials.sample(random: random) : "x" }.join
end
every_byte_among_others = [*0..0x7ff, *(0x800..0x10ffff).step(0x333)].grep_v(0xd800..0xdfff).map do |code|
  "#{"x" * (code % 8)}#{code.chr(Encoding::UTF_8)}#{"x" * 40}"
end
inputs = ["", "abc", *every_ascii, *every_place, *every_byte_among_others, *mixed.sort_by(&:size), "\0" * 100, mixed]

failing = inputs.find { |input| my_generate_with_care(input) != JSON.generate(input) }
if failing
  puts "The stage differs from the json gem.", "input: #{failing.inspect[0, 200]}"
  puts "json:  #{JSON.generate(failing)[0, 200]}", "yours: #{my_generate_with_care(failing).scrub[0, 200]}"
else
  puts "The stage gives the json gem's bytes for all #{inputs.size} inputs."
end
