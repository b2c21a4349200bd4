# frozen_string_literal: true

require "fileutils"
require_relative "../text"
require_relative "../toolchain/sources/tree"

module Rubylab
  module Suites
    # The files that are the tests' own: the tests, their helpers and their fixtures. A change there can make a test
    # slower as well, and must not be taken for one in the project.
    class TestCode
      # @rbs @launches: Array[Toolchain::Launch]
      # @rbs @by_file: Array[Hash[String, Array[Test]]]
      # @rbs @folders: Array[String]
      # @rbs @lines: Hash[String, Array[String]]

      FOLDER = %r{\A(?:[^/]+/)*?(?:tests?|specs?)/} #: Regexp
      NO_CODE = /\A(#(?!.*frozen_string_literal)|\z)/ #: Regexp

      # Each has an entry for the baseline and one for the candidate.
      #: (Array[Toolchain::Launch], Array[Array[Test]]) -> void
      def initialize(launches, tests)
        @launches = launches
        @by_file = tests.map { |own| own.group_by(&:file) }
        @folders = @by_file.flat_map(&:keys).filter_map { |file| file[FOLDER] }.uniq
        @lines = {}
      end

      #: (String) -> bool
      def holds?(name) = name.start_with?(*@folders) || test_file?(name)

      # Without its indentation, blank lines and comments.
      #: (Integer, Test) -> String
      def text(side, test) = lines(side, test.file)[test.lines].to_a.grep_v(NO_CODE).join("\n")

      # The files that differ in more than the tests which they hold.
      #: () -> Array[String]
      def differing
        changed.reject do |name|
          exists = [0, 1].map { |side| File.file?(path(side, name)) }
          test_file?(name) && (!exists.all? || shared_text(0, name) == shared_text(1, name))
        end
      end

      # Gives the candidate's copy the baseline's files. One with no test among the `needed` files may well not load
      # with the new code, so it is emptied.
      #: (Array[String]) -> void
      def make_alike(needed)
        changed.each do |name|
          is_spare = test_file?(name) && !needed.include?(name)
          content = File.binread(path(0, name)) if File.file?(path(0, name))
          is_spare ? [0, 1].each { |side| replace(side, name, "") } : replace(1, name, content)
        end
      end

      private

      #: (String) -> bool
      def test_file?(name) = @by_file.any? { |files| files.key?(name) }

      # The user may have said that a file is the project's.
      #: () -> Array[String]
      def changed
        launch = @launches.fetch(1)
        projects = launch.side.benchmark.denied.map { |file| launch.side.trees.fetch(0).name_of(file) }
        launch.changed_files.select { |name| holds?(name) } - projects
      end

      #: (Integer, String) -> String
      def path(side, name) = File.expand_path(name, @launches.fetch(side).checkouts.fetch(0).root)

      #: (Integer, String) -> Array[String]
      def lines(side, name)
        file = path(side, name)
        @lines[file] ||= File.file?(file) ? Text.utf8(File.binread(file)).lines.map(&:strip) : []
      end

      #: (Integer, String) -> Array[String]
      def shared_text(side, name)
        rest = lines(side, name).dup
        @by_file.fetch(side).fetch(name, []).each { |test| rest.fill("", test.lines) }
        rest.grep_v(NO_CODE)
      end

      # A folder that the user shares is theirs, and is not written.
      #: (Integer, String, String?) -> void
      def replace(side, name, content)
        file = path(side, name)
        return unless @launches.fetch(side).side.scratch.holds?(Toolchain::Tree.resolve(File.dirname(file)))

        FileUtils.rm_f(file)
        FileUtils.mkdir_p(File.dirname(file))
        File.binwrite(file, content) if content
      end
    end
  end
end
