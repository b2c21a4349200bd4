# frozen_string_literal: true

require_relative "run"

module Simulation
  PLAIN = Code.new
  # Code that takes pages in its first calls, and whose slices hardly differ after that.
  EVEN = { young_calls: 100, faults: 10, slice_noise: 0.005 }.freeze
  # The arguments of Run, by what is hard about them.
  CASES = {
    "quiet code" => [PLAIN, Code.new(call_ns: 10_500)],
    "a busy neighbour" => [PLAIN, Code.new(call_ns: 10_500), { busy: true }],
    "a JIT that finishes late" => [PLAIN, Code.new(call_ns: 4000, jit: "yjit", cold_calls: 6000, cold_factor: 3)],
    "a JIT with little to gain" => [PLAIN, Code.new(jit: "yjit", cold_calls: 15_000, cold_factor: 1.06)],
    "a cache that fills" => [PLAIN, Code.new(cold_calls: 4000, cold_factor: 1.4)],
    "a cache that fills on both sides" => [Code.new(cold_calls: 2000, cold_factor: 4),
                                           Code.new(cold_calls: 2200, cold_factor: 4.2, call_ns: 9000)],
    "a heap that grows" => [Code.new(objects: 20), Code.new(objects: 20, young_calls: 12_000, faults: 2)],
    "a heap that grows for long" => [Code.new(objects: 20), Code.new(objects: 40, young_calls: 30_000, faults: 1)],
    "a heap that grows late" => [Code.new(objects: 20),
                                 Code.new(objects: 20, young_from: 8000, young_calls: 12_000, faults: 2)],
    "a small heap that collects often" => [Code.new(objects: 20),
                                           Code.new(objects: 20, young_calls: 12_000, young_gc: 1.8)],
    "room left by the setup" => [PLAIN, Code.new(objects: 20, free_objects: 400_000)],
    "a slow setup on a short budget" => [Code.new(setup_seconds: 0.2),
                                         Code.new(setup_seconds: 0.2, objects: 20, young_calls: 4000, faults: 2),
                                         { budget: 2.5 }],
    "a little garbage" => [PLAIN, Code.new(call_ns: 200, objects: 1)],
    "rare major collections" => [Code.new(objects: 20), Code.new(objects: 20, major_calls: 15_000, major_ns: 3e7)],
    "a small patch" => [Code.new(**EVEN), Code.new(**EVEN, call_ns: 10_100)],
    "a large working set" => [Code.new(call_ns: 50_000), Code.new(call_ns: 50_000, refill_ns: 150_000)],
    "a heap that is refilled" => [Code.new(objects: 2), Code.new(objects: 20, refill_ns: 150_000, refill_calls: 60)],
    "slow calls" => [Code.new(call_ns: 4e7), Code.new(call_ns: 5e7, cold_calls: 2, cold_factor: 1.5)],
    "a slow setup" => [Code.new(setup_seconds: 0.5), Code.new(setup_seconds: 0.5, call_ns: 11_000), { busy: true }],
    "a short budget" => [Code.new(objects: 20), Code.new(objects: 20, young_calls: 3000, faults: 2), { budget: 2.0 }]
  }.freeze

  def self.runs(name, seeds)
    baseline, candidate, options = CASES.fetch(name)
    seeds.map { |seed| Run.new(baseline, candidate, seed:, budget: 10.0, **options.to_h) }
  end
end
