# frozen_string_literal: true

require_relative "records/problem"
require_relative "sizing"

module Rubylab
  module Run
    # A study in which each benchmark with a `scale:` has become one for each of its sizes.
    class SizedStudy
      # @rbs @open: Definition::Study
      # @rbs @settings: Definition::Settings
      # @rbs @progress: Support::Progress

      # They say why sizes were left out.
      attr_reader :problems #: Array[Records::Problem]

      #: (Definition::Study, Definition::Settings, Support::Progress) -> void
      def initialize(study, settings, progress)
        @open = study
        @settings = settings
        @progress = progress
        @problems = []
      end

      # A resumed run keeps the sizes that it had.
      #: (Array[Toolchain::Launch], _Advisor?, Resumption?) -> Definition::Study
      def choose(launches, advisor, resumption)
        return @open unless @open.benchmarks.any?(&:open_scale)

        sized = @open.benchmarks.flat_map do |benchmark|
          scale = benchmark.open_scale or next [benchmark]

          sizes = resumption ? resumption.sizes_of(benchmark, scale) : sizes_of(benchmark, scale, launches, advisor)
          sizes.map { |size| benchmark.at(size) }
        end
        @open.dup.tap { |study| study.benchmarks.replace(sized) }
      end

      private

      #: (Definition::Benchmarks::Base, Definition::Benchmarks::Scale, Array[Toolchain::Launch], _Advisor?) -> Array[Integer]
      def sizes_of(benchmark, scale, launches, advisor)
        @progress.say("Choosing sizes for #{benchmark.family}")
        sizing = Sizing.new(benchmark, scale, launches, @settings)
        sizes = sizing.sizes(advisor)
        sizing.note&.then { |note| problems << Records::Problem.new(note, benchmark: benchmark.at(sizes.max.to_i).name) }
        sizes
      end
    end
  end
end
