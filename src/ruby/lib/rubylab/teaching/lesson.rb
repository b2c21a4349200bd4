# frozen_string_literal: true

require_relative "../notebook/display"
require_relative "../text"
require_relative "lesson/child"
require_relative "lesson/heap"
require_relative "lesson/pictures"

module Rubylab
  # What the lessons are made with. `include Rubylab::Lesson` in a notebook.
  module Lesson
    # A lesson's prose said something that this Ruby does not bear out.
    class FalseClaim < StandardError; end

    # Checks what the prose has just said.
    #: (String) { () -> Object? } -> Notebook::Display
    def claim(statement)
      raise FalseClaim, Text.printable("not true in this Ruby: #{statement}") unless yield

      remark("#009e73", "Checked", statement)
    end

    # Tells the student how they did, and never stops the notebook.
    #: (hint: String) { () -> Object? } -> Notebook::Display
    def exercise(hint:)
      yield ? remark("#009e73", "Correct", "well done.") : remark("#d55e00", "Not yet", "here is a hint. #{hint}")
    rescue StandardError => e
      remark("#d55e00", "Not yet", "#{e.message.lines.first&.chomp} (#{e.class}). #{hint}")
    end

    # Hashes as rows. Unlike IRuby.table, it escapes, shows bad bytes as hex, and cuts nothing.
    #: (Array[Hash[Object, Object?]]) -> Notebook::Display
    def table(rows)
      grid = [rows.fetch(0).keys, *rows.map(&:values)]
      html = grid.each_with_index.map do |cells, index|
        tag = index.zero? ? "th" : "td"
        "<tr>#{cells.map { |cell| "<#{tag} style=\"text-align:left\">#{Text.html(cell)}</#{tag}>" }.join}</tr>"
      end
      text = grid.map { |cells| cells.map { |cell| Text.utf8(cell) }.join(" | ") }.join("\n")
      Notebook::Display.new("<table>#{html.join}</table>", text)
    end

    # Runs Ruby source in another process. Takes a variant's options, such as `ruby:` and `gems:`.
    #: (String, **untyped) -> Child
    def child(code, **options) = Child.new(code, options)

    private

    #: (String, String, String) -> Notebook::Display
    def remark(colour, verdict, words)
      Notebook::Display.new("<p><b style=\"color:#{colour}\">#{verdict}:</b> #{Text.html(words)}</p>",
                            "#{verdict}: #{words}")
    end
  end
end
