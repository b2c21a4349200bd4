# frozen_string_literal: true

require_relative "file_kinds"

module Rubylab
  module Toolchain
    # The part of a working copy's uncommitted changes that a result may publish: those to code that the benchmark
    # loaded or was built from.
    class Patch
      # @rbs @parts: Hash[String, String]
      # @rbs @read: Array[String]
      # @rbs @code: Array[String]

      MAX_BYTES = 1 << 20
      FILE = %r{\Adiff --git a/(.+) b/\1$}n #: Regexp
      # Tools read these before any pilot is watched.
      BUILDS = %r{(\A|/)(Gemfile(\.lock)?|Rakefile|extconf\.rb|[^/]+\.gemspec)\z} #: Regexp

      # `code` and `read` name the files that the pilots loaded or were built from, and all that they read.
      #: (String, code: Array[String], read: Array[String]) -> void
      def initialize(diff, code:, read:)
        @code = code
        @read = read
        @parts = {}
        diff.b.split(/^(?=diff --git )/n).each do |part|
          name = part[FILE, 1]
          @parts[name.force_encoding(Encoding::UTF_8)] = part.force_encoding(Encoding::UTF_8) if name
        end
      end

      # Nil where it would be too large.
      #: () -> String?
      def text
        diff = @parts.select { |name, _| publish?(name) }.values.join
        diff if diff.bytesize <= MAX_BYTES
      end

      # The changed files that had no part in the measurement. Data that was read has, and is not published either.
      #: () -> Array[String]
      def unused = @parts.keys.reject { |name| publish?(name) } - @read

      #: () -> Array[String]
      def added = marked("new")

      #: () -> Array[String]
      def removed = marked("deleted")

      private

      #: (String) -> bool
      def publish?(name)
        return false if state_of(name) == "deleted"
        return true if @code.include?(name) || (@read.include?(name) && FileKinds.code?(name))

        name.match?(BUILDS) && state_of(name) != "new"
      end

      #: (String) -> Array[String]
      def marked(state) = @parts.keys.select { |name| state_of(name) == state }

      #: (String) -> String?
      def state_of(name) = @parts.fetch(name).b[/\A.*\n(new|deleted) file mode/n, 1]
    end
  end
end
