# frozen_string_literal: true

require_relative "boot"
require "securerandom"
require "rails"
require "action_controller/railtie"
require "active_record/railtie"

ENV["DATABASE_URL"] =
  "sqlite3:#{ENV.fetch("RUBYLAB_DATA")}/forum.sqlite3?timeout=5000&pool=#{ENV.fetch("FORUM_THREADS")}"

module Forum
  # A small forum in production mode.
  class Application < Rails::Application
    config.load_defaults 8.1
    config.root = __dir__
    config.paths["app/views"] = "views"
    # For runs that only check that a study works, and so should boot soon.
    config.eager_load = !ENV.key?("FORUM_LAZY")
    config.enable_reloading = false
    config.cache_store = :null_store
    config.secret_key_base = SecureRandom.hex(32)
    config.logger = ActiveSupport::Logger.new($stderr)
    config.log_level = :error
    # Rails would turn YJIT on by itself. Here the variant decides.
    config.yjit = false

    config.after_initialize do
      require_relative "models"
      require_relative "controllers"
      require_relative "gauges"
    end

    routes.append do
      get "up", to: "topics#up"
      resource :session, only: :create
      resources :topics, only: %i[index show] do
        resources :posts, only: :create
        resource :draft, only: :update
      end
      get "gauges/heap", to: ->(_) { Gauges.reply(Gauges.heap) }
      get "gauges/loaded", to: ->(_) { Gauges.reply(Gauges.loaded) }
    end
  end
end
