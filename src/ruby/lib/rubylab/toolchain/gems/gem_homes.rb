# frozen_string_literal: true

require "fileutils"
require "rbconfig"
require_relative "../../support/paths"
require_relative "../cache"

module Rubylab
  module Toolchain
    # Where one variant's Ruby finds installed gems: the user's folders, and Ruby's own.
    #
    # The lab installs its tools, such as RuboCop and the json that it brings, beside the gems that came with its
    # Ruby. A variant is shown a view of that folder without those that would take the place of another version.
    class GemHomes
      # @rbs @ruby: Ruby
      # @rbs @variant: Definition::Variant

      # `make setup` writes it, with a line such as "json-3.1.0" for each gem that it added.
      LAB_LIST = File.join(RbConfig::CONFIG["prefix"].to_s, "share", "rubylab", "added-gems") #: String
      VERSION_SUFFIX = /-\d.*\z/ #: Regexp

      #: (Ruby, Definition::Variant) -> void
      def initialize(ruby, variant)
        @ruby = ruby
        @variant = variant
      end

      # `first` are searched before the user's folders. A trailing separator keeps Ruby's own on the path.
      #: (?Array[String]) -> env
      def env(first = [])
        path = first + folders
        { "GEM_HOME" => home, "GEM_PATH" => path.empty? ? nil : [*path, ""].join(File::PATH_SEPARATOR) }
      end

      # What worker/gem_view.rb needs in order to put the view in the place of the lab's folder.
      #: () -> env
      def view_env = lab_gems.empty? ? {} : { "RUBYLAB_LAB_GEMS" => Gem.default_dir, "RUBYLAB_GEM_VIEW" => view }

      # The lab's gems that this Ruby could load, by their full names.
      #: () -> Array[String]
      def lab_gems = @ruby.running? && File.file?(LAB_LIST) ? File.readlines(LAB_LIST, chomp: true) : []

      # Changes whenever a gem is installed or removed in a folder that we know of.
      #: () -> Array[String]
      def listing = (@ruby.running? ? folders + [Gem.default_dir] : folders).flat_map { |folder| installed_in(folder) }

      private

      #: () -> String?
      def home = [given["GEM_HOME"]].compact.find { |folder| usable?(folder) } || chruby_home

      #: () -> Array[String]
      def folders
        path = given["GEM_PATH"].to_s.split(File::PATH_SEPARATOR).select { |folder| usable?(folder) }
        [home, *path].compact.uniq
      end

      # Gems that were installed for one Ruby can break another, so the shell's folders go only to the Ruby that they
      # may be meant for. A bundle names its versions, and so is safe.
      #: () -> env
      def given
        from_shell = shells_ruby? || @variant.bundle || @variant.app ? ENV.slice("GEM_HOME", "GEM_PATH") : {} #: env
        from_shell.merge(@variant.env.slice("GEM_HOME", "GEM_PATH"))
      end

      #: () -> bool
      def shells_ruby?
        @ruby.running? || @ruby.on_path? || File.basename(ENV.fetch("GEM_HOME", "")) == @ruby.version
      end

      # The lab's kernel and Makefile set these variables to the running Ruby's own folder.
      #: (String) -> bool
      def usable?(folder)
        has_gems = File.directory?(File.join(folder, "specifications"))
        (has_gems || @variant.env.value?(folder)) && !File.identical?(folder, Gem.default_dir)
      end

      # Where chruby would point GEM_HOME for this Ruby.
      #: () -> String?
      def chruby_home
        folder = File.join(Support::Paths.home, ".gem", @ruby.engine, @ruby.version)
        folder if File.directory?(folder) && @ruby.executable.match?(%r{/(\.rubies|opt/rubies)/})
      end

      #: (String) -> Array[String]
      def installed_in(folder)
        Dir.glob("specifications/{,default/}*.gemspec", base: folder).map { |file| File.basename(file, ".gemspec") }
      end

      #: () -> String
      def view
        others = [*folders, Gem.user_dir].flat_map { |folder| installed_in(folder) }
        taken = (others + (installed_in(Gem.default_dir) - lab_gems)).map { |gem| gem.sub(VERSION_SUFFIX, "") }
        hidden = lab_gems.select { |gem| taken.include?(gem.sub(VERSION_SUFFIX, "")) }
        shown = Dir.glob("specifications/*.gemspec", base: Gem.default_dir)
        shown.reject! { |file| hidden.include?(File.basename(file, ".gemspec")) }
        Cache.fetch("views", "gems", [Gem.default_dir, *shown]) do |folder|
          FileUtils.mkdir_p(File.join(folder, "specifications"))
          [*shown, "gems", "extensions"].each do |name|
            File.symlink(File.join(Gem.default_dir, name), File.join(folder, name))
          end
        end
      end
    end
  end
end
