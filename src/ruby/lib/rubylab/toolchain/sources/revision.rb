# frozen_string_literal: true

require_relative "../../support/value"

module Rubylab
  module Toolchain
    # Which code a checkout holds, as far as git can say.
    class Revision < Support::Value
      SHORT_ID_LENGTH = 12

      # The full id. It is nil outside git, and in a repository without commits.
      attr_reader :commit #: String?
      attr_reader :uncommitted, :in_git #: bool
      # A digest of the code itself.
      attr_reader :content #: String
      # The uncommitted changes as a patch. Patch says how much of it a result holds.
      attr_reader :diff #: String?

      DEFAULTS = { uncommitted: false, diff: nil, in_git: true }.freeze #: Hash[Symbol, untyped]

      # For a pilot's proof.
      #: () -> json_object
      def to_h = { source: to_s, commit: commit, uncommitted: uncommitted }

      #: () -> String
      def to_s
        id = commit
        return "commit #{id[0, SHORT_ID_LENGTH]}#{" with uncommitted changes" if uncommitted}" if id

        in_git ? "a repository without commits" : "a folder outside git"
      end
    end
  end
end
