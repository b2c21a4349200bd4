# frozen_string_literal: true

require_relative "../definition/benchmarks/in_worker"
require_relative "../run/assignment"
require_relative "../text"

module Rubylab
  module Profiling
    # Names one variant's source files as their author would, and finds the text of their lines.
    class Places
      # @rbs @roots: Array[String]
      # @rbs @sources: Array[Definition::Source]
      # @rbs @files: Hash[String, Array[String]]

      # What comes before a file's own name in a build of a checkout, in an installed gem, and in Ruby's library.
      INSTALLED = %r{\A.*/extensions/[^/]+/tree/|\A.*/gems/(?=[^/]+-\h[^/]*/)|\A.*/lib/ruby/\d[\d.]*/} #: Regexp

      #: (Definition::Benchmarks::Base, Toolchain::Launch) -> void
      def initialize(benchmark, launch)
        @roots = launch.checkouts.map(&:root)
        @sources = []
        @sources = Run::Assignment.new(benchmark, launch).sources if benchmark.is_a?(Definition::Benchmarks::InWorker)
        @files = {}
      end

      #: (String) -> String
      def name(file)
        path = Text.utf8(file)
        return path unless path.start_with?("/")

        path = File.expand_path(path)
        root = @roots.find { |folder| path.start_with?("#{folder}/") }
        root ? path.delete_prefix("#{root}/") : own_name(path.sub(INSTALLED, ""))
      end

      # The text goes into a profile, so that it reads anywhere.
      #: (String, Integer) -> String?
      def text(file, line)
        raw = line.positive? ? from_disk(file, line) || from_study(file, line) : nil
        raw && Text.printable(raw.rstrip.gsub("\t", "    "))
      end

      #: (String, Integer) -> json_object
      def record(file, line) = { file: name(file), line:, text: text(file, line).to_s.strip }

      private

      # A study can be run from another folder, as notebooks do, and its own is no more fit to publish.
      #: (String) -> String
      def own_name(path)
        folders = [Dir.pwd, *@sources.map { |source| File.dirname(File.expand_path(source.file)) }]
        folder = folders.find { |candidate| path.start_with?("#{candidate}/") }
        folder ? path.delete_prefix("#{folder}/") : path
      end

      #: (String, Integer) -> String?
      def from_disk(file, line)
        (@files[file] ||= Text.utf8(File.binread(file)).lines)[line - 1] if File.file?(file)
      end

      #: (String, Integer) -> String?
      def from_study(file, line)
        own = @sources.select { |source| source.file == file && source.line <= line }
        own.filter_map { |source| source.text.lines[line - source.line] }.first
      end
    end
  end
end
