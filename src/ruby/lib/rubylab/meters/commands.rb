# frozen_string_literal: true

require_relative "base"
require_relative "outside_process"

module Rubylab
  module Meters
    # Measures whole processes. A round runs each variant's command once, in random order.
    class Commands < Base
      #: (Toolchain::Launch, Integer) -> Pilot
      def pilot(launch, seed)
        execute(launch, seed, prove: true) do |process, output, figures|
          metrics(process, output, figures)
          Pilot.new(launch, process.state, input: "", output: checked(process, output), figures: figures.slice(:time))
        end
      end

      #: (Array[Pilot], Float) -> Hash[Symbol, untyped]
      def plan(pilots, seconds)
        round = pilots.sum { |pilot| pilot.figures[:time] + 0.002 }
        { rounds: rounds_for(seconds, round, nominal: 0.5 * pilots.size), least_seconds: round }
      end

      #: (Array[Toolchain::Launch], untyped, seed: Integer, random: Random, deadline: Float) -> Array[untyped]
      def round(launches, _plan, seed:, random:, deadline:) # rubocop:disable Lint/UnusedMethodArgument
        launches.shuffle(random: random).map do |launch|
          execute(launch, seed, prove: false) do |process, output, figures|
            { variant: launch.name, metrics: metrics(process, output, figures), series: history(output) }
          end
        end
      end

      private

      #: (Toolchain::Launch, Integer, prove: bool) { (OutsideProcess, String, untyped) -> untyped } -> untyped
      def execute(launch, seed, prove:)
        process = OutsideProcess.new(launch, @benchmark.variables(seed), prove: prove)
        cpu = children_cpu
        start = Clock.now
        process.start(@benchmark.work_for(launch.variant))
        status = Children.wait(process.pid, @settings.timeout)
        figures = { time: Clock.now - start, cpu_time: children_cpu - cpu }
        unless status
          raise process.failure("hangs: its command was not done in #{@settings.timeout} s; raise `timeout:`")
        end
        raise process.failure("failed: its command #{Children.describe(status)}") unless status.success?

        yield process, Text.utf8(File.binread(process.stdout)), figures
      ensure
        process&.stop
      end

      #: () -> Float
      def children_cpu = Process.times.then { |times| times.cutime + times.cstime }

      # The first metric is the one that is compared by default.
      #: (OutsideProcess, String, untyped) -> Array[untyped]
      def metrics(process, output, figures)
        memory = process.reports.filter_map { |report| report[:peak_memory] }.max
        [own_metric(process, output), *figures.map { |name, value| { name: name, unit: "s", value: value } },
         memory && { name: "peak_memory", unit: "B", value: memory }].compact
      end

      #: (OutsideProcess, String) -> untyped
      def own_metric(process, output)
        metric = @benchmark.metric or return
        text = extract(process, output, metric[:pattern])
        value = Float(text, exception: false)
        unless value&.finite?
          raise process.failure("printed #{text.inspect} as its #{metric[:name]}, which is no number")
        end

        { name: metric[:name], unit: metric[:unit], better: metric[:better].to_s, value: value }
      end

      # The metric's course within the process, where the program prints it.
      #: (String) -> Array[untyped]
      def history(output)
        pattern = @benchmark.metric&.[](:history) or return []
        values = output.scan(pattern).flatten.filter_map { |text| Float(text, exception: false) }
        values.empty? ? [] : [{ **@benchmark.metric.slice(:name, :unit), values: values }]
      end

      #: (OutsideProcess, String) -> String?
      def checked(process, output)
        check = @benchmark.check
        check.is_a?(Regexp) ? extract(process, output, check) : (output if check)
      end

      #: (OutsideProcess, String, Regexp) -> String
      def extract(process, output, pattern)
        match = pattern.match(output) or raise process.failure("printed nothing that matches #{pattern.inspect}")
        (match[1] || match[0]).to_s
      end
    end
  end
end
