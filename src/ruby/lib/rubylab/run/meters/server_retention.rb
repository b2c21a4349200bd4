# frozen_string_literal: true

require_relative "../../definition/benchmarks/server"
require_relative "../../errors"
require_relative "memory/memory_counter"
require_relative "memory/memory_watch"
require_relative "memory/watched_server"
require_relative "round_cost"
require_relative "servers"

module Rubylab
  module Run
    module Meters
      # Measures what each request leaves behind in a server and its workers, as Retention does for Ruby code.
      class ServerRetention < Servers
        # Each client does about so many actions, if the budget is open.
        WANTED_ACTIONS = 400

        #: (Definition::Benchmarks::Base, Definition::Settings) -> Meter?
        def self.for(benchmark, settings)
          return unless settings.metric?("retained_bytes") && benchmark.is_a?(Definition::Benchmarks::Server)
          raise Error, "retained_bytes is per request, and #{benchmark} has no scenario" unless benchmark.scenario

          new(benchmark, settings)
        end

        #: (Toolchain::Launch, Integer) -> Pilot
        def pilot(launch, seed)
          # This raises, before any time is spent, where memory cannot be counted.
          MemoryCounter.new.variables(launch)
          super
        end

        #: (Array[Pilot]) -> RoundCost
        def round_cost(pilots)
          figures = pilots.map(&:figures) #: Array[Load::ServerFigures]
          boot = figures.sum(0.0, &:boot_seconds) #: Float
          action = figures.sum(0.0, &:action_seconds) #: Float
          least = [WatchedServer::WARMUPS_PER_WATCH * watch_warmup_actions, MemoryWatch::MIN_CALLS].max
          usual = boot + ([WANTED_ACTIONS, least].max * action)
          RoundCost.new(min_seconds: boot + (least * action), usual_seconds: usual,
                        nominal_seconds: usual, few_and_long: true)
        end

        #: (Array[Toolchain::Launch], Records::Plan, Slot) -> Array[process]
        def round(launches, _plan, slot)
          with_servers(launches, slot.seed, prove: false, counter: MemoryCounter.new) do |drivers|
            servers = watched(drivers)
            curves = MemoryWatch.new(servers).run(slot.deadline)
            # A server that had gained its share of memory got only the first of the requests.
            check_traffic(launches, drivers) if servers.uniq(&:calls).one?
            curves
          end
        end
      end
    end
  end
end
