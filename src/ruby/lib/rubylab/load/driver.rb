# frozen_string_literal: true

require_relative "running_server"

module Rubylab
  module Load
    # The clients of one server for one round, and all that they saw. Bursts go by count and not by time, so that
    # every variant gets the very same requests.
    class Driver
      GAUGE_SECONDS = 0.5

      attr_reader :server #: RunningServer

      #: (RunningServer, Benchmarks::Server, Scenario?, Integer, Float) -> void
      def initialize(server, benchmark, scenario, seed, origin)
        @server = server
        @scenario = scenario
        @rate = benchmark[:rate] #: untyped
        @origin = origin
        @clients = Array.new(benchmark[:clients]) { Client.new(_1, seed, Client.connection(server.port, benchmark[:request_timeout])) } #: Array[Client]
        @requests = [] #: Array[untyped]
        @series = {} #: Hash[String, Array[untyped]]
        @gauged_at = -Float::INFINITY #: Float
        start_measuring
      end

      # All before this was warm-up.
      #: () -> void
      def start_measuring
        @warmup = @requests.size #: Integer
        @seconds = 0.0 #: Float
        @client_cpu = 0.0 #: Float
        @server_cpu = server.tree.cpu_seconds #: Float?
      end

      # Each client does `actions`. Returns the seconds that this took.
      #: (Integer, ?paced: bool) -> Float
      def burst(actions, paced: true)
        cpu = own_cpu
        start = Clock.now
        run_clients(actions, paced && @rate ? start : nil)
        seconds = Clock.now - start
        @seconds += paced && @rate ? [seconds, (actions * @clients.size).fdiv(@rate)].max : seconds
        @client_cpu += own_cpu - cpu
        @requests.concat(@clients.flat_map(&:drain).sort)
        gauge if Clock.now - @gauged_at > GAUGE_SECONDS
        seconds
      end

      #: () -> void
      def gauge
        @gauged_at = Clock.now
        { "memory" => server.tree.memory, **server.gauges }.compact.each do |name, value|
          @series[name] = [*@series[name], [microseconds(@gauged_at - @origin), value]]
        end
      end

      #: () -> String
      def fingerprint = Digest::SHA256.hexdigest(@clients.map(&:fingerprint).join)[0, 16].to_s

      #: () -> Hash[Symbol, untyped]
      def record
        gauge
        series = @series.map do |name, points|
          { name: name, unit: name == "memory" ? "B" : "", at_us: points.map(&:first), values: points.map(&:last) }
        end
        { variant: server.name, metrics: metrics, series: series, **(@scenario ? load_record : {}) }
      end

      #: () -> void
      def close = @clients.each(&:close)

      private

      #: () -> Float
      def own_cpu = Process.clock_gettime(Process::CLOCK_PROCESS_CPUTIME_ID).to_f

      #: (Float) -> Integer
      def microseconds(seconds) = (seconds * 1e6).round.to_i

      #: (Integer, Float?) -> void
      def run_clients(actions, paced_from)
        threads = @clients.map { |client| Thread.new { drive(client, actions, paced_from) } }
        threads.each(&:join)
      rescue RoundFailure => e
        raise RoundFailure.new(server.name, e.message)
      ensure
        threads&.each(&:kill)
      end

      #: (Client, Integer, untyped) -> void
      def drive(client, actions, paced_from)
        Thread.current.report_on_exception = false
        scenario = @scenario or return
        actions.times do |done|
          client.act(scenario, paced_from && (paced_from + ((done * @clients.size) + client.client).fdiv(@rate)))
        end
      end

      #: () -> Array[untyped]
      def metrics
        memory = @series["memory"]&.last&.last
        [{ name: "boot_time", unit: "s", value: server.boot_seconds },
         memory && { name: "memory", unit: "B", value: memory }].compact
      end

      #: () -> Hash[Symbol, untyped]
      def load_record
        starts, latencies, statuses, clients = @requests.transpose
        raise Error, "the scenario's actions sent no request" if @requests.size == @warmup

        { fingerprint: fingerprint, warmup_requests: @warmup, load_seconds: @seconds, rate: @rate,
          client_cpu_seconds: @client_cpu, server_cpu_seconds: server.tree.cpu_seconds&.-(@server_cpu.to_f),
          requests: { at_us: starts.to_a.map { microseconds(_1 - @origin) }, status: statuses, client: clients,
                      latency_us: latencies.to_a.map { microseconds(_1) } } }
      end
    end
  end
end
