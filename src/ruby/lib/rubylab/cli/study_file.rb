# frozen_string_literal: true

require_relative "../../rubylab"
require_relative "../definition/settings"
require_relative "../errors"
require_relative "../processes/failure_report"
require_relative "../study"
require_relative "../toolchain/launches"
require_relative "../worker/probe"
require_relative "file_kind"
require_relative "script_study"
require_relative "study_watch"

module Rubylab
  module CLI
    # Finds the study in a file that was named on the command line.
    class StudyFile
      # @rbs @path: String
      # @rbs @progress: Support::Progress
      # @rbs @launches: Toolchain::Launches
      # @rbs @loaded: Study?
      # @rbs @own_variants: Hash[Study, Array[Definition::Variant]]

      # Put on a study while its file loads. The command does the running and the saving, so a file that ends in
      # `study.run.save(...)` for a notebook's sake is measured once, with the settings that it gave to `run`.
      # @rbs module-self: Study
      module Deferred
        # Answers whatever a file does with its result.
        class NoResult
          #: (*Object) -> NoResult
          def save(*) = self
          alias plot save
          alias report save
          alias why save
          alias profile save
          alias flame_graph save
          alias heat_map save

          #: () -> String
          def to_s = ""
          alias path to_s
          alias to_html to_s

          #: (*Object) -> Array[json_object]
          def comparisons(*) = []
          alias findings comparisons
          alias allocations comparisons

          #: () -> bool
          def valid? = true
        end

        #: (**untyped) -> NoResult
        def run(**options)
          settings.merge!(Definition::Settings.new(options.except(:to, :resume, :overwrite, :progress, :profile)).to_h)
          NoResult.new
        end

        #: () -> NoResult
        def run_until_settled = NoResult.new
      end

      # A script is run once to list its reports, with these `launches`.
      #: (String, Support::Progress, ?Toolchain::Launches) -> void
      def initialize(path, progress, launches = Toolchain::Launches.new)
        @path = path
        @progress = progress
        @launches = launches
        @loaded = nil
        @own_variants = {}
      end

      # A study's file is loaded once, however often it is asked for with other variations.
      #: (Variations) -> Study
      def study(variations)
        loaded = @loaded
        return with_variations(loaded, variations) if loaded

        kind = FileKind.new(@path)
        return ScriptStudy.new(@path, kind, variations).study(@progress, @launches) if kind.tools.any?
        raise Error, "the arguments after -- are for a script, not a study" if variations.arguments.any?

        (@loaded = load_study(variations)).dup
      end

      private

      #: (Study, Variations) -> Study
      def with_variations(loaded, variations)
        study = loaded.dup
        study.variants.replace(@own_variants.fetch(loaded))
        variations.apply(study, @path)
        study
      end

      #: (Variations) -> Study
      def load_study(variations)
        found = nil #: Study?
        files_used = StudyWatch.files_used(@path, variations) do
          found = last_study(@path) do |study|
            @own_variants[study] = study.variants.dup
            variations.apply(study, @path) if variations.any?
          end
        end
        raise Error, "#{@path} defines no study; it needs Rubylab.study or Rubylab.compare" unless found

        found.file = File.realpath(@path)
        found.files_used = files_used
        found
      end

      # Yields each study as it is defined.
      #: (String) { (Study) -> void } -> Study?
      def last_study(path, &on_study)
        studies = [] #: Array[Study]
        Study::LISTENERS << on_study
        Study::LISTENERS << ->(study) { studies << study.extend(Deferred) }
        load File.expand_path(path)
        studies.last
      rescue Error => e
        line = e.backtrace_locations&.find { |frame| frame.path == File.expand_path(path) }&.lineno
        raise Error, "#{path}#{":#{line}" if line}: #{e.message}"
      rescue ScriptError, StandardError, SystemExit, SystemStackError => e
        raise Error, "#{path} raised #{Processes::FailureReport.describe(Worker::Probe.causes(e), [])}"
      ensure
        Study::LISTENERS.clear
      end
    end
  end
end
