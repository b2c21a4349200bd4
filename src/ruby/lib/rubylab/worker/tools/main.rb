# frozen_string_literal: true

# Answers one question of Toolchain::Ruby#tool, on a variant's own Ruby and with its own RubyGems and Bundler.
# The question is in the file that is named on the command line, and the answer takes its place.

require_relative "bundles"
require_relative "gemspecs"
require_relative "making"
require_relative "resolver"

tools = Rubylab::Worker::Tools
questions = {
  gemspecs: tools::Gemspecs.method(:read), resolve: tools::Resolver.method(:resolve),
  compile: tools::Making.method(:compile), generate: tools::Making.method(:generate),
  bundle_folder: tools::Bundles.method(:folder), bundle_gems: tools::Bundles.method(:gems),
  bundle_wishes: tools::Bundles.method(:wishes)
}
file = ARGV.shift.to_s
name, *arguments = Marshal.load(File.binread(file)) # rubocop:disable Security/MarshalLoad -- from our own runner
begin
  File.binwrite(file, Marshal.dump([:ok, questions.fetch(name).call(*arguments)]))
rescue StandardError, ScriptError, SystemExit => e
  File.binwrite(file, Marshal.dump([:error, "#{e.message} (#{e.class})"]))
end
