# frozen_string_literal: true

require "fileutils"
require "tmpdir"
require_relative "../notes/failures"
require_relative "../support/paths"
require_relative "children"
require_relative "failure_report"
require_relative "variant_failure"

module Rubylab
  module Processes
    # A user's own program under a variant. The treatment travels in the environment, so that it reaches Ruby behind
    # a shell, `bundle exec` or a binstub, and each Ruby process leaves a report of itself as it exits.
    class OutsideProcess
      # @rbs @folder: String
      # @rbs @env: env

      attr_reader :variant #: String
      attr_reader :pid #: Integer

      # `flags_variable` is where this Ruby looks for flags, such as RUBYOPT. With `prove`, the reports hold the whole
      # state of each process; otherwise only what costs no time.
      #: (String, env, ruby: String, flags: Array[String], flags_variable: String, prove: bool) -> void
      def initialize(variant, env, ruby:, flags:, flags_variable:, prove:)
        @variant = variant
        @pid = 0
        @folder = Dir.mktmpdir("rubylab")
        # The variant's Ruby may go by another name.
        File.symlink(ruby, File.join(@folder, "ruby")) unless File.basename(ruby) == "ruby"
        @env = env.merge(
          "PATH" => [@folder, env["PATH"]].join(File::PATH_SEPARATOR),
          "RUBYLIB" => [*env["RUBYLIB"]&.split(File::PATH_SEPARATOR), Support::Paths::HOOKS].uniq.join(File::PATH_SEPARATOR),
          flags_variable => ["-rrubylab_exit_report", *flags, *env[flags_variable]].join(" "),
          "RUBYLAB_REPORTS" => @folder,
          "RUBYLAB_REPORT_STATE" => prove ? "1" : nil
        )
      end

      # `limits` are those of Process.spawn, such as `rlimit_cpu`.
      #: (command, ?chdir: String, ?limits: Hash[Symbol, Object]) -> void
      def start(command, chdir: Dir.pwd, limits: {})
        command = command.map(&:to_s) if command.is_a?(Array)
        @pid = Children.start(@env, command, { out: [stdout, "w"], err: [stderr, "w"], chdir: chdir, **limits })
      rescue Errno::ENOENT, Errno::EACCES => e
        raise VariantFailure.new(variant, Notes::Failures.command_not_started(reason: e.message), bad_input: true)
      end

      #: () -> String
      def stdout = File.join(@folder, "stdout")

      #: () -> String
      def stderr = File.join(@folder, "stderr")

      # The last lines of both streams.
      #: () -> Array[String]
      def log = FailureReport.log_excerpt(stdout) + FailureReport.log_excerpt(stderr)

      # The highest of its Ruby processes.
      #: () -> Integer?
      def peak_memory = reports.filter_map { |report| report[:peak_memory] }.max

      # The state of the process that loaded most, which is the program and not a wrapper round it.
      #: () -> Worker::state?
      def state = reports.filter_map { |report| report[:state] }.max_by { |state| state[:features].size }

      # What Worker::ServerWatcher is asked by the next signal.
      #: (Symbol) -> void
      def put_question(question) = File.write(File.join(@folder, "question"), question)

      # What one of its processes has answered, once. Nil until it has.
      #: (Integer) -> untyped
      def take_answer(pid)
        path = File.join(@folder, "#{pid}.answer")
        return unless File.exist?(path)

        Marshal.load(File.binread(path)).tap { File.delete(path) } # rubocop:disable Security/MarshalLoad -- our hook's
      end

      #: () -> void
      def stop
        Children.stop(pid) if pid.positive?
        FileUtils.rm_rf(@folder)
      end

      private

      #: () -> Array[Worker::exit_report]
      def reports
        Dir.glob("*.report", base: @folder).map do |file|
          Marshal.load(File.binread(File.join(@folder, file))) # rubocop:disable Security/MarshalLoad -- our hook's
        end
      end
    end
  end
end
