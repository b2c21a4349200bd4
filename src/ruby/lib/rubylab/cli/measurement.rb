# frozen_string_literal: true

require_relative "../errors"
require_relative "../notebook/advisor"
require_relative "../notebook/progress_bar"
require_relative "../processes/failure_report"
require_relative "../profiling/investigation"
require_relative "../run/runner"
require_relative "../storage/recorded_study"
require_relative "../support/progress"
require_relative "flags"
require_relative "study_file"
require_relative "variations"

module Rubylab
  module CLI
    # One run of a study's file, a script or a result, as `rubylab run` and `rubylab why` ask for it.
    class Measurement
      # @rbs @options: options
      # @rbs @script_arguments: Array[String]

      # An explanation is mostly its evidence, so its benchmarks share a short time for their rounds.
      EXPLAINING_SECONDS = 8.0
      LEAST_EXPLAINING_BUDGET = 3.0

      # The `options` are flags by their names, and `explain` for `why`.
      #: (options, Array[String]) -> void
      def initialize(options, script_arguments)
        @options = options
        @script_arguments = script_arguments
      end

      # Returns the path of the result.
      #: (String) -> String
      def call(path)
        progress = @options[:quiet] ? Support::Progress.new : Notebook::ProgressBar.for_here
        study = read_study(path, progress)
        Flags.check_baseline(@options, study)
        study.keep_only(@options[:benchmark]) if @options[:benchmark]
        study.refuse_open_scale("an explanation") if @options[:explain]
        advisor = Notebook::Advisor.new(Flags.judging(@options), gate: @options.key?(:fail_on))
        runner = Run::Runner.new(study, settings(study), progress, advisor:)
        output = @options[:output] || default_output(path)
        runner.run(output, resume: @options.key?(:resume), overwrite: @options.key?(:overwrite),
                           investigation: investigation(study, progress))
        result = File.expand_path(output)
        warn "Saved #{Processes::FailureReport.shorten(result)}" unless @options[:quiet]
        result
      end

      private

      # Servers, commands, applications and counts keep their own budgets, since each of their rounds takes long.
      #: (Definition::Study) -> options
      def settings(study)
        given = Flags.settings(@options)
        return given unless @options[:explain] && study.quick?(given) && !@options[:resume]

        budget = [EXPLAINING_SECONDS / study.benchmarks.size, LEAST_EXPLAINING_BUDGET].max
        { budget: [budget, *study.settings[:budget]].min, **given }
      end

      #: (Definition::Study, Support::Progress) -> Profiling::Investigation?
      def investigation(study, progress)
        return Profiling::Investigation.explaining(study, @options[:seconds], progress) if @options[:explain]

        Profiling::Investigation.new(@options[:seconds], progress) if @options[:profile]
      end

      #: (String, Support::Progress) -> Definition::Study
      def read_study(path, progress)
        variations = Variations.new(@options, @script_arguments)
        return StudyFile.new(path, progress).study(variations) unless Storage::RecordedStudy.result?(path)

        if @options.key?(:against) || @options.key?(:scale) || @script_arguments.any?
          raise Error, "#{path} is a result, which is repeated with its own variants, sizes and arguments"
        end

        study = confirm_repeat(path)
        # Variables that were redacted can be given again.
        study.variants.map! { |variant| variant.with_env(variations.defaults[:env].to_h) }
        study
      end

      # A result may come from anyone, and repeating it runs what they wrote.
      #: (String) -> Definition::Study
      def confirm_repeat(path)
        recorded = Storage::RecordedStudy.new(path)
        warn "#{path} holds this study. Repeating it runs this code, and installs these gems, as you:\n\n#{recorded}\n"
        if recorded.unrecorded_variants.any?
          warn "It does not record the code of #{recorded.unrecorded_variants.join(", ")}, so this cannot be sure to " \
               "measure the same code, and takes what is there now."
        end
        return recorded.study if @options[:yes]

        $stderr.print "Run it? [y/N] "
        raise Error, "nothing was run; answer y, or pass --yes" unless $stdin.gets&.strip&.match?(/\Ay(es)?\z/i)

        recorded.study
      end

      #: (String) -> String
      def default_output(path)
        stem = File.basename(path).sub(/(-\d{8}-\d{6})?(\.(rb|json|gz))+\z/, "")
        stem += "-#{@options[:shard].sub("/", "of")}" if @options[:shard]
        earlier = Dir.children(".").grep(/\A#{Regexp.escape(stem)}-\d{8}-\d{6}(_\d+)?\.json\z/)
        return earlier.max.to_s if @options[:resume] && earlier.any?

        name = "#{stem}-#{Time.now.strftime("%Y%m%d-%H%M%S")}"
        earlier.include?("#{name}.json") ? "#{name}_#{Process.pid}.json" : "#{name}.json"
      end
    end
  end
end
