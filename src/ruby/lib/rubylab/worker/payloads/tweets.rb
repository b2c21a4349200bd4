# frozen_string_literal: true

module Rubylab
  module Payloads
    # A page of posts, with the size and mix of twitter.json: long keys, Japanese text, links, and a few characters
    # that need escaping. The text is drawn at random and means nothing.
    class Tweets
      # @rbs @random: Random

      PHRASES = %w[今日は 明日の 電車で ラーメン 天気が とても 新しい 映画を 見ました 楽しい 宿題 週末に 音楽 ありがとう
                   おはよう 猫と 散歩 、 。 ！ 😊 www 2014].freeze #: Array[String]
      # The smallest of each kind.
      POST_IDS = 100_000_000_000_000_000
      USER_IDS = 1_000_000_000
      COLOURS = %w[background link sidebar_border sidebar_fill text].map { |part| "profile_#{part}_color" }.freeze #: Array[String]
      IMAGES = %w[profile_background_image_url profile_background_image_url_https profile_image_url
                  profile_image_url_https profile_banner_url].freeze #: Array[String]
      SWITCHES = %w[protected geo_enabled verified contributors_enabled is_translator is_translation_enabled
                    profile_background_tile profile_use_background_image default_profile default_profile_image
                    following follow_request_sent notifications].freeze #: Array[String]
      COUNTS = %w[followers_count friends_count listed_count favourites_count statuses_count].freeze #: Array[String]
      UNSET = %w[in_reply_to_status_id in_reply_to_status_id_str in_reply_to_user_id in_reply_to_user_id_str
                 in_reply_to_screen_name geo coordinates place contributors].freeze #: Array[String]

      #: (Random) -> void
      def initialize(random)
        @random = random
      end

      #: () -> Hash[String, untyped]
      def document
        statuses = Array.new(100) { |index| index < 73 ? status.merge("retweeted_status" => status) : status }
        { "statuses" => statuses, "search_metadata" => { "completed_in" => 0.087, "count" => 100 } }
      end

      private

      #: () -> Hash[String, untyped]
      def status
        post = { "metadata" => { "result_type" => "recent".dup, "iso_language_code" => "ja".dup },
                 "created_at" => time, "text" => japanese(27, 0.08), "truncated" => false, "user" => user,
                 "source" => "<a href=\"#{link(1)}\" rel=\"nofollow\">#{handle}</a>", "entities" => entities,
                 "retweet_count" => @random.rand(99), "favorite_count" => 0, "favorited" => false,
                 "retweeted" => false, "lang" => "ja".dup }
        fill(identify(post, POST_IDS), UNSET) { nil }
      end

      #: () -> Hash[String, untyped]
      def user
        user = { "name" => japanese(3, 0), "screen_name" => handle, "location" => japanese(1, 0),
                 "description" => japanese(26, 0.06), "url" => nil, "created_at" => time, "utc_offset" => nil,
                 "entities" => { "description" => { "urls" => Array.new(0) } }, "time_zone" => nil, "lang" => "ja".dup }
        fill(identify(user, USER_IDS), COUNTS) { @random.rand(5000) }
        fill(user, SWITCHES) { @random.rand < 0.14 }
        fill(user, COLOURS) { format("%06X", @random.rand(1 << 24)) }
        fill(user, IMAGES) { link(4) }
      end

      #: () -> Hash[String, untyped]
      def entities
        mentions = Array.new(@random.rand < 0.8 ? 1 : 0) do
          mention = { "screen_name" => handle, "name" => japanese(2, 0), "indices" => [3, 3 + @random.rand(15)] }
          identify(mention, USER_IDS)
        end
        fill({ "user_mentions" => mentions }, %w[hashtags symbols urls]) { Array.new(0) }
      end

      #: (Hash[String, untyped], Array[String]) { () -> Object? } -> Hash[String, untyped]
      def fill(hash, keys)
        keys.each { |key| hash[key] = yield }
        hash
      end

      #: (Hash[String, untyped], Integer) -> Hash[String, untyped]
      def identify(hash, scale)
        id = scale + (@random.rand(USER_IDS) * (scale / USER_IDS))
        hash.merge("id" => id, "id_str" => id.to_s.encode("UTF-8"))
      end

      #: (Integer, number) -> String
      def japanese(phrases, line_breaks)
        Array.new(phrases + @random.rand(1 + (phrases / 2))) do
          @random.rand < line_breaks ? "\n" : PHRASES[@random.rand(PHRASES.size)]
        end.join
      end

      #: () -> String
      def handle
        "user_#{@random.rand(1 << 30).to_s(36)}"
      end

      #: (Integer) -> String
      def link(depth)
        "https://img.example.com/#{Array.new(depth) { handle }.join("/")}"
      end

      #: () -> String
      def time
        Time.at(1_400_000_000 + @random.rand(9_000_000)).utc.strftime("%a %b %d %H:%M:%S +0000 %Y")
      end
    end
  end
end
