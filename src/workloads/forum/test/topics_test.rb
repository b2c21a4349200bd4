# frozen_string_literal: true

require "test_helper"

# The pages, as a visitor gets them.
class TopicsTest < ForumTest
  def test_the_list_is_a_page = assert_includes(CLIENT.get("/topics").body, Topic.order(:updated_at).last.title)

  def test_the_list_is_json = assert_equal(20, JSON.parse(CLIENT.get("/topics.json").body).size)

  def test_the_list_ends = assert_empty(JSON.parse(CLIENT.get("/topics.json?page=10").body))

  (1..20).each do |id|
    define_method(:"test_topic_#{id}_is_a_page") do
      assert_includes CLIENT.get("/topics/#{id}").body, Topic.find(id).title
    end

    define_method(:"test_topic_#{id}_is_json") do
      assert_equal id, JSON.parse(CLIENT.get("/topics/#{id}.json").body).dig("topic", "id")
    end
  end
end
