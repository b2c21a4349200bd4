# frozen_string_literal: true

# Answers one question of Toolchain::Ruby#tool, on a variant's own Ruby and with its own RubyGems and Bundler.
# The question is in the file that is named on the command line, and the answer takes its place.

# Only the tool that is asked for is loaded, since RubyGems' resolver alone takes half as long as Ruby's start.
questions = {
  gemspecs: %i[Gemspecs read], resolve: %i[Resolver resolve],
  compile: %i[Making compile], generate: %i[Making generate],
  bundle_folder: %i[Bundles folder], bundle_gems: %i[Bundles gems], bundle_wishes: %i[Bundles wishes]
}
file = ARGV.shift.to_s
name, *arguments = Marshal.load(File.binread(file)) # rubocop:disable Security/MarshalLoad -- from our own runner
tool, action = questions.fetch(name)
require_relative tool.to_s.downcase
begin
  answer = Rubylab::Worker::Tools.const_get(tool.to_s).public_send(action.to_s, *arguments)
  File.binwrite(file, Marshal.dump([:ok, answer]))
rescue StandardError, ScriptError, SystemExit => e
  File.binwrite(file, Marshal.dump([:error, "#{e.message} (#{e.class})"]))
end
