# frozen_string_literal: true

module Rubylab
  module Payloads
    # A concert hall's programme, with the size and mix of citm_catalog.json: many small objects, nine-digit
    # integers, empty arrays and a little French.
    class Catalogue
      # @rbs @random: Random

      WORDS = %w[concert soirée orchestre théâtre balcon musique chœur récital nuit voyage piano grand jardin
                 quatuor de la du festival opéra hiver salle famille baroque jazz atelier monde].freeze #: Array[String]

      #: (Random) -> void
      def initialize(random)
        @random = random
      end

      #: () -> Hash[String, untyped]
      def document
        events = Array.new(184) { event }
        { "areaNames" => names(17), "seatCategoryNames" => names(64), "topicNames" => names(23),
          "events" => events.map { |each| [each["id"].to_s, each] }.to_h,
          "performances" => Array.new(243) { |index| performance(events[index % events.size], index) } }
      end

      private

      #: () -> Integer
      def id
        100_000_000 + @random.rand(300_000_000)
      end

      #: () -> String
      def title
        Array.new(2 + @random.rand(3)) { WORDS[@random.rand(WORDS.size)] }.join(" ")
      end

      #: (Integer) -> Hash[String, String]
      def names(count)
        Array.new(count) { [id.to_s, title] }.to_h
      end

      #: () -> Hash[String, untyped]
      def event
        { "description" => nil, "id" => id, "logo" => logo, "name" => title, "subTopicIds" => Array.new(3) { id },
          "subjectCode" => nil, "subtitle" => nil, "topicIds" => Array.new(3) { id } }
      end

      #: () -> String?
      def logo
        "/images/affiche-#{id}-#{@random.rand(100)}.png" if @random.rand < 0.47
      end

      #: (untyped, Integer) -> Hash[String, untyped]
      def performance(event, index)
        categories = Array.new(index % 4 == 3 ? 3 : 4) { id }
        { "eventId" => event["id"], "id" => id, "logo" => logo, "name" => nil,
          "prices" => categories.map { |category| price(category) },
          "seatCategories" => categories.map { |category| seats(category) }, "seatMapImage" => nil,
          "start" => 1_372_000_000_000 + (id * 100), "venueCode" => "GRANDE_SALLE".dup }
      end

      #: (Integer) -> Hash[String, untyped]
      def price(category)
        { "amount" => 250 * (40 + @random.rand(500)), "audienceSubCategoryId" => id, "seatCategoryId" => category }
      end

      #: (Integer) -> Hash[String, untyped]
      def seats(category)
        { "areas" => Array.new(7 + @random.rand(6)) { { "areaId" => id, "blockIds" => Array.new(0) } },
          "seatCategoryId" => category }
      end
    end
  end
end
