# frozen_string_literal: true

require "ripper"
require "tmpdir"
require_relative "../text"
require_relative "../toolchain/sources/git"

module Rubylab
  module Suites
    # The lines of one side's files that the other side lacks. Spaces and comments do not count.
    class ChangedLines
      # @rbs @launch: Toolchain::Launch
      # @rbs @other: Toolchain::Launch
      # @rbs @found: Hash[String, Array[Integer]]

      HUNK = /^@@ \S+ \+(\d+)(?:,(\d+))? @@/ #: Regexp
      DIFF = %w[diff --no-index --no-ext-diff --no-color --unified=0 --ignore-all-space --ignore-blank-lines].freeze #: Array[String]
      # A change to more files than this is reached by too many tests to point at any.
      MAX_FILES = 100

      #: (Toolchain::Launch, Toolchain::Launch) -> void
      def initialize(launch, other)
        @launch = launch
        @other = other
        @found = {}
      end

      # `name` is from the top of the checkout.
      #: (String) -> Array[Integer]
      def of(name) = @found[name] ||= @launch.changed_files.include?(name) ? compare(name) : []

      # Those of all Ruby files but the ones that match, by their whole paths.
      #: (Regexp) -> Hash[String, Array[Integer]]
      def of_all_but(pattern)
        names = @launch.changed_files.grep(/\.rb\z/).grep_v(pattern).select { |name| File.file?(path(@launch, name)) }
        names.size > MAX_FILES ? {} : names.to_h { |name| [path(@launch, name), of(name)] }
      end

      private

      #: (Toolchain::Launch, String) -> String
      def path(launch, name) = File.join(launch.checkouts.fetch(0).root, name)

      #: (String) -> Array[Integer]
      def compare(name)
        diff = Dir.mktmpdir("rubylab") do |folder|
          { "theirs" => @other, "ours" => @launch }.each do |copy, side|
            File.write("#{folder}/#{copy}", code(side, name))
          end
          Toolchain::Git.run("git cannot compare #{name}", [*DIFF, "theirs", "ours"], chdir: folder, statuses: [0, 1])
        end
        diff.b.scan(HUNK).flat_map { |first, count| Array.new(Integer(count || 1)) { |at| Integer(first.to_s) + at } }
      end

      # With each line in its place.
      #: (Toolchain::Launch, String) -> String
      def code(launch, name)
        file = path(launch, name)
        text = File.file?(file) ? Text.utf8(File.binread(file)) : ""
        return text unless name.end_with?(".rb")

        Ripper.lex(text).map { |_, kind, token| kind == :on_comment ? token.delete("^\n") : token }.join
      end
    end
  end
end
