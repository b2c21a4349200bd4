# frozen_string_literal: true

require "digest"
require "timeout"
require_relative "../../../errors"
require_relative "../../../support/clock"
require_relative "../../records/traffic"
require_relative "../../records/whole_process"
require_relative "client"

module Rubylab
  module Run
    module Meters
      module Load
        # The clients of one server for one round, and all that they saw. Bursts go by count and not by time, so that
        # every variant gets the very same requests.
        class Driver
          # @rbs @scenario: Scenario?
          # @rbs @rate: Float?
          # @rbs @origin: Float
          # @rbs @clients: Array[Client]
          # @rbs @gauges: Hash[String, Array[[Integer, number]]]
          # @rbs @gauged_at: Float
          # @rbs @warmup_requests: Integer
          # @rbs @seconds: Float
          # @rbs @client_cpu: Float
          # @rbs @server_cpu_before: Float?

          GAUGE_SECONDS = 0.5
          # How often we look for a reply that is overdue.
          WATCH_SECONDS = 0.25

          attr_reader :server #: RunningServer
          attr_reader :requests #: Array[Request]

          # `origin` is the start of the round, from which all times count.
          #: (RunningServer, Definition::Benchmarks::Server, Scenario?, Integer, Float) -> void
          def initialize(server, benchmark, scenario, seed, origin)
            @server = server
            @scenario = scenario
            @rate = benchmark.rate
            @origin = origin
            @clients = Array.new(benchmark.clients) do |number|
              Client.new(server.variant, number, seed, Client.connection(server.port, benchmark.request_timeout))
            end
            @requests = []
            @gauges = Hash.new { |gauges, name| gauges[name] = [] }
            @gauged_at = -Float::INFINITY
            start_measuring
          end

          # All before this was warm-up.
          #: () -> void
          def start_measuring
            @warmup_requests = @requests.size
            @seconds = 0.0
            @client_cpu = 0.0
            @server_cpu_before = server.tree.cpu_seconds
          end

          # Each client does `actions`, at the benchmark's rate if it has one and `paced` is set.
          # Returns the seconds that this took.
          #: (Integer, ?paced: bool) -> Float
          def burst(actions, paced: true)
            rate = @rate if paced
            cpu_before = own_cpu
            start = Support::Clock.now
            run_clients(actions, start, rate)
            seconds = Support::Clock.now - start
            scheduled_seconds = rate ? actions * @clients.size / rate : 0.0
            @seconds += [seconds, scheduled_seconds].max
            @client_cpu += own_cpu - cpu_before
            @requests.concat(@clients.flat_map(&:take_requests).sort_by(&:start))
            read_gauges if Support::Clock.now - @gauged_at > GAUGE_SECONDS
            seconds
          end

          #: () -> Array[Request]
          def measured_requests = requests.drop(@warmup_requests)

          # About twice a second.
          #: () -> Array[Integer]
          def memory_readings = @gauges.fetch("memory", []).map { |_, bytes| bytes.to_i }

          #: () -> String
          def fingerprint = Digest::SHA256.hexdigest(@clients.map(&:fingerprint).join)[0, 16].to_s

          #: () -> Records::WholeProcess
          def record
            read_gauges
            series = @gauges.map do |name, points|
              unit = name == "memory" ? "B" : ""
              Records::WholeProcess::Series.new(name, unit, points.map(&:last), at_us: points.map(&:first))
            end
            Records::WholeProcess.new(variant: server.variant, metrics:, series:, traffic: @scenario && traffic)
          end

          #: () -> void
          def close = @clients.each(&:close)

          private

          #: () -> Float
          def own_cpu = Process.clock_gettime(Process::CLOCK_PROCESS_CPUTIME_ID).to_f

          #: (Float) -> Integer
          def microseconds(seconds) = (seconds * 1e6).round.to_i

          #: () -> void
          def read_gauges
            @gauged_at = Support::Clock.now
            memory = { "memory" => server.tree.memory } #: Hash[String, number?]
            memory.merge(server.gauges).each do |name, value|
              @gauges[name] << [microseconds(@gauged_at - @origin), value] if value
            end
          end

          #: (Integer, Float, Float?) -> void
          def run_clients(actions, start, rate)
            threads = @clients.map { |client| Thread.new { drive(client, actions, start, rate) } }
            threads.each { |thread| stop_overdue(threads) until thread.join(WATCH_SECONDS) }
          ensure
            threads&.each(&:kill)
          end

          #: (Array[Thread]) -> void
          def stop_overdue(threads)
            @clients.zip(threads) { |client, thread| thread&.raise(Timeout::Error) if client.overdue? }
          end

          # At a fixed rate the clients' actions fall due in turn.
          #: (Client, Integer, Float, Float?) -> void
          def drive(client, actions, start, rate)
            Thread.current.report_on_exception = false
            scenario = @scenario
            return unless scenario

            actions.times do |done|
              earlier_actions = (done * @clients.size) + client.client
              client.act(scenario, rate && (start + (earlier_actions.to_f / rate)))
            end
          end

          #: () -> Array[Records::WholeProcess::Metric]
          def metrics
            metrics = [Records::WholeProcess::Metric.new("boot_time", "s", server.boot_seconds)]
            _, memory = @gauges.fetch("memory", nil)&.last
            metrics << Records::WholeProcess::Metric.new("memory", "B", memory) if memory
            resident = server.tree.resident_memory
            metrics << Records::WholeProcess::Metric.new("resident_memory", "B", resident) if resident
            metrics
          end

          #: () -> Records::Traffic
          def traffic
            raise Error, "the scenario's actions sent no request" if @requests.size == @warmup_requests

            requests = { at_us: @requests.map { |request| microseconds(request.start - @origin) },
                         latency_us: @requests.map { |request| microseconds(request.seconds) },
                         status: @requests.map(&:status), client: @requests.map(&:client) }
            server_cpu = server.tree.cpu_seconds
            Records::Traffic.new(requests:, warmup_requests: @warmup_requests, fingerprint:, load_seconds: @seconds,
                                 rate: @rate, client_cpu_seconds: @client_cpu,
                                 server_cpu_seconds: server_cpu && (server_cpu - @server_cpu_before.to_f))
          end
        end
      end
    end
  end
end
