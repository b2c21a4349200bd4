# frozen_string_literal: true

require_relative "../../../notes/failures"
require_relative "../../../processes/variant_failure"
require_relative "../../../support/clock"
require_relative "../../../worker/heap"
require_relative "../../machine"
require_relative "../../records/sliced_process"

module Rubylab
  module Run
    module Meters
      # One round's slices. In each turn every worker gets one, in random order, one at a time and on one core, so
      # whatever the machine does in that millisecond it does to all.
      class SliceSchedule
        # @rbs @origin: Integer?
        # @rbs @workers: Array[Processes::WorkerChannel]
        # @rbs @sizes: Hash[String, SliceSize]
        # @rbs @random: Random
        # @rbs @orders: Hash[Processes::WorkerChannel, Array[Integer]]
        # @rbs @plans: Hash[String, SliceSizing::Variant]

        FIELDS = %i[at_us wall_ns cpu_ns stolen_ns allocations gc_runs gc_ns].freeze #: Array[Symbol]

        #: (Array[Processes::WorkerChannel], Hash[String, SliceSizing::Variant], Hash[String, SliceSize], Random) -> void
        def initialize(workers, plans, sizes, random)
          @workers = workers
          @plans = plans.slice(*workers.map(&:variant))
          @sizes = sizes
          @random = random
          @orders = workers.to_h { |worker| [worker, []] }
        end

        #: (Pace, pin: bool) -> Array[Records::SlicedProcess]
        def run(pace, pin:)
          @workers.each { |worker| worker.order_start_of_slices(plan_of(worker).prefault) }
          @workers.each(&:await_ready)
          settle
          core = Machine.cores.sample(random: @random) if pin && @plans.values.all?(&:pin)
          Machine.pin(@workers.map { |worker| worker.process.pid }, core) if core
          warmups = warm_up
          min_seconds = @plans.values.sum(0.0, &:min_seconds)
          faults = page_faults { pace.take_turns(min_seconds) { turn(@workers) } }
          reports = @workers.to_h { |worker| [worker, worker.end_slices] }
          reports.map { |worker, report| record(worker, report, warmups.fetch(worker), faults.fetch(worker)) }
        end

        private

        #: (Processes::WorkerChannel) -> SliceSizing::Variant
        def plan_of(worker) = @plans.fetch(worker.variant)

        # The long first part of the warm-up, which all workers do at once. It goes by calls, since that is what fills
        # a heap or wakes a JIT. Its length varies, so that no collection falls at the same place in every round.
        #: () -> void
        def settle
          phase = @random.rand
          counts = @workers.to_h do |worker|
            plan = plan_of(worker)
            [worker, plan.settle_slices + (phase * plan.phase_slices).round]
          end
          counts.each { |worker, count| count.times { order(worker, 0, plan_of(worker).settle_calls) } }
          @workers.each { |worker| counts.fetch(worker).times { worker.await_slice } }
        end

        # The last part, in turns and on the final core. Returns how many slices each worker's warm-up took in all.
        #: () -> Hash[Processes::WorkerChannel, Integer]
        def warm_up
          groups = @workers.group_by { |worker| plan_of(worker).warmup_seconds }
          groups.sort_by(&:first).reverse_each do |seconds, group|
            finish = Support::Clock.now + (seconds * group.size)
            turn(group) while Support::Clock.now < finish
          end
          @orders.transform_values(&:size)
        end

        #: () { () -> void } -> Hash[Processes::WorkerChannel, Integer]
        def page_faults
          before = @workers.to_h { |worker| [worker, Worker::Heap.page_faults(worker.process.pid)] }
          yield
          before.to_h { |worker, count| [worker, Worker::Heap.page_faults(worker.process.pid) - count] }
        end

        # The length varies from turn to turn, so that no periodic cost can fall in step with the lead-in.
        #: (Array[Processes::WorkerChannel]) -> void
        def turn(workers)
          stretch = 0.5 + @random.rand
          workers.shuffle(random: @random).each do |worker|
            size = @sizes.fetch(worker.variant)
            order(worker, size.lead_in, size.lead_in.zero? ? 1 : (size.calls * stretch).round)
            worker.await_slice
          end
        end

        #: (Processes::WorkerChannel, Integer, Integer) -> void
        def order(worker, lead_in, calls)
          @orders.fetch(worker) << calls
          worker.order_slice(lead_in, calls)
        end

        #: (Processes::WorkerChannel, Worker::slice_report, Integer, Integer) -> Records::SlicedProcess
        def record(worker, report, warmup_slices, page_faults)
          variant = worker.variant
          plan = plan_of(worker)
          unless report[:jit] == plan.jit
            raise Processes::VariantFailure.new(variant, Notes::Failures.jit_changed(jit: report[:jit]))
          end

          slices = { calls: @orders.fetch(worker) }.merge(columns(report[:readings]))
          Records::SlicedProcess.new(variant:, slices:, warmup_slices:, page_faults:, prefault: plan.prefault,
                                     lead_in: @sizes.fetch(variant).lead_in, threads: report[:threads],
                                     peak_memory: report[:peak_memory])
        end

        # A counter that this Ruby lacks gives no column.
        #: (Array[Integer?]) -> Hash[Symbol, Array[Integer]]
        def columns(readings)
          slices = readings.each_slice(FIELDS.size).to_a
          columns = FIELDS.each_with_index.to_h { |field, at| [field, slices.filter_map { |slice| slice[at] }] }
          # Every process reads the same monotonic clock, so one origin keeps their order.
          origin = @origin ||= columns.fetch(:at_us).fetch(0)
          columns[:at_us] = columns.fetch(:at_us).map { |nanoseconds| (nanoseconds - origin) / 1000 }
          columns.reject { |_, values| values.empty? }
        end
      end
    end
  end
end
