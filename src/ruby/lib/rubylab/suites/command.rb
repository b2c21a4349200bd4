# frozen_string_literal: true

require "shellwords"
require_relative "../errors"
require_relative "../toolchain/sources/tree"

module Rubylab
  # Compares two sides of a project by its own tests. The Python package chooses which of them to measure.
  module Suites
    # The command that runs the tests in a project's folder.
    class Command
      FRAMEWORK = /\b(minitest|test-unit|rspec|rails|activesupport)/ #: Regexp
      BUNDLE_FILES = "{Gemfile,Gemfile.lock,gems.rb,gems.locked,*.gemspec}"
      SPECS = "spec/**/*_spec.rb"
      TESTS = "test/**/{*_test,test_*,spec_*,*_spec}.rb"
      TEST_TASK = /^[^#\n]*(TestTask\.(new|create)|\btask\W+test\b)/ #: Regexp

      attr_reader :folder #: String

      # That of the user's working folder, if it is a part of the project with tests of its own.
      #: (String, String) -> Command
      def self.for(project, here)
        own = new(here)
        Toolchain::Tree.holds?(File.realpath(project), here) && own.any? ? own : new(project)
      end

      #: (String) -> void
      def initialize(folder)
        @folder = folder
      end

      # Whether its tests are meant to run in its bundle.
      #: () -> bool
      def bundled? = files("{Gemfile,gems.rb}").any? && text_of(BUNDLE_FILES).match?(FRAMEWORK)

      #: () -> bool
      def any? = files("{#{TESTS},#{SPECS}}").any?

      # A project may have both kinds.
      #: () -> String
      def to_s
        found = [for_tests, for_specs].compact.map(&:shelljoin)
        return found.join("; ") if found.any?

        raise Error, "there are no tests in test/ or spec/ of #{File.basename(File.realpath(@folder))}. Give the " \
                     "command that runs them after --, as in `-- bundle exec rake check`"
      end

      private

      #: () -> Array[String]?
      def for_tests
        return if files(TESTS).empty?
        return %w[ruby bin/rails test] if files("{bin/rails,config/application.rb}").size == 2
        return executable("rake", "rake", "test") if text_of("{Rakefile,rakefile}").match?(TEST_TASK) && rake?

        requiring("test", TESTS)
      end

      # Minitest's specs lie in the same folder under the same names.
      #: () -> Array[String]?
      def for_specs
        return if files(SPECS).empty?

        is_minitest = text_of("spec/{*helper,*_spec}.rb").match?(%r{minitest/(autorun|spec)}) && files(".rspec").empty?
        is_minitest ? requiring("spec", SPECS) : executable("rspec-core", "rspec", "spec")
      end

      #: () -> bool
      def rake? = !bundled? || text_of(BUNDLE_FILES).match?(/\brake\b/)

      #: (String, String, String) -> Array[String]
      def executable(gem, name, argument) = ["ruby", "-e", "load Gem.bin_path('#{gem}', '#{name}')", argument]

      #: (String, String) -> Array[String]
      def requiring(folder, pattern)
        ["ruby", "-Ilib", "-I#{folder}", "-e", "Dir['#{pattern}'].sort.each { |file| require File.expand_path(file) }"]
      end

      #: (String) -> Array[String]
      def files(pattern) = Dir.glob(pattern, base: @folder).select { |name| File.file?(File.join(@folder, name)) }

      #: (String) -> String
      def text_of(pattern) = files(pattern).map { |name| File.binread(File.join(@folder, name)) }.join("\n")
    end
  end
end
