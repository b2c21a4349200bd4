# frozen_string_literal: true

# Shows RubyGems the view of the lab's gem folder that Toolchain::GemHomes made, in place of that folder. The change is
# in this process and not in its environment, so that a bundle which is set up later finds all that its lock names.

if defined?(Gem) && !ENV.key?("BUNDLE_GEMFILE") && Gem.path.include?(ENV.fetch("RUBYLAB_LAB_GEMS", ""))
  seen = ->(folder) { folder == ENV["RUBYLAB_LAB_GEMS"] ? ENV.fetch("RUBYLAB_GEM_VIEW") : folder }
  Gem.paths = { "GEM_HOME" => seen.call(Gem.dir), "GEM_PATH" => Gem.path.map(&seen).join(File::PATH_SEPARATOR) }
end
