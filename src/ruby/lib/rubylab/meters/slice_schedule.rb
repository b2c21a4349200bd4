# frozen_string_literal: true

require_relative "../clock"
require_relative "../machine"

module Rubylab
  module Meters
    # One round's slices. In each turn every worker gets one, in random order, one at a time and on one core, so
    # whatever the machine does in that millisecond it does to all.
    class SliceSchedule
      SLICE_NS = Integer(ENV.fetch("X_SLICE", 500_000))
      # Beyond this, refilling the caches is too small a part of one call to be worth a second call.
      NO_LEAD_IN_NS = 10_000_000
      LEAD_IN_SHARE = Float(ENV.fetch("X_LEAD", 0.2))
      # A pilot's estimate can be this far off on a busy machine.
      ALIKE = 2.5
      # Few slices would make a late round count as much as a full one, on far less evidence.
      LEAST_SHARE = 0.5
      FIELDS = %i[at_us wall_ns cpu_ns stolen_ns allocations gc_runs gc_ns].freeze #: Array[Symbol]

      # Calls per slice for each variant. Slices of equal length carry an equal share of cold start; variants of
      # about the same speed get the very same counts, so that their collectors run in step.
      #: (Hash[String, untyped]) -> Hash[String, untyped]
      def self.sizes(call_ns)
        anchors = [] #: Array[untyped]
        call_ns.transform_values do |own|
          anchor = anchors.find { |other| own.between?(other / ALIKE, other * ALIKE) } || (anchors << own).last
          calls = (SLICE_NS / [anchor, 0.1].max).clamp(1.0, 1e7)
          lead_in = anchor < NO_LEAD_IN_NS ? (calls * LEAD_IN_SHARE).ceil : 0
          calls = [calls, 2.0].max if lead_in.positive?
          { calls: calls.round(1), lead_in: lead_in, turn_seconds: (calls + lead_in) * own / 1e9 }
        end
      end

      #: (Array[WorkerProcess], untyped, Random) -> void
      def initialize(workers, plans, random)
        @workers = workers
        @plans = workers.to_h { |worker| [worker, plans.fetch(worker.launch.name)] } #: Hash[WorkerProcess, untyped]
        @random = random
        @orders = workers.to_h { |worker| [worker, []] } #: Hash[WorkerProcess, untyped]
      end

      # Returns one record for each process.
      #: (Float, pin: bool) -> Array[untyped]
      def run(deadline, pin:)
        core = Machine.cores.sample(random: @random) if pin && @plans.values.all? { |plan| plan[:pin] }
        Machine.pin(@workers.map(&:pid), [core]) if core
        @workers.each { |worker| worker.ask(:slices) }
        warmups = Machine.on_core(ENV["X_NOPIN"] ? nil : core) { warm_up.tap { measure(deadline) } }
        reports = @workers.map(&:end_slices)
        @workers.zip(reports).map { |worker, report| record(worker, report, warmups.fetch(worker)) }
      end

      private

      # Returns how many slices each worker's warm-up took. Workers that need the same warm-up end it together.
      #: () -> Hash[WorkerProcess, Integer]
      def warm_up
        spent = Hash.new(0.0) #: Hash[WorkerProcess, Float]
        groups = @workers.group_by { |worker| @plans[worker].values_at(:warmup_seconds, :warmup_turns) }
        loop do
          cold = groups.select do |(seconds, turns), group|
            group.any? { |worker| spent[worker] < seconds || @orders[worker].size < turns }
          end
          return @orders.transform_values(&:size) if cold.empty?

          turn(cold.values.flatten) { |worker, seconds| spent[worker] += seconds }
        end
      end

      # Stops at a whole turn, at the one that ends nearest to the deadline.
      #: (Float) -> void
      def measure(deadline)
        start = Clock.now
        deadline = [deadline, start + (LEAST_SHARE * Calls::MEASURE_SECONDS * @workers.size)].max
        (1..).each do |turns|
          turn(@workers) { nil }
          now = Clock.now
          break if now + ((now - start) / turns / 2) >= deadline
        end
      end

      # The length varies from turn to turn, so that no periodic cost can fall in step with the lead-in.
      #: (Array[WorkerProcess]) { (WorkerProcess, Float) -> void } -> void
      def turn(workers)
        stretch = 0.25 + (1.5 * @random.rand)
        workers.shuffle(random: @random).each do |worker|
          plan = @plans[worker]
          calls = plan[:lead_in].zero? ? 1 : (plan[:calls] * stretch).round
          @orders[worker] << calls
          yield worker, Clock.seconds { worker.slice(plan[:lead_in], calls) }
        end
      end

      #: (WorkerProcess, untyped, Integer) -> Hash[Symbol, untyped]
      def record(worker, report, warmup)
        check_jit(worker, report[:jit])
        columns = FIELDS.zip(report[:readings].each_slice(FIELDS.size).to_a.transpose).to_h #: untyped
        # Every process reads the same monotonic clock, so one origin keeps their order.
        @origin ||= columns[:at_us].first #: Integer?
        columns[:at_us] = columns[:at_us].map { |nanoseconds| (nanoseconds - @origin) / 1000 }
        { variant: worker.launch.name, warmup_slices: warmup, **report[:usage],
          slices: { calls: @orders[worker], **columns.select { |_, values| values.first } } }
      end

      #: (WorkerProcess, String?) -> void
      def check_jit(worker, jit)
        return if jit == @plans[worker][:jit]

        raise VariantFailure.new(worker.launch.name, "changed its JIT during the run, to #{jit || "none"}")
      end
    end
  end
end
