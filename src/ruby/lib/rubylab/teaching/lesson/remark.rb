# frozen_string_literal: true

require_relative "../../notebook/display"
require_relative "../../text"

module Rubylab
  module Lesson
    # A line under a cell that opens with a coloured word, such as "Checked".
    module Remark
      GOOD = "#007a59"
      BAD = "#c24e00"
      NEUTRAL = "#767676"

      # `listing` stands below the words as it is, such as a compiler's message.
      #: (String, String, String, ?String?) -> Notebook::Display
      def self.of(colour, verdict, words, listing = nil)
        html = "<p><b style=\"color:#{colour}\">#{verdict}:</b> #{Text.html(words)}</p>"
        html += "<pre>#{Text.html(listing)}</pre>" if listing
        Notebook::Display.new(html, ["#{verdict}: #{words}", *listing].join("\n"))
      end
    end
  end
end
