# frozen_string_literal: true

module Rubylab
  module Worker
    # What the toolchain must ask of a variant's own Ruby before a run. Nothing here is loaded into a timed process.
    module Tools
      # A gem as plain data, which one Ruby can send to another.
      module GemRecord
        # For a gem that RubyGems or Bundler has found.
        #: (untyped) -> gem_record
        def self.installed(spec)
          # Bundler's own kinds of specification have this one inside.
          full = spec.respond_to?(:_remote_specification, true) ? spec.__send__(:_remote_specification) : spec
          load_path = spec.full_require_paths.select { |path| File.directory?(path) }.map { |path| File.realpath(path) }
          folder = File.directory?(spec.full_gem_path) ? File.realpath(spec.full_gem_path) : spec.full_gem_path
          record = in_folder(full, folder, [])
          record[:default] = spec.default_gem?
          record[:load_path] |= load_path
          record
        end

        # `compiled` are the folders of its extensions, where those lie apart.
        #: (untyped, String, Array[String]) -> gem_record
        def self.in_folder(spec, folder, compiled)
          load_path = spec.raw_require_paths.map { |path| File.expand_path(path, folder) } + compiled
          { name: spec.name, version: spec.version.to_s, folder: folder, load_path: load_path, default: false,
            requirements: requirements(spec), extensions: spec.extensions.to_a, gemspec: outline(spec),
            executables: spec.executables.map { |name| File.join(folder, spec.bindir.to_s, name) } }
        end

        #: (untyped) -> Hash[String, Array[String]]
        def self.requirements(spec)
          runtime = spec.dependencies.select { |gem| gem.type == :runtime }.group_by(&:name)
          runtime.map { |name, gems| [name, gems.flat_map { |gem| gem.requirement.as_list }] }.to_h
        end

        # A gemspec that any RubyGems can read, and that asks for nothing to be built.
        #: (untyped) -> String
        def self.outline(spec)
          lines = %w[bindir executables].map { |field| "spec.#{field} = #{spec.send(field).inspect}" }
          lines << "spec.require_paths = #{spec.raw_require_paths.inspect}"
          lines += requirements(spec).map { |name, versions| "spec.add_dependency(#{name.dump}, #{versions.inspect})" }
          "Gem::Specification.new(#{spec.name.dump}, #{spec.version.to_s.dump}) do |spec|\n#{lines.join("\n")}\nend\n"
        end
        private_class_method :outline
      end
    end
  end
end
