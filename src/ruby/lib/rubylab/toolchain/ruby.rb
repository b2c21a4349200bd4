# frozen_string_literal: true

require "rbconfig"
require "shellwords"
require "tempfile"
require_relative "../errors"
require_relative "../processes/failure_report"
require_relative "../support/paths"
require_relative "../support/progress"
require_relative "../text"
require_relative "ruby_search"
require_relative "shell"

module Rubylab
  module Toolchain
    # A Ruby that can be started: the running one, a path, or a version from a version manager or conda-forge.
    class Ruby
      NAME = /\A\S+ \S+/ #: Regexp
      TOOLS = File.join(Support::Paths::WORKER, "tools", "main.rb") #: String
      COMPACT_INDEX = File.join(Support::Paths::WORKER, "tools", "compact_index.rb") #: String
      # Every C extension is built with -g, so that a profile has its lines and a run can share the build. This way
      # reaches only mkmf, keeps the other flags, and changes no instruction.
      BUILD_OPTION = ("--with-arch_flag=-g" if RUBY_PLATFORM.include?("linux")) #: String?
      # Conda's Rubies hand extensions the flags of conda's own build, with -O2 and an old processor. A Ruby from rbenv
      # or Docker hands them its `optflags`, as these options do. Its _FORTIFY_SOURCE is left out, since conda's
      # headers then refuse a gem's own -O0.
      STOCK_FLAGS = ["--with-cflags=$(optflags) -fPIC", "--with-cxxflags=$(optflags) -fPIC",
                     "--with-cppflags=-isystem $(includedir) $(DEFS) $(cppflags)"].freeze #: Array[String]
      KNOWN = {} #: Hash[String, Ruby] # rubocop:disable Style/MutableConstant

      attr_reader :executable #: String
      attr_reader :description #: String

      #: (String?, ?Support::Progress) -> Ruby
      def self.find(wanted, progress = Support::Progress.new)
        return KNOWN[RbConfig.ruby] ||= new(RbConfig.ruby, RUBY_DESCRIPTION) unless wanted

        at(RubySearch.executable(wanted, progress), wanted)
      end

      # The Ruby that a project's own files ask for. That in the user's shell comes first, since it has their gems.
      #: (String, Support::Progress) -> Ruby
      def self.for_project(wanted, progress)
        in_shell = RubySearch.in_shell&.then { |path| at(path, path) }
        fits = in_shell&.cruby? && RubySearch.matches?(in_shell.version, wanted)
        in_shell && fits ? in_shell : find(wanted, progress)
      rescue Error
        find(wanted, progress)
      end

      # It is asked for its own path, since a version manager's shim would choose anew in every folder.
      #: (String, String) -> Ruby
      def self.at(path, wanted)
        question = "print RUBY_DESCRIPTION, 10.chr, RbConfig.ruby"
        command = [path, "--disable-gems", "-rrbconfig", "-e", question]
        description, real = Shell.run("#{wanted} does not start as a Ruby", command).lines
        new(path.include?("/shims/") ? real.to_s : path, description.to_s.chomp)
      end
      private_class_method :at

      #: (String, String) -> void
      def initialize(executable, description)
        @executable = executable
        @description = description
      end

      # Such as "ruby 3.4.1".
      #: () -> String
      def name = description[NAME].to_s

      #: () -> String
      def engine = name.split.first.to_s

      # Such as "3.4.1" or "3.4.0preview2", without a patch level.
      #: () -> String
      def version = name.split.last.to_s.sub(/p\d+\z/, "")

      # Whether it is the Ruby that runs rubylab.
      #: () -> bool
      def running? = File.identical?(executable, RbConfig.ruby)

      # Whether it is the Ruby that the user's shell would start.
      #: () -> bool
      def on_path? = File.identical?(executable, RubySearch.in_shell.to_s)

      # Bundler has come with Ruby since 2.6.
      #: () -> bool
      def bundler? = !cruby? || Gem::Version.new(version[/[\d.]+/]) >= Gem::Version.new("2.6")

      #: () -> bool
      def cruby? = description.start_with?("ruby ")

      #: () -> String
      def bin = File.dirname(executable)

      # What a build depends on. The file's time tells apart two builds of one commit.
      #: () -> Array[String]
      def identity = [executable, description, File.mtime(executable).to_i.to_s, *build_options]

      #: (String, Array[String], ?env: env, ?inherited: env, ?chdir: String) -> String
      def run(failure, arguments, env: {}, inherited: Shell.environment, chdir: Dir.pwd)
        own = { **build_env(inherited), **env, "PATH" => Shell.path(bin) } #: env
        Shell.run(failure, [executable, *arguments], env: own, inherited:, chdir:)
      end

      # The user's own options come later, and so win.
      #: (?env) -> Hash[String, String]
      def build_env(given = ENV.to_h)
        { "CONFIGURE_ARGS" => [build_options.shelljoin, given["CONFIGURE_ARGS"]].compact.join(" ") }
      end

      # This Ruby's own `gem` command, whatever is first on PATH.
      #: (String, Array[String], env: env, inherited: env) -> String
      def gem(failure, arguments, env:, inherited:)
        command = ["-rrubygems/gem_runner", "-r", COMPACT_INDEX, "-e", "Gem::GemRunner.new.run(ARGV)", "--", *arguments]
        run(failure, command, env:, inherited:)
      end

      # Puts a question to worker/tools, on this Ruby. The arguments and the answer are plain data.
      #: (String, Symbol, *Object, ?env: env, ?inherited: env, ?chdir: String) -> untyped
      def tool(failure, question, *arguments, env: {}, inherited: Shell.environment, chdir: Dir.pwd)
        Tempfile.create("rubylab") do |file|
          File.binwrite(file.path, Marshal.dump([question, *arguments]))
          run(failure, ["-E", "UTF-8", TOOLS, file.path], env:, inherited:, chdir:)
          status, answer = Marshal.load(File.binread(file.path)) # rubocop:disable Security/MarshalLoad -- our tool's
          status == :ok ? answer : raise(Error, "#{failure}:\n#{Shell.excerpt(Processes::FailureReport.shorten(Text.utf8(answer)))}")
        end
      end

      private

      #: () -> Array[String]
      def build_options
        from_conda = cruby? && File.directory?(File.expand_path("../../conda-meta", File.realpath(executable)))
        [BUILD_OPTION].compact + (from_conda ? STOCK_FLAGS : [])
      end
    end
  end
end
