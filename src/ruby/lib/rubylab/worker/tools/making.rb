# frozen_string_literal: true

module Rubylab
  module Worker
    module Tools
      # Makes the files that a checkout does not hold: compiled extensions, and generated sources.
      module Making
        LOGS = %w[gem.build_complete gem_make.out mkmf.log].freeze #: Array[String]

        # As `gem install` would build it, into the gem's own library folder.
        #: (compile_job) -> void
        def self.compile(job)
          require "fileutils"
          require "rubygems/ext"
          spec = Gem::Specification.new(job[:name], "0")
          spec.extensions = [job[:script]]
          spec.require_paths = [job[:library][(job[:folder].chomp("/").size + 1)..-1] || "."]
          spec.full_gem_path = job[:folder]
          spec.extension_dir = job[:output]
          Gem::Ext::Builder.new(spec, job[:options]).build_extensions
          products = (Dir.entries(job[:output]) - [".", "..", *LOGS]).map { |name| File.join(job[:output], name) }
          FileUtils.cp_r(products, job[:library], remove_destination: true)
          nil
        end

        # Runs the Rakefile's task for each of these files that has one.
        #: (Array[String]) -> void
        def self.generate(paths)
          rake = load_rakefile
          paths.each { |path| make(rake, path) }
          nil
        rescue StandardError, ScriptError, SystemExit
          nil
        end

        #: () -> untyped
        def self.load_rakefile
          require "rake"
          rake = Object.const_get(:Rake).application
          rake.init("rake")
          rake.load_rakefile
          rake
        end

        # A task that fails may have left half a file.
        #: (untyped, String) -> void
        def self.make(rake, path)
          names = [path.sub("#{Dir.pwd}/", ""), path]
          names.map { |name| rake.lookup(name) || rake.enhance_with_matching_rule(name) }.compact.first&.invoke
        rescue StandardError, ScriptError, SystemExit
          File.unlink(path) if File.file?(path)
        end
        private_class_method :load_rakefile, :make
      end
    end
  end
end
