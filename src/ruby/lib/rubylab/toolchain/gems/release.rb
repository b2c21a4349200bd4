# frozen_string_literal: true

require "fileutils"
require_relative "../../errors"
require_relative "../../worker/tools/gem_record"
require_relative "../build_environment"
require_relative "../cache"
require_relative "installed_gem"

module Rubylab
  module Toolchain
    # A released gem, installed for one Ruby with its own build options, in a folder that holds no other gem.
    class Release
      # @rbs @ruby: Ruby
      # @rbs @name: String
      # @rbs @version: String
      # @rbs @options: Array[String]
      # @rbs @from_source: bool
      # @rbs @environment: BuildEnvironment

      # With `from_source`, a precompiled gem is passed over, since build options would not reach it. The build
      # sees those of the variant's variables, and of the user's, that are named for the gem, such as JSON_DISABLE_SIMD.
      #: (Ruby, String, String, ?options: Array[String], ?from_source: bool, ?env: env) -> void
      def initialize(ruby, name, version, options: [], from_source: false, env: {})
        @ruby = ruby
        @name = name
        @version = version
        @options = options
        @from_source = from_source
        @environment = BuildEnvironment.new(ruby, env) do |variable|
          variable.start_with?("#{name.upcase.tr("-", "_")}_")
        end
      end

      # Some gems cannot be compiled without their dependencies. The block is then given its requirements, and returns
      # the variables under which it finds them.
      #: (Support::Progress) ?{ (Hash[String, Array[String]]) -> env } -> InstalledGem
      def install(progress, &)
        inputs = [@name, @version, *@ruby.identity, *@options, *@environment.key]
        inputs << "from source" if @from_source
        home = Cache.fetch("gems", "#{@name}-#{@version}", inputs) do |folder|
          progress.during("Installing #{@name} #{@version}") { build(folder, &) }
        end
        describe(File.realpath(home))
      end

      private

      #: (String) ?{ (Hash[String, Array[String]]) -> env } -> void
      def build(folder, &)
        build_with_dependencies(folder, &)
        return if @from_source || !for_other_rubies?(folder)

        @from_source = true
        FileUtils.rm_rf(folder)
        build_with_dependencies(folder, &)
      end

      # With --ignore-dependencies, RubyGems installs a precompiled gem whichever Rubies that was made for.
      #: (String) -> bool
      def for_other_rubies?(home)
        spec = Gem::Specification.load(File.join(home, Dir.glob("specifications/*.gemspec", base: home).fetch(0))) #: untyped
        return false if !@ruby.cruby? || spec.platform == "ruby"

        !spec.required_ruby_version.satisfied_by?(Gem::Version.new(@ruby.version))
      end

      #: (String) ?{ (Hash[String, Array[String]]) -> env } -> void
      def build_with_dependencies(folder)
        gem_install(folder, {})
      rescue Error
        # Only here, since it loads OpenSSL, which would delay the start of every run.
        require "rubygems/package"
        package = Dir.glob("cache/*.gem", base: folder).first
        requirements = package && Worker::Tools::GemRecord.requirements(Gem::Package.new("#{folder}/#{package}").spec)
        raise if requirements.nil? || requirements.empty? || !block_given?

        gem_install(folder, yield(requirements))
      end

      #: (String, env) -> void
      def gem_install(folder, env)
        platform = @from_source ? %w[--platform ruby] : [] #: Array[String]
        place = ["--no-document", "--no-user-install", "--ignore-dependencies", "--install-dir", folder]
        wanted = [@name, "--remote", "--version", "= #{@version}", *platform]
        # To suggest other names for a release that does not exist, RubyGems would fetch its whole index.
        wanted << "--no-suggestions" unless @ruby.version.start_with?("2.3.")
        arguments = ["install", *place, *wanted, "--", *@options]
        @ruby.gem("#{@name} #{@version} will not install", arguments, env:, inherited: @environment.to_h)
        # The RubyGems of Ruby 2.3 ends with status 0 after a failed build.
        return if Dir.glob("specifications/*.gemspec", base: folder).any?

        raise Error, "#{@name} #{@version} will not install: its extension does not compile with #{@ruby.name}"
      end

      # The folders are found by hand, since this Ruby would name those of its own platform and version.
      #: (String) -> InstalledGem
      def describe(home)
        file = Dir.glob("specifications/*.gemspec", base: home).fetch(0)
        spec = Gem::Specification.load(File.join(home, file))
        folder = File.join(home, "gems", File.basename(file, ".gemspec"))
        compiled = Dir.glob("extensions/*/*/*", base: home).map { |path| File.join(home, path) }
        InstalledGem.new(Worker::Tools::GemRecord.in_folder(spec, folder, compiled))
      end
    end
  end
end
