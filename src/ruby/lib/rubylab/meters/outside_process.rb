# frozen_string_literal: true

require "tmpdir"
require_relative "../failure_report"

module Rubylab
  module Meters
    # A user's own program under a variant. The treatment travels in the environment, so that it reaches Ruby behind
    # a shell, `bundle exec` or a binstub, and each Ruby process leaves a report of itself as it exits.
    class OutsideProcess
      HOOK = File.expand_path("../worker", __dir__) #: String

      attr_reader :launch #: Toolchain::Launch
      attr_reader :folder #: String
      attr_reader :pid #: Integer

      # With `prove`, the reports hold all that Proof needs; otherwise only what costs no time.
      #: (Toolchain::Launch, Hash[String, untyped], prove: bool) -> void
      def initialize(launch, variables, prove:)
        @launch = launch
        @folder = Dir.mktmpdir("rubylab")
        @env = launch.env.merge(variables.transform_values(&:to_s), hook_env(prove)) #: Hash[String, String?]
        @pid = 0
      end

      #: (untyped, ?chdir: String) -> void
      def start(command, chdir: Dir.pwd)
        command = command.map(&:to_s) if command.is_a?(Array)
        @pid = Children.start(@env, command, out: [stdout, "w"], err: [stderr, "w"], chdir: chdir)
      rescue Errno::ENOENT, Errno::EACCES => e
        raise VariantFailure.new(launch.name, "cannot start its command: #{e.message}", input: true)
      end

      #: () -> String
      def stdout = File.join(folder, "stdout")

      #: () -> String
      def stderr = File.join(folder, "stderr")

      #: (String) -> VariantFailure
      def failure(what)
        VariantFailure.new(launch.name, what + [stdout, stderr].map { FailureReport.log_gist(_1) }.join)
      end

      #: () -> Array[untyped]
      def reports
        Dir.glob("*.report", base: folder).map do |file|
          Marshal.load(File.binread(File.join(folder, file))) # rubocop:disable Security/MarshalLoad -- our hook's
        end
      end

      # The state of the process that loaded most, which is the program and not a wrapper round it.
      #: () -> untyped
      def state
        found = reports.map { |report| report[:state] }.max_by { |state| state[:features].size }
        asked = launch.variant.to_h.slice(:ruby, :flags, :gems, :path, :git, :bundle, :allocator).keys
        return found if found || asked.empty?

        raise VariantFailure.new(launch.name, "cannot prove its #{asked.map { "`#{_1}:`" }.join(", ")}: the command " \
                                              "started no Ruby, or left it without running at_exit hooks")
      end

      #: () -> void
      def stop
        Children.stop(pid) if pid.positive?
        FileUtils.rm_rf(folder)
      end

      private

      # RUBYOPT cannot hold a path with spaces, so the hook is found through the load path. `ruby` is a link because
      # the variant's Ruby may go by another name.
      #: (bool) -> Hash[String, String?]
      def hook_env(prove)
        env = launch.env
        ruby = launch.ruby.executable
        File.symlink(ruby, File.join(folder, "ruby")) unless File.basename(ruby) == "ruby"
        File.write(File.join(folder, "rubylab_exit_report.rb"), "require #{File.join(HOOK, "exit_report").dump}\n")
        options = launch.ruby.cruby? ? "RUBYOPT" : "JRUBY_OPTS"
        { "PATH" => [folder, env["PATH"]].join(File::PATH_SEPARATOR), "RUBYLAB_REPORTS" => folder,
          "RUBYLIB" => [*env["RUBYLIB"], folder].join(File::PATH_SEPARATOR),
          "RUBYLAB_REPORT_STATE" => prove ? "1" : nil,
          options => ["-rrubylab_exit_report", *launch.flags, *env[options]].join(" ") }
      end
    end
  end
end
