# frozen_string_literal: true

# Answers one question of Toolchain::Ruby#tool, on a variant's own Ruby and with its own RubyGems and Bundler.
# The question is in the file that is named on the command line, and the answer takes its place.

# Only the tool that is asked for is loaded, since some of them load much of RubyGems or Bundler.
find_tool = lambda do |question|
  case question
  when :gemspecs
    require_relative "gemspecs"
    Rubylab::Worker::Tools::Gemspecs.method(:read)
  when :resolve
    require_relative "resolver"
    Rubylab::Worker::Tools::Resolver.method(:resolve)
  when :compile, :generate
    require_relative "making"
    Rubylab::Worker::Tools::Making.method(question)
  else
    require_relative "bundles"
    Rubylab::Worker::Tools::Bundles.method(question)
  end
end

file = ARGV.shift.to_s
name, *arguments = Marshal.load(File.binread(file)) # rubocop:disable Security/MarshalLoad -- from our own runner
begin
  File.binwrite(file, Marshal.dump([:ok, find_tool.call(name).call(*arguments)]))
rescue StandardError, ScriptError, SystemExit => e
  File.binwrite(file, Marshal.dump([:error, "#{e.message} (#{e.class})"]))
end
