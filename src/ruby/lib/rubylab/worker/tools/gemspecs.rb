# frozen_string_literal: true

require_relative "gem_record"

module Rubylab
  module Worker
    module Tools
      # Runs the gemspecs of a checkout, each in its own folder, as Bundler does.
      module Gemspecs
        # Those of `others` that are broken, or for another platform, are passed over.
        #: (Array[String], Array[String]) -> Array[gem_record]
        def self.read(wanted, others)
          specs = wanted.map { |file| [file, evaluate(file)] } + others.map { |file| [file, sibling(file)] }
          specs.select(&:last).map { |file, spec| GemRecord.in_folder(spec, File.dirname(file), []) }
        end

        # Gem::Specification.load would hide the error.
        #: (String) -> untyped
        def self.evaluate(file)
          spec = Dir.chdir(File.dirname(file)) { TOPLEVEL_BINDING.dup.eval(File.read(file, encoding: "UTF-8"), file) }
          raise "#{File.basename(file)} gives no Gem::Specification" unless spec.is_a?(Gem::Specification)

          spec
        end

        #: (String) -> untyped
        def self.sibling(file)
          spec = evaluate(file)
          spec if spec.name && spec.version && (spec.platform == "ruby" || Gem::Platform.local =~ spec.platform)
        rescue StandardError, ScriptError
          nil
        end
        private_class_method :evaluate, :sibling
      end
    end
  end
end
