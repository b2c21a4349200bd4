# frozen_string_literal: true

require "json"
require_relative "../errors"
require_relative "analysis"

module Rubylab
  module Notebook
    # Asks the Python package which benchmarks need more rounds. Run::FollowUp adds them.
    class Advisor
      # @rbs @flags: Array[String]
      # @rbs @gate: bool
      # @rbs @quick: bool

      # A gate may look at the verdicts this often, and each look is that many times as strict.
      LOOKS_OF_A_GATE = 4

      # `flags` say how the result will be judged. With `gate`, an inconclusive comparison needs more rounds. A
      # `quick` run is a gate whose first look comes as early as it can.
      #: (?Array[String], ?gate: bool, ?quick: bool) -> void
      def initialize(flags = [], gate: false, quick: false)
        @flags = flags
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
        return Analysis.start("advise") if Analysis.program

        raise Error, "`precision:` needs rubylab's Python package on PATH, since it judges when to stop"
      end

      # Called before the first round.
      #: () -> void
      def await = Analysis.await

      #: (String, Float, Float?) -> Array[Run::advice]
      def advise(path, seconds_left, precision)
        arguments = ["advise", File.expand_path(path), "--seconds=#{seconds_left}", *@flags]
        arguments << "--planned-looks=#{planned_looks}"
        arguments << "--precision=#{precision}" if precision
        JSON.parse(Analysis.call(arguments), symbolize_names: true)
      end
    end
  end
end
