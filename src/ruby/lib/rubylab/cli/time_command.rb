# frozen_string_literal: true

require "optparse"
require "tmpdir"
require_relative "../errors"
require_relative "../notebook/advisor"
require_relative "../notebook/analysis"
require_relative "../notebook/progress_bar"
require_relative "../quick"
require_relative "../run/interrupted"
require_relative "../run/runner"
require_relative "../study"
require_relative "../support/progress"
require_relative "../text"
require_relative "../version"
require_relative "flags"
require_relative "variations"

module Rubylab
  module CLI
    # `rubylab time`: compares snippets, and stops as soon as the answer is settled.
    class TimeCommand
      # @rbs @options: options

      NAME = "snippets"
      MAX_LABEL_LENGTH = 48
      # These are about a result file that is kept.
      NOT_TAKEN = %i[resume shard yes].freeze #: Array[Symbol]

      #: () -> void
      def initialize
        @options = {}
      end

      # Returns the exit status.
      #: (Array[String]) -> Integer
      def call(arguments)
        codes = parser.parse(arguments.map { |argument| Text.utf8(argument) })
        study = study_of(codes)
        raise Error, Notebook::Analysis.advice("RESULT") unless Notebook::Analysis.program

        Dir.mktmpdir do |folder|
          path = @options[:output] || File.join(folder, "#{NAME}.json")
          measure(study, path)
          print_verdicts(path)
        end
      end

      private

      #: () -> OptionParser
      def parser
        parser = OptionParser.new("Usage: rubylab-time [-s SETUP] CODE CODE... [options]")
        parser.version = VERSION
        %w[snippets measuring variants judging printing].each { |group| Flags.declare(parser, group, @options) }
        parser
      end

      # Where the flags give the variants, each snippet is a benchmark. Otherwise each is a variant.
      #: (Array[String]) -> Study
      def study_of(codes)
        flag = NOT_TAKEN.find { |name| @options.key?(name) }
        raise Error, "--#{flag} is for `rubylab run`" if flag

        has_variants = @options.key?(:variant) || @options.key?(:against)
        raise Error, "give two snippets or more, or one with --variant" if codes.size < (has_variants ? 1 : 2)
        raise Error, "a snippet is empty; write nil for code that does nothing" if codes.any? { _1.strip.empty? }

        study = Study.new(NAME)
        labelled = labels(codes).zip(codes).to_h
        options = { setup: @options[:setup]&.join("\n"), before_each: @options[:"before-each"] }.compact
        (has_variants ? labelled : { NAME => labelled }).each do |name, code|
          Quick.add_benchmark(study, name, code, options)
        end
        Variations.new(@options).apply(study, File.join(Dir.pwd, NAME))
        study.tap(&:validate)
      end

      # A snippet is its own name. Those that would be alike get their numbers.
      #: (Array[String]) -> Array[String]
      def labels(codes)
        short = codes.map do |code|
          line = Text.printable(code.split.join(" "))
          half = MAX_LABEL_LENGTH / 2
          line.size > MAX_LABEL_LENGTH + 1 ? "#{line[0, half]}\u2026#{line[-half, half]}" : line
        end
        short.each_with_index.map { |label, index| short.count(label) > 1 ? "#{label} (#{index + 1})" : label }
      end

      #: (Study, String) -> void
      def measure(study, path)
        Flags.check_baseline(@options, study)
        settings = Quick.settings(study, Flags.settings(@options))
        progress = $stderr.tty? ? Support::Progress::Terminal.new : Notebook::ProgressBar.for_installs
        advisor = Notebook::Advisor.new(Flags.arguments("judging", @options), quick: true)
        Run::Runner.new(study, settings, progress, advisor:).run(path, overwrite: @options.key?(:overwrite))
      rescue Run::Interrupted
        raise Run::Interrupted, @options[:output] ? "Interrupted. The finished rounds are in #{path}" : "Interrupted."
      end

      #: (String) -> Integer
      def print_verdicts(path)
        flags = %w[judging printing].flat_map { |group| Flags.arguments(group, @options) }
        reply = Notebook::Analysis.ask(["compare", File.expand_path(path), *flags])
        $stdout.write(reply[:output])
        $stderr.write(reply[:errors])
        reply[:status]
      end
    end
  end
end
