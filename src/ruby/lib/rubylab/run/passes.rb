# frozen_string_literal: true

module Rubylab
  module Run
    # The order in which trials get their rounds. The sizes of one benchmark are set against each other, so they go
    # in several passes. A slow minute of the machine then widens their intervals, and does not bend their curve.
    module Passes
      COUNT = 3

      # Each trial, as often as it has a pass, with the number of its passes that are left.
      #: (Array[Trial], Array[Definition::Benchmarks::Base]) -> Array[[Trial, Integer]]
      def self.of(trials, benchmarks)
        sized = benchmarks.select { |each| each.params.slice(*each.varied_parameters).values.any?(Numeric) }
        families = sized.to_h { |benchmark| [benchmark.name, benchmark.family] }
        trials.group_by { |trial| families[trial.benchmark] || trial }.values.flat_map do |own|
          (own.size > 1 ? COUNT : 1).downto(1).flat_map { |left| own.map { |trial| [trial, left] } }
        end #: Array[[Trial, Integer]]
      end
    end
  end
end
