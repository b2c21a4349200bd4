# frozen_string_literal: true

require "etc"
require_relative "../../definition/benchmarks/in_worker"
require_relative "../../notes/failures"
require_relative "../../notes/work"
require_relative "../../processes/variant_failure"
require_relative "../../support/clock"
require_relative "../../toolchain/parents"
require_relative "../assignment"
require_relative "../changed_inputs"
require_relative "../cores"
require_relative "../records/sliced_process"
require_relative "memory/leak_suspects"
require_relative "memory/untimed_peaks"
require_relative "memory/watched_worker"
require_relative "meter"
require_relative "slices/byte_count"
require_relative "slices/call_pilot"
require_relative "slices/marked_worker"
require_relative "slices/slice_plan"
require_relative "slices/slice_rounds"
require_relative "slices/timed_worker"
require_relative "workers"

module Rubylab
  module Run
    module Meters
      # Times Ruby code in workers. docs/method.md gives the reasons for each step.
      class Calls < Meter
        # @rbs @benchmark: Definition::Benchmarks::InWorker
        # @rbs @settings: Definition::Settings
        # @rbs @cores: Array[Integer]
        # @rbs @workers: Workers
        # @rbs @rounds: SliceRounds
        # @rbs @suspects: LeakSuspects
        # @rbs @slowest_call_ns: Float
        # @rbs @byte_counts: Hash[[String, Integer], Integer]

        # Slower code gains nothing from unrolling.
        UNROLL_FROM_CALLS = 500
        BALLAST_SEEDS = 1 << 30 #: Integer
        # Of each size of slot. The first only moves the moments at which the heap grows. The second spans more than one
        # step of its growth, so that what a small patch keeps is as often a gain as a loss. It makes collections rarer
        # than in a plain Ruby, which would move any other ratio.
        BALLAST_BYTES = 16_384
        PATCH_BALLAST_BYTES = 524_288

        #: (Definition::Benchmarks::Base, Definition::Settings) -> Meter?
        def self.for(benchmark, settings)
          new(benchmark, settings.for_metric_of(benchmark)) if benchmark.is_a?(Definition::Benchmarks::InWorker)
        end

        #: (Definition::Settings) -> Integer
        def self.starts_at_once(settings) = [Etc.nprocessors, settings.cores].compact.min.to_i

        #: (Definition::Benchmarks::InWorker, Definition::Settings) -> void
        def initialize(benchmark, settings)
          super()
          @benchmark = benchmark
          @settings = settings
          # Shuffled, so that runs which share a machine do not all pick the same core.
          @cores = Cores.separate.shuffle
          @rounds = SliceRounds.new(fixed_warmup: !settings.warmup.nil?)
          @workers = Workers.new(benchmark, settings.timeout)
          @suspects = LeakSuspects.new(budget)
          @slowest_call_ns = 0.0
          @byte_counts = Hash.new(0)
        end

        #: () -> Integer
        def starts_at_once = Calls.starts_at_once(@settings)

        #: (Toolchain::Launch, Integer) -> Pilot
        def pilot(launch, seed)
          pilot_for(seed == @settings.seeds.first ? budget : nil, launch, seed) { |found, _| found }
        rescue ChangedInputs => e
          # The growth is undone in the rounds. That of a local is the benchmark's own, but not that of the program.
          @suspects.add(launch.name) if e.inputs.any? { |name, how| how == :grows && name.match?(/\A[$@A-Z]/) }
          raise
        end

        # Runs the code for a share of the `seconds`, if there are any. Yields what it found, while the worker lives.
        #: (Float?, Toolchain::Launch, Integer) { (Pilot, Processes::WorkerChannel) -> Pilot } -> Pilot
        def pilot_for(seconds, launch, seed)
          is_suspect = false #: bool
          found = with_worker(launch, seed, pilot: true) do |worker|
            asker = CallPilot.new(launch, worker, stateful: @benchmark.stateful?(@settings),
                                                  may_keep: @settings.metric?("retained_bytes"))
            yield(asker.call(seconds), worker).tap { is_suspect = asker.suspect }
          end
          return found unless is_suspect && with_worker(launch, seed, &:memoised?)

          raise Processes::VariantFailure.new(launch.name, Notes::Work.only_first_call_works(memoised: true))
        end

        #: (Array[Pilot]) -> RoundCost
        def round_cost(pilots)
          figures = pilots.map(&:figures) #: Array[CallFigures]
          @slowest_call_ns = figures.map(&:call_ns).max.to_f
          @settings = @settings.for_threads if figures.any?(&:threaded)
          by_variant = pilots.map(&:variant).zip(figures).to_h #: Hash[String, CallFigures]
          lanes = pilots.any?(&:writes?) ? 1 : @cores.size
          one_of_many = !@benchmark.scale.nil?
          SlicePlan.new(by_variant, @settings, budget, cores: Etc.nprocessors, lanes:, one_of_many:).round_cost
        end

        #: (Array[Toolchain::Launch], Records::Plan, Slot) -> Array[process]
        def round(launches, plan, slot)
          order = launches.shuffle(random: slot.random)
          max_bytes = small_patch?(launches, plan) ? PATCH_BALLAST_BYTES : BALLAST_BYTES
          ballast = { seed: slot.random.rand(BALLAST_SEEDS), max_bytes: } #: Worker::ballast
          return measure(order, plan, slot, ballast) unless @settings.whole?

          order.each_with_index.flat_map do |launch, done|
            measure([launch], plan, slot.part(Support::Clock.now, order.size - done), ballast)
          end
        end

        #: (Records::Plan) -> Float?
        def short_round_seconds(plan)
          sizing = plan.sizing #: SliceSizing
          @rounds.short_round_seconds(sizing)
        end

        #: (Array[Toolchain::Launch]) -> Array[Records::MemoryCurve]
        def look_for_leaks(launches)
          # One size is enough, and the smallest has the most calls.
          return [] if @benchmark.scale&.then { |scale| @benchmark.params[scale.parameter] != scale.from }

          @suspects.follow_up(launches) do |suspects|
            WatchedWorker.open(@workers, suspects, @settings.seeds.fetch(0)) { |workers| @suspects.watch(workers) }
          end
        end

        # Yields a worker that has run the setup. `prefix` is a command that runs its Ruby, and `flags` are added to the
        # variant's.
        #: [Outcome] (Toolchain::Launch, Integer, ?pilot: bool, ?prefix: Array[String], ?flags: Array[String], ?ballast: Worker::ballast?) { (Processes::WorkerChannel) -> Outcome } -> Outcome
        def with_worker(launch, seed, pilot: false, prefix: [], flags: [], ballast: nil)
          is_observed = prefix.any? || flags.any?
          start_worker = ->(each) { is_observed ? each.start_observed_worker(prefix, flags) : each.start_worker } #: starter
          job = { seed:, unroll: true, pilot:, ballast: } #: job_choices
          @workers.open([launch], job, start_worker) { |workers| yield workers.fetch(0) }
        end

        private

        #: () -> Float
        def budget = @settings.budget_for(@benchmark)

        #: (Array[Toolchain::Launch], Records::Plan) -> bool
        def small_patch?(launches, plan)
          sizing = plan.sizing #: SliceSizing
          sizing.alike && launches.uniq { |launch| @benchmark.work_for(launch.variant) }.one?
        end

        #: (Array[Toolchain::Launch], Records::Plan, Slot, Worker::ballast) -> Array[Records::SlicedProcess]
        def measure(launches, plan, slot, ballast)
          sizing = plan.sizing #: SliceSizing
          sizes = sizing.of(launches.map(&:name))
          unroll = sizing.variants.values.any? { |size| size.calls >= UNROLL_FROM_CALLS }
          core = @cores[slot.lane] if !@settings.whole? && sizes.values.all?(&:pin)
          # With several lanes, the setups must keep off the cores on which other rounds are being timed.
          own_core = plan.lanes > 1 ? core : nil
          job = { seed: slot.seed, unroll:, pilot: false, ballast: } #: job_choices
          peaks = untimed_peaks(launches, job, sizing, own_core)
          with_new_parents(launches, own_core) do |start_worker|
            @workers.open(launches, job, start_worker, patience: own_core ? launches.size : 1) do |workers|
              Cores.pin(workers.map { |worker| worker.process.pid }, [core]) if core && plan.lanes == 1
              take_turns(workers, sizing, slot).map { |process| process.with(**peaks[process.variant].to_h) }
            end
          end
        end

        #: (Array[Toolchain::Launch], job_choices, SliceSizing, Integer?) -> Hash[String, peaks]
        def untimed_peaks(launches, job, sizing, core)
          return {} unless @settings.metric?("peak_memory")

          plain = { seed: job[:seed], unroll: false, pilot: false, ballast: job[:ballast] } #: job_choices
          UntimedPeaks.new(@workers).read(launches, plain, calls: sizing.memory_calls, core:)
        end

        # Each round has parents of its own, so that it draws its luck anew.
        #: [Outcome] (Array[Toolchain::Launch], Integer?) { (starter) -> Outcome } -> Outcome
        def with_new_parents(launches, core)
          Toolchain::Parents.open(Cores.pinning_prefix(core)) do |parents|
            launches.each { |launch| Assignment.new(@benchmark, launch).start_parent(parents) }
            yield ->(assignment) { assignment.start_worker_from(parents) }
          end
        end

        #: (Array[Processes::WorkerChannel], SliceSizing, Slot) -> Array[Records::SlicedProcess]
        def take_turns(workers, sizing, slot)
          workers.each(&:order_start_of_slices)
          # A short round has no time for the calls after which the peak is read.
          mark = @settings.metric?("peak_memory") || slot.short ? 0 : sizing.memory_calls
          marked = workers.map { |worker| MarkedWorker.new(TimedWorker.new(worker), mark) }
          outcome = @rounds.run(marked, sizing, slot, Support::Clock)
          marked.each { |worker| @suspects.note(worker.variant, worker.peaks) }
          origin_ns = outcome.logs.values.filter_map { |log| log[:start_ns]&.first }.min.to_i
          peaks = marked.map { |worker| [worker.peak_memory, worker.last_peak_memory] } #: Array[[Integer?, Integer?]]
          workers.zip(peaks).map do |worker, (peak_memory, last_peak_memory)|
            variant = worker.variant
            report = checked_report(worker, sizing.variants.fetch(variant))
            log = outcome.logs.fetch(variant)
            slices = log.recorded(origin_ns, report[:other_threads_ns])
            Records::SlicedProcess.new(variant:, slices:, warmup_slices: outcome.warmup_turns,
                                       unsettled: outcome.unsettled[variant], peak_memory:, last_peak_memory:,
                                       memory_calls: sizing.memory_calls, **report.slice(:threads, :other_threads_ns),
                                       allocated_bytes: allocated_bytes(worker, log, outcome.warmup_turns, slot))
          end
        end

        # Unless they were asked for, bytes are counted in each variant's first rounds alone, and only for quick calls.
        #: (Processes::WorkerChannel, SliceLog, Integer, Slot) -> Float?
        def allocated_bytes(worker, log, warmup_turns, slot)
          is_early = (@byte_counts[[worker.variant, slot.seed]] += 1) <= ByteCount::ROUNDS
          is_cheap = is_early && ByteCount.affordable?(@slowest_call_ns, budget)
          ByteCount.call(worker, log, warmup_turns..) if is_cheap || @settings.metric?("allocated_bytes")
        end

        #: (Processes::WorkerChannel, SliceSizing::Variant) -> Worker::slice_report
        def checked_report(worker, size)
          report = worker.end_slices
          return report if report[:jit] == size.jit

          raise Processes::VariantFailure.new(worker.variant, Notes::Failures.jit_changed(jit: report[:jit]))
        end
      end
    end
  end
end
