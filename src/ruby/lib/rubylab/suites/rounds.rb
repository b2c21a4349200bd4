# frozen_string_literal: true

require "set"
require_relative "../notes/suites"
require_relative "../processes/variant_failure"
require_relative "pass"
require_relative "side_run"

module Rubylab
  module Suites
    # Starts both sides afresh for some of their tests. The two stop at each test and take turns at running it, so that
    # the machine's changes of speed are the same for both.
    class Rounds
      # @rbs @launches: Array[Toolchain::Launch]
      # @rbs @command: command?
      # @rbs @timeout: Float?
      # @rbs @whole: bool
      # @rbs @number: Integer

      TURNS = 5
      SEEDS_PER_ROUND = 1000

      # With `whole`, one side ends before the other starts.
      #: (Array[Toolchain::Launch], command?, timeout: Float?, whole: bool) -> void
      def initialize(launches, command, timeout:, whole:)
        @launches = launches
        @command = command
        @timeout = timeout
        @whole = whole
        @number = 0
      end

      # Runs each test once, and then so many times more. Returns equally many runs of each side, all of which passed.
      #: (Hash[Pairing, Integer]) -> Hash[Pairing, Array[Array[Worker::suite_reading]]]
      def measure(repeats)
        first = SEEDS_PER_ROUND * (@number += 1)
        found = visit(repeats.keys) do |pairing, sides|
          later = [*(first + 1)..(first + repeats.fetch(pairing))]
          take_turns(pairing, sides, [[first], *later.each_slice([later.size / TURNS, 1].max)])
        end
        found.transform_values { |logs| logs.map { |log| log.first(logs.map(&:size).min.to_i) } }
      end

      # Yields each test with the sides that wait at it. The block gives something for each of those sides, and that is
      # returned for the tests to which both sides came.
      #: [Finding] (Array[Pairing]) { (Pairing, Array[SideRun]) -> Array[Finding] } -> Hash[Pairing, Array[Finding]]
      def visit(pairings, &)
        found = Hash.new { |all, pairing| all[pairing] = {} } #: Hash[Pairing, Hash[Toolchain::Launch, untyped]]
        groups = @whole ? @launches.shuffle.map { |launch| [launch] } : [@launches]
        groups.each { |launches| walk(launches, pairings, found, &) }
        found.select { |_, own| own.size == 2 }.transform_values { |own| own.values_at(*@launches) }
      rescue Processes::VariantFailure
        raise if @whole

        # Each side ran by itself before, so the two may need the same port or lock.
        @whole = true
        retry
      end

      # How long so many runs of a test may take.
      #: (Pairing, Integer) -> Float
      def limit(pairing, runs) = runs * (@timeout || pairing.readings.map { |reading| Pass.limit(reading) }.max.to_f)

      private

      # A side that is at an earlier test than the other goes on alone.
      #: (Array[Toolchain::Launch], Array[Pairing], Hash[Pairing, Hash[Toolchain::Launch, untyped]]) { (Pairing, Array[SideRun]) -> Array[untyped] } -> void
      def walk(launches, pairings, found)
        places = launches.map { |launch| places_of(launch, pairings) }
        with_sides(launches, places) do |sides|
          until (current = sides.zip(places).map { |side, own| own.to_h[side.current&.key] }).none?
            earliest = current.compact.min.to_i
            pairing = pairings.fetch(earliest)
            found[pairing].merge!(launches.zip(yield(pairing, sides)).to_h) if current.all?(earliest)
            sides.zip(current) { |side, place| side.advance if place == earliest }
          end
          sides.each { |side| check(side) }
        end
      end

      #: (Toolchain::Launch, Array[Pairing]) -> Hash[key?, Integer]
      def places_of(launch, pairings)
        pairings.each_with_index.to_h { |pairing, at| [pairing.tests.fetch(@launches.index(launch).to_i)&.key, at] }
      end

      #: (Array[Toolchain::Launch], Array[Hash[key?, Integer]]) { (Array[SideRun]) -> void } -> void
      def with_sides(launches, places)
        sides = [] #: Array[SideRun]
        launches.each_with_index do |launch, at|
          wanted = places.fetch(at).keys.compact #: Array[key]
          sides << SideRun.new(launch, wanted: wanted.to_set, timeout: @timeout || Pass::LONG_SECONDS)
        end
        sides.shuffle.each { |side| side.start(@command) }
        yield sides.each(&:advance)
      ensure
        sides&.each(&:close)
      end

      #: (SideRun) -> void
      def check(side)
        return if side.tests.any?

        note = Notes::Suites.no_tests(status: side.status, log: side.process.log)
        raise Processes::VariantFailure.new(side.launch.name, note)
      end

      #: (Pairing, Array[SideRun], Array[Array[Integer]]) -> Array[Array[Worker::suite_reading]]
      def take_turns(pairing, sides, turns)
        logs = sides.to_h { |side| [side, []] } #: Hash[SideRun, Array[Worker::suite_reading]]
        turns.each do |numbers|
          sides.shuffle.each { |side| logs.fetch(side).concat(side.run(numbers, limit(pairing, numbers.size))) }
          break unless logs.each_value.all? { |log| log.fetch(-1)[:outcome] == :passed }
        end
        logs.values.map { |log| log.select { |reading| reading[:outcome] == :passed } }
      end
    end
  end
end
