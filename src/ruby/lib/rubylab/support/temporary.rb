# frozen_string_literal: true

require "fileutils"
require "tmpdir"

module Rubylab
  module Support
    # One folder for all temporary files of a command, its build tools' among them, so that an interrupt at any moment
    # leaves none. The measured code keeps the user's own folder.
    module Temporary
      USERS = {} #: env # rubocop:disable Style/MutableConstant

      #: [Outcome] () { () -> Outcome } -> Outcome
      def self.within
        USERS["TMPDIR"] = ENV.fetch("TMPDIR", nil)
        folder = Dir.mktmpdir("rubylab")
        ENV["TMPDIR"] = folder
        yield
      ensure
        ENV.update(USERS)
        FileUtils.rm_rf(folder) if folder
      end
    end
  end
end
