# frozen_string_literal: true

# Loaded through RUBYOPT into every Ruby that a test command starts.
if ENV.key?("RUBYLAB_SUITE")
  require_relative "../suites/frameworks"
  require_relative "../suites/tripwires"
  Rubylab::Worker::Suites::Frameworks.install
  lines = File.join(ENV.fetch("RUBYLAB_SUITE"), "lines")
  Rubylab::Worker::Suites::Tripwires.install(Marshal.load(File.binread(lines))) if File.file?(lines) # rubocop:disable Security/MarshalLoad -- our runner's
end
