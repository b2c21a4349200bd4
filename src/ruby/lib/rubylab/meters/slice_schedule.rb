# frozen_string_literal: true

require_relative "../clock"
require_relative "../machine"
require_relative "../worker/heap"

module Rubylab
  module Meters
    # One round's slices. In each turn every worker gets one, in random order, one at a time and on one core, so
    # whatever the machine does in that millisecond it does to all.
    class SliceSchedule
      FIELDS = %i[at_us wall_ns cpu_ns stolen_ns allocations gc_runs gc_ns].freeze #: Array[Symbol]

      #: (Array[WorkerProcess], untyped, Random) -> void
      def initialize(workers, plans, random)
        @workers = workers
        @plans = workers.to_h { |worker| [worker, plans.fetch(worker.launch.name)] } #: Hash[WorkerProcess, untyped]
        @random = random
        @orders = workers.to_h { |worker| [worker, []] } #: Hash[WorkerProcess, untyped]
      end

      # Returns one record for each process.
      #: (Pace, pin: bool) -> Array[untyped]
      def run(pace, pin:)
        @workers.each { |worker| worker.tell(:slices, @plans[worker][:prefault]) }.each(&:answer)
        settle
        core = Machine.cores.sample(random: @random) if pin && @plans.values.all? { |plan| plan[:pin] }
        Machine.pin(@workers.map(&:pid), core) if core
        warmups = warm_up
        least_seconds = @plans.values.sum { |plan| plan[:least_seconds] }
        faults = page_faults { pace.take_turns(least_seconds) { turn(@workers) } }
        reports = @workers.map(&:end_slices)
        @workers.zip(reports).map do |worker, report|
          record(worker, report, warmups.fetch(worker)).merge(page_faults: faults[worker])
        end
      end

      private

      # The long first part of the warm-up, which all workers do at once. It goes by calls, since that is what fills
      # a heap or wakes a JIT. Its length varies, so that no collection falls at the same place in every round.
      #: () -> void
      def settle
        phase = @random.rand
        orders = @plans.transform_values do |plan|
          [plan[:settle_calls]] * (plan[:settle_slices] + (plan[:phase_slices] * phase).round)
        end
        orders.each { |worker, sizes| sizes.each { |calls| order(worker, 0, calls) } }
        @workers.each { |worker| orders.fetch(worker).size.times { worker.await_slice } }
      end

      # The last part, in turns and on the final core. Returns how many slices each worker's warm-up took in all.
      #: () -> Hash[WorkerProcess, Integer]
      def warm_up
        @workers.group_by { |worker| @plans[worker][:warmup_seconds] }.sort_by(&:first).reverse_each do |seconds, group|
          finish = Clock.now + (seconds * group.size)
          turn(group) while Clock.now < finish
        end
        @orders.transform_values(&:size)
      end

      #: () { () -> void } -> Hash[WorkerProcess, Integer]
      def page_faults
        before = @workers.to_h { |worker| [worker, Worker::Heap.page_faults(worker.pid)] }
        yield
        before.to_h { |worker, count| [worker, Worker::Heap.page_faults(worker.pid) - count] }
      end

      # The length varies from turn to turn, so that no periodic cost can fall in step with the lead-in.
      #: (Array[WorkerProcess]) -> void
      def turn(workers)
        stretch = 0.5 + @random.rand
        workers.shuffle(random: @random).each do |worker|
          plan = @plans[worker]
          order(worker, plan[:lead_in], plan[:lead_in].zero? ? 1 : (plan[:calls] * stretch).round)
          worker.await_slice
        end
      end

      #: (WorkerProcess, Integer, Integer) -> void
      def order(worker, lead_in, calls)
        @orders[worker] << calls
        worker.order_slice(lead_in, calls)
      end

      #: (WorkerProcess, untyped, Integer) -> Hash[Symbol, untyped]
      def record(worker, report, warmup)
        check_jit(worker, report[:jit])
        columns = FIELDS.zip(report[:readings].each_slice(FIELDS.size).to_a.transpose).to_h #: untyped
        # Every process reads the same monotonic clock, so one origin keeps their order.
        @origin ||= columns[:at_us].first #: Integer?
        columns[:at_us] = columns[:at_us].map { |nanoseconds| (nanoseconds - @origin) / 1000 }
        { variant: worker.launch.name, warmup_slices: warmup, **@plans[worker].slice(:lead_in, :prefault),
          **report[:usage], slices: { calls: @orders[worker], **columns.select { |_, values| values.first } } }
      end

      #: (WorkerProcess, String?) -> void
      def check_jit(worker, jit)
        return if jit == @plans[worker][:jit]

        raise VariantFailure.new(worker.launch.name, "changed its JIT during the run, to #{jit || "none"}")
      end
    end
  end
end
