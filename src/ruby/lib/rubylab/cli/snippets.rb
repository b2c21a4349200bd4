# frozen_string_literal: true

require_relative "../errors"
require_relative "../notebook/advisor"
require_relative "../notebook/progress_bar"
require_relative "../quick"
require_relative "../run/interrupted"
require_relative "../run/runner"
require_relative "../study"
require_relative "../support/progress"
require_relative "../text"
require_relative "flags"
require_relative "variations"

module Rubylab
  module CLI
    # `rubylab time`: compares snippets, and stops as soon as the answer is settled.
    class Snippets
      # @rbs @options: options

      NAME = "snippets"
      MAX_LABEL_LENGTH = 48

      # A snippet is its own name. Those that would be alike get their numbers.
      #: (Array[String]) -> Array[String]
      def self.labels(codes)
        short = codes.map do |code|
          line = Text.printable(code.split.join(" "))
          half = MAX_LABEL_LENGTH / 2
          line.size > MAX_LABEL_LENGTH + 1 ? "#{line[0, half]}\u2026#{line[-half, half]}" : line
        end
        short.each_with_index.map { |label, index| short.count(label) > 1 ? "#{label} (#{index + 1})" : label }
      end

      #: (options) -> void
      def initialize(options)
        @options = options
      end

      # Writes the result to `path`.
      #: (Array[String], String) -> void
      def measure(codes, path)
        study = study_of(codes)
        Flags.check_baseline(@options, study)
        settings = Quick.settings(study, Flags.settings(@options))
        progress = $stderr.tty? ? Support::Progress::Terminal.new : Notebook::ProgressBar.for_installs
        advisor = Notebook::Advisor.new(Flags.judging(@options), gate: @options.key?(:fail_on), quick: !study.scaled?)
        Run::Runner.new(study, settings, progress, advisor:).run(path, overwrite: @options.key?(:overwrite))
      rescue Run::Interrupted
        raise Run::Interrupted, @options[:output] ? "Interrupted. The finished rounds are in #{path}" : "Interrupted."
      end

      private

      # Where the flags give the variants, each snippet is a benchmark. Otherwise each is a variant.
      #: (Array[String]) -> Study
      def study_of(codes)
        has_variants = @options.key?(:variant) || @options.key?(:against)
        fewest = has_variants || @options.key?(:scale) ? 1 : 2
        raise Error, "give two snippets or more, or one with --variant or --scale" if codes.size < fewest
        raise Error, "a snippet is empty; write nil for code that does nothing" if codes.any? { _1.strip.empty? }

        study = Study.new(NAME)
        labelled = Snippets.labels(codes).zip(codes).to_h
        options = { setup: @options[:setup]&.join("\n"), before_each: @options[:before_each] }.compact
        (has_variants ? labelled : { NAME => labelled }).each do |name, code|
          Quick.add_benchmark(study, name, code, options)
        end
        Variations.new(@options).apply(study, File.join(Dir.pwd, NAME))
        study.tap(&:validate)
      end
    end
  end
end
