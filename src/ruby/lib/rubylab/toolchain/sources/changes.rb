# frozen_string_literal: true

require "tempfile"
require_relative "file_kinds"
require_relative "git"

module Rubylab
  module Toolchain
    # A working copy's uncommitted changes, as a patch.
    module Changes
      MAX_NEW_FILES = 200

      #: (WorkingCopy) -> bool
      def self.any?(working)
        status = Git.list(%w[status --porcelain -z --untracked-files=no], chdir: working.root)
        status.any? || working.new_code.any?
      end

      # Nil where there are too many new files.
      #: (WorkingCopy) -> String?
      def self.diff(working)
        return if working.new_code.size > MAX_NEW_FILES

        # A result is published.
        excluded = FileKinds::PRIVATE.map { |pattern| ":(exclude,glob)**/#{pattern}" }
        tracked = git(working, "diff-index", "--patch", "--submodule=diff", "HEAD", "--", *excluded)
        added = working.new_code.reject { |name| FileKinds.private?(name) }.map do |name|
          git(working, "diff", "--no-index", "--no-ext-diff", "--no-textconv", "--no-color", "--src-prefix=a/",
              "--dst-prefix=b/", "--", File::NULL, name)
        end
        [tracked, *added].map(&:b).join
      end

      #: (String, String) -> void
      def self.apply(diff, folder)
        Tempfile.create("rubylab") do |patch|
          patch.write(diff)
          patch.flush
          # Inside another repository, git would take the patch's paths from the top of that one.
          env = { "GIT_CEILING_DIRECTORIES" => File.dirname(folder) } #: env
          Git.run("its uncommitted changes do not apply", ["apply", "--whitespace=nowarn", patch.path], chdir: folder,
                                                                                                        env:)
        end
      end

      # Status 1 only says that there is a difference.
      #: (WorkingCopy, *String) -> String
      def self.git(working, *arguments)
        Git.run("git cannot read #{working.root}", ["-c", "core.quotePath=false", *arguments],
                chdir: working.root, statuses: [0, 1])
      end
      private_class_method :git
    end
  end
end
