# frozen_string_literal: true

# Answers a script's `require "bundler/inline"` with Bundler's own, made to resolve only once.
if Rubylab::Worker::Scripts.const_defined?(:InlineBundle)
  Rubylab::Worker::Scripts::InlineBundle.install
else
  # A file that the script requires asked for it, so the runner did not know of it.
  require "bundler"
  require $LOADED_FEATURES.grep(%r{/bundler/version\.rb\z}).fetch(0).sub(/version\.rb\z/, "inline.rb")
end
