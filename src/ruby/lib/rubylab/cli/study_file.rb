# frozen_string_literal: true

require_relative "../../rubylab"
require_relative "../definition/settings"
require_relative "../errors"
require_relative "../processes/failure_report"
require_relative "../study"
require_relative "../text"
require_relative "../worker/probe"
require_relative "ips_study"

module Rubylab
  module CLI
    # Finds the study in a file that was named on the command line.
    module StudyFile
      # Put on a study while its file loads. The command does the running and the saving, so a file that ends in
      # `study.run.save(...)` for a notebook's sake is measured once, with the settings that it gave to `run`.
      # @rbs module-self: Study
      module Deferred
        # Answers whatever a file does with its result.
        class NoResult
          #: (*Object) -> NoResult
          def save(*) = self

          #: () -> String
          def to_s = ""
          alias path to_s
          alias to_html to_s

          #: (*Object) -> Array[json_object]
          def comparisons(*) = []

          #: () -> bool
          def valid? = true
        end

        #: (**untyped) -> NoResult
        def run(**options)
          settings.merge!(Definition::Settings.new(options.except(:to, :resume, :overwrite, :progress)).to_h)
          NoResult.new
        end
      end

      #: (String, Array[[String, options]], options, Support::Progress) -> Study
      def self.read(path, variants, defaults, progress)
        raise Error, "there is no file called #{path}" unless File.file?(path)

        text = Text.utf8(File.binread(path))
        return IpsStudy.new(path, variants, defaults).study(progress) if IpsStudy.script?(text)
        if variants.any? || defaults.any?
          raise Error, "--variant and --bundle are for benchmark-ips scripts; #{path} names its own variants"
        end

        last_study(path) or raise Error, "#{path} defines no study; it needs Rubylab.study or Benchmark.ips"
      end

      #: (String) -> Study?
      def self.last_study(path)
        studies = [] #: Array[Study]
        Study::LISTENERS << ->(study) { studies << study.extend(Deferred) }
        load File.expand_path(path)
        studies.last
      rescue Error => e
        line = e.backtrace_locations&.find { |frame| frame.path == File.expand_path(path) }&.lineno
        raise Error, "#{path}#{":#{line}" if line}: #{e.message}"
      rescue ScriptError, StandardError, SystemExit => e
        raise Error, "#{path} raised #{Processes::FailureReport.describe(Worker::Probe.causes(e), [])}"
      ensure
        Study::LISTENERS.clear
      end
      private_class_method :last_study
    end
  end
end
