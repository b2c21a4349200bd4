# frozen_string_literal: true

require "optparse"
require "shellwords"
require_relative "../errors"
require_relative "../notebook/analysis"
require_relative "../result"
require_relative "../text"
require_relative "../version"
require_relative "executable"
require_relative "flags"
require_relative "measurement"

module Rubylab
  # The gem's executable: its own command, and what it does for the Python package.
  module CLI
    # `rubylab-measure`: `rubylab run` for a machine that may have no Python.
    class MeasureCommand
      # @rbs @options: options

      GROUPS = %w[measuring running profiling variants judging printing gem].freeze #: Array[String]
      INVALID = 3

      #: () -> void
      def initialize
        @options = {}
      end

      # Returns the exit status.
      #: (Array[String]) -> Integer
      def call(words)
        file, arguments = Flags.parse(parser, words.map { |word| Text.utf8(word) })
        check_judging
        path = Executable.with_output_on_stderr { Measurement.new(@options, arguments).call(file) }
        Notebook::Analysis.available? ? print_verdicts(path) : print_advice(path)
      end

      private

      #: () -> OptionParser
      def parser
        parser = OptionParser.new("Usage: rubylab-measure STUDY.rb [options] [-- ARGS]")
        parser.version = VERSION
        GROUPS.each { |group| Flags.declare(parser, group, @options) }
        parser
      end

      #: () -> options
      def judging = Flags.judging(@options)

      # Before measuring, so that a slip does not cost a long run, and a gate never passes unjudged.
      #: () -> void
      def check_judging
        if Notebook::Analysis.available?
          Notebook::Analysis.call("check_judging", judging:) if judging.any?
        elsif judging.key?(:fail_on)
          raise Error, "--fail-on needs a verdict, and rubylab's Python package is not on PATH"
        end
      end

      #: (String) -> Integer
      def print_verdicts(path)
        answer = Notebook::Analysis.call("answer", path:, judging:, form: @options.fetch(:format, "table"))
        $stdout.write(answer[:text])
        answer[:remarks].each { |remark| warn "rubylab: #{remark}" }
        answer[:status]
      end

      #: (String) -> Integer
      def print_advice(path)
        flags = judging.merge(@options.slice(:format)).map { |name, value| "--#{name}=#{value}" }
        puts Notebook::Analysis.advice([path, *flags].shelljoin)
        Result.new(path).valid? ? 0 : INVALID
      end
    end
  end
end
