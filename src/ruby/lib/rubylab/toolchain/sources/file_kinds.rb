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
      # Where people keep passwords, and what is particular to their machine.
      PRIVATE = %w[.env* *.key *.pem credentials* secrets.* database.yml .bundle/**].freeze #: Array[String]
      VERSION_CHOICE = %r{(\A|/)(\.ruby-version|\.tool-versions|Gemfile\.lock|gems\.locked)\z} #: Regexp
      # How ELF, Mach-O, a static library, a Java class and WebAssembly begin.
      MACHINE_CODE = /\A(\x7fELF|[\xce\xcf]\xfa\xed\xfe|\xca\xfe\xba\xbe|!<ar|\x00asm)/n #: Regexp
      SQLITE = "SQLite format 3\0"
      # Left by an earlier build. A stale one would be taken as up to date, or loaded.
      BUILD_PRODUCT = %r{\.(o|so|bundle|dll|gem)\z|(\A|/)(mkmf\.log|extconf\.h|\.[^/]+\.time)\z} #: Regexp
      EXTENSION_SCRIPT = %r{(\A|/)(extconf\.rb|Cargo\.toml)\z} #: Regexp
      # The last is where rake-compiler builds, such as tmp/x86_64-linux.
      OUTPUT_FOLDER = %r{(\A|/)(log|coverage|pkg|tmp/(cache|pids|sockets|\w+-(linux|darwin)[^/]*))\z} #: Regexp
      # What marks a folder as a gem home or a Python environment.
      INSTALLED_MARKS = %w[specifications/../gems conda-meta pyvenv.cfg].freeze #: Array[String]
      RESULT_OPENING = "{\"format\":\"#{RESULT_FORMAT}\"".freeze #: String

      # Whether a new file is part of the change that is being measured, and not data or a local setting.
      #: (String) -> bool
      def self.code?(name) = [NATIVE, RUBY, IN_CODE_FOLDER].any? { |pattern| name.match?(pattern) }

      # Whether an ignored file is source that a tool wrote, such as the parser from a grammar.
      #: (String) -> bool
      def self.generated?(name) = name.match?(IN_LIBRARY_FOLDER) && (name.match?(NATIVE) || name.end_with?(".rb"))

      #: (String) -> bool
      def self.private?(name)
        PRIVATE.any? { |pattern| File.fnmatch?("**/#{pattern}", name, File::FNM_PATHNAME | File::FNM_DOTMATCH) }
      end

      # Whether it is of this machine, and so no part of a change, even where git does not ignore it.
      #: (String, String) -> bool
      def self.local?(name, path)
        private?(name) || name.match?(VERSION_CHOICE) || sqlite?(path.sub(/-(wal|shm|journal)\z/, ""))
      end

      #: (String) -> bool
      def self.sqlite?(path) = opening(path) == SQLITE

      #: (String) -> bool
      def self.compiled?(path) = path.end_with?(".jar") || opening(path).match?(MACHINE_CODE)

      # An ignored one is taken to be generated, unless it is among the local settings.
      #: (String) -> bool
      def self.source?(name) = (name.match?(NATIVE) || name.match?(RUBY)) && !name.match?(%r{(\A|/)config/})

      # Logs and caches, which a copy starts without.
      #: (String, String) -> bool
      def self.output_folder?(name, path)
        File.exist?(File.join(path, "CACHEDIR.TAG")) || (name.match?(OUTPUT_FOLDER) && !name.match?(IN_CODE_FOLDER))
      end

      # Large folders of other people's code, to which a copy only has a link.
      #: (String) -> bool
      def self.installed?(path)
        File.basename(path) == "node_modules" || INSTALLED_MARKS.any? { |mark| File.exist?(File.join(path, mark)) }
      end

      # A result is saved in the working folder, which is often the checkout. It must not count as a change to it.
      #: (String) -> bool
      def self.result?(path)
        path.end_with?(".json") && File.file?(path) && File.binread(path, RESULT_OPENING.size) == RESULT_OPENING
      end

      #: (String) -> String
      def self.opening(path) = File.file?(path) && File.readable?(path) ? File.binread(path, SQLITE.size).to_s : ""
      private_class_method :opening
    end
  end
end
