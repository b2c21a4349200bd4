# frozen_string_literal: true

require_relative "../errors"
require_relative "../processes/outside_process"
require_relative "../processes/worker_process"
require_relative "allocator"
require_relative "checkout"
require_relative "gem_build"
require_relative "ruby"
require_relative "shell"

module Rubylab
  module Toolchain
    # A variant made ready to start: its Ruby found, its gems built, its environment fixed. A process gets only what
    # is listed here, so the runner's Bundler, RUBYOPT, GEM_PATH and secrets do not reach it.
    class Launch
      # @rbs @preload: String?

      INHERITED = %w[HOME USER LOGNAME TMPDIR TZ JAVA_HOME LD_LIBRARY_PATH XDG_CACHE_HOME RUBYLAB_CACHE
                     RUBYLAB_PAYLOADS].freeze #: Array[String]
      # A bundle is installed where the user's own settings say.
      BUNDLE_PLACES = %w[GEM_HOME GEM_PATH BUNDLE_PATH BUNDLE_APP_CONFIG BUNDLE_WITHOUT].freeze #: Array[String]
      LOCALE = RUBY_PLATFORM.include?("darwin") ? "en_US.UTF-8" : "C.UTF-8" #: String

      attr_reader :variant #: Definition::Variant
      attr_reader :ruby #: Ruby
      attr_reader :gems #: Array[GemBuild]

      #: (Array[Definition::Variant], Support::Progress) -> Array[Launch]
      def self.all(variants, progress) = variants.map { |variant| new(variant, progress) }

      #: (Definition::Variant, Support::Progress) -> void
      def initialize(variant, progress)
        @variant = variant
        @ruby = Ruby.find(variant.ruby, progress)
        @preload = Allocator.library(variant.allocator)
        @gems = build_gems(progress)
        raise Error, "there is no Gemfile at #{variant.bundle}" if gemfile && !File.file?(gemfile.to_s)
      rescue Error => e
        raise Error, "#{variant}: #{e.message}"
      end

      #: () -> String
      def name = variant.name

      #: () -> String?
      def gemfile
        bundle = variant.bundle
        return unless bundle

        path = File.expand_path(bundle)
        File.directory?(path) ? File.join(path, "Gemfile") : path
      end

      #: () -> Array[String]
      def flags = variant.flags + (gemfile ? ["-rbundler/setup"] : [])

      #: () -> env
      def env
        basics = { "PATH" => Shell.path(ruby.bin), "LANG" => LOCALE, "LD_PRELOAD" => @preload }
        ENV.slice(*INHERITED).merge(basics, gem_env, variant.env, load_path_env).compact
      end

      # A worker is a stock Ruby: it gets no flag and no variable that would change its heap or its malloc.
      # `prefix` is a command that runs another, such as taskset.
      #: (?Array[String]) -> Processes::WorkerProcess
      def start_worker(prefix = []) = Processes::WorkerProcess.new(name, env, [*prefix, ruby.executable, *flags])

      # A process for one of the user's own commands, which is not started yet.
      #: (env, prove: bool) -> Processes::OutsideProcess
      def outside_process(variables, prove:)
        flags_variable = ruby.cruby? ? "RUBYOPT" : "JRUBY_OPTS"
        Processes::OutsideProcess.new(name, env.merge(variables), ruby: ruby.executable, flags:, flags_variable:,
                                                                  prove:)
      end

      # What can change under a study whose text stays the same. A result holds a digest of it, for resuming.
      #: () -> Array[Object?]
      def builds
        lock = "#{gemfile}.lock"
        locked_gems = File.read(lock).scan(/^    \S.*/) if gemfile && File.file?(lock)
        [ruby.description, gems.map(&:content), locked_gems]
      end

      # All that makes this variant what it is, with a checkout's content in place of its path.
      #: () -> Array[Object?]
      def treatment
        [ruby.description, variant.flags, variant.env.sort, @preload && variant.allocator, variant.build,
         gems.map { |gem| [gem.name, gem.content] }, variant.bundle, variant.setup&.text]
      end

      private

      #: (Support::Progress) -> Array[GemBuild]
      def build_gems(progress)
        options = variant.build
        builds = variant.gems.map { |name, version| GemBuild.release(ruby, name, version, options, progress) }
        return builds unless variant.path || variant.git

        builds << Checkout.open(variant) { |checkout| GemBuild.checkout(ruby, checkout, options, progress) }
      end

      # A trailing separator keeps the Ruby's own gems on the path.
      #: () -> env
      def gem_env
        env = gemfile ? ENV.slice(*BUNDLE_PLACES).merge("BUNDLE_GEMFILE" => gemfile.to_s) : {} #: env
        env["GEM_PATH"] = [*gems.flat_map(&:gem_path), env["GEM_PATH"]].join(File::PATH_SEPARATOR) if gems.any?
        env
      end

      # RUBYLIB wins over default gems and over newer installed versions, and reaches a command's children.
      #: () -> env
      def load_path_env
        return {} if gems.empty?

        { "RUBYLIB" => [*gems.flat_map(&:load_path), *variant.env["RUBYLIB"]].join(File::PATH_SEPARATOR) }
      end
    end
  end
end
