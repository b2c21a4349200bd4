# frozen_string_literal: true

require_relative "../errors"
require_relative "../text"
require_relative "../toolchain/sides/named_paths"

module Rubylab
  module CLI
    # Tells a study from another tool's script by its text, so that a file which is neither is never run.
    class FileKind
      # @rbs @path: String
      # @rbs @texts: Array[String]?

      STUDY = /Rubylab\s*\.(study|compare)\b/ #: Regexp
      TOOLS = { ips: %r{Benchmark\s*(\.|::)ips(_quick)?\b|Benchmark::IPS|benchmark/ips},
                stdlib: /Benchmark\s*(\.|::)(bm|bmbm|benchmark)\b|\b(include|extend)\s+Benchmark\b/,
                memory: %r{Benchmark\s*(\.|::)memory\b|benchmark[/-]memory},
                driver: %r{Benchmark\s*(\.|::)driver\b|benchmark[/_]driver["']},
                ruby_bench: /\A(?=.*\brun_benchmark\b).*\brequire(_relative)?\b[^\n]*harness/m }.freeze #: Hash[Symbol, Regexp]
      DRIVERS_YAML = /(^|\r)["']?benchmark["']?\s*:(?!:)/ #: Regexp
      COMMENT = /^\s*#.*/ #: Regexp
      LOADING = /^.*\b(?:require|require_relative|load)\b.*/ #: Regexp
      MAX_FILES = 200
      MAX_BYTES = 64 << 20

      attr_reader :text #: String

      #: (String) -> void
      def initialize(path)
        raise Error, "there is no file called #{path}" unless File.file?(path)
        raise Error, "#{path} is over #{MAX_BYTES >> 20} MiB, too large for a benchmark" if File.size(path) > MAX_BYTES

        @path = path
        @text = Text.utf8(File.binread(path))
      end

      #: () -> bool
      def yaml? = !@path.end_with?(".rb") && text.delete_prefix("\uFEFF").match?(DRIVERS_YAML)

      # Those that the script is written for. A study has none. A helper that it loads may be what names them.
      #: () -> Array[Symbol]
      def tools
        return [:driver] if yaml?
        return [] if without_comments(text).match?(STUDY)
        return [] if tools_in(texts.first(1)).empty? && texts.any?(STUDY)

        found = tools_in(texts)
        found.any? || texts.any?(/rubylab/i) ? found : raise(Error, refusal)
      end

      private

      #: (Array[String]) -> Array[Symbol]
      def tools_in(sources)
        codes = sources.map { |source| source.gsub(/^.*["'].*/) { |line| without_strings(line) } }
        TOOLS.select { |_, pattern| codes.any?(pattern) }.keys
      end

      # A text that the file prints may speak of a tool.
      #: (String) -> String
      def without_strings(line) = line.match?(LOADING) ? line : line.gsub(/"[^"#]*"|'[^']*'/, "")

      #: (String) -> String
      def without_comments(source) = source.gsub(COMMENT, "")

      # Its own, and those of the files that it loads by their paths.
      #: () -> Array[String]
      def texts
        @texts ||= begin
          files = [File.expand_path(@path)]
          sources = [] #: Array[String]
          while sources.size < [files.size, MAX_FILES].min
            file = files.fetch(sources.size)
            sources << without_comments(Text.utf8(File.binread(file)))
            files |= loaded_by(sources.fetch(-1), File.dirname(file))
          end
          sources
        end
      end

      #: (String, String) -> Array[String]
      def loaded_by(source, folder)
        literals = source.scan(LOADING).flat_map { |line| Toolchain::NamedPaths.literals(line.to_s) }
        bases = [folder, File.dirname(folder), Dir.pwd]
        Toolchain::NamedPaths.new(literals, bases) { |path| path.start_with?(folder) }.files.grep(/\.rb\z/)
      end

      #: () -> String
      def refusal
        "#{@path} was not run, since it is no benchmark that we know. We take a study (Rubylab.study or " \
          "Rubylab.compare), a result, a script for benchmark-ips, benchmark-memory or Benchmark.bm, " \
          "benchmark-driver's YAML or Benchmark.driver, and a benchmark of ruby-bench. To time a whole program, " \
          "use `s.command` in a study; for a test suite, `rubylab tests`"
      end
    end
  end
end
