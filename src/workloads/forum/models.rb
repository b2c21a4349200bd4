# frozen_string_literal: true

# A member of the forum.
class User < ActiveRecord::Base
  has_many :posts
  has_many :drafts
end

# A thread of posts.
class Topic < ActiveRecord::Base
  belongs_to :user
  has_many :posts
end

# One message. Posting moves its topic to the top of the list.
class Post < ActiveRecord::Base
  belongs_to :user
  belongs_to :topic, counter_cache: true, touch: true
  validates :body, length: { in: 2..10_000 }
end

# A reply that is still being written. Each user has one for each topic.
class Draft < ActiveRecord::Base
  belongs_to :user
  belongs_to :topic
end
