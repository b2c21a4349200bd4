# frozen_string_literal: true

# Requests that write must come from a session and carry its CSRF token.
class ApplicationController < ActionController::Base
  layout "application"
  helper_method :current_user

  private

  def current_user = @current_user ||= User.find(session.fetch(:user_id))
end

# Signs a visitor in by name alone: the forum only ever listens on loopback.
class SessionsController < ApplicationController
  skip_forgery_protection

  def create
    session[:user_id] = User.find_by!(name: params.expect(:name)).id
    render json: { token: form_authenticity_token }, status: :created
  end
end

# Lists topics and shows one, as HTML or JSON.
class TopicsController < ApplicationController
  PAGE = 20

  def up = render(plain: Topic.count)

  def index
    @topics = Topic.includes(:user).order(updated_at: :desc).limit(PAGE).offset(PAGE * params[:page].to_i)
    respond_to do |format|
      format.html
      format.json { render json: @topics.as_json(include: { user: { only: :name } }) }
    end
  end

  def show
    @topic = Topic.find(params.expect(:id))
    @posts = @topic.posts.includes(:user).order(:id).limit(PAGE)
    respond_to do |format|
      format.html
      format.json { render json: { topic: @topic, posts: @posts.as_json(include: { user: { only: :name } }) } }
    end
  end
end

# Posts a reply, and throws its draft away.
class PostsController < ApplicationController
  def create
    post = Post.transaction do
      current_user.drafts.where(topic_id: params[:topic_id]).delete_all
      current_user.posts.create!(topic_id: params[:topic_id], body: params.expect(:body))
    end
    render json: post, status: :created
  end
end

# Saves a reply that is still being written.
class DraftsController < ApplicationController
  def update
    draft = current_user.drafts.find_or_initialize_by(topic_id: params[:topic_id])
    draft.update!(body: params.expect(:body))
    render json: draft
  end
end
