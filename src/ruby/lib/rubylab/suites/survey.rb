# frozen_string_literal: true

require_relative "../errors"
require_relative "../notes/sides"
require_relative "../processes/variant_failure"
require_relative "../run/records/problem"
require_relative "changed_lines"
require_relative "pairing"
require_relative "pass"
require_relative "test_code"

module Rubylab
  module Suites
    # The first pass: which tests both sides have, and what each of them cost once.
    class Survey
      # @rbs @launches: Array[Toolchain::Launch]
      # @rbs @command: command?
      # @rbs @timeout: Float?
      # @rbs @progress: Support::Progress

      MAX_FILES = 100

      attr_reader :passes #: Array[Pass]
      attr_reader :pairings #: Array[Pairing]
      attr_reader :code #: TestCode
      attr_reader :changed_lines #: Array[ChangedLines]
      # The files of test code for which the candidate now has the baseline's.
      attr_reader :replaced #: Array[String]

      #: (Array[Toolchain::Launch], command?, Float?, Support::Progress) -> void
      def initialize(launches, command, timeout, progress)
        @launches = launches
        @command = command
        @timeout = timeout
        @progress = progress
        @changed_lines = [launches, launches.reverse].map { |both| ChangedLines.new(both.fetch(0), both.fetch(1)) }
        baseline = pass(0, nil)
        @passes = [baseline.show_failures, pass(1, baseline).show_failures]
        @code = TestCode.new(launches, passes.map(&:tests))
        @pairings = Pairing.of(passes, code)
        @replaced = pairings.any?(&:compared?) ? code.differing | pairings.flat_map(&:moved_between) : []
        use_baselines_code if replaced.any?
      end

      #: () -> Array[Run::Records::Problem]
      def problems
        own = passes.flat_map { |pass| pass.pilot.warnings.map { |note| [note, pass.pilot.variant] } } #: Array[[Notes::Note, String]]
        files = changed_files
        if files.any? && passes.none? { |pass| pass.pilot.reach&.reached.to_h.keys.intersect?(files) }
          own << [Notes::Sides.change_not_reached(other: @launches.fetch(0).name, files:), @launches.fetch(1).name]
        end
        own.map { |note, variant| Run::Records::Problem.new(note, variant:) }
      end

      # The gems that the sides have in different releases, each as its folder is called.
      #: () -> Array[String]
      def changed_gems
        proofs = passes.filter_map { |pass| pass.pilot.proof }
        before, after = proofs.map { |proof| proof.gems.map { |name, gem| "#{name}-#{gem.version}" } }
        (before.to_a - after.to_a) + (after.to_a - before.to_a)
      end

      # A test that ran a changed line has `fellows`: how many tests ran the least run of those lines.
      #: () -> json_object
      def to_h
        reached = pairings.to_h { |pairing| [pairing, pairing.readings.compact.flat_map { _1[:reached] }] }
        counts = reached.values.flatten.tally
        tests = reached.map { |pairing, lines| pairing.to_h.merge(fellows: counts.values_at(*lines).min) }
        { variants: @launches.map(&:name), command: @command, seconds: passes.map(&:seconds),
          start_seconds: passes.map(&:start_seconds), failed: passes.map(&:failed), replaced:, tests:,
          changed_files: changed_files.first(MAX_FILES) }
      end

      private

      # Those of the project itself.
      #: () -> Array[String]
      def changed_files = @launches.fetch(1).changed_files.reject { |name| code.holds?(name) }

      #: (Integer, Pass?) -> Pass
      def pass(side, earlier)
        @progress.say("Starting the tests of #{@launches.fetch(side).name}")
        changed = changed_lines.fetch(side).of_all_but(TestCode::FOLDER)
        Pass.new(@launches.fetch(side), changed, @timeout, @progress).run(@command, earlier)
      end

      #: () -> void
      def use_baselines_code
        code.make_alike(pairings.select(&:compared?).filter_map { |pairing| pairing.tests.first&.file }.uniq)
        again = pass(1, passes.first)
        @pairings = pairings.map { |pairing| pairing.under_baselines_code(again) }
        raise Error, refusal if pairings.none?(&:compared?)
      rescue Processes::VariantFailure => e
        raise Error, "#{refusal}. With them, #{e.message}"
      end

      #: () -> String
      def refusal
        "the tests' own helpers or fixtures differ (#{replaced.first(3).join(", ")}), and those of " \
          "#{@launches.fetch(0).name} do not work with the new code. To leave each side its own, and count that as " \
          "part of the change, give `--common '!#{replaced.first}'`"
      end
    end
  end
end
