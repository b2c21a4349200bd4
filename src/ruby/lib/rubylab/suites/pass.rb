# frozen_string_literal: true

require_relative "../notes/suites"
require_relative "../processes/variant_failure"
require_relative "../run/meters/pilot"
require_relative "../run/side_check"
require_relative "../run/treatment_check"
require_relative "../support/clock"
require_relative "../text"
require_relative "side_run"

module Rubylab
  module Suites
    # One side's whole suite, with each test run once. It is that side's pilot too.
    class Pass
      # @rbs @launch: Toolchain::Launch
      # @rbs @changed: Hash[String, Array[Integer]]
      # @rbs @timeout: Float?
      # @rbs @progress: Support::Progress
      # @rbs @readings: Hash[key, Worker::suite_reading]

      # For a start, and for a test of which nothing is known yet.
      LONG_SECONDS = 600.0
      LEAST_SECONDS = 30.0
      # A test is stopped once it has taken this many times as long as before.
      PATIENCE = 20
      SHOWN_FAILURES = 3
      MAX_MESSAGE = 200

      # In the order in which they ran, and then those that did not.
      attr_reader :tests #: Array[Test]
      # Those of the whole command, and those that it spent outside its tests.
      attr_reader :seconds, :start_seconds #: Float
      attr_reader :pilot #: Run::Meters::Pilot
      # Whether the command failed for another reason than a test, such as a file that would not load.
      attr_reader :failed #: bool

      # How long one run of a test may take, given an earlier one.
      #: (Worker::suite_reading?) -> Float
      def self.limit(reading) = reading ? [LEAST_SECONDS, PATIENCE * reading[:own_ns] / 1e9].max : LONG_SECONDS

      # `changed` are the lines by which the side differs.
      #: (Toolchain::Launch, Hash[String, Array[Integer]], Float?, Support::Progress) -> void
      def initialize(launch, changed, timeout, progress)
        @launch = launch
        @changed = changed
        @timeout = timeout
        @progress = progress
        @readings = {}
      end

      # The `earlier` pass says how long each test should take.
      #: (command?, Pass?) -> self
      def run(command, earlier)
        Run::TreatmentCheck.check_variables(@launch)
        proof, use = Run::SideCheck.around(@launch) do
          side = SideRun.new(@launch, wanted: nil, timeout: @timeout || LONG_SECONDS, prove: true)
          go_through(side, command, earlier)
          Run::TreatmentCheck.proof_of_program(@launch, side.process.state)
        ensure
          side&.close
        end
        @pilot = Run::Meters::Pilot.new(@launch, proof:, warnings: use.warnings, reach: use.reach)
        self
      end

      # Nil for a test that did not run.
      #: (key) -> Worker::suite_reading?
      def reading(key) = @readings[key]

      # A message may hold the user's data, so it is for the screen alone.
      #: () -> self
      def show_failures
        tests.select { |test| reading(test.key)&.fetch(:failure) }.first(SHOWN_FAILURES).each do |test|
          message = Text.utf8(reading(test.key)&.fetch(:failure)).split.join(" ")
          @progress.confide("In #{@launch.name}, #{test.name} fails: #{Text.printable(message)[0, MAX_MESSAGE]}")
        end
        self
      end

      private

      #: (SideRun, command?, Pass?) -> void
      def go_through(side, command, earlier)
        start = Support::Clock.now
        side.start(command, watching: @changed)
        in_tests = 0.0
        while (test = side.advance)
          @progress.test(@launch.name, @readings.size + 1, side.tests.size)
          before = Support::Clock.now
          @readings[test.key] = side.run([0], @timeout || Pass.limit(earlier&.reading(test.key))).fetch(0)
          in_tests += Support::Clock.now - before
        end
        @seconds = Support::Clock.now - start
        @start_seconds = seconds - in_tests
        conclude(side)
      end

      #: (SideRun) -> void
      def conclude(side)
        if @readings.empty?
          note = Notes::Suites.no_tests(status: side.status, log: side.process.log)
          raise Processes::VariantFailure.new(@launch.name, note)
        end

        by_key = side.tests.to_h { |test| [test.key, test] }
        @tests = (@readings.keys | by_key.keys).map { |key| by_key.fetch(key) }
        @failed = !side.status&.success?
      end
    end
  end
end
