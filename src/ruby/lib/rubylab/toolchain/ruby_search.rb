# frozen_string_literal: true

require "rbconfig"
require_relative "../errors"
require_relative "cache"
require_relative "shell"

module Rubylab
  module Toolchain
    # Finds the executable for a variant's `ruby:`: at a path, with a version manager, on PATH, or from conda-forge.
    module RubySearch
      # There is no such Ruby on this machine, and none to be had for its platform.
      class Unavailable < Error; end

      VERSION = /\A\d+(\.\d+){0,2}\z/ #: Regexp
      PRERELEASE = /(?<![a-z])(preview|rc|dev|head|snapshot)(?![a-z])/i #: Regexp
      # How micromamba, mamba and conda say that the channel has no such package.
      NO_PACKAGE = /does not exist|nothing provides|PackagesNotFound|not installable/i #: Regexp

      #: (String, Support::Progress) -> String
      def self.executable(wanted, progress)
        wanted.include?("/") ? at_path(wanted) : installed(wanted) || from_conda(wanted, progress)
      end

      # "3.3" matches 3.3.6 and ruby-3.3.6, and "jruby" matches jruby-9.4.8.0. A prerelease must be asked for by name.
      #: (String, String) -> bool
      def self.matches?(name, wanted)
        return false if name.match?(PRERELEASE) && !wanted.match?(PRERELEASE)

        name.match?(/\A(ruby-)?#{Regexp.escape(wanted)}([.-]|\z)/)
      end

      # The first on the user's own PATH.
      #: () -> String?
      def self.in_shell
        paths = ENV.fetch("PATH", "").split(File::PATH_SEPARATOR).map { |folder| File.join(folder, "ruby") }
        paths.find { |path| File.file?(path) && File.executable?(path) }
      end

      #: (String) -> String
      def self.at_path(wanted)
        path = File.expand_path(wanted)
        path = File.join(path, "bin", "ruby") if File.directory?(path)
        File.file?(path) ? path : raise(Error, "there is no Ruby at #{wanted}")
      end

      # The newest that matches. Of two builds of one version, the one with the plainer name.
      #: (String) -> String?
      def self.installed(wanted)
        matching = managed_prefixes.select { |prefix| matches?(File.basename(prefix), wanted) }
        newest = matching.max_by do |prefix|
          name = File.basename(prefix)
          [name[/\d[\d.]*/].to_s.split(".").map(&:to_i), -name.size]
        end
        return File.join(newest, "bin", "ruby") if newest
        return Shell.which(wanted) unless wanted.match?(VERSION)

        RbConfig.ruby if RUBY_ENGINE == "ruby" && RUBY_PATCHLEVEL >= 0 && matches?(RUBY_VERSION, wanted)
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
        raise Unavailable, "#{missing}, nor on PATH; give its path as `ruby:`" unless version.match?(VERSION)

        prefix = Cache.fetch("rubies", version, [version]) do |folder|
          conda = %w[micromamba mamba conda].filter_map { |name| Shell.which(name) }.first
          conda ||= ENV["MAMBA_EXE"] || ENV.fetch("CONDA_EXE") { raise Error, "#{missing}; install it, or micromamba" }
          progress.during("Installing Ruby #{version} from conda-forge") { create(conda, version, folder, missing) }
        end
        File.join(prefix, "bin", "ruby")
      end

      #: (String, String, String, String) -> void
      def self.create(conda, version, folder, missing)
        Shell.run("#{missing}, and conda-forge could not supply it",
                  [conda, "create", "--yes", "--prefix", folder, "--override-channels", "--channel", "conda-forge",
                   "ruby=#{version}"])
      rescue Error => e
        raise unless e.message.match?(NO_PACKAGE)

        raise Unavailable, "#{missing}, and conda-forge has no build of it for this platform " \
                           "(#{ENV.fetch("CONDA_SUBDIR", RUBY_PLATFORM)}). Choose another, or install it yourself"
      end
      private_class_method :at_path, :installed, :managed_prefixes, :manager_folders, :from_conda, :create
    end
  end
end
