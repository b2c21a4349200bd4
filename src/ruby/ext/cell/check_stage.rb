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

# Bytes as a reader can tell them apart: visible ASCII as it is, and any other in hexadecimal.
def spelled(bytes)
  return "nothing" if bytes.empty?

  bytes.match?(/\A[!-~]+\z/n) ? bytes : "the byte#{"s" if bytes.size > 1} #{hex(bytes)}"
end

def hex(bytes) = bytes.bytes.map { |byte| format("%02X", byte) }.join(" ")

# The first character for which the stage does not write what json does: its place, itself, and both outputs from there.
def first_difference(text, written)
  rest = written[1...-1].to_s
  text.each_char.with_index do |character, index|
    wanted = JSON.generate(character)[1...-1].b
    return [text[0, index].bytesize, character.b, wanted, rest] unless rest.start_with?(wanted)

    rest = rest.delete_prefix(wanted)
  end
  [text.bytesize, "".b, "".b, rest]
end

def in_words(text, written)
  place, character, wanted, given = first_difference(text, written)
  writes = "yours writes #{spelled(given[0, 8])}"
  return "after the last byte of the input, #{writes}" if character.empty?

  what = "the byte#{"s" if character.size > 1} #{hex(character)}"
  what += " (#{character.dup.force_encoding("UTF-8")})" unless character.match?(/[\0- \x7f]/n)
  where = text.size == 1 ? "the input is #{what}" : "at byte #{place} of #{text.bytesize}, the input has #{what}"
  return "#{where}; json copies it; #{writes}" if wanted == character

  # With the next byte, since a wrong escape for a backslash also begins with one.
  is_copied = given[0, character.size + 1] == text.b[place, character.size + 1]
  "#{where}; json writes #{wanted}; #{is_copied ? "yours copied it" : writes}"
end

failing = inputs.find { |input| my_generate_with_care(input) != JSON.generate(input) }
if failing.is_a?(String)
  puts "The stage differs from the json gem: #{in_words(failing, my_generate_with_care(failing).b)}."
  puts "In Ruby, that input is #{failing.inspect[0, 200]}"
elsif failing
  puts "The stage is right for each String alone, but not for an Array of them. Does it keep something between calls?"
else
  puts "The stage gives the json gem's bytes for all #{inputs.size} inputs."
end
