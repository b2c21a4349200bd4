# frozen_string_literal: true

module Simulation
  # A process that takes turns as a real one does.
  class Worker
    # Processes of one code differ by their memory's layout.
    PROCESS_NOISE = 0.015
    SECONDS_PER_ORDER = 0.00008

    attr_reader :variant

    def initialize(variant, code, machine, random)
      @variant = variant
      @code = code
      @machine = machine
      @random = random
      @luck = noise(PROCESS_NOISE)
      @phase = random.rand
      @calls = 0
    end

    def page_faults = totals[:page_faults]

    def slice(lead_in, calls)
      @machine.sleep(SECONDS_PER_ORDER)
      start = @machine.now
      gc_ns_at_start = totals[:gc_ns]
      run(lead_in, @code.refilled_ns(lead_in)) if lead_in.positive?
      before = totals
      own, stolen = run(calls, @code.refilled_ns(lead_in + calls) - @code.refilled_ns(lead_in))
      after = totals
      counts = %i[allocations gc_runs gc_ns].to_h { |name| [name, after[name] - before[name]] }
      times = { start_ns: start * 1e9, wall_ns: own + stolen, cpu_ns: own, stolen_ns: stolen,
                lead_in_gc_ns: before[:gc_ns] - gc_ns_at_start, elapsed_ns: (@machine.now - start) * 1e9 }
      after.merge(counts, times).values_at(*Rubylab::Worker::Stopwatch::FIELDS).map { |value| value&.round }
    end

    private

    def totals = @code.totals(@calls, @phase)

    def run(calls, extra_ns)
      before = totals[:ns]
      @calls += calls
      @machine.work((totals[:ns] - before + extra_ns) * @luck * noise(@code.slice_noise))
    end

    # Nearly normal, about one.
    def noise(deviation) = 1 + (deviation * 2 * (Array.new(3) { @random.rand }.sum - 1.5))
  end
end
