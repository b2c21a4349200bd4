# frozen_string_literal: true

require_relative "allocator"
require_relative "checkout"
require_relative "gem_build"
require_relative "ruby"

module Rubylab
  module Toolchain
    # A variant made ready to start: its Ruby found, its gems built, its environment fixed. A process gets only what
    # is listed here, so the runner's Bundler, RUBYOPT, GEM_PATH and secrets do not reach it.
    class Launch
      INHERITED = %w[HOME USER LOGNAME TMPDIR TZ JAVA_HOME LD_LIBRARY_PATH XDG_CACHE_HOME RUBYLAB_CACHE
                     RUBYLAB_PAYLOADS].freeze #: Array[String]
      # A bundle is installed where the user's own settings say.
      BUNDLE_PLACES = %w[GEM_HOME GEM_PATH BUNDLE_PATH BUNDLE_APP_CONFIG BUNDLE_WITHOUT].freeze #: Array[String]
      LOCALE = RUBY_PLATFORM.include?("darwin") ? "en_US.UTF-8" : "C.UTF-8" #: String

      # A young process gives freed memory back to the system and faults it in again, in waves, which die out as its
      # heap fragments. It also runs major collections until their limit has outgrown the 32 MiB that set off a minor
      # one. These settings start a worker in that later state.
      AGED_MALLOC = { "MALLOC_TRIM_THRESHOLD_" => (1 << 30).to_s, "MALLOC_MMAP_THRESHOLD_" => (32 << 20).to_s,
                      "RUBY_GC_OLDMALLOC_LIMIT" => (40 << 20).to_s }.freeze #: Hash[String, String?]

      attr_reader :variant #: Variant
      attr_reader :ruby #: Ruby
      attr_reader :stock_malloc #: bool
      attr_reader :gems #: Array[GemBuild]

      # Where any variant concerns the allocator, that is the subject, and no worker's malloc is touched.
      #: (Array[Variant], Progress) -> Array[Launch]
      def self.all(variants, progress)
        stock_malloc = variants.any? { _1[:allocator] || _1.env.keys.any?(/MALLOC|LD_PRELOAD|GLIBC_TUNABLES/) }
        variants.map { |variant| new(variant, ->(text) { progress.note(text) }, stock_malloc: stock_malloc) }
      end

      #: (Variant, ^(String) -> void, stock_malloc: bool) -> void
      def initialize(variant, notify, stock_malloc:)
        @variant = variant
        @stock_malloc = stock_malloc
        @ruby = Ruby.find(variant[:ruby], notify: notify)
        @preload = Allocator.library(variant[:allocator]) #: String?
        @gems = build_gems(variant[:build] || [], notify)
        raise Error, "there is no Gemfile at #{variant[:bundle]}" if gemfile && !File.file?(gemfile.to_s)
      rescue Error => e
        raise Error, "#{variant}: #{e.message}"
      end

      #: () -> String
      def name = variant.name

      #: () -> String?
      def gemfile
        path = variant[:bundle] && File.expand_path(variant[:bundle])
        path && File.directory?(path) ? File.join(path, "Gemfile") : path
      end

      #: () -> Array[String]
      def flags = variant.flags + (gemfile ? ["-rbundler/setup"] : [])

      #: () -> Hash[String, String?]
      def env
        ours = { "PATH" => Shell.path(ruby.bin), "LANG" => LOCALE, "LD_PRELOAD" => @preload }
        ENV.slice(*INHERITED).merge(ours, gem_env, variant.env, load_path_env).compact
      end

      #: () -> Hash[String, String?]
      def worker_env = @stock_malloc ? env : AGED_MALLOC.merge(env)

      # What can change under a study whose text stays the same.
      #: () -> Array[untyped]
      def builds
        lock = "#{gemfile}.lock"
        [ruby.description, gems.map(&:content), gemfile && File.file?(lock) ? File.read(lock).scan(/^    \S.*/) : nil]
      end

      # All that makes this variant what it is, with a checkout's content in place of its path.
      #: () -> Array[untyped]
      def treatment
        [ruby.description, variant.flags, variant.env.sort, @preload && variant[:allocator], variant[:build],
         gems.map { |gem| [gem.name, gem.content] }, variant[:bundle], variant.setup&.text]
      end

      private

      #: (Array[String], ^(String) -> void) -> Array[GemBuild]
      def build_gems(options, notify)
        builds = variant[:gems].to_h.map { |name, version| GemBuild.release(ruby, name, version, options, notify) }
        return builds unless variant[:path] || variant[:git]

        builds << Checkout.open(variant) { |checkout| GemBuild.checkout(ruby, checkout, options, notify) }
      end

      # A trailing separator keeps the Ruby's own gems on the path.
      #: () -> Hash[String, String?]
      def gem_env
        env = gemfile ? ENV.slice(*BUNDLE_PLACES).merge("BUNDLE_GEMFILE" => gemfile.to_s) : {} #: Hash[String, String?]
        env["GEM_PATH"] = [*gems.flat_map(&:gem_path), env["GEM_PATH"]].join(File::PATH_SEPARATOR) if gems.any?
        env
      end

      # RUBYLIB wins over default gems and over newer installed versions, and reaches a command's children.
      #: () -> Hash[String, String?]
      def load_path_env
        return {} if gems.empty?

        { "RUBYLIB" => [*gems.flat_map(&:load_path), *variant.env["RUBYLIB"]].join(File::PATH_SEPARATOR) }
      end
    end
  end
end
