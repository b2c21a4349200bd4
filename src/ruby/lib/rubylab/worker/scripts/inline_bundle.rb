# frozen_string_literal: true

require_relative "../gem_swap"

module Rubylab
  module Worker
    module Scripts
      # Wraps the `gemfile` of bundler/inline. The process that lists a script resolves and installs its gems, and every
      # later one is given the lock, so that it needs no network and gets the same versions.
      module InlineBundle
        # The lock of each call so far.
        LOCKS = [] #: Array[String] # rubocop:disable Style/MutableConstant

        # Stands before Bundler::Dsl's own method.
        module Locked
          #: (untyped, untyped) -> untyped
          def to_definition(lockfile, unlock)
            lock = InlineBundle.lock_file
            InlineBundle.definition = lock ? super(Object.const_get(:Pathname).new(lock), {}) : super # steep:ignore
          end
        end

        class << self
          attr_accessor :job, :definition
        end

        #: () -> String?
        def self.lock_file
          job[:locks][LOCKS.size]
        end

        # For the script's `require "bundler/inline"`.
        #: () -> void
        def self.install
          make_way unless Object.const_defined?(:Bundler)
          require "bundler"
          require $LOADED_FEATURES.grep(%r{/bundler/version\.rb\z}).fetch(0).sub(/version\.rb\z/, "inline.rb")
          Object.const_get(:Bundler)::Dsl.prepend(Locked)
          Object.prepend(self)
        end

        # The bundle installs into our cache, and itself chooses the dependencies of the variant's gems.
        #: () -> void
        def self.make_way
          ENV.update("GEM_PATH" => Gem.path.join(File::PATH_SEPARATOR), "GEM_HOME" => job[:home])
          Gem.clear_paths
          $LOAD_PATH.reject! { |path| job[:dependency_paths].include?(path) }
          Gem.loaded_specs.delete_if { |_, spec| spec.base_dir == ENV["RUBYLAB_GEMS"] }
        end
        private_class_method :make_way

        private

        #: (?bool, ?options) { () -> void } -> void
        def gemfile(install = false, options = {}, &declarations) # rubocop:disable Style/OptionalBooleanParameter
          job = InlineBundle.job
          super(install && InlineBundle.lock_file.nil?, options) do # steep:ignore
            GemSwap.within(self, job[:swaps], job[:added]) { instance_eval(&declarations) }
          end
          LOCKS << InlineBundle.definition.to_lock
        end
      end
    end
  end
end
