# frozen_string_literal: true

require_relative "../support/value"

module Rubylab
  module Suites
    # One test as both sides have it. Each list has an entry for the baseline and one for the candidate.
    class Pairing < Support::Value
      attr_reader :name #: String
      attr_reader :tests #: Array[Test?]
      attr_reader :readings #: Array[Worker::suite_reading?]
      attr_reader :same_text #: bool
      # Whether it passes in the candidate only with the candidate's own helpers and fixtures.
      attr_reader :needs_own_code #: bool

      DEFAULTS = { needs_own_code: false }.freeze #: Hash[Symbol, untyped]

      # Tests are paired by their file, name and text. What is left is paired without the file, and then by name alone.
      #: (Array[Pass], TestCode) -> Array[Pairing]
      def self.of(passes, code)
        before, after = passes.map(&:tests) #: [Array[Test], Array[Test]]
        alike = partners(before, after) { |side, test| [test.file, test.name, code.text(side, test)] }
        moved = partners(before - alike.keys, after - alike.values) { |side, test| [test.name, code.text(side, test)] }
        alike.merge!(moved)
        renewed = partners(before - alike.keys, after - alike.values) { |_, test| test.name }
        pairs = before.map { |test| [test, alike[test] || renewed[test]] } #: Array[Array[Test?]]
        pairs += (after - alike.values - renewed.values).map { |test| [nil, test] }
        pairs.zip(names(pairs, code)).map do |tests, name|
          readings = tests.zip(passes).map { |test, pass| test && pass&.reading(test.key) }
          new(name:, tests:, readings:, same_text: alike.key?(tests.first))
        end
      end

      # The block says what a side's test must have in common with its partner.
      #: (Array[Test], Array[Test]) { (Integer, Test) -> Object } -> Hash[Test, Test]
      def self.partners(before, after)
        waiting = after.group_by { |test| yield 1, test }
        before.to_h { |test| [test, waiting[yield(0, test)]&.shift] }.compact
      end

      # RSpec's `it { ... }` has only its group's name, with a space after it.
      #: (Array[Array[Test?]], TestCode) -> Array[String]
      def self.names(pairs, code)
        taken = Hash.new(0)
        pairs.map do |before, after|
          test = before || after #: Test
          name = if test.name.end_with?(" ")
                   test.name + code.text(before ? 0 : 1, test).lines.first.to_s
                 else
                   test.name
                 end
          name = name.split.join(" ")
          name = "#{name} (#{taken[name]})" while (taken[name] += 1) > 1
          name
        end
      end
      private_class_method :partners, :names

      # No two tests of a suite have one name.
      #: () -> Integer
      def hash = name.hash

      #: () -> Array[Symbol?]
      def outcomes = readings.map { |reading| reading&.fetch(:outcome) }

      # A test that only one side came to, as when a `before(:all)` raised, has failed on the other.
      #: () -> String
      def status
        return tests.first ? "removed" : "new" unless tests.all?
        return "failing" if outcomes.intersect?(%i[failed stopped]) || outcomes.one?
        return "changed" if !same_text || needs_own_code

        outcomes.all?(:passed) ? "compared" : "skipped"
      end

      #: () -> bool
      def compared? = status == "compared"

      # The files of a test that was moved.
      #: () -> Array[String]
      def moved_between = tests.compact.map(&:file).uniq.then { |files| compared? && files.size > 1 ? files : [] }

      # After the candidate has run the baseline's test code. A test that needs its own has changed.
      #: (Pass) -> Pairing
      def under_baselines_code(pass)
        return self unless compared?

        reading = tests.first&.then { |test| pass.reading(test.key) }
        return with(needs_own_code: true) unless reading && reading[:outcome] == :passed

        with(tests: [tests.first, tests.first], readings: [readings.first, reading])
      end

      # Its row in a result.
      #: () -> json_object
      def to_h
        test = tests.compact.last #: Test
        first_pass = readings.map do |reading|
          reading && { outcome: reading[:outcome].to_s, ns: reading[:own_ns] - reading[:gc_ns],
                       **reading.slice(:allocations, :queries, :loads) }
        end
        { name:, file: test.file, line: test.line, status:, needs_own_code:, first_pass: }
      end
    end
  end
end
