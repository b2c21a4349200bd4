# frozen_string_literal: true

require "test_helper"

# What a post does to its topic.
class PostsTest < ForumTest
  def test_a_post_needs_a_body = refute_predicate(Post.new(user_id: 1, topic_id: 1, body: "x"), :valid?)

  (1..20).each do |id|
    define_method(:"test_a_reply_to_topic_#{id}_is_counted") do
      before = Topic.find(id).posts_count
      Post.create!(user_id: 1, topic_id: id, body: "Measure it first")

      assert_equal before + 1, Topic.find(id).posts_count
    end
  end
end
