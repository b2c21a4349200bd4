# frozen_string_literal: true

module Simulation
  # What a call costs, as a function of the calls before it. Its cost in a long run is known, and is the right answer.
  #
  # call_ns:      the cost of a warm call, apart from all that follows
  # cold_calls:   so many of the first take `cold_factor` times as long, and with a `jit` it compiles during them
  # objects:      allocated by each call. A minor collection comes every OBJECTS_PER_COLLECTION
  # young_calls:  so many of the first each take `faults` new pages
  # young_from:   that youth begins only after so many calls
  # young_gc:     collections come so many times as often during it
  # free_objects: the setup has left room for so many, before any collection
  # major_calls:  a major collection of `major_ns` comes once in so many
  # refill_ns:    after another process has had the core, its caches cost this much
  # refill_calls: that cost is spread over so many calls
  # slower_from:  after so many calls, each takes longer by the share `slower_by`, and no counter shows it
  # slice_noise:  slices differ by this share, for reasons that no counter shows
  # setup_seconds: from the start of the process to its first call
  Code = Struct.new(:call_ns, :cold_calls, :cold_factor, :jit, :objects, :young_calls, :faults, :major_calls, :major_ns,
                    :refill_ns, :refill_calls, :setup_seconds, :young_from, :young_gc, :free_objects,
                    :slower_from, :slower_by, :slice_noise, keyword_init: true) do
    def initialize(call_ns: 10_000, cold_calls: 0, cold_factor: 1, objects: 0, young_calls: 0, faults: 0,
                   major_calls: Float::INFINITY, major_ns: 0, refill_ns: 0, setup_seconds: 0.06, jit: nil,
                   young_from: 0, young_gc: 1, free_objects: 0, refill_calls: 1, slower_from: 0, slower_by: 0,
                   slice_noise: 0.03)
      super
    end

    def long_run_ns
      (call_ns * (1 + slower_by)) + (objects * NS_PER_COLLECTION / OBJECTS_PER_COLLECTION) + major_ns.fdiv(major_calls)
    end

    # What the caches have cost after so many calls of a slice.
    def refilled_ns(calls) = refill_ns * [calls.fdiv(refill_calls), 1].min

    # The totals after so many calls. `phase` is how far the setup has gone towards the next collections.
    def totals(calls, phase)
      young = (calls - young_from).clamp(0, young_calls)
      cold = [calls, cold_calls].min
      counts = collections(calls, young, phase).merge(page_faults: (young * faults).round, allocations: calls * objects)
      code_ns = call_ns * (calls + (cold * (cold_factor - 1)) + (slower_by * [calls - slower_from, 0].max))
      counts.merge(ns: code_ns + counts[:gc_ns] + (counts[:page_faults] * NS_PER_FAULT),
                   compiled: jit && (1000.0 * cold / cold_calls).round)
    end

    def collections(calls, young, phase)
      garbage = [(objects * (calls + (young * (young_gc - 1)))) - free_objects, 0].max
      minors = ((garbage / OBJECTS_PER_COLLECTION) + phase).floor
      majors = ((calls / major_calls.to_f) + phase).floor
      { gc_ns: (minors * NS_PER_COLLECTION) + (majors * major_ns), gc_runs: minors + majors, major_gc_runs: majors }
    end
  end

  OBJECTS_PER_COLLECTION = 20_000.0
  NS_PER_COLLECTION = 1_000_000.0
  NS_PER_FAULT = 2000
end
