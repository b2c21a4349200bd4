# frozen_string_literal: true

require_relative "reflection"

module Rubylab
  module Worker
    # What this process really is, whatever was asked for. Run::TreatmentCheck compares the two.
    module Probe
      ALLOCATORS = /jemalloc|tcmalloc|mimalloc/.freeze #: Regexp
      MJIT_POLLS = 100
      MJIT_POLL_SECONDS = 0.05
      # Twice the calls after which MJIT compiles a method.
      MJIT_CALLS = 20_000
      MAX_BACKTRACE = 200

      #: () -> state
      def self.state
        features = Array.new($LOADED_FEATURES)
        require "rbconfig"
        { description: RUBY_DESCRIPTION, engine: RUBY_ENGINE, version: RUBY_VERSION, executable: RbConfig.ruby,
          compiler: RbConfig::CONFIG["CC_VERSION_MESSAGE"] || RbConfig::CONFIG["CC"], jit: working_jit,
          allocators: allocators, gemfile: defined?(Bundler) ? ENV.fetch("BUNDLE_GEMFILE", nil) : nil,
          libraries: libraries, gems: gems, features: features, load_path: $LOAD_PATH.map(&:to_s),
          program: File.expand_path($PROGRAM_NAME), ruby_library: ruby_library, databases: databases }
      end

      #: () -> String?
      def self.jit
        return nil unless RUBY_ENGINE == "ruby"

        name = %w[YJIT ZJIT RJIT MJIT].find do |jit|
          compiler = RubyVM.const_defined?(jit, false) && RubyVM.const_get(jit)
          compiler.respond_to?(:enabled?) && compiler.enabled?
        end
        name&.downcase
      end

      # MJIT calls a C compiler at run time, and says that it is on even where that compiler is gone.
      #: () -> String?
      def self.working_jit
        return jit unless jit == "mjit" && maps

        MJIT_POLLS.times do
          return "mjit" if maps.to_s.include?("_ruby_mjit_")

          MJIT_CALLS.times { |count| method_to_compile(count) }
          sleep MJIT_POLL_SECONDS
        end
        nil
      end

      #: (Integer) -> Integer
      def self.method_to_compile(count)
        count + 1
      end

      #: () -> Array[String]?
      def self.allocators
        text = maps
        text.scan(%r{/lib(#{ALLOCATORS})[^/]*\.so}o).flatten.uniq if text
      end

      # The path of every shared library that is mapped.
      #: () -> Array[String]?
      def self.libraries
        text = maps
        text.scan(%r{ r-xp \S+ \S+ \d+ +(/.*)$}).flatten.uniq if text
      end

      #: () -> String?
      def self.maps
        File.binread("/proc/self/maps") if File.exist?("/proc/self/maps")
      end

      #: () -> Array[activated_gem]
      def self.gems
        specs = defined?(Gem) ? Object.const_get(:Gem).loaded_specs.values : [] #: Array[Gem::Specification]
        specs.map { |spec| { name: spec.name, version: spec.version.to_s, folder: spec.full_gem_path } }
      end

      #: () -> Array[String]
      def self.ruby_library
        folders = RbConfig::CONFIG.values_at("rubylibdir", "archdir").compact
        folders.select { |folder| File.directory?(folder) }.map { |folder| File.realpath(folder) }
      end

      # Each that Active Record is set up for: an SQLite file by its path, and any other as "adapter://host:port/name".
      #: () -> Array[String]
      def self.databases
        return [] unless Object.const_defined?(:ActiveRecord) && !Object.const_get(:ActiveRecord).autoload?(:Base)

        pools = Object.const_get(:ActiveRecord)::Base.connection_handler.connection_pool_list
        pools.map { |pool| database_name(pool.db_config.configuration_hash) }.compact.uniq
      rescue StandardError
        # Before 6.1 it has other methods, and a constant of that name may be anyone's.
        []
      end

      #: (Hash[Symbol, untyped]) -> String?
      def self.database_name(settings)
        name = settings[:database].to_s
        place = settings.values_at(:host, :port).compact.join(":")
        return "#{settings[:adapter]}://#{place}/#{name}" unless settings[:adapter].to_s.start_with?("sqlite")

        File.realpath(name) if File.file?(name)
      end

      # VmHWM is this process's own. `ru_maxrss` would start from the size of its parent.
      #: () -> Integer?
      def self.peak_memory
        kilobytes = File.read("/proc/self/status")[/^VmHWM:\s*(\d+)/, 1] if File.exist?("/proc/self/status")
        kilobytes && (kilobytes.to_i * 1024)
      end

      # An exception and its causes as plain data, since the runner may not have their classes.
      #: (Exception?) -> Array[cause]
      def self.causes(error)
        chain = [] #: Array[Exception]
        while error && chain.none? { |seen| seen.equal?(error) }
          chain << error
          error = error.cause
        end
        chain.map do |link|
          { class: Reflection.name_of(Reflection.class_of(link)), message: String.new(link.message.to_s),
            backtrace: Array(link.backtrace).first(MAX_BACKTRACE) }
        end
      end
    end
  end
end
