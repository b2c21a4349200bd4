# frozen_string_literal: true

require_relative "../../errors"
require_relative "bundle"
require_relative "checkout_gems"
require_relative "dependencies"
require_relative "extension"
require_relative "release"

module Rubylab
  module Toolchain
    # All the gems that one variant fixes: its releases, the gems of its checkout, and what these depend on.
    class GemSet
      # @rbs @variant: Definition::Variant
      # @rbs @ruby: Ruby
      # @rbs @scratch: Scratch
      # @rbs @progress: Support::Progress
      # @rbs @resolver: Dependencies
      # @rbs @in_checkout: CheckoutGems?
      # @rbs @releases: Array[InstalledGem]

      attr_reader :homes #: GemHomes
      attr_reader :checkout #: Checkout?
      # A folder for PATH, with the executables of the checkout's gems.
      attr_reader :commands #: String?
      # Empty in a bundle, which has its own.
      attr_reader :dependencies #: Array[InstalledGem]
      # For the path of each file that an extension's build made, the names of the files that went into it.
      attr_reader :compiled #: Hash[String, Array[String]]

      # `disputed` are the gems on whose version the sides' locks disagree.
      #: (Side, Ruby, GemHomes, Array[String], Support::Progress) -> void
      def initialize(side, ruby, homes, disputed, progress)
        @variant = side.variant
        @ruby = ruby
        @checkout = side.gem
        @scratch = side.scratch
        @progress = progress
        @homes = homes
        @resolver = Dependencies.new(ruby, homes, disputed, progress)
        @dependencies = []
        @compiled = {}
        @releases = @variant.gems.map { |name, version| install_release(name, version) }
        @in_checkout = side.gem&.then { |checkout| CheckoutGems.new(checkout, ruby, homes.env) }
        @commands = @in_checkout&.link_executables(@scratch.place("bin"))
      end

      # Those that the variant names.
      #: () -> Array[InstalledGem]
      def named = @releases + @in_checkout&.named.to_a

      # With the other gems of the checkout. None of them may be loaded from anywhere else.
      #: () -> Array[InstalledGem]
      def own = (named + @in_checkout&.all.to_a).uniq(&:name)

      # The library folders of the checkout's gems, where they lie on the user's disk.
      #: () -> Array[String]
      def folders_in_working_copy
        gems = own.select(&:revision)
        gems.flat_map { |gem| [*gem.load_path, "#{gem.folder}/ext"] }.filter_map { |path| checkout&.original(path) }
      end

      # Chooses the dependencies, for a variant without a bundle.
      #: () -> void
      def complete
        @dependencies = choose_dependencies
        compile(needed, @resolver.env_with(dependencies))
      end

      # The options that put each of our gems into a Gemfile in place of its own.
      #: () -> Worker::swaps
      def swaps = own.to_h { |gem| [gem.name, gem.revision ? source_of(gem) : { version: gem.version }] }

      # A release without dependencies needs nothing of Bundler, since the load path puts it first.
      #: () -> bool
      def changes_a_bundle? = named.any? { |gem| gem.revision || gem.requirements.any? }

      #: (Array[InstalledGem], env, ?Checkout?) -> void
      def compile(gems, env, checkout = @checkout)
        return unless checkout

        gems.select { |gem| gem.folder.start_with?(checkout.root) }.each do |gem|
          gem.extensions.each do |script|
            made = Extension.new(gem, script, checkout.root, @ruby, @variant).install(env, @progress)
            compiled.merge!(made.transform_keys { |name| File.join(checkout.root, name) })
          end
        end
      end

      # RUBYLIB wins over default gems and over newer installed versions, and reaches a command's children.
      #: () -> Array[String]
      def load_path = (loadable + dependencies).reject(&:default?).flat_map(&:load_path).uniq

      # The variables by which RubyGems, too, knows these versions and no others (worker/gem_setup.rb).
      #: () -> env
      def env
        gems = loadable + dependencies
        return homes.env.merge(homes.view_env) if gems.empty?

        home = write_home(gems.reject(&:default?))
        defaults = gems.select(&:default?).map { |gem| "#{gem.name}=#{gem.version}" }
        homes.env([home]).merge(homes.view_env,
                                { "RUBYLAB_GEMS" => home, "RUBYLAB_DEFAULT_GEMS" => defaults.join(" ") })
      end

      private

      # All the gems of a checkout are one source, in which Bundler then finds a gem's siblings.
      #: (InstalledGem) -> Worker::swap
      def source_of(gem)
        root = @checkout&.root.to_s
        folders = own.select(&:revision).map { |each| "#{each.folder}/".delete_prefix("#{root}/") }
        { path: gem.folder, root:, glob: "{#{folders.uniq.join(",")}}*.gemspec" }
      end

      #: (String, String) -> InstalledGem
      def install_release(name, version)
        release = Release.new(@ruby, name, version, options: @variant.build, from_source: @variant.given?(:build),
                                                    env: @variant.env)
        release.install(@progress) { |requirements| @resolver.build_env(requirements) }
      end

      #: () -> Array[InstalledGem]
      def needed = (@in_checkout&.with_dependencies(named) || named) & own

      # A sibling that nothing depends on is not compiled, and so cannot be used if it has an extension.
      #: () -> Array[InstalledGem]
      def loadable = needed | own.select { |gem| gem.extensions.empty? }

      # The checkout's own bundle where that is installed, and otherwise only the part of it that its gems need.
      #: () -> Array[InstalledGem]
      def choose_dependencies
        bundle = checkouts_bundle
        wishes = bundle&.wishes
        whole = whole_bundle(bundle, wishes) if bundle && wishes
        return whole if whole

        chosen = resolve_with_nested_gems(wishes)
        from_elsewhere = chosen.map(&:name) & wishes&.fetch(:not_releases).to_a
        return chosen if from_elsewhere.empty?

        raise Error, "the Gemfile of #{@checkout} takes #{from_elsewhere.join(", ")} from git or a folder, and its " \
                     "bundle is not installed for #{@ruby.name}; run `bundle install` there, or give `bundle:`"
      end

      # Gems in folders below the named one, such as sinatra-contrib, get their dependencies too if that can be done.
      #: (Worker::wishes?) -> Array[InstalledGem]
      def resolve_with_nested_gems(wishes)
        nested = loadable.select { |gem| gem.revision && gem.folder.start_with?("#{checkout&.folder}/") }
        resolve(needed | nested, wishes)
      rescue Error
        raise if (nested.to_a - needed).empty?

        resolve(needed, wishes)
      end

      #: (Array[InstalledGem], Worker::wishes?) -> Array[InstalledGem]
      def resolve(gems, wishes)
        return [] if gems.all? { |gem| gem.requirements.empty? }

        @resolver.resolve(gems.to_h { |gem| [gem.name, ["= #{gem.version}"]] }, own:, wishes:)
      end

      #: () -> Bundle?
      def checkouts_bundle
        checkout = @checkout
        gemfile = checkout&.nearest("Gemfile")
        Bundle.new(gemfile, checkout.original(gemfile), @ruby, homes, @scratch) if checkout && gemfile && @ruby.bundler?
      end

      # Without a lock, Bundler would take the newest of whatever is installed, the lab's gems among them.
      #: (Bundle, Worker::wishes) -> Array[InstalledGem]?
      def whole_bundle(bundle, wishes)
        return if wishes[:locked].empty? && (wishes[:not_releases] - own.map(&:name)).empty?

        gems = bundle.installed_gems&.reject { |gem| gem.name == "bundler" || own.any? { _1.name == gem.name } }
        return unless gems && consistent?(needed + gems)

        compile(gems, @resolver.env_with(gems))
        gems
      end

      #: (Array[InstalledGem]) -> bool
      def consistent?(gems)
        by_name = (own + gems).to_h { |gem| [gem.name, gem] }
        requirements = gems.flat_map { |gem| gem.requirements.except("bundler").to_a }
        requirements.all? { |name, requirement| by_name[name]&.satisfies?(requirement) }
      end

      # A gem home of links, so that `gem "name"` and Gem::Specification.find_by_name find these gems where they are.
      #: (Array[InstalledGem]) -> String
      def write_home(gems)
        specifications = @scratch.place("home/specifications")
        gems.each do |gem|
          File.write(File.join(specifications, "#{gem.full_name}.gemspec"), gem.record[:gemspec])
          @scratch.link(File.join(File.dirname(specifications), "gems", gem.full_name), gem.folder)
        end
        File.dirname(specifications)
      end
    end
  end
end
