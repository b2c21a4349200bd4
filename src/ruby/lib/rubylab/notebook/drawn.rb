# frozen_string_literal: true

require_relative "../text"

module Rubylab
  module Notebook
    # Shows an object's `to_svg` as an image in HTML. JupyterLab hides a plain SVG output in a notebook that the reader
    # has not run or trusted, and a lesson must read well unrun.
    module Drawn
      #: () -> String
      def to_svg = raise(NotImplementedError)

      #: (**untyped) -> [Hash[String, String], Hash[String, String]]
      def to_iruby_mimebundle(**)
        source = "data:image/svg+xml;base64,#{[to_svg].pack("m0")}"
        [{ "text/html" => %(<img alt="#{Text.html(inspect)}" src="#{source}">) }, {}]
      end
    end
  end
end
