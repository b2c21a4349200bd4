# frozen_string_literal: true

# A new way of measuring needs only the interface of Meters::Meter. No benchmark class has to know of it.
class MeterTest < Minitest::Test
  Meters = Rubylab::Run::Meters
  WholeProcess = Rubylab::Run::Records::WholeProcess

  # Counts the letters of each variant's name, and starts no process.
  class Letters < Meters::Meter
    def self.for(benchmark, _settings) = benchmark.kind == "code" ? new : nil

    def pilot(launch, _seed) = Meters::Pilot.new(launch, proof: nil)

    def round_cost(_pilots) = Meters::RoundCost.new(min_seconds: 0.0, usual_seconds: 0.0, nominal_seconds: 1.0)

    def round(launches, _plan, _slot)
      launches.map do |launch|
        WholeProcess.new(variant: launch.name, metrics: [WholeProcess::Metric.new("letters", "", launch.name.size)],
                         series: [])
      end
    end
  end

  def test_a_meter_of_ones_own_measures_an_ordinary_benchmark
    records = measure { |study| study.benchmark "x", code: "1" }
    rounds = records.select { |record| record["type"] == "round" }
    values = rounds.map { |round| round["processes"].map { |process| process.dig("metrics", 0, "value") } }

    assert_equal [[3, 5]] * 2, values
  end

  def test_a_benchmark_that_no_meter_takes_is_named
    error = assert_raises(Rubylab::Error) { measure { |study| study.command "x", "true" } }

    assert_includes error.message, "is a command benchmark"
  end

  private

  def measure
    study = Rubylab.study("letters") do |definition|
      %w[one three].each { |name| definition.variant name }
      yield definition
    end
    Dir.mktmpdir do |folder|
      path = File.join(folder, "result.json")
      Rubylab::Run::Runner.new(study, { rounds: 2 }, Rubylab::Support::Progress.new, meters: [Letters]).run(path)
      JSON.parse(File.read(path)).fetch("records")
    end
  end
end
