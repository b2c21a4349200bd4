# frozen_string_literal: true

require "rbconfig"
require_relative "../errors"
require_relative "../support/progress"
require_relative "cache"
require_relative "shell"

module Rubylab
  module Toolchain
    # A Ruby that can be started: the running one, a path, or a version from a version manager or conda-forge.
    class Ruby
      VERSION = /\A\d+(\.\d+){0,2}\z/ #: Regexp
      NAME = /\A\S+ \S+/ #: Regexp
      KNOWN = {} #: Hash[String, Ruby] # rubocop:disable Style/MutableConstant

      attr_reader :executable #: String
      attr_reader :description #: String

      #: (String?, ?Support::Progress) -> Ruby
      def self.find(wanted, progress = Support::Progress.new)
        return KNOWN[RbConfig.ruby] ||= new(RbConfig.ruby, RUBY_DESCRIPTION) unless wanted

        path = wanted.include?("/") ? at_path(wanted) : installed(wanted) || from_conda(wanted, progress)
        new(path, Shell.run("#{wanted} does not start as a Ruby", [path, "-e", "print RUBY_DESCRIPTION"]))
      end

      #: (String) -> String
      def self.at_path(wanted)
        path = File.expand_path(wanted)
        path = File.join(path, "bin", "ruby") if File.directory?(path)
        File.file?(path) ? path : raise(Error, "there is no Ruby at #{wanted}")
      end

      # The newest that matches: "3.3" finds 3.3.6 and ruby-3.3.6, and "jruby" finds jruby-9.4.8.0.
      #: (String) -> String?
      def self.installed(wanted)
        name = /\A(ruby-)?#{Regexp.escape(wanted)}([.-]|\z)/
        matching = managed_prefixes.select { |prefix| File.basename(prefix).match?(name) }
        newest = matching.max_by { |prefix| File.basename(prefix).scan(/\d+/).flatten.map(&:to_i) }
        return File.join(newest, "bin", "ruby") if newest
        return Shell.which(wanted) unless wanted.match?(VERSION)

        RbConfig.ruby if RUBY_ENGINE == "ruby" && RUBY_VERSION.match?(name)
      end

      # The folder of each Ruby that a version manager has installed.
      #: () -> Array[String]
      def self.managed_prefixes
        manager_folders.flat_map do |folder|
          Dir.glob("*/bin/ruby", base: folder).map { |path| File.join(folder, path.delete_suffix("/bin/ruby")) }
        end
      end

      #: () -> Array[String]
      def self.manager_folders
        mise = ENV.fetch("MISE_DATA_DIR") { "#{ENV.fetch("XDG_DATA_HOME", "~/.local/share")}/mise" }
        ["#{ENV.fetch("RBENV_ROOT", "~/.rbenv")}/versions", "#{ENV.fetch("ASDF_DATA_DIR", "~/.asdf")}/installs/ruby",
         "#{mise}/installs/ruby", "~/.rubies", "/opt/rubies"].map { |folder| File.expand_path(folder) }
      end

      #: (String, Support::Progress) -> String
      def self.from_conda(version, progress)
        missing = "Ruby #{version} is not among those of rbenv, asdf, mise or chruby"
        raise Error, "#{missing}, nor on PATH; give its path as `ruby:`" unless version.match?(VERSION)

        prefix = Cache.fetch("rubies", version, [version]) do |folder|
          conda = %w[micromamba mamba conda].filter_map { |name| Shell.which(name) }.first
          conda ||= ENV["MAMBA_EXE"] || ENV.fetch("CONDA_EXE") { raise Error, "#{missing}; install it, or micromamba" }
          progress.say("Installing Ruby #{version} from conda-forge")
          Shell.run("#{missing}, and conda-forge could not supply it",
                    [conda, "create", "--yes", "--prefix", folder, "--override-channels", "--channel", "conda-forge",
                     "ruby=#{version}"])
        end
        File.join(prefix, "bin", "ruby")
      end
      private_class_method :at_path, :installed, :managed_prefixes, :manager_folders, :from_conda

      #: (String, String) -> void
      def initialize(executable, description)
        @executable = executable
        @description = description
      end

      # Such as "ruby 3.4.1".
      #: () -> String
      def name = description[NAME].to_s

      #: () -> bool
      def cruby? = description.start_with?("ruby ")

      #: () -> String
      def bin = File.dirname(executable)

      # What a build depends on. The file's time tells apart two builds of one commit.
      #: () -> Array[String]
      def identity = [executable, description, File.mtime(executable).to_i.to_s]

      #: (String, Array[String], ?env: env, ?chdir: String) -> String
      def run(failure, arguments, env: {}, chdir: Dir.pwd)
        Shell.run(failure, [executable, *arguments], env: env.merge("PATH" => Shell.path(bin)), chdir: chdir)
      end

      #: (String, Array[String]) -> bool
      def gem_installed?(gem, requirements)
        question = "print Gem::Dependency.new(*ARGV).matching_specs.any?"
        run("#{name} cannot list its gems", ["-e", question, gem, *requirements]) == "true"
      end

      # This Ruby's own `gem` command, whatever is first on PATH.
      #: (String, Array[String], ?chdir: String) -> String
      def gem(failure, arguments, chdir: Dir.pwd)
        run(failure, ["-rrubygems/gem_runner", "-e", "Gem::GemRunner.new.run(ARGV)", "--", *arguments], chdir: chdir)
      end
    end
  end
end
