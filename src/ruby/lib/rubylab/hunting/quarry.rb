# frozen_string_literal: true

require_relative "../definition/source"
require_relative "../errors"

module Rubylab
  # The gem's part of a hunt: it runs two variants on the documents that the Python package gives it.
  module Hunting
    # What is hunted: two variants, and code that takes a JSON document as `text`, or parsed as `data`.
    class Quarry
      # @rbs @study: Definition::Study
      # @rbs @code: untyped
      # @rbs @options: options
      # @rbs @setup: String

      BENCHMARK = "document"

      # The `study` has the variants, and no benchmark. The `options` are those of a benchmark.
      #: (Definition::Study, untyped, options) -> void
      def initialize(study, code, options)
        @study = study
        @code = code
        @options = options.except(:setup)
        @setup = options[:setup] || ""
        raise Error, "a hunt's `setup:` is Ruby as a String, not #{@setup.inspect}" unless @setup.is_a?(String)
        raise Error, "a hunt compares two variants, and there are #{study.variants.size}" if study.variants.size != 2
        return if reads?("text") || reads?("data")

        raise Error, "the code reads no document. It gets one as JSON in `text`, and parsed in `data`"
      end

      # With one benchmark, which a result or a file can hold as it is.
      #: (String, ?String) -> Definition::Study
      def study_of(text, name = BENCHMARK)
        given = ["text = #{literal(text)}", *parsing]
        lines = setup_reads_document? ? [*requiring, *given, @setup] : [*requiring, @setup, *given]
        study = @study.dup
        study.benchmark(name, code: @code, setup: lines.reject(&:empty?).join("\n"), **@options)
        study.tap(&:validate)
      end

      # What a worker runs each time that `text` changes.
      #: (Toolchain::Launch) -> Worker::source
      def for_each_document(launch)
        text = [*parsing, *(@setup if setup_reads_document?)].join("\n")
        Definition::Source.new(launch.relocate(text), "setup").to_h
      end

      private

      # The code, whether it is text or blocks, and the rest that runs with it.
      #: () -> Array[String]
      def texts
        given = [@code, *@options.values].flat_map { |each| each.is_a?(Hash) ? each.values : each }
        given.grep(String) + given.grep(Proc).flat_map { |block| block.parameters.map { |_, name| name.to_s } }
      end

      #: (String, ?Array[String]) -> bool
      def reads?(name, sources = [*texts, @setup]) = sources.any? { |text| text.b.match?(/(?<![\w.@$:])#{name}\b/) }

      #: () -> bool
      def setup_reads_document? = reads?("text", [@setup]) || reads?("data", [@setup])

      #: () -> Array[String]
      def parsing = reads?("data") ? ["data = JSON.parse(text)"] : []

      # A setup that loads json may first say where it is.
      #: () -> Array[String]
      def requiring
        is_loaded = @setup.b.match?(/require\W+json\b/) && !setup_reads_document?
        (reads?("data") || reads?("JSON")) && !is_loaded ? ['require "json"'] : []
      end

      # On one line, and as near to the document as can be.
      #: (String) -> String
      def literal(text)
        return text.dump if text.match?(/[[:cntrl:]]/)

        "'#{text.gsub(/\\(?=[\\']|\z)|'/) { |special| "\\#{special}" }}'"
      end
    end
  end
end
