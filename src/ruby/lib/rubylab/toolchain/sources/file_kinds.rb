# frozen_string_literal: true

require_relative "../../version"

module Rubylab
  module Toolchain
    # Sorts the files of a working copy that git does not track. A `name` is relative to the top of the working copy.
    module FileKinds
      NATIVE = /\.(c|cc|cpp|cxx|h|hh|hpp|inc|def|s|asm|rs|rl|y|l|m|go|zig|java)\z/i #: Regexp
      RUBY = %r{\.(rb|ru|rake|gemspec|erb|haml|slim|jbuilder)\z|(\A|/)(Gemfile|Rakefile)\z} #: Regexp
      IN_CODE_FOLDER = %r{(\A|/)(lib|app|ext)/} #: Regexp
      IN_LIBRARY_FOLDER = %r{(\A|/)(lib|ext)/} #: Regexp
      BENCHMARK = %r{(\A|/)(bench(mark)?s?|perf(ormance)?)[/_.-]} #: Regexp
      # Left by an earlier build. A stale one would be taken as up to date, or loaded.
      BUILD_PRODUCT = %r{\.(o|so|bundle|dll|gem)\z|(\A|/)(mkmf\.log|extconf\.h|\.[^/]+\.time)\z} #: Regexp
      EXTENSION_SCRIPT = %r{(\A|/)(extconf\.rb|Cargo\.toml)\z} #: Regexp
      # The last is where rake-compiler builds, such as tmp/x86_64-linux.
      OUTPUT_FOLDER = %r{(\A|/)(log|coverage|pkg|tmp/(cache|pids|sockets|\w+-(linux|darwin)[^/]*))\z} #: Regexp
      # What marks a folder as a gem home, another repository, or a Python environment.
      INSTALLED_MARKS = %w[specifications/../gems .git conda-meta pyvenv.cfg].freeze #: Array[String]
      RESULT_OPENING = "{\"format\":\"#{RESULT_FORMAT}\"".freeze #: String

      # Whether a new file is part of the change that is being measured, and not data or a local setting.
      #: (String) -> bool
      def self.code?(name) = [NATIVE, RUBY, IN_CODE_FOLDER].any? { |pattern| name.match?(pattern) }

      # Whether an ignored file is source that a tool wrote, such as the parser from a grammar.
      #: (String) -> bool
      def self.generated?(name) = name.match?(IN_LIBRARY_FOLDER) && (name.match?(NATIVE) || name.end_with?(".rb"))

      #: (String) -> bool
      def self.benchmark?(name) = name.match?(BENCHMARK) && !name.match?(IN_CODE_FOLDER)

      # Logs and caches, which a copy starts without.
      #: (String, String) -> bool
      def self.output_folder?(name, path)
        File.exist?(File.join(path, "CACHEDIR.TAG")) || (name.match?(OUTPUT_FOLDER) && !name.match?(IN_CODE_FOLDER))
      end

      # Large folders of other people's code, to which a copy only has a link.
      #: (String) -> bool
      def self.installed_folder?(path)
        File.basename(path) == "node_modules" || INSTALLED_MARKS.any? { |mark| File.exist?(File.join(path, mark)) }
      end

      # A result is saved in the working folder, which is often the checkout. It must not count as a change to it.
      #: (String) -> bool
      def self.result?(path)
        path.end_with?(".json") && File.file?(path) && File.binread(path, RESULT_OPENING.size) == RESULT_OPENING
      end
    end
  end
end
