# frozen_string_literal: true

require_relative "../../support/paths"
require_relative "../../text"

module Rubylab
  module Escape
    # The Ruby model of a stage beside the C that is timed. Both are read from the files that run.
    class Listing
      C_FUNCTIONS = { code_points: %w[escape_by_code_points], ascii_path: %w[escape_with_ascii_path],
                      flag_table: %w[escape_with_flag_table], length_table: %w[walk_lengths escape_with_length_table],
                      e2_entry: %w[escape_with_e2_entry], words: %w[any_below any_equal word_is_plain escape_by_words],
                      vectors: %w[suspects_in_16 copy_16 escape_by_sse2] }.freeze #: Hash[Symbol, Array[String]]
      # Every stage has these, and they would fill a line of each listing.
      PARAMETERS = "struct sink *sink, char *out, struct text text, int mode, bool is_ascii"
      NOT_INLINED = /static __attribute__\(\(noinline\)\).*/ #: Regexp
      COLUMN = "flex:1 1 26em;min-width:0"
      CODE = "white-space:pre-wrap;word-break:normal;font-size:11.5px;margin:0;padding:6px;border:1px solid #8884"

      attr_reader :ruby, :c #: String

      #: (Symbol, String) -> void
      def initialize(stage, ruby)
        @ruby = ruby
        @c = C_FUNCTIONS.fetch(stage).map { |name| function(name) }.join("\n").gsub(PARAMETERS, "...")
      end

      #: () -> String
      def inspect = "#{ruby}\n#{c}"

      #: () -> String
      def to_html
        columns = { "The model, in Ruby" => ruby, "What is timed, in C" => c }.map do |title, code|
          lines = code.lines.map { |line| html_line(line) }
          %(<div style="#{COLUMN}"><b>#{title}</b><pre style="#{CODE}">#{lines.join}</pre></div>)
        end
        %(<div style="display:flex;flex-wrap:wrap;gap:8px">#{columns.join}</div>)
      end

      private

      # The rest of a line that wraps is indented further than its start.
      #: (String) -> String
      def html_line(line)
        hang = "#{(0.6 * (line[/\A */].to_s.size + 6)).round(1)}em"
        %(<span style="display:block;padding-left:#{hang};text-indent:-#{hang}">#{Text.html(line)}</span>)
      end

      # A definition ends on its first line, or at the next brace in the margin.
      #: (String) -> String
      def function(name)
        folder = Support::Paths::ESCAPE_EXTENSION
        sources = Dir.glob("*.h", base: folder).map { |file| File.read(File.join(folder, file), encoding: "UTF-8") }
        comment = %r{^/\*(?:[^*]|\*(?!/))*\*/\n}
        definition = /^(?:INLINE |#{NOT_INLINED}\s)[^\n{]*\b#{name}\(.*\{(?:.*\}\n|\n(?:.*\n)*?\}\n)/
        found = sources.join[/#{comment}?#{definition}/] or raise KeyError, "the escaper's C has no function #{name}"
        found.sub(/^(INLINE|#{NOT_INLINED})\s/o, "").gsub(/^ +/) { |indent| indent[0, indent.size / 2].to_s }
      end
    end
  end
end
