# frozen_string_literal: true

require "fileutils"
require "tmpdir"
require_relative "../../errors"
require_relative "../cache"
require_relative "git"

module Rubylab
  module Toolchain
    # The commits of a git repository: a local one, which is only read, or our mirror of a remote one.
    class Repository
      # @rbs @origin: String
      # @rbs @folder: String
      # @rbs @mirrored: bool
      # @rbs @progress: Support::Progress

      SUBMODULE_ENTRY = /\A160000 commit (\h+)\t(.*)\z/m #: Regexp
      COMMIT_ID = /\A\h{7,}\z/ #: Regexp
      # As git writes the point at which the working copy left a branch.
      FORK_POINT = /\A(.+)\.\.\.HEAD\z/ #: Regexp

      # `origin` is a folder or a URL. A remote is cloned once, and later only fetched.
      #: (String, Support::Progress) -> void
      def initialize(origin, progress)
        @origin = origin
        @progress = progress
        @mirrored = !File.directory?(File.expand_path(origin))
        @folder = @mirrored ? mirror : File.expand_path(origin)
      end

      # The full id of the commit. A remote's branch may have moved, so only a tag or an id is taken without a fetch.
      #: (String) -> String
      def commit(ref)
        branch = ref[FORK_POINT, 1]
        return fork_point(branch) if branch

        fetch if @mirrored && !Git.commit(ref.match?(COMMIT_ID) ? ref : "refs/tags/#{ref}", @folder)
        found = Git.commit(ref, @folder)
        return found if found
        raise Error, "#{@origin} is not a git repository" unless Git.ask(%w[rev-parse --git-dir], chdir: @folder)

        raise Error, "#{@origin} has no commit or branch called #{ref}#{hint(ref)}"
      end

      # Writes all of the commit's files, and those of its submodules. `git archive` would leave out both the
      # submodules and what .gitattributes marks as export-ignore.
      #: (String, String) -> void
      def export(commit, to)
        FileUtils.mkdir_p(to)
        Dir.mktmpdir("rubylab") do |scratch|
          git_dir = Git.ask(%w[rev-parse --absolute-git-dir], chdir: @folder)
          env = { "GIT_DIR" => git_dir, "GIT_WORK_TREE" => to, "GIT_INDEX_FILE" => File.join(scratch, "index") }
          settings = %w[-c core.sparseCheckout=false -c core.splitIndex=false -c core.fsmonitor=false]
          # LargeFiles serves a local repository, whose working copy must get the same.
          env["GIT_LFS_SKIP_SMUDGE"] = "1" unless @mirrored
          Git.run("cannot read #{@origin}", [*settings, "read-tree", commit], chdir: to, env:)
          Git.run("cannot read #{@origin}", [*settings, "checkout-index", "--all"], chdir: to, env:)
        end
        submodules(commit).each { |path, id| export_submodule(path, id, to) }
      end

      # How many commits the branch of such a ref has gained since the working copy left it.
      #: (String, String) -> Integer
      def commits_since(ref, fork_point)
        branch = ref[FORK_POINT, 1]
        branch ? Git.ask(["rev-list", "--count", "#{fork_point}..#{commit(branch)}"], chdir: @folder).to_i : 0
      end

      private

      # In the middle of a merge, the working copy has the other parent's commits too.
      #: (String) -> String
      def fork_point(branch)
        heads = %w[HEAD MERGE_HEAD].filter_map { |name| Git.commit(name, @folder) }
        found = Git.ask(["merge-base", commit(branch), *heads], chdir: @folder)
        return found if found

        cause = shallow? ? "this shallow clone lacks it; run `git fetch --unshallow`" : "they share no history"
        raise Error, "there is no commit at which the working copy left #{branch}, since #{cause}. To compare with " \
                     "the tip of the branch, give #{branch}^0"
      end

      #: () -> bool
      def shallow? = Git.ask(%w[rev-parse --is-shallow-repository], chdir: @folder) == "true"

      #: () -> String
      def mirror
        Cache.fetch("repositories", File.basename(@origin), [@origin]) do |folder|
          @progress.during("Cloning #{File.basename(@origin)}") do
            Git.run("cannot clone #{@origin}", ["clone", "--quiet", "--mirror", "--", @origin, folder], chdir: Dir.pwd)
          end
        end
      end

      #: () -> void
      def fetch
        Cache.lock(@folder) { Git.run("cannot fetch #{@origin}", %w[fetch --quiet --prune], chdir: @folder) }
      end

      # A fresh clone, as in CI, has other branches only under origin/, and a shallow one lacks them altogether.
      #: (String) -> String
      def hint(ref)
        return "; there is origin/#{ref}" if Git.commit("origin/#{ref}", @folder)

        shallow? ? "; it is a shallow clone, so fetch more of its history" : ""
      end

      # The commit of each, by its path.
      #: (String) -> Hash[String, String]
      def submodules(commit)
        entries = Git.list(["ls-tree", "-r", "-z", "--full-tree", commit], chdir: @folder)
        entries.filter_map { |entry| SUBMODULE_ENTRY.match(entry) }.to_h { |match| [match[2].to_s, match[1].to_s] }
      end

      # From the user's own clone of the submodule where that has the commit, and otherwise from its URL.
      #: (String, String, String) -> void
      def export_submodule(path, commit, tree)
        local = File.join(@folder, path)
        origin = File.exist?(File.join(local, ".git")) && Git.commit(commit, local) ? local : url_of(path, tree)
        return unless origin

        repository = Repository.new(origin, @progress)
        repository.export(repository.commit(commit), File.join(tree, path))
      rescue Error => e
        raise Error, "its submodule #{path}: #{e.message}"
      end

      # Nil for a repository that was added by accident, without an entry in .gitmodules.
      #: (String, String) -> String?
      def url_of(path, tree)
        return unless File.file?(File.join(tree, ".gitmodules"))

        entries = Git.list(%w[config -z --file .gitmodules --list], chdir: tree)
        settings = entries.map { |entry| entry.partition("\n") }.to_h { |name, _, value| [name, value] }
        key = settings.keys.find { |name| name.end_with?(".path") && settings[name] == path }
        url = key && settings["#{key.delete_suffix(".path")}.url"]
        url&.start_with?("./", "../") ? beside_origin(url) : url
      end

      #: (String) -> String
      def beside_origin(relative)
        base = Git.ask(%w[config remote.origin.url], chdir: @folder) || @folder
        relative.split("/").reduce(base.chomp("/")) do |url, part|
          next url if part == "."

          part == ".." ? url.sub(%r{/[^/]*\z}, "") : "#{url}/#{part}"
        end
      end
    end
  end
end
