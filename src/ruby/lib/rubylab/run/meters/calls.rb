# frozen_string_literal: true

require "etc"
require_relative "../../definition/benchmarks/in_worker"
require_relative "../../notes/failures"
require_relative "../../notes/work"
require_relative "../../processes/variant_failure"
require_relative "../../processes/worker_channel"
require_relative "../../support/clock"
require_relative "../assignment"
require_relative "../machine"
require_relative "../records/sliced_process"
require_relative "meter"
require_relative "slices/byte_count"
require_relative "slices/call_pilot"
require_relative "slices/slice_plan"
require_relative "slices/slice_schedule"
require_relative "slices/steady_state"
require_relative "slices/turns"

module Rubylab
  module Run
    module Meters
      # Times Ruby code in workers. docs/method.md gives the reasons for each step.
      class Calls < Meter
        # @rbs @benchmark: Definition::Benchmarks::InWorker
        # @rbs @settings: Definition::Settings
        # @rbs @cores: Array[Integer]
        # @rbs @late_warmup_seconds: Float
        # @rbs @slowest_call_ns: Float
        # @rbs @byte_counts: Hash[[String, Integer], Integer]

        # Slower code gains nothing from unrolling.
        UNROLL_FROM_CALLS = 500

        #: (Definition::Benchmarks::Base, Definition::Settings) -> Meter?
        def self.for(benchmark, settings)
          new(benchmark, settings) if benchmark.is_a?(Definition::Benchmarks::InWorker)
        end

        #: (Definition::Settings) -> Integer
        def self.starts_at_once(settings) = [Etc.nprocessors, settings.cores].compact.min.to_i

        #: (Definition::Benchmarks::InWorker, Definition::Settings) -> void
        def initialize(benchmark, settings)
          super()
          @benchmark = benchmark
          @settings = settings
          # Shuffled, so that runs which share a machine do not all pick the same core.
          @cores = Machine.separate_cores.shuffle
          # The warm-up that the witness turned out to need, which a shorter round might not see.
          @late_warmup_seconds = 0.0
          @slowest_call_ns = 0.0
          @byte_counts = Hash.new(0)
        end

        #: () -> Integer
        def starts_at_once = Calls.starts_at_once(@settings)

        #: (Toolchain::Launch, Integer) -> Pilot
        def pilot(launch, seed)
          pilot_for(seed == @settings.seeds.first ? budget : nil, launch, seed) { |found, _| found }
        end

        # Runs the code for a share of the `seconds`, if there are any. Yields what it found, while the worker lives.
        #: (Float?, Toolchain::Launch, Integer) { (Pilot, Processes::WorkerChannel) -> Pilot } -> Pilot
        def pilot_for(seconds, launch, seed)
          suspect_ns = nil #: Float?
          found = with_worker(launch, seed, pilot: true) do |worker, start_seconds|
            asker = CallPilot.new(launch, worker, start_seconds, stateful: @benchmark.stateful?(@settings))
            yield(asker.call(seconds), worker).tap { suspect_ns = asker.suspect_ns }
          end
          later_ns = suspect_ns
          return found unless later_ns && with_worker(launch, seed) { |worker, _| worker.memoised?(later_ns) }

          raise Processes::VariantFailure.new(launch.name, Notes::Work.only_first_call_works(memoised: true))
        end

        #: (Array[Pilot]) -> RoundCost
        def round_cost(pilots)
          figures = pilots.map(&:figures) #: Array[CallFigures]
          @slowest_call_ns = figures.map(&:call_ns).max.to_f
          @settings = @settings.for_threads if figures.any?(&:threaded)
          SlicePlan.new(pilots, @settings, budget).round_cost
        end

        #: (Array[Toolchain::Launch], Records::Plan, Slot) -> Array[Support::Value]
        def round(launches, plan, slot)
          order = launches.shuffle(random: slot.random)
          return measure(order, plan, slot) unless @settings.whole?

          order.each_with_index.flat_map do |launch, done|
            measure([launch], plan, slot.part(Support::Clock.now, order.size - done))
          end
        end

        # Yields a worker that has run the setup, and the seconds that it took to get there. `prefix` is a command that
        # runs its Ruby, and `flags` are added to the variant's.
        #: [Outcome] (Toolchain::Launch, Integer, ?pilot: bool, ?prefix: Array[String], ?flags: Array[String]) { (Processes::WorkerChannel, Float) -> Outcome } -> Outcome
        def with_worker(launch, seed, pilot: false, prefix: [], flags: [])
          start = Support::Clock.now
          start_worker = ->(assignment) { assignment.start_worker(prefix, flags) } #: starter
          with_workers([launch], { seed:, unroll: true, pilot: }, start_worker) do |workers|
            yield workers.fetch(0), Support::Clock.now - start
          end
        end

        private

        #: () -> Float
        def budget = @settings.budget_for(@benchmark)

        #: (Array[Toolchain::Launch], Records::Plan, Slot) -> Array[Records::SlicedProcess]
        def measure(launches, plan, slot)
          sizing = plan.sizing #: SliceSizing
          sizes = sizing.variants.slice(*launches.map(&:name))
          unroll = sizing.variants.values.any? { |size| size.calls >= UNROLL_FROM_CALLS }
          core = @cores[slot.lane] if !@settings.whole? && sizes.values.all?(&:pin)
          # With several lanes, the setups must keep off the cores on which other rounds are being timed.
          own_core = plan.lanes > 1 ? core : nil
          start_worker = ->(assignment) { assignment.start_worker(Machine.pinning_prefix(own_core)) } #: starter
          job = { seed: slot.seed, unroll:, pilot: false } #: job_choices
          with_workers(launches, job, start_worker, patience: own_core ? launches.size : 1) do |workers|
            Machine.pin(workers.map { |worker| worker.process.pid }, core) if core && plan.lanes == 1
            take_turns(workers, sizes, slot)
          end
        end

        #: (Array[Processes::WorkerChannel], Hash[String, SliceSizing::Variant], Slot) -> Array[Records::SlicedProcess]
        def take_turns(workers, sizes, slot)
          workers.each(&:order_start_of_slices)
          workers.each(&:await_ready)
          turns = Turns.new(workers, sizes.transform_values(&:block_setup_ns), slot.random)
          schedule = SliceSchedule.new(turns, limits(sizes.values, slot))
          state = schedule.run(slot.deadline)
          @late_warmup_seconds = schedule.seconds_until(state.counters_settled_turns) if slot.witness && state.reached?
          origin_ns = turns.logs.values.filter_map { |log| log[:start_ns]&.first }.min.to_i
          workers.map do |worker|
            size = sizes.fetch(worker.variant)
            unsettled = size.jit && !schedule.jit_warmed? ? :jit : state.unsettled[worker.variant]
            report = checked_report(worker, size)
            log = turns.logs.fetch(worker.variant)
            report[:allocated_bytes] = allocated_bytes(worker, log, state, slot)
            Records::SlicedProcess.new(variant: worker.variant, slices: log.recorded(origin_ns), lead_in: size.lead_in,
                                       warmup_slices: state.warmup_turns, unsettled:, report:)
          end
        end

        # Unless they were asked for, bytes are counted in each variant's first rounds alone, and only for quick calls.
        #: (Processes::WorkerChannel, SliceLog, SteadyState, Slot) -> Float?
        def allocated_bytes(worker, log, state, slot)
          is_early = (@byte_counts[[worker.variant, slot.seed]] += 1) <= ByteCount::ROUNDS
          is_cheap = is_early && ByteCount.affordable?(@slowest_call_ns, budget)
          ByteCount.call(worker, log, state.warmup_turns..) if is_cheap || @settings.metric?("allocated_bytes")
        end

        #: (Array[SliceSizing::Variant], Slot) -> SliceSchedule::Limits
        def limits(sizes, slot)
          # Every process runs for as long as the one that needs the longest warm-up.
          planned_warmup = sizes.map(&:warmup_seconds).max.to_f * sizes.size
          measured = sizes.sum(0.0, &:min_seconds) #: Float
          # However short the time, a warm-up may take as long as the least that is measured after it.
          least = (planned_warmup + measured) / SteadyState::MAX_WARMUP_SHARE
          max_seconds = [slot.limit - Support::Clock.now, least].max
          late_warmup = @settings.warmup ? 0.0 : [@late_warmup_seconds, max_seconds * SteadyState::MAX_WARMUP_SHARE].min
          SliceSchedule::Limits.new(jit_calls: sizes.map(&:jit_calls).max.to_i, fixed_warmup: !@settings.warmup.nil?,
                                    min_warmup: [planned_warmup, late_warmup].max, max_seconds:,
                                    min_seconds: [measured, late_warmup].max)
        end

        #: (Processes::WorkerChannel, SliceSizing::Variant) -> Worker::slice_report
        def checked_report(worker, size)
          report = worker.end_slices
          return report if report[:jit] == size.jit

          raise Processes::VariantFailure.new(worker.variant, Notes::Failures.jit_changed(jit: report[:jit]))
        end

        # They start, and run their setups, side by side.
        #: [Outcome] (Array[Toolchain::Launch], job_choices, starter, ?patience: Integer) { (Array[Processes::WorkerChannel]) -> Outcome } -> Outcome
        def with_workers(launches, choices, start_worker, patience: 1)
          workers = [] #: Array[Processes::WorkerChannel]
          jobs = launches.map do |launch|
            assignment = Assignment.new(@benchmark, launch)
            workers << Processes::WorkerChannel.new(start_worker.call(assignment), @settings.timeout,
                                                    assignment.sources)
            assignment.job(seed: choices[:seed], unroll: choices[:unroll], pilot: choices[:pilot])
          end
          jobs.zip(workers) { |job, worker| worker&.order_prepare(job) }
          workers.each { |worker| worker.await_ready(patience) }
          yield workers
        ensure
          # All at once, since the kernel takes some milliseconds to free each one's memory.
          processes = workers.to_a.map(&:process)
          processes.each(&:kill)
          processes.each(&:stop)
        end
      end
    end
  end
end
