# frozen_string_literal: true

require "etc"
require_relative "../../definition/benchmarks/server"
require_relative "../../notes/servers"
require_relative "../../processes/parallel"
require_relative "../../processes/variant_failure"
require_relative "../../support/clock"
require_relative "../cores"
require_relative "../round_failure"
require_relative "../treatment_check"
require_relative "load/burst_sizing"
require_relative "load/driver"
require_relative "load/replies"
require_relative "load/running_server"
require_relative "load/scenario"
require_relative "load/server_figures"
require_relative "memory/leak_suspects"
require_relative "memory/memory_counter"
require_relative "memory/watched_server"
require_relative "meter"
require_relative "pace"
require_relative "pilot"
require_relative "round_cost"

module Rubylab
  module Run
    module Meters
      # Measures servers. A round boots one for each variant, and then loads them in turn in short bursts.
      class Servers < Meter
        # @rbs @benchmark: Definition::Benchmarks::Server
        # @rbs @settings: Definition::Settings
        # @rbs @paces: Hash[Array[String], Pace]
        # @rbs @suspects: LeakSuspects

        PILOT_ACTIONS = 10
        BURST_SECONDS = 0.06
        MIN_BURST_ACTIONS = 4
        MAX_BURST_ACTIONS = 100
        # A backlog must have time to build, or fixed-rate load would hide what it is there to show.
        FIXED_RATE_BURST_SECONDS = 1.0
        MIN_MEASURE_SECONDS = 2.0
        MIN_TURNS = 4
        MIN_BOOT_TIMEOUT = 1.0
        # Resetting, pinning and stopping one server.
        OVERHEAD_SECONDS = 0.05
        NOMINAL_SECONDS_PER_VARIANT = 8.0
        # The forum is steady after about 60 requests on the interpreter, and takes several hundred under YJIT.
        INTERPRETER_WARMUP_ACTIONS = 100
        JIT_WARMUP_ACTIONS = 600

        #: (Definition::Benchmarks::Base, Definition::Settings) -> Meter?
        def self.for(benchmark, settings)
          new(benchmark, settings) if benchmark.is_a?(Definition::Benchmarks::Server)
        end

        #: (Definition::Benchmarks::Server, Definition::Settings) -> void
        def initialize(benchmark, settings)
          super()
          # Only now, since it takes a third as long to load as the whole gem.
          require "net/http"
          @benchmark = benchmark
          @settings = settings
          @paces = Pace.by_variants
          @suspects = LeakSuspects.new(settings.budget_for(benchmark))
        end

        # Servers that are content with one core boot side by side, unless the boot is what is asked about.
        #: () -> Integer
        def starts_at_once = @benchmark.pin? && @benchmark.scenario ? Etc.nprocessors : 1

        #: (Toolchain::Launch, Integer) -> Pilot
        def pilot(launch, seed)
          TreatmentCheck.check_variables(launch)
          with_servers([launch], seed, prove: true) do |drivers|
            driver = drivers.fetch(0)
            seconds = pilot_burst(driver)
            figures = Load::ServerFigures.new(boot_seconds: driver.server.boot_seconds,
                                              action_seconds: seconds / PILOT_ACTIONS)
            # A failed request cuts the burst short, so the proof of equal requests is left to the rounds.
            input = seconds.positive? ? driver.fingerprint : ""
            driver.close
            proof = TreatmentCheck.proof_of_program(launch, driver.server.final_state)
            Pilot.new(launch, proof:, input:, figures:)
          end
        end

        #: (Array[Pilot]) -> RoundCost
        def round_cost(pilots)
          figures = pilots.map(&:figures) #: Array[Load::ServerFigures]
          boot_seconds = figures.map(&:boot_seconds).each_slice(starts_at_once).sum(0.0) { |batch| batch.max.to_f }
          action_seconds = figures.sum(0.0, &:action_seconds) #: Float
          sizing = Load::BurstSizing.new(warmup_actions: warmup_actions(pilots),
                                         burst_actions: burst_actions(action_seconds / pilots.size))
          warmup_seconds = action_seconds * sizing.warmup_actions.to_f
          preparation = boot_seconds + warmup_seconds + (OVERHEAD_SECONDS * pilots.size.to_f)
          measure = @benchmark.scenario ? [preparation, MIN_MEASURE_SECONDS * pilots.size].max : 0.0
          RoundCost.new(min_seconds: preparation, usual_seconds: preparation + measure,
                        nominal_seconds: NOMINAL_SECONDS_PER_VARIANT * pilots.size, sizing: sizing)
        end

        #: (Array[Toolchain::Launch], Records::Plan, Slot) -> Array[process]
        def round(launches, plan, slot)
          sizing = plan.sizing #: Load::BurstSizing
          pace = @paces[launches.map(&:name).sort]
          pace.round(slot.deadline) do
            with_servers(launches.shuffle(random: slot.random), slot.seed, prove: false) do |drivers|
              apply_load(drivers, sizing, slot.random, pace) if @benchmark.scenario
              check_traffic(launches, drivers)
              drivers.each { |driver| @suspects.note(driver.server.variant, driver.memory_readings) }
              drivers.map(&:record)
            end
          end
        end

        #: (Array[Toolchain::Launch]) -> Array[Records::MemoryCurve]
        def look_for_leaks(launches)
          @suspects.follow_up(launches) { |suspects| watching(suspects) { |servers| @suspects.watch(servers) } }
        end

        # Boots servers whose memory can be counted.
        #: [Outcome] (Array[Toolchain::Launch]) { (Array[WatchedServer]) -> Outcome } -> Outcome
        def watching(launches)
          with_servers(launches, @settings.seeds.fetch(0), prove: false, counter: MemoryCounter.new) do |drivers|
            yield watched(drivers)
          end
        end

        private

        #: (Array[Load::Driver]) -> Array[WatchedServer]
        def watched(drivers) = drivers.map { |driver| WatchedServer.new(driver, watch_warmup_actions) }

        # What a JIT compiles later is too little to pass for a leak, so a watch allows only for an interpreter's.
        #: () -> Integer
        def watch_warmup_actions = warmup_actions([])

        # The launches are in the study's order, so that each variant is held against the baseline.
        #: (Array[Toolchain::Launch], Array[Load::Driver]) -> void
        def check_traffic(launches, drivers)
          odd_one = drivers.find { |driver| driver.fingerprint != drivers.fetch(0).fingerprint }
          raise Processes::VariantFailure.new(odd_one.server.variant, Notes::Servers.unequal_requests) if odd_one

          by_variant = drivers.to_h { |driver| [driver.server.variant, driver] }.slice(*launches.map(&:name))
          by_variant.each { |variant, driver| Load::Replies.check_work(variant, driver.measured_requests) }
          Load::Replies.check_agreement(by_variant.transform_values(&:requests))
        end

        # Cores change speed each on its own, which only servers that share one can cancel.
        #: (Array[Load::RunningServer]) -> void
        def pin(servers)
          core = Cores.usable.last
          Cores.pin(servers.flat_map { |server| server.tree.pids }, [core]) if core
        end

        # For each client.
        #: (Array[Pilot]) -> Integer
        def warmup_actions(pilots)
          interpreted = pilots.all? { |pilot| pilot.launch.ruby.cruby? && pilot.jit.nil? }
          total = @benchmark.warmup_actions || (interpreted ? INTERPRETER_WARMUP_ACTIONS : JIT_WARMUP_ACTIONS)
          total.fdiv(@benchmark.clients).ceil
        end

        #: (Float) -> Integer
        def burst_actions(action_seconds)
          return MAX_BURST_ACTIONS if action_seconds.zero?

          (BURST_SECONDS / action_seconds).ceil.clamp(MIN_BURST_ACTIONS, MAX_BURST_ACTIONS)
        end

        # The seconds of a second burst, since the first loads code. Zero where it failed: the rounds will count that.
        #: (Load::Driver) -> Float
        def pilot_burst(driver)
          return 0.0 unless @benchmark.scenario

          driver.burst(PILOT_ACTIONS, paced: false)
          driver.start_measuring
          seconds = driver.burst(PILOT_ACTIONS, paced: false)
          Load::Replies.check_work(driver.server.variant, driver.measured_requests)
          seconds
        rescue RoundFailure
          0.0
        end

        #: (Array[Load::Driver], Load::BurstSizing, Random, Pace) -> void
        def apply_load(drivers, sizing, random, pace)
          (1..sizing.warmup_actions).each_slice(sizing.burst_actions) do |part|
            drivers.shuffle(random: random).each { |driver| driver.burst(part.size, paced: false) }
          end
          drivers.each(&:start_measuring)
          rate = @benchmark.rate
          actions = rate ? (FIXED_RATE_BURST_SECONDS * rate / @benchmark.clients).ceil : sizing.burst_actions
          min_seconds = rate ? 0.0 : [BURST_SECONDS * MIN_TURNS * drivers.size, @settings.budget_for(@benchmark)].min
          pace.take_turns(min_seconds) { drivers.shuffle(random: random).each { |driver| driver.burst(actions) } }
        end

        #: [Outcome] (Array[Toolchain::Launch], Integer, prove: bool, ?counter: MemoryCounter?) { (Array[Load::Driver]) -> Outcome } -> Outcome
        def with_servers(launches, seed, prove:, counter: nil)
          origin = Support::Clock.now
          scenario = @benchmark.scenario&.then { |source| Load::Scenario.new(source) }
          timeout = [@settings.timeout, MIN_BOOT_TIMEOUT].max
          servers = [] #: Array[Load::RunningServer]
          launches.each_slice(starts_at_once) do |batch|
            batch.each { |launch| servers << Load::RunningServer.new(launch, @benchmark, seed, prove:, counter:) }
            Processes::Parallel.map(servers.last(batch.size), batch.size) { |server| server.boot(timeout) }
          end
          pin(servers) if @benchmark.pin? && !prove
          drivers = servers.map { |server| Load::Driver.new(server, @benchmark, scenario, seed, origin) }
          yield drivers
        ensure
          drivers&.each(&:close)
          servers&.each(&:stop)
        end
      end
    end
  end
end
