# frozen_string_literal: true

# Serves the forum on 127.0.0.1:$PORT from the database in $RUBYLAB_DATA. Usage: ruby server.rb PROCESSES THREADS

processes, threads = ARGV.map { |count| Integer(count) }
ENV["RAILS_ENV"] = "production"
ENV["FORUM_THREADS"] = threads.to_s

require_relative "boot"
require "puma"
require "puma/configuration"
require_relative "application"

configuration = Puma::Configuration.new(config_files: ["-"]) do |puma|
  puma.bind "tcp://127.0.0.1:#{Integer(ENV.fetch("PORT"))}"
  puma.environment "production"
  puma.workers(processes > 1 ? processes : 0)
  puma.threads threads, threads
  puma.app Forum::Application.initialize!
end
Puma::Launcher.new(configuration).run
