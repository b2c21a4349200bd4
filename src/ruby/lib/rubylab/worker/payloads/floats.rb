# frozen_string_literal: true

module Rubylab
  module Payloads
    # Outlines on a map, with the size and mix of canada.json: about 111,000 floats of 15 to 17 digits, in pairs.
    class Floats
      # @rbs @random: Random

      RINGS = 480
      POINTS = 116

      #: (Random) -> void
      def initialize(random)
        @random = random
      end

      #: () -> Hash[String, untyped]
      def document
        geometry = { "type" => "Polygon", "coordinates" => Array.new(RINGS) { ring } }
        { "type" => "FeatureCollection",
          "features" => [{ "type" => "Feature", "properties" => { "name" => "Islands" }, "geometry" => geometry }] }
      end

      private

      #: () -> Array[Array[Float]]
      def ring
        longitude = -55.0 - (@random.rand * 65)
        latitude = 42.0 + (@random.rand * 40)
        Array.new(POINTS) { [longitude += (@random.rand - 0.5) / 16, latitude += (@random.rand - 0.5) / 16] }
      end
    end
  end
end
