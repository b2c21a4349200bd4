# frozen_string_literal: true

module Rubylab
  module Run
    # How long a run will take, which the user is told before its first round.
    class Forecast
      # @rbs @pilot_seconds: Float
      # @rbs @more_seconds: Float

      attr_reader :seconds #: Float

      #: (Array[Trial], Float, Definition::Settings) -> void
      def initialize(trials, pilot_seconds, settings)
        @pilot_seconds = pilot_seconds
        @seconds = pilot_seconds + trials.sum(0.0, &:planned_seconds)
        stretching = trials.select { |trial| trial.plan.elastic && settings.may_double? }
        @more_seconds = stretching.sum(0.0, &:planned_seconds)
      end

      # `max_time` is nil unless rounds may be added.
      #: (Float?) -> String
      def sentence(max_time)
        usual = "About #{seconds.ceil} s in all, of which the pilots took #{@pilot_seconds.round} s"
        return "#{usual}, or up to #{max_time.round} s if more rounds are needed" if max_time
        return usual if @more_seconds.zero?

        "#{usual}, or up to #{(seconds + @more_seconds).ceil} s if the code is slow to settle"
      end
    end
  end
end
