# frozen_string_literal: true

require_relative "../../notebook/display"
require_relative "../../text"

module Rubylab
  module Lesson
    # A line under a cell that opens with a word on a coloured ground, such as "Checked".
    module Remark
      # No colour of text reads well on both a light and a dark theme. White on each of these has over 4.5:1.
      GOOD = "#007a59"
      BAD = "#b34700"
      NEUTRAL = "#666666"

      # `listing` stands below the words as it is, such as a compiler's message.
      #: (String, String, String, ?String?) -> Notebook::Display
      def self.of(colour, verdict, words, listing = nil)
        style = "color:#ffffff;background-color:#{colour};padding:0.1em 0.4em;border-radius:3px"
        html = "<p><b style=\"#{style}\">#{verdict}:</b> #{Text.html(words)}</p>"
        html += "<pre>#{Text.html(listing)}</pre>" if listing
        Notebook::Display.new(html, ["#{verdict}: #{words}", *listing].join("\n"))
      end
    end
  end
end
