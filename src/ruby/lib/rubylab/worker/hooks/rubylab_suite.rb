# frozen_string_literal: true

# Loaded through RUBYOPT into every Ruby that a test command starts.
if ENV.key?("RUBYLAB_SUITE")
  require_relative "../suites/frameworks"
  Rubylab::Worker::Suites::Frameworks.install
end
