# frozen_string_literal: true

require_relative "../../definition/benchmarks/command"
require_relative "../../notes/failures"
require_relative "../../processes/children"
require_relative "../../processes/variant_failure"
require_relative "../../support/clock"
require_relative "../../support/value"
require_relative "../../text"
require_relative "../parameter_check"
require_relative "../records/whole_process"
require_relative "../treatment_check"
require_relative "meter"
require_relative "pilot"
require_relative "round_cost"

module Rubylab
  module Run
    module Meters
      # Times whole processes. A round runs each variant's command once, in random order.
      class Commands < Meter
        # @rbs @benchmark: Definition::Benchmarks::Command
        # @rbs @settings: Definition::Settings

        # What we spend on each process beyond its own time.
        OVERHEAD_SECONDS = 0.002
        NOMINAL_SECONDS_PER_VARIANT = 0.5

        # The seconds from a command's start to its exit.
        class Timing < Support::Value
          attr_reader :time, :cpu_time #: Float
        end

        #: (Definition::Benchmarks::Base, Definition::Settings) -> Meter?
        def self.for(benchmark, settings)
          new(benchmark, settings) if benchmark.is_a?(Definition::Benchmarks::Command)
        end

        #: (Definition::Benchmarks::Command, Definition::Settings) -> void
        def initialize(benchmark, settings)
          super()
          @benchmark = benchmark
          @settings = settings
        end

        #: (Toolchain::Launch, Integer) -> Pilot
        def pilot(launch, seed)
          TreatmentCheck.check_variables(launch)
          execute(launch, seed, prove: true) do |process, output, timing|
            # Read for its failure: a metric that is not printed should show before any round.
            printed_metric(process, output)
            checked = checked_part(process, output)
            proof = TreatmentCheck.proof_of_program(launch, process.state)
            ParameterCheck.call(@benchmark, launch, process.state)
            Pilot.new(launch, proof:, output: checked, figures: timing)
          end
        end

        #: (Array[Pilot]) -> RoundCost
        def round_cost(pilots)
          seconds = pilots.sum(0.0) do |pilot|
            timing = pilot.figures #: Timing
            timing.time + OVERHEAD_SECONDS
          end
          RoundCost.new(min_seconds: seconds, usual_seconds: seconds,
                        nominal_seconds: NOMINAL_SECONDS_PER_VARIANT * pilots.size)
        end

        #: (Array[Toolchain::Launch], Records::Plan, Slot) -> Array[process]
        def round(launches, _plan, slot)
          launches.shuffle(random: slot.random).map do |launch|
            execute(launch, slot.seed, prove: false) do |process, output, timing|
              Records::WholeProcess.new(variant: launch.name, metrics: metrics(process, output, timing),
                                        series: history(output))
            end
          end
        end

        private

        #: [Outcome] (Toolchain::Launch, Integer, prove: bool) { (Processes::OutsideProcess, String, Timing) -> Outcome } -> Outcome
        def execute(launch, seed, prove:)
          process = launch.outside_process(@benchmark.variables(seed), prove: prove)
          command = launch.command(@benchmark.work_for(launch.variant))
          folder = launch.working_folder
          cpu_before = children_cpu
          start = Support::Clock.now
          process.start(command, chdir: folder)
          status = Processes::Children.wait(process.pid, @settings.timeout)
          timing = Timing.new(time: Support::Clock.now - start, cpu_time: children_cpu - cpu_before)
          check_exit(process, status)
          yield process, Text.utf8(File.binread(process.stdout)), timing
        ensure
          process&.stop
        end

        # `status` is nil if the command is still running.
        #: (Processes::OutsideProcess, Process::Status?) -> void
        def check_exit(process, status)
          return if status&.success?
          raise failure(process, Notes::Failures.command_failed(status: status, log: process.log)) if status

          raise failure(process, Notes::Failures.command_hang(seconds: @settings.timeout, log: process.log))
        end

        #: (Processes::OutsideProcess, Notes::Note) -> Processes::VariantFailure
        def failure(process, note) = Processes::VariantFailure.new(process.variant, note)

        #: () -> Float
        def children_cpu
          times = Process.times
          times.cutime + times.cstime
        end

        # The first metric is the one that is compared by default.
        #: (Processes::OutsideProcess, String, Timing) -> Array[Records::WholeProcess::Metric]
        def metrics(process, output, timing)
          metric = Records::WholeProcess::Metric
          times = [metric.new("time", "s", timing.time), metric.new("cpu_time", "s", timing.cpu_time)]
          memory = process.peak_memory
          [printed_metric(process, output), *times, memory && metric.new("peak_memory", "B", memory)].compact
        end

        #: (Processes::OutsideProcess, String) -> Records::WholeProcess::Metric?
        def printed_metric(process, output)
          metric = @benchmark.metric
          return unless metric

          text = extract(process, output, metric.pattern)
          value = Float(text, exception: false)
          unless value&.finite?
            note = Notes::Failures.metric_not_a_number(metric: metric.name, text: Text.printable(text),
                                                       log: process.log)
            raise failure(process, note)
          end

          Records::WholeProcess::Metric.new(metric.name, metric.unit, value, better: metric.better)
        end

        # The metric's course within the process, where the program prints it.
        #: (String) -> Array[Records::WholeProcess::Series]
        def history(output)
          metric = @benchmark.metric
          pattern = metric&.history
          return [] unless metric && pattern

          values = output.scan(pattern).flatten.filter_map { |text| Float(text, exception: false) }
          values.empty? ? [] : [Records::WholeProcess::Series.new(metric.name, metric.unit, values)]
        end

        #: (Processes::OutsideProcess, String) -> String?
        def checked_part(process, output)
          check = @benchmark.check
          return extract(process, output, check) if check.is_a?(Regexp)

          output if check
        end

        #: (Processes::OutsideProcess, String, Regexp) -> String
        def extract(process, output, pattern)
          match = pattern.match(output)
          return (match[1] || match[0]).to_s if match

          raise failure(process, Notes::Failures.pattern_not_found(pattern: pattern.inspect, log: process.log))
        end
      end
    end
  end
end
