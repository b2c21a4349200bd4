# frozen_string_literal: true

require_relative "gem_record"

module Rubylab
  module Worker
    module Tools
      # What Bundler says of the bundle in BUNDLE_GEMFILE. None of this uses the network.
      module Bundles
        # Where its gems are installed, or nil for the system's folders.
        #: () -> String?
        def self.folder
          bundler.bundle_path.to_s unless bundler.use_system_gems?
        end

        # Nil if some are not installed. It also brings the lock up to date, so that no worker has to.
        #: () -> Array[gem_record]?
        def self.gems
          bundler.definition
          begin
            records = bundler.load.specs.map { |spec| GemRecord.installed(spec) }
          rescue bundler::BundlerError
            return nil
          end
          bundler.load.lock(preserve_unknown_sections: true)
          records
        end

        # What the Gemfile and its lock ask for, whether or not that is installed.
        #: () -> wishes
        def self.wishes
          lock = bundler.default_lockfile
          specs = lock.file? ? bundler::LockfileParser.new(lock.read).specs : [] #: Array[untyped]
          asked = dependencies
          not_releases = (asked + specs).select { |gem| gem.source.is_a?(bundler::Source::Path) }
          { locked: specs.map { |spec| [spec.name, spec.version.to_s] }.to_h, not_releases: not_releases.map(&:name),
            limits: asked.map { |gem| [gem.name, gem.requirement.as_list] }.to_h }
        end

        # A Gemfile for development may not even load on this Ruby, which is no reason not to measure the gem.
        #: () -> Array[untyped]
        def self.dependencies
          dsl = bundler::Dsl.new
          dsl.eval_gemfile(bundler.default_gemfile)
          dsl.dependencies.select(&:current_platform?)
        rescue bundler::BundlerError
          []
        end

        #: () -> untyped
        def self.bundler
          require "bundler"
          Object.const_get(:Bundler)
        end
        private_class_method :dependencies, :bundler
      end
    end
  end
end
