# frozen_string_literal: true

require_relative "../errors"
require_relative "analysis"

module Rubylab
  module Notebook
    # Asks the Python package which benchmarks need more rounds, and a scale more sizes. Run::FollowUp and
    # Run::Sizing add them.
    class Advisor
      # @rbs @judging: options
      # @rbs @gate: bool
      # @rbs @quick: bool

      # A gate may look at the verdicts this often, and each look is that many times as strict.
      LOOKS_OF_A_GATE = 4

      # `judging` says how the result will be judged. With `gate`, an inconclusive comparison needs more rounds. A
      # `quick` run is a gate whose first look comes as early as it can.
      #: (?options, ?gate: bool, ?quick: bool) -> void
      def initialize(judging = {}, gate: false, quick: false)
        @judging = judging
        @gate = gate || quick
        @quick = quick
      end

      #: () -> bool
      def quick? = @quick

      #: () -> bool
      def gate? = @gate

      #: () -> Integer
      def planned_looks = gate? ? LOOKS_OF_A_GATE : 1

      # Called before measuring.
      #: () -> void
      def validate
        return Analysis.prepare if Analysis.available?

        raise Error, "`precision:` needs rubylab's Python package on PATH, since it judges when to stop"
      end

      # Called before the first round.
      #: () -> void
      def await = Analysis.await

      #: (String, Float, Float?) -> Array[Run::advice]
      def advise(path, seconds_left, precision)
        Analysis.call("advise", path: File.expand_path(path), seconds_left:, precision:, planned_looks:,
                                judging: @judging)
      end

      # Without the Python package, a scale is measured at its round sizes alone.
      #: (Array[Integer], Array[Run::look]) -> Run::size_advice
      def advise_sizes(sizes, looks)
        Analysis.available? ? Analysis.call("advise_sizes", sizes:, looks:, judging: @judging) : { sizes: }
      end
    end
  end
end
