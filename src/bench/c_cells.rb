# frozen_string_literal: true

# Times C in a cell on each of our Rubies, and prints a line of JSON for each try.
require "json"
require "securerandom"
require "rubylab"

RUBIES = %w[2.3.3 2.4.3 2.5.7 2.6.6 2.7.2 3.1.2 3.2.2 3.3.6 3.4.8].push(RUBY_VERSION).freeze
TWICE = "VALUE twice(VALUE self, VALUE number) { return LONG2FIX(FIX2LONG(number) * 2); }"
ENDLESS = "VALUE spin(VALUE self) { for (;;) {} return Qnil; }"
STAGE = "static char *my_stage(struct sink *sink, char *out, struct text text, int mode, bool is_ascii) " \
        "{ return escape_by_code_points(sink, out, text, mode, is_ascii); }"

lesson = Object.new.extend(Rubylab::Lesson)
# A comment makes the source new to the cache. The block says whether the cell did what it should.
time = lambda do |cell, source, &works|
  new_source = "#{source} // #{SecureRandom.hex}"
  %w[new unchanged].each do |state|
    start = Process.clock_gettime(Process::CLOCK_MONOTONIC)
    works.call(new_source) or abort "#{cell} failed"
    puts JSON.generate({ cell:, state:, seconds: Process.clock_gettime(Process::CLOCK_MONOTONIC) - start })
  end
end

RUBIES.each do |ruby|
  # This installs the Ruby if need be, which is not part of the time.
  lesson.child("", ruby:)
  3.times { time.call("a function", TWICE) { |c| lesson.run_c(c, "p twice(21)", ruby:).output == "42\n" } }
end
3.times do
  time.call("a stage of the escaper, with its check", STAGE) { |c| lesson.check_stage(c).correct? }
  time.call("an endless loop", ENDLESS) { |c| lesson.run_c(c, "spin").inspect.include?("endless loop") }
end
