# frozen_string_literal: true

require_relative "base"
require_relative "../load/driver"
require_relative "../together"

module Rubylab
  module Meters
    # Measures servers. A round boots one for each variant, and then loads them in turn in short bursts.
    class Servers < Base
      PILOT_ACTIONS = 10
      BURST_SECONDS = 0.06
      # A backlog must have time to build, or fixed-rate load would hide what it is there to show.
      PACED_BURST_SECONDS = 1.0
      LEAST_MEASURE_SECONDS = 2.0
      LEAST_TURNS = 4
      # The forum is steady after about 60 requests on the interpreter, and takes several hundred under YJIT.
      WARMUP_ACTIONS = { interpreter: 100, compiler: 600 }.freeze #: Hash[Symbol, Integer]
      UNEQUAL_REQUESTS = "got other requests than the rest. Build paths and bodies from the scenario's own `rand` " \
                         "and `pick`, and put what the server hands out, such as a CSRF token, in `headers:`"

      # Servers that are content with one core boot side by side, unless the boot is what is asked about.
      #: () -> Integer
      def starts_at_once = @benchmark[:pin] && @benchmark[:scenario] ? Etc.nprocessors : 1

      #: (Toolchain::Launch, Integer) -> Pilot
      def pilot(launch, seed)
        with_servers([launch], seed, prove: true) do |(driver)|
          seconds = trial_burst(driver)
          figures = { boot_seconds: driver.server.boot_seconds, action_seconds: seconds / PILOT_ACTIONS }
          driver.close
          # A failed request cuts the burst short, so the proof of equal requests is left to the rounds.
          Pilot.new(launch, driver.server.final_state, input: seconds.positive? ? driver.fingerprint : "", output: nil,
                                                       figures: figures)
        end
      end

      #: (Array[Pilot], Float) -> Hash[Symbol, untyped]
      def plan(pilots, seconds)
        boots = pilots.map { |pilot| pilot.figures[:boot_seconds] }.each_slice(starts_at_once).sum(&:max)
        action = pilots.sum { |pilot| pilot.figures[:action_seconds] }
        warmup = warmup_actions(pilots)
        preparation = boots + (action * warmup) + (0.05 * pilots.size)
        measure = @benchmark[:scenario] ? [preparation, LEAST_MEASURE_SECONDS * pilots.size].max : 0
        { rounds: rounds_for(seconds, preparation + measure, nominal: 8.0 * pilots.size), least_seconds: preparation,
          warmup_actions: warmup,
          burst_actions: (BURST_SECONDS * pilots.size).fdiv(Float(action) + 1e-6).ceil.clamp(4, 100) }
      end

      #: (Array[Toolchain::Launch], untyped, seed: Integer, random: Random, deadline: Float) -> Array[untyped]
      def round(launches, plan, seed:, random:, deadline:)
        paced(launches, deadline) do |pace|
          with_servers(launches.shuffle(random: random), seed, prove: false) do |drivers|
            load(drivers, plan, random, pace) if @benchmark[:scenario]
            stray = drivers.find { |driver| driver.fingerprint != drivers.first.fingerprint }
            raise VariantFailure.new(stray.server.name, UNEQUAL_REQUESTS) if stray

            drivers.map(&:record)
          end
        end
      end

      private

      # Cores change speed each on its own, which only servers that share one can cancel.
      #: (Array[Load::RunningServer]) -> void
      def pin(servers)
        core = Machine.cores.last or return
        Machine.pin(servers.flat_map { |server| server.tree.pids }, core)
      end

      # For each client.
      #: (Array[Pilot]) -> Integer
      def warmup_actions(pilots)
        interpreted = pilots.all? { |pilot| pilot.launch.ruby.cruby? && pilot.proof&.to_h&.fetch(:jit).nil? }
        total = @benchmark[:warmup_actions] || WARMUP_ACTIONS.fetch(interpreted ? :interpreter : :compiler)
        total.fdiv(@benchmark[:clients]).ceil
      end

      # The seconds of a second burst, since the first loads code. Zero where it failed: the rounds will count that.
      #: (Load::Driver) -> Float
      def trial_burst(driver)
        return 0.0 unless @benchmark[:scenario]

        driver.burst(PILOT_ACTIONS, paced: false)
        driver.burst(PILOT_ACTIONS, paced: false)
      rescue RoundFailure
        0.0
      end

      #: (Array[Load::Driver], untyped, Random, Pace) -> void
      def load(drivers, plan, random, pace)
        actions = plan[:burst_actions]
        (1..plan[:warmup_actions]).each_slice(actions) do |part|
          drivers.shuffle(random: random).each { |driver| driver.burst(part.size, paced: false) }
        end
        drivers.each(&:start_measuring)
        actions = (PACED_BURST_SECONDS * @benchmark[:rate] / @benchmark[:clients]).ceil if @benchmark[:rate]
        least = @benchmark[:rate] ? 0 : LEAST_TURNS * BURST_SECONDS * drivers.size
        pace.take_turns(least) { drivers.shuffle(random: random).each { |driver| driver.burst(actions) } }
      end

      #: (Array[Toolchain::Launch], Integer, prove: bool) { (untyped) -> untyped } -> untyped
      def with_servers(launches, seed, prove:)
        origin = Clock.now
        scenario = @benchmark.scenario
        servers = [] #: Array[Load::RunningServer]
        launches.each_slice(starts_at_once) do |batch|
          batch.each { |launch| servers << Load::RunningServer.new(launch, @benchmark, seed, prove: prove) }
          Together.map(servers.last(batch.size), batch.size) { |server| server.boot([@settings.timeout, 1].max) }
        end
        pin(servers) if @benchmark[:pin] && !prove
        drivers = servers.map { |server| Load::Driver.new(server, @benchmark, scenario, seed, origin) }
        yield drivers
      ensure
        drivers&.each(&:close)
        servers&.each(&:stop)
      end
    end
  end
end
