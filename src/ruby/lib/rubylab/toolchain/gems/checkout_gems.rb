# frozen_string_literal: true

require_relative "../../errors"
require_relative "installed_gem"

module Rubylab
  module Toolchain
    # The gems in a checkout, by their gemspecs. A monorepo has several.
    class CheckoutGems
      # @rbs @checkout: Checkout

      # As deep as Bundler looks in a `path:` or `git:` source.
      GEMSPECS = "{,*/,*/*/}*.gemspec"
      NO_SIBLINGS_IN = %r{(\A|/)(tests?|specs?|fixtures|examples?|templates?|tmp|pkg|vendor|node_modules)/} #: Regexp

      # Those that the variant names: the gem in its folder, or else all in the folders just below.
      attr_reader :named #: Array[InstalledGem]
      attr_reader :all #: Array[InstalledGem]

      #: (Checkout, Ruby, env) -> void
      def initialize(checkout, ruby, env)
        @checkout = checkout
        checkout.list_in_git
        wanted = named_gemspecs
        records = ruby.tool("a gemspec in #{checkout} cannot be read", :gemspecs, wanted, other_gemspecs - wanted,
                            env:, chdir: checkout.folder) #: Array[Worker::gem_record]
        gems = records.map { |record| InstalledGem.new(record, checkout.revision) }
        @named = gems.first(wanted.size)
        @all = gems.uniq(&:name)
      end

      # These gems, and all in the checkout that they depend on.
      #: (Array[InstalledGem]) -> Array[InstalledGem]
      def with_dependencies(gems)
        names = gems.flat_map { |gem| gem.requirements.keys }
        more = all.select { |gem| names.include?(gem.name) } - gems
        more.empty? ? gems : with_dependencies(gems + more)
      end

      # Returns the folder. A gem's own bin/ may hold tools for its developers, which are not to hide others.
      #: (String) -> String
      def link_executables(folder)
        files = all.flat_map { |gem| gem.record[:executables] }.uniq { |file| File.basename(file) }
        files.each { |file| File.symlink(file, File.join(folder, File.basename(file))) }
        folder
      end

      private

      # Of several in one folder, such as json.gemspec and json-java.gemspec, the shortest name is the gem itself.
      #: () -> Array[String]
      def named_gemspecs
        found = gemspecs(@checkout.folder, "*.gemspec").first(1)
        found = gemspecs(@checkout.folder, GEMSPECS).uniq { |path| File.dirname(path) } if found.empty?
        return found if found.any?

        raise Error, "#{@checkout} has no .gemspec; `path:` and `git:` take a gem, and `app:` an application"
      end

      #: () -> Array[String]
      def other_gemspecs
        folder = @checkout.folder
        beside = folder == @checkout.root ? [] : gemspecs(File.dirname(folder), "*/*.gemspec") #: Array[String]
        gemspecs(folder, GEMSPECS) | beside | gemspecs(@checkout.root, GEMSPECS)
      end

      #: (String, String) -> Array[String]
      def gemspecs(base, pattern)
        names = Dir.glob(pattern, base:).grep_v(NO_SIBLINGS_IN).sort_by { |name| [name.size, name] }
        # A linked folder is not part of the copy.
        names.map { |name| File.join(base, name) }.select { |path| File.realpath(path).start_with?(@checkout.root) }
      end
    end
  end
end
