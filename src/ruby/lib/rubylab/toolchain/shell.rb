# frozen_string_literal: true

require "rbconfig"
require "tempfile"
require_relative "../errors"
require_relative "../processes/children"
require_relative "../secrets"
require_relative "../text"

module Rubylab
  # Finds, installs and builds what variants ask for. Nothing here is timed.
  module Toolchain
    # Runs build tools. They keep the user's proxies and mirrors, but not the Ruby set-up of this process.
    module Shell
      INHERITED_RUBY = /\A(RUBYOPT|RUBYLIB|RUBYGEMS_GEMDEPS|GEM_(HOME|PATH)|BUNDLER_.*|MAKEFLAGS|
                          BUNDLE_(GEMFILE|BIN_PATH|LOCKFILE)|GIT_(DIR|INDEX_FILE|WORK_TREE)|(C|CPP|CXX|LD)FLAGS)\z/x #: Regexp
      ERROR_LINE = /error|fatal|cannot|could not|not found|no such|invalid|requires|does not exist|no rule/i #: Regexp
      EXCERPT_LINES = 8
      MAX_LINE_LENGTH = 300

      # Returns the command's standard output. On failure, the Error starts with `failure`. It sees the `inherited`
      # variables, and `env` over them.
      #: (String, Array[String], ?env: env, ?inherited: env, ?chdir: String, ?statuses: Array[Integer]) -> String
      def self.run(failure, argv, env: {}, inherited: environment, chdir: Dir.pwd, statuses: [0])
        Tempfile.create("rubylab") do |out|
          Tempfile.create("rubylab") do |err|
            pid = Processes::Children.start(inherited.merge(env), argv, { out: out, err: err, chdir: chdir })
            status = finish(pid)
            output = Text.utf8(File.binread(out.path))
            next output if statuses.include?(status&.exitstatus || -1)

            raise Error, "#{failure}:\n#{excerpt(output + Text.utf8(File.binread(err.path)))}"
          end
        end
      rescue Errno::ENOENT, Errno::EACCES, Errno::ENOEXEC => e
        raise Error, "#{failure}: #{e.message}"
      end

      #: () -> env
      def self.environment = ENV.to_h.reject { |name, _| name.match?(INHERITED_RUBY) }.merge("PATH" => path)

      # Conda's Ruby names a compiler that lies beside it, so its folder comes first.
      #: (*String) -> String
      def self.path(*first)
        inherited = ENV.fetch("PATH", "").split(File::PATH_SEPARATOR)
        [*first, RbConfig::CONFIG["bindir"], *inherited].uniq.join(File::PATH_SEPARATOR)
      end

      #: (String, *String) -> String?
      def self.which(name, *first)
        files = path(*first).split(File::PATH_SEPARATOR).map { |folder| File.join(folder, name) }
        files.find { |file| File.file?(file) && File.executable?(file) }
      end

      # The lines of a log that say what went wrong, or else its last ones.
      #: (String) -> String
      def self.excerpt(log)
        # A line such as perf's bare "Error:" leaves the cause to the next one.
        joined = Secrets.hide(log).gsub(/^[ \t]*(error:)\s*\n\s*/i, '\1 ')
        lines = joined.lines.map(&:strip).reject(&:empty?)
        errors = lines.grep(ERROR_LINE).grep_v(/ -W(no-)?error/).uniq
        chosen = errors.any? ? errors.first(EXCERPT_LINES) : lines.last(EXCERPT_LINES)
        chosen.map { |line| "  #{line[0, MAX_LINE_LENGTH]}" }.join("\n")
      end

      #: (Integer) -> Process::Status?
      def self.finish(pid)
        Processes::Children.wait(pid, nil)
      ensure
        Processes::Children.stop(pid)
      end
      private_class_method :finish
    end
  end
end
