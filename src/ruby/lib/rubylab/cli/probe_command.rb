# frozen_string_literal: true

require "json"
require "optparse"
require_relative "../notebook/progress_bar"
require_relative "../run/runner"
require_relative "../secrets"
require_relative "../support/progress"
require_relative "../text"
require_relative "../toolchain/gems/catalogue"
require_relative "../toolchain/unusable"
require_relative "executable"
require_relative "flags"
require_relative "study_file"
require_relative "variations"

module Rubylab
  module CLI
    # `rubylab-probe`: one short run of some revisions, for `rubylab bisect` and `rubylab history`, which choose them.
    # It answers with a line of JSON.
    class ProbeCommand
      # @rbs @options: options

      GROUPS = %w[measuring profiling variants judging probing].freeze #: Array[String]
      # For each revision and benchmark of quick code.
      SECONDS = 1.2

      #: () -> void
      def initialize
        @options = {}
      end

      # Returns the exit status.
      #: (Array[String]) -> Integer
      def call(arguments)
        parser = OptionParser.new("Usage: rubylab-probe STUDY.rb --against A..B..C -o RESULT, or NAME --releases")
        GROUPS.each { |group| Flags.declare(parser, group, @options) }
        name, script_arguments = Flags.parse(parser, arguments.map { |argument| Text.utf8(argument) })
        puts JSON.generate(answer(name, script_arguments))
        0
      end

      private

      #: (String, Array[String]) -> json_object
      def answer(name, script_arguments)
        return releases(name) if @options[:releases]
        return { arguments: script_arguments.map { |word| Secrets.hide(word) } } if @options[:redact]

        probe(name, script_arguments)
      end

      #: (String) -> json_object
      def releases(name)
        { releases: Toolchain::Catalogue.releases(name).map { |each| { version: each.to_s, early: each.prerelease? } } }
      end

      #: (String, Array[String]) -> json_object
      def probe(path, script_arguments)
        progress = @options[:silent] ? Support::Progress.new : Notebook::ProgressBar.for_installs
        inputs = Executable.with_output_on_stderr do
          study = StudyFile.read(path, Variations.new(@options, script_arguments), progress)
          study.keep_only(@options[:benchmark]) if @options[:benchmark]
          study.validate
          study.benchmarks.each(&:allow_other_values) if @options[:"any-value"]
          runner = Run::Runner.new(study, settings(study), progress)
          runner.run(@options.fetch(:output), overwrite: true)
          runner.inputs
        end
        { unusable: [], inputs: }
      rescue Toolchain::Unusable => e
        { unusable: e.variants, reason: e.reason }
      end

      # Servers, commands, applications and counts keep their own budgets, since each of their rounds takes long.
      #: (Definition::Study) -> options
      def settings(study)
        given = Flags.settings(@options)
        budget = given[:budget] || (SECONDS * study.variants.size if study.quick?(given))
        budget ? given.merge(budget: budget * @options.fetch(:effort, 1)) : given
      end
    end
  end
end
