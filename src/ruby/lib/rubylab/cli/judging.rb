# frozen_string_literal: true

require "open3"
require "shellwords"
require_relative "../errors"
require_relative "../notebook/advisor"
require_relative "../notebook/analysis"
require_relative "../result"
require_relative "../text"
require_relative "executable"
require_relative "flags"

module Rubylab
  module CLI
    # Hands a result to the Python command, with the flags that say how to judge and print it.
    class Judging
      # @rbs @arguments: Array[String]
      # @rbs @judging: Array[String]
      # @rbs @gate: bool
      # @rbs @path_only: bool

      INVALID = 3

      #: (options) -> void
      def initialize(options)
        @judging = Flags.arguments("judging", options)
        @arguments = @judging + Flags.arguments("printing", options)
        @gate = options.key?(:"fail-on")
        @path_only = options.key?(:"print-path")
      end

      # Called before measuring, so that a slip does not cost a long run, and a gate never passes unjudged.
      #: () -> void
      def validate
        # `rubylab run` has checked the flags, and will judge the result itself.
        return if @path_only && ENV.key?("RUBYLAB_PYTHON")

        python = Notebook::Analysis.command
        raise Error, "--print-path gives no verdict for --fail-on to judge" if @gate && @path_only
        raise Error, "--fail-on needs a verdict, and rubylab's Python package is not on PATH" if @gate && !python
        return if @path_only || @arguments.empty? || !python

        # Python checks each flag as it comes to it, so only good ones reach --help.
        _, errors, status = Open3.capture3([python, python], "compare", *@arguments, "--help") # steep:ignore
        raise Error, Text.utf8(errors).lines.last.to_s.strip unless status.success?
      rescue SystemCallError => e
        raise Error, "cannot start #{python}: #{e.message}"
      end

      #: () -> Notebook::Advisor
      def advisor = Notebook::Advisor.new(@judging, gate: @gate)

      # Prints the answer, and returns the exit status.
      #: (String) -> Integer
      def conclude(path)
        if @path_only
          puts path
          return 0
        end

        python = Notebook::Analysis.command
        return compare(python, path) if python

        puts Notebook::Analysis.advice([path, *@arguments].shelljoin)
        Result.new(path).valid? ? 0 : INVALID
      end

      private

      #: (String, String) -> Integer
      def compare(python, path)
        pid = Process.spawn(Notebook::Analysis::PYTHON_ENV, [python, python], "compare", path, *@arguments)
        _, status = Process.wait2(pid)
        status&.exitstatus || Executable::INTERRUPTED
      rescue SystemCallError => e
        raise Error, "cannot start #{python}: #{e.message}. The result is in #{path}"
      end
    end
  end
end
