# frozen_string_literal: true

# Loaded first into every Ruby process of a variant. It tells RubyGems the versions that Toolchain::GemSet chose, whose
# files are on the load path already. Under Bundler it does nothing, since the bundle decides.

require_relative "gem_view"
require_relative "hooks/rubylab_guard"

if defined?(Gem) && !ENV.key?("BUNDLE_GEMFILE") && ENV.key?("RUBYLAB_GEMS")
  specifications = File.join(ENV.fetch("RUBYLAB_GEMS"), "specifications")
  files = Dir.entries(specifications).grep(/\.gemspec\z/).map { |name| File.join(specifications, name) }
  specs = files.map { |file| Gem::Specification.load(file) }
  specs += ENV.fetch("RUBYLAB_DEFAULT_GEMS").split.flat_map do |gem|
    Gem::Specification.find_all_by_name(*gem.split("=")).first(1)
  end
  specs.compact.each do |spec|
    spec.activated = true
    Gem.loaded_specs[spec.name] = spec
  end
end
