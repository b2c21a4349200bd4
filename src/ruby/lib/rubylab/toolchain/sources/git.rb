# frozen_string_literal: true

require_relative "../../errors"
require_relative "../cache"
require_relative "../shell"

module Rubylab
  module Toolchain
    # Runs git, in such a way that it never writes to a user's checkout.
    module Git
      OTHER_OWNER = /dubious ownership|unsafe repository/ #: Regexp

      #: () -> bool
      def self.installed? = !Shell.which("git").nil?

      # `statuses` are those that count as success.
      #: (String, Array[String], chdir: String, ?env: env, ?statuses: Array[Integer]) -> String
      def self.run(failure, arguments, chdir:, env: {}, statuses: [0])
        raise Error, "git is not installed, or not on PATH, and comparing commits needs it" unless installed?

        # Without the flag, `git status` would refresh the checkout's index. Without the settings, git-lfs would keep
        # objects in the user's repository and install its hooks there.
        harmless = ["--no-optional-locks", "-c", "core.hooksPath=#{File::NULL}", "-c", "lfs.storage=#{Cache.root}/lfs"]
        Shell.run(failure, ["git", *harmless, *arguments], chdir:, env: { "LC_ALL" => "C", **env }, statuses:)
      end

      # The first line of the answer to a question that git may have no answer to.
      #: (Array[String], chdir: String) -> String?
      def self.ask(arguments, chdir:)
        run("git cannot read #{chdir}", arguments, chdir:, statuses: [0, 1, 128]).lines.first&.chomp
      end

      # For a command that was given -z.
      #: (Array[String], chdir: String) -> Array[String]
      def self.list(arguments, chdir:) = run("git cannot read #{chdir}", arguments, chdir:).split("\0")

      # The top of the working copy that holds the folder.
      #: (String) -> String?
      def self.root_of(folder)
        top = run("git cannot read #{folder}", %w[rev-parse --show-toplevel], chdir: folder).chomp
        File.realpath(top) unless top.empty?
      rescue Error => e
        raise unless installed?
        return unless e.message.match?(OTHER_OWNER)

        raise Error, "git will not read #{folder}, since another user owns it (\"dubious ownership\"). If you " \
                     "trust it, run `git status` there, and then the `safe.directory` command that it shows"
      end

      # The full id of the commit that a ref names.
      #: (String, String) -> String?
      def self.commit(ref, repository)
        ask(["rev-parse", "--verify", "--quiet", "--end-of-options", "#{ref}^{commit}"], chdir: repository)
      end
    end
  end
end
