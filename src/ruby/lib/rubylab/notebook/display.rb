# frozen_string_literal: true

require_relative "../text"

module Rubylab
  module Notebook
    # Something for a notebook to show, as HTML with a text form. Both are always valid UTF-8, or IRuby would hang.
    class Display
      # @rbs @html: String
      # @rbs @text: String

      # From what the Python package has made.
      #: (json_object) -> Display
      def self.of(shown) = new(shown.fetch(:html), shown.fetch(:text))

      #: (String, String) -> void
      def initialize(html, text)
        @html = Text.utf8(html)
        @text = Text.printable(text)
      end

      #: () -> String
      def to_html = @html

      #: () -> String
      def inspect = @text
      alias to_s inspect
    end
  end
end
