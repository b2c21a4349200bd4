# frozen_string_literal: true

# Starts the guard where the runner asks for it. The files of this folder are on the load path, for RUBYOPT to name.
if ENV.key?("RUBYLAB_GUARD")
  require_relative "../guard"
  Rubylab::Worker::Guard.start_as_told
end
