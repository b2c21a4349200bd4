# frozen_string_literal: true

require "digest"
require_relative "../../support/value"

module Rubylab
  module Run
    module Records
      # Which files a pilot used, once SideCheck has found them to be its own.
      class Reach < Support::Value
        # Those of the files that differ between the sides which it used. Each is "loaded", "read" or "built in", and
        # always from the side's own tree: with one from anywhere else, the pilot has failed.
        attr_reader :reached #: Hash[String, String]
        # A digest of each file of the user's that it used and that no revision covers, by its path.
        attr_reader :inputs #: Hash[String, String]
        # Whether it wrote a file or has a database, which rounds that run at once would share.
        attr_reader :writes #: bool
        # The paths that it loaded or was built from, and all that it read.
        attr_reader :code, :read #: Array[String]

        # A result is published, so it names no input. A resumed run can name them from its own pilot.
        #: () -> json_object
        def to_h = { reached:, inputs: inputs.transform_keys { |path| Reach.mark_of(path) } }

        # It is the same wherever the working folder lies.
        #: (String) -> String
        def self.mark_of(path)
          Digest::SHA256.hexdigest(path.delete_prefix("#{File.realpath(Dir.pwd)}/"))[0, 12].to_s
        end
      end
    end
  end
end
