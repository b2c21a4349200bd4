# frozen_string_literal: true

# Writes the database that every round starts from into $RUBYLAB_DATA. It is the same on every machine.

require "active_record"
require_relative "models"

WORDS = %w[ruby patch release string table heap slot thread request cache faster slower measure why the a is of].freeze
random = Random.new(2017)
words = ->(count) { Array.new(count) { WORDS[random.rand(WORDS.size)] }.join(" ").capitalize }
at = ->(minutes) { { created_at: Time.utc(2026) + (60 * minutes), updated_at: Time.utc(2026) + (60 * minutes) } }

ActiveRecord::Base.establish_connection(adapter: "sqlite3", database: "#{ENV.fetch("RUBYLAB_DATA")}/forum.sqlite3")
ActiveRecord::Schema.verbose = false
ActiveRecord::Schema.define do
  create_table(:users) { |table| table.string :name, index: { unique: true } }
  create_table :topics do |table|
    table.references :user
    table.string :title
    table.integer :posts_count, default: 0
    table.timestamps index: true
  end
  %i[posts drafts].each do |name|
    create_table name do |table|
      table.references :user, :topic
      table.text :body
      table.timestamps
    end
  end
end

User.insert_all(Array.new(100) { |index| { name: "user#{index}" } })
(1..200).each do |topic|
  count = 3 + random.rand(25)
  Topic.insert({ id: topic, user_id: 1 + random.rand(100), title: words.call(6), posts_count: count, **at.call(topic) })
  Post.insert_all(Array.new(count) do
    { topic_id: topic, user_id: 1 + random.rand(100), body: words.call(10 + random.rand(80)), **at.call(topic) }
  end)
end
# Closing folds the write-ahead log into the one file that is copied.
ActiveRecord::Base.connection_pool.disconnect!
