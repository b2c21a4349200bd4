# frozen_string_literal: true

require_relative "../notes/study"
require_relative "../support/clock"
require_relative "records/problem"

module Rubylab
  module Run
    # Adds rounds after the planned ones, for as long as an advisor asks for them and the time allows. The advisor is
    # the Python package: it does the statistics, and this only does what it is told.
    class FollowUp
      # @rbs @advisor: _Advisor
      # @rbs @deadline: Float
      # @rbs @max_time: Float
      # @rbs @settings: Definition::Settings

      #: (_Advisor, Definition::Settings, started_at: Float, max_time: Float) -> void
      def initialize(advisor, settings, started_at:, max_time:)
        @advisor = advisor
        @deadline = started_at + max_time
        @max_time = max_time
        @settings = settings
      end

      # Looks at the result so far, and yields the records that follow from that. Returns the trials that have more
      # rounds to do. `trials` are in the order of the study's benchmarks.
      #: (String, Array[Trial]) { (Support::Value) -> void } -> Array[Trial]
      def look(path, trials)
        advice = @advisor.advise(path, [@deadline - Support::Clock.now, 0.0].max, @settings.precision)
        open = advice.select { |each| trials.fetch(each[:benchmark]).measurable? }
        extended = open.select { |each| each[:rounds].positive? }.map do |each|
          trial = trials.fetch(each[:benchmark])
          yield trial.add_rounds(each[:rounds], seconds_per_round: each[:seconds_per_round].to_f,
                                                planned_looks: @advisor.planned_looks)
          trial
        end
        return extended if extended.any?

        note = Notes::Study.out_of_time(max_time: @max_time)
        open.each { |each| yield Records::Problem.new(note, benchmark: trials.fetch(each[:benchmark]).benchmark) }
        []
      end
    end
  end
end
