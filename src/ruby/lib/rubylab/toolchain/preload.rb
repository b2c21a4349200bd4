# frozen_string_literal: true

require "fileutils"
require_relative "../errors"
require_relative "../support/paths"
require_relative "cache"
require_relative "ruby"

module Rubylab
  module Toolchain
    # One of our own C libraries that the loader puts into a process before all others.
    class Preload
      COMPILE = 'exec(*RbConfig::CONFIG["CC"].split, "-shared", "-fPIC", "-O1", "-fno-builtin", *ARGV, "-ldl")'

      attr_reader :path #: String

      # Builds the folder of this name in ext/, or raises an Error.
      #: (String) -> void
      def initialize(name)
        files = Dir.glob("*", base: File.join(Support::Paths::EXTENSIONS, name))
        sources = files.map { |file| File.join(Support::Paths::EXTENSIONS, name, file) }
        ruby = Ruby.find(nil)
        home = Cache.fetch("extensions", name, [COMPILE, *sources.map { File.read(_1) }, *ruby.identity]) do |folder|
          FileUtils.mkdir_p(folder)
          arguments = ["-e", COMPILE, "--", *sources.grep(/\.c\z/), "-o", "#{name}.so"]
          ruby.run("rubylab's #{name}.so will not compile", arguments, chdir: folder)
        end
        @path = File.join(home, "#{name}.so")
        # The loader splits its list of libraries at these.
        raise Error, "#{path} cannot be preloaded; set RUBYLAB_CACHE to a path with no space" if path.match?(/[ :]/)
      end

      # For a variant that may preload an allocator of its own.
      #: (Launch) -> Hash[String, String]
      def variables(launch) = { "LD_PRELOAD" => [path, *launch.env["LD_PRELOAD"]].join(":") }

      # The words that go before a command, to give it these variables.
      #: (Hash[String, String]) -> Array[String]
      def self.prefix(variables) = ["env", *variables.map { |name, value| "#{name}=#{value}" }]
    end
  end
end
