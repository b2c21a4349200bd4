# frozen_string_literal: true

require "bundler/setup"

# The database is in the folder `data` of a repository that Rubylab::Workloads.forum_repository has made.
ENV.update("RAILS_ENV" => "production", "FORUM_THREADS" => "1", "RUBYLAB_DATA" => File.expand_path("../data", __dir__))
# Beside the gems, so that every copy of the repository finds them compiled.
ENV["FORUM_BOOTSNAP"] = Bundler.bundle_path.join("bootsnap").to_s

require "minitest/autorun"
require_relative "../application"

# Each test runs in a transaction, which is rolled back.
class ForumTest < Minitest::Test
  CLIENT = Rack::MockRequest.new(Rails.application.initialize!)

  def setup = ActiveRecord::Base.lease_connection.begin_transaction(joinable: false)

  def teardown = ActiveRecord::Base.lease_connection.rollback_transaction
end
