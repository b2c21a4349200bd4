# frozen_string_literal: true

require_relative "../errors"

module Rubylab
  # Copies what a block needs from this process, so that a worker can run it. Worker::Carried puts it together again.
  module Capture
    # Something that cannot be carried to another process. Context adds the name by which the code reached it.
    class Refusal < Error
      IN_SETUP = "Make it in `setup:`, which runs in each measured process"
      IN_FILE = "Move it to a file of its own, and `require` that"
    end
  end
end
