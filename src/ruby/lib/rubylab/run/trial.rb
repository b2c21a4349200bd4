# frozen_string_literal: true

require_relative "../notes/servers"
require_relative "../processes/parallel"
require_relative "../processes/variant_failure"
require_relative "preparer"
require_relative "records/leak_check"
require_relative "records/left_out"
require_relative "records/problem"
require_relative "records/round"
require_relative "round_failure"
require_relative "timetable"

module Rubylab
  module Run
    # The rounds of one benchmark. A variant that fails is left out, while the others go on.
    class Trial
      # @rbs @meter: Meters::Meter
      # @rbs @settings: Definition::Settings
      # @rbs @finished_rounds: Array[Integer]
      # @rbs @lost_rounds: Integer
      # @rbs @killed_rounds: Integer
      # @rbs @lock: Thread::Mutex

      # The rounds that survive many failures are no fair sample, so past one in this many the variant is invalid.
      ROUNDS_PER_LOST_ROUND = 5
      # An interval needs this many, so a shorter trial can lose none.
      MIN_ROUNDS = 2

      attr_reader :checkpoint #: Checkpoint
      # The variants that have not failed.
      attr_reader :launches #: Array[Toolchain::Launch]
      # The latest, which is the checkpoint's until rounds are added or given up.
      attr_reader :plan #: Records::Plan

      #: (Meters::Meter, Array[Toolchain::Launch], Definition::Settings, Checkpoint) -> void
      def initialize(meter, launches, settings, checkpoint)
        @meter = meter
        @settings = settings
        @checkpoint = checkpoint
        @plan = checkpoint.plan
        @launches = launches.select { |launch| checkpoint.variants.include?(launch.name) }
        @finished_rounds = checkpoint.finished_rounds.dup
        @lost_rounds = checkpoint.lost_rounds
        @killed_rounds = 0
        @lock = Thread::Mutex.new
      end

      #: () -> String
      def benchmark = plan.benchmark

      # The numbers of the rounds that this run has yet to measure.
      #: () -> Array[Integer]
      def pending_rounds = @settings.share_of(plan.rounds) - @finished_rounds

      #: () -> Float
      def planned_seconds = plan.seconds_per_round * pending_rounds.size

      #: () -> bool
      def measurable? = Preparer.enough_variants?(@launches.size, plan.variants.size)

      # Returns the new plan, for the result file.
      #: (Integer, seconds_per_round: Float, planned_looks: Integer) -> Records::Plan
      def add_rounds(count, seconds_per_round:, planned_looks:)
        @plan = plan.with(rounds: plan.rounds + count, seconds_per_round:, look: plan.look + 1, planned_looks:)
      end

      # Measures the pending rounds, or their share for one of the `passes` that are left, and yields each record to
      # write, one at a time. `on_start` is told how many rounds have begun, of how many, and the seconds that are left.
      #: (Random, on_start: ^(Integer, Integer, Float) -> void, spare_seconds: Float, ?passes: Integer) { (Support::Value) -> void } -> void
      def measure(random, on_start:, spare_seconds:, passes: 1, &write)
        pending = rounds_of_a_pass(passes)
        share = share_of_time(pending)
        later_seconds = planned_seconds * (1 - share)
        timetable = Timetable.new(plan, pending, @settings, random, spare_seconds:, seconds: planned_seconds * share)
        Processes::Parallel.map([*0...plan.lanes], plan.lanes) do |lane|
          while (entry = @lock.synchronize { timetable.next_round(lane) if measurable? })
            number, slot = entry
            left = timetable.seconds_left + later_seconds
            all = @settings.share_of(plan.rounds)
            @lock.synchronize { on_start.call(all.index(number).to_i + 1, all.size, left) }
            round(number, slot, &write)
            exclusively { shorten_rounds(timetable, &write) } if passes == 1
          end
        end
        conclude(timetable.first_given_up, &write) if measurable? && passes == 1
      end

      private

      # All but the last pass keep every lane busy.
      #: (Integer) -> Array[Integer]
      def rounds_of_a_pass(passes)
        return pending_rounds if passes == 1

        pending_rounds.first([pending_rounds.size.fdiv(passes * plan.lanes).round, 1].max * plan.lanes)
      end

      # Of the time for all pending rounds.
      #: (Array[Integer]) -> Float
      def share_of_time(rounds)
        weights = [rounds, pending_rounds].map { |numbers| numbers.sum(0.0) { |number| plan.weight_of(number) } }
        rounds.empty? ? 0.0 : weights.fetch(0) / weights.fetch(1)
      end

      #: (Integer?) { (Support::Value) -> void } -> void
      def conclude(given_up)
        yield @plan = plan.in_rounds(given_up) if given_up
        curves = @meter.look_for_leaks(@launches)
        yield Records::LeakCheck.new(benchmark:, processes: curves) if curves.any?
      end

      #: (Timetable) { (Support::Value) -> void } -> void
      def shorten_rounds(timetable)
        seconds = @meter.short_round_seconds(plan)
        shorter = timetable.shorten(seconds) if seconds
        yield @plan = shorter if shorter
      end

      # A round that a variant breaks is begun again without it, so every recorded round is a whole one.
      #: (Integer, Meters::Slot) { (Support::Value) -> void } -> void
      def round(number, slot, &write)
        started_at = Time.now
        processes = @meter.round(@launches, plan, slot)
        record = Records::Round.new(benchmark:, number:, seed: slot.seed, started_at:, witness: slot.witness,
                                    processes:)
        exclusively { finish(number, record, &write) }
      rescue Processes::VariantFailure => e
        if e.is_a?(RoundFailure) || e.killed?
          exclusively { leave_out(number, e, &write) }
        else
          exclusively { drop(e.variant, e.note, &write) }
          retry if measurable?
        end
      end

      # An interrupt stops a lane's thread, but must not do so in the middle of a record.
      #: () { () -> void } -> void
      def exclusively(&block) = Thread.handle_interrupt(Object => :never) { @lock.synchronize(&block) }

      #: (Integer, Support::Value) { (Support::Value) -> void } -> void
      def finish(number, record)
        @finished_rounds << number
        yield record
      end

      # A kill from outside says nothing about the code, unless no round at all survives.
      #: (Integer, Processes::VariantFailure) { (Support::Value) -> void } -> void
      def leave_out(number, failure, &)
        finish(number, Records::LeftOut.new(failure.note, benchmark:, variant: failure.variant, round: number), &)
        failure.killed? ? @killed_rounds += 1 : @lost_rounds += 1
        return unless @lost_rounds > max_lost_rounds || @lost_rounds + @killed_rounds >= own_rounds

        lost = @lost_rounds + @killed_rounds
        drop(failure.variant, Notes::Servers.too_many_lost_rounds(cause: failure.note, lost:, rounds: own_rounds),
             &)
      end

      # With those that were done before an interruption.
      #: () -> Integer
      def own_rounds = @settings.share_of(plan.rounds).size

      #: () -> Integer
      def max_lost_rounds = own_rounds > MIN_ROUNDS ? [own_rounds / ROUNDS_PER_LOST_ROUND, 1].max : 0

      # Two lanes may meet the same failure, which is recorded once.
      #: (String, Notes::Note) { (Support::Value) -> void } -> void
      def drop(variant, note)
        return if @launches.none? { |launch| launch.name == variant }

        @launches = @launches.reject { |launch| launch.name == variant }
        yield Records::Problem.new(note, benchmark:, variant:)
      end
    end
  end
end
