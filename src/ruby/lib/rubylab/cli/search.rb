# frozen_string_literal: true

require_relative "../notebook/progress_bar"
require_relative "../run/known_pilots"
require_relative "../run/runner"
require_relative "../support/progress"
require_relative "../toolchain/launches"
require_relative "flags"
require_relative "study_file"
require_relative "variations"

module Rubylab
  module CLI
    # The short runs of one `rubylab bisect` or `rubylab history`, which chooses their revisions. A revision that was
    # measured lately, as the ends of a bisection always were, is neither copied nor piloted again.
    class Search
      # @rbs @options: options
      # @rbs @arguments: Array[String]
      # @rbs @progress: Support::Progress
      # @rbs @launches: Toolchain::Launches
      # @rbs @pilots: Run::KnownPilots
      # @rbs @file: StudyFile

      # For each revision and benchmark of quick code.
      SECONDS = 1.2
      # Both ends, with the revisions of the last few runs.
      KEPT_REVISIONS = 6

      #: (String, options, Array[String]) -> void
      def initialize(path, options, arguments)
        @options = options
        @arguments = arguments
        @progress = options[:quiet] ? Support::Progress.new : Notebook::ProgressBar.for_installs
        @launches = Toolchain::Launches.new(keep: KEPT_REVISIONS)
        @pilots = Run::KnownPilots.new
        @file = StudyFile.new(path, @progress, @launches)
      end

      # Measures for `effort` budgets, and returns Runner#inputs. With `any_value`, return values may differ.
      #: (against: String, benchmark: String?, effort: Integer, any_value: bool, output: String) -> Hash[String, String]
      def probe(against:, benchmark:, effort:, any_value:, output:)
        study = @file.study(Variations.new(@options.merge(against:), @arguments))
        study.keep_only(benchmark) if benchmark
        study.validate
        study.refuse_open_scale("a search")
        study.benchmarks.each(&:allow_other_values) if any_value
        runner = Run::Runner.new(study, settings(study, effort), @progress)
        runner.run(output, overwrite: true, launches: @launches, pilots: @pilots)
        runner.inputs
      ensure
        @pilots.keep_only(@launches.kept)
      end

      #: () -> void
      def close = @launches.close

      private

      # Servers, commands, applications and counts keep their own budgets, since each of their rounds takes long.
      #: (Definition::Study, Integer) -> options
      def settings(study, effort)
        given = Flags.settings(@options)
        budget = given[:budget] || (SECONDS * study.variants.size if study.quick?(given))
        budget ? given.merge(budget: budget * effort) : given
      end
    end
  end
end
