# frozen_string_literal: true

# The escaper's last stage against the newest json and Oj, and against a plain copy of the same strings.

inputs = {
  "the tweet document's strings" => 'Strings.of("tweets").values',
  "short keys" => 'Strings.of("tweets").keys',
  "mixed utf8" => 'Rubylab::Payloads.data("mixed utf8")',
  "mostly utf8" => 'Rubylab::Payloads.data("mostly utf8")',
  "dense with escapes" => "Strings.dense"
}
helpers = <<~'RUBY'
  require "json"
  require "oj"
  require "rubylab/teaching/escape"
  Strings = Struct.new(:keys, :values) do
    def self.of(name) = new([], []).tap { _1.collect(Rubylab::Payloads.data(name)) }
    def self.dense = Array.new(200) { Array.new(1000) { %W[a b c d " \\ \n \t].sample }.join }
    def collect(node)
      keys.concat(node.keys) if node.is_a?(Hash)
      values << node if node.is_a?(String)
      (node.is_a?(Hash) ? node.values : node).each { collect(_1) } if node.is_a?(Enumerable)
    end
  end
RUBY
codes = { "ours" => "Rubylab::Escape.generate(strings, stage: :vectors)", "json" => "JSON.generate(strings)",
          "Oj" => "Oj.dump(strings, mode: :strict)", "plain copy" => "String.new(capacity: flat.bytesize) << flat" }

# With E2 set, the study is of what the 0xE2 entry is worth, which can show only under script_safe.
if ENV["E2"]
  inputs = inputs.slice("the tweet document's strings", "mostly utf8")
  codes = %i[length_table e2_entry].to_h { [_1, "Rubylab::Escape.generate(strings, stage: :#{_1}, script_safe: true)"] }
end

setup = "#{helpers}abort 'no C stages' unless Rubylab::Escape::Native.available?"

Rubylab.study("escaper", setup: setup, gems: { "json" => "3.1.0", "oj" => "3.17.8" }) do |s|
  codes.each_key { |name| s.variant name }
  inputs.each do |name, source|
    # The copy does not give JSON, so the setup checks the others.
    s.benchmark name, code: codes, check: false, setup: <<~RUBY
      strings = #{source}
      flat = strings.join.b
      raise "the outputs differ" unless [#{codes.values.first(3).join(", ")}].uniq.one?
    RUBY
  end
end
