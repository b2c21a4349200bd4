# frozen_string_literal: true

require "etc"
require "fileutils"
require_relative "../../errors"
require_relative "../../secrets"
require_relative "../../support/paths"
require_relative "../build_environment"
require_relative "../cache"
require_relative "../shell"
require_relative "installed_gem"

module Rubylab
  module Toolchain
    # A bundle that is one variant's own: a Gemfile in its copy, or the user's with some gems swapped. It uses the gems
    # that the user has installed, and installs any others in the cache.
    class Bundle
      # @rbs @ruby: Ruby
      # @rbs @homes: GemHomes
      # @rbs @settings: env
      # @rbs @installed_in: String?

      # We say where gems go, and the lock may have to change.
      OVERRIDES = { "BUNDLE_PATH" => nil, "BUNDLE_PATH__SYSTEM" => "true", "BUNDLE_DISABLE_SHARED_GEMS" => nil,
                    "BUNDLE_FROZEN" => "false", "BUNDLE_DEPLOYMENT" => "false", "BUNDLE_CLEAN" => "false",
                    "BUNDLE_BIN" => nil, "BUNDLE_LOCKFILE" => nil }.freeze #: env

      attr_reader :gemfile #: String
      # What a process needs in order to run in it.
      attr_reader :env #: env

      # Writes a Gemfile that is `base` with other sources for some gems, and a copy of its lock. `swaps` gives each
      # one's options. Those named in `added` are in the bundle even where `base` does not ask for them.
      #: (String, Worker::swaps, Array[String], String) -> String
      def self.swap(base, swaps, added, folder)
        gemfile = File.join(folder, "Gemfile")
        FileUtils.cp(lock_of(base), lock_of(gemfile)) if File.file?(lock_of(base))
        File.write(gemfile, <<~RUBY)
          require #{File.join(Support::Paths::WORKER, "gem_swap").dump}
          Rubylab::Worker::GemSwap.within(self, #{swaps.inspect}, #{added.inspect}) { eval_gemfile #{base.dump} }
        RUBY
        gemfile
      end

      #: (String) -> String
      def self.lock_of(gemfile) = gemfile.end_with?("/gems.rb") ? gemfile.sub(/rb\z/, "locked") : "#{gemfile}.lock"

      # `original` is the user's own Gemfile, beside which their Bundler settings lie.
      #: (String, String?, Ruby, GemHomes, Scratch) -> void
      def initialize(gemfile, original, ruby, homes, scratch)
        @gemfile = gemfile
        @ruby = ruby
        @homes = homes
        original = nil unless original && File.file?(original)
        @installed_in = original && users_folder(original)
        place = { "BUNDLE_GEMFILE" => gemfile, "BUNDLE_APP_CONFIG" => scratch.place("bundler") } #: env
        @settings = ENV.slice("BUNDLE_WITHOUT", "BUNDLE_WITH").merge(local_settings(original), OVERRIDES, place)
        Secrets.learn(@settings)
        @env = env_for(@installed_in)
      end

      # Its gems, or nil if some are missing.
      #: () -> Array[InstalledGem]?
      def installed_gems
        records = ask(:gems) #: Array[Worker::gem_record]?
        records&.map { |record| InstalledGem.new(record) }
      end

      #: (Support::Progress) -> Array[InstalledGem]
      def install(progress)
        found = installed_gems
        return found if found

        environment = BuildEnvironment.new(@ruby, {})
        inputs = [*@ruby.identity, *environment.key, *build_settings]
        @env = env_for(Cache.fetch("bundles", "gems", inputs) { |folder| FileUtils.mkdir_p(folder) })
        installed_gems || run_install(environment, progress)
      end

      #: () -> Worker::wishes
      def wishes = ask(:wishes)

      private

      #: (Symbol) -> untyped
      def ask(question) = @ruby.tool("its Gemfile cannot be read", question, env:, chdir: File.dirname(gemfile))

      # Bundler's own variables hold logins and mirrors, and the options of each gem's build.
      #: () -> env
      def bundler_variables = Shell.environment.select { |name, _| name.start_with?("BUNDLE_") }

      #: () -> Array[String]
      def build_settings
        settings = bundler_variables.merge(@settings).select { |name, _| name.start_with?("BUNDLE_BUILD__") }
        settings.sort.map { |name, value| "#{name}=#{value}" }
      end

      #: (BuildEnvironment, Support::Progress) -> Array[InstalledGem]
      def run_install(environment, progress)
        inherited = environment.to_h.merge(bundler_variables)
        command = ["-e", "load Gem.bin_path('bundler', 'bundle')", "install", "--jobs=#{Etc.nprocessors}"]
        progress.during("Installing the gems that the bundle lacks for #{@ruby.name}") do
          @ruby.run("its bundle will not install", command, env:, inherited:, chdir: File.dirname(gemfile))
        end
        installed_gems or raise Error, "its bundle was installed, but Bundler still misses some of its gems"
      end

      #: (String?) -> env
      def env_for(home)
        homes = @homes.env([@installed_in].compact)
        @settings.merge(homes, { "GEM_HOME" => home || homes["GEM_HOME"] })
      end

      # Nil where the user's bundle goes among the system's gems.
      #: (String) -> String?
      def users_folder(original)
        env = @homes.env.merge("BUNDLE_GEMFILE" => original)
        @ruby.tool("Bundler cannot read its settings", :folder, env:, chdir: File.dirname(original))
      end

      #: (String?) -> env
      def local_settings(original)
        path = original && File.expand_path("#{ENV.fetch("BUNDLE_APP_CONFIG", ".bundle")}/config",
                                            File.dirname(original))
        return {} unless path && File.file?(path)

        require "yaml"
        YAML.safe_load_file(path).to_h.to_h { |name, value| [name.to_s, value.to_s] }
      rescue Psych::Exception => e
        raise Error, "#{path} cannot be read: #{e.message}"
      end
    end
  end
end
