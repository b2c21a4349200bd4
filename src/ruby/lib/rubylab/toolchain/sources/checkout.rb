# frozen_string_literal: true

require "fileutils"
require "pathname"
require "set"
require_relative "../../errors"
require_relative "../cache"
require_relative "changes"
require_relative "git"
require_relative "large_files"
require_relative "patch"
require_relative "repository"
require_relative "revision"
require_relative "tree"
require_relative "working_copy"

module Rubylab
  module Toolchain
    # One variant's own copy of a whole tree: a working copy as it is now, or a commit. A commit of a local repository
    # also gets the local files of its working copy, such as those that git ignores.
    class Checkout
      # @rbs @scratch: Scratch
      # @rbs @uses_lfs: bool
      # @rbs @recorded_code: Set[String]
      # @rbs @digested: Array[String]
      # @rbs @progress: Support::Progress

      # A Gemfile or its lock may name a gem in a folder beside the repository.
      RELATIVE_PATH = %r{(?:["']|remote: )(\.\./[^"'\n]+)} #: Regexp

      attr_reader :request #: Definition::CheckoutRequest
      # Nil for a remote or a bare repository.
      attr_reader :working #: WorkingCopy?
      # The top of the copy.
      attr_reader :root #: String
      attr_reader :revision #: Revision
      # The names of the files that make up this revision, and of those that a commit got from the working copy.
      attr_reader :own_files, :lent #: Array[String]
      # Git LFS files whose content the user's repository lacks.
      attr_reader :pointers #: Array[String]

      #: (Definition::CheckoutRequest, Scratch, Support::Progress) -> void
      def initialize(request, scratch, progress)
        @request = request
        @progress = progress
        @scratch = scratch
        @lent = []
        @working = open_working_copy
        @root = scratch.place_for_tree(File.basename(working&.root || request.origin))
        @revision = request.ref ? copy_commit(request.recorded&.fetch(:commit) || request.ref.to_s) : copy_working
        @recorded_code = (request.ref ? own_files : working&.code.to_a).to_set
        @uses_lfs = LargeFiles.in_use?(root, own_files)
        @pointers = @uses_lfs ? LargeFiles.fill(root, own_files, working&.root) : []
      end

      # For a file that was put into the copy afterwards.
      #: (String) -> void
      def fill_large_file(name)
        @pointers = pointers - [name] + LargeFiles.fill(root, [name], working&.root) if @uses_lfs
      end

      # Links the copy to what is installed in the working copy and beside it.
      #: () -> void
      def furnish
        working&.furnish(root)
        link_neighbours
      end

      # How far the branch has moved on since the working copy left it, where this is the point at which it did.
      #: () -> Integer
      def commits_behind
        ref = request.ref
        ref && working && !request.recorded ? repository.commits_since(ref, revision.commit.to_s) : 0
      end

      # The gem's or the application's own folder in the copy.
      #: () -> String
      def folder = File.join(root, working&.prefix.to_s).chomp("/")

      #: () -> String
      def to_s = "`#{@request.origin}`#{" at #{@request.ref}" if @request.ref}"

      # For the result's header: all that is needed to make the measured code again. `code` and `read` are the paths
      # that the pilots loaded or were built from, and all that they read.
      #: (code: Array[String], read: Array[String]) -> json_object
      def record(code:, read:)
        fields = { option: @request.option, commit: revision.commit, uncommitted: revision.uncommitted,
                   content: revision.content, diff: nil } #: json_object
        diff = revision.diff or return fields
        patch = Patch.new(diff, code: names_of(code), read: names_of(read))
        fields[:diff] = patch.text
        return fields if patch.unused.empty?

        rest = Cache.digest(root, @digested - patch.unused, modes: false)
        fields.merge(left_out: { files: patch.unused - patch.added, removed: patch.removed, rest: })
      end

      # Where a path in the copy lies on the user's disk.
      #: (String) -> String?
      def original(path) = working&.then { |tree| tree.root + path.delete_prefix(root) }

      # Whether the revision's digest covers the file.
      #: (String) -> bool
      def recorded_code?(name) = @recorded_code.include?(name)

      # The file of this name that is nearest above the folder.
      #: (String) -> String?
      def nearest(name)
        levels = folder.delete_prefix(root).count("/")
        (0..levels).map { |up| File.join(File.dirname(folder, up), name) }.find { |path| File.file?(path) }
      end

      # Many gemspecs list their files with `git ls-files`.
      #: () -> void
      def list_in_git
        return unless Git.installed?

        Git.run("git failed", %w[init --quiet --template=], chdir: root)
        Git.run("git failed", %w[add --intent-to-add --force --ignore-errors .], chdir: root, statuses: [0, 1])
      end

      private

      #: (Array[String]) -> Array[String]
      def names_of(paths)
        top = "#{Tree.resolve(root)}/"
        paths.select { |path| path.start_with?(top) }.map { |path| path.delete_prefix(top) }
      end

      #: () -> WorkingCopy?
      def open_working_copy
        local = File.expand_path(@request.origin)
        return if @request.option == :git && !(File.directory?(local) && Git.root_of(local))
        raise Error, "`#{@request.option}:` #{@request.origin} is not a folder" unless File.directory?(local)

        WorkingCopy.new(local)
      end

      #: () -> Revision
      def copy_working
        tree = working #: WorkingCopy
        recorded = @request.recorded
        tree.copy(tree.code + tree.side_files, root)
        filled = fill_in(tree.left_out)
        @own_files = tree.code + tree.side_files + filled - tree.local_files
        @digested = tree.code + tree.generated + filled
        content = Cache.digest(root, @digested, modes: false)
        return restore(recorded) if recorded && recorded[:content] != content

        commit = Git.commit("HEAD", tree.root) if tree.in_git?
        uncommitted = !commit.nil? && Changes.any?(tree)
        Revision.new(content:, commit:, uncommitted:, diff: uncommitted ? Changes.diff(tree) : nil,
                     in_git: tree.in_git?)
      end

      # The working copy has changed since a result was recorded, so its code is made again from the result.
      #: (json_object) -> Revision
      def restore(recorded)
        raise Error, "the result names no commit of it" unless recorded[:commit]

        FileUtils.rm_rf(root)
        content = copy_commit(recorded[:commit], recorded[:diff]).content
        raise Error, "the result does not hold all of its uncommitted changes" unless same_code?(content, recorded)

        working&.then { |tree| tree.copy(tree.side_files - own_files, root) }
        lent.clear
        Revision.new(content:, commit: recorded[:commit], uncommitted: recorded[:uncommitted], diff: recorded[:diff])
      rescue Error => e
        raise Error, "cannot measure the same code again, since #{self} has changed and #{e.message}"
      end

      # Changes that the benchmark did not use were left out of the result, and so may differ.
      #: (String, json_object) -> bool
      def same_code?(content, recorded)
        left_out = recorded[:left_out] or return content == recorded[:content]

        removed = left_out[:removed] & own_files
        FileUtils.rm_f(removed.map { |name| File.join(root, name) })
        @own_files -= removed
        Cache.digest(root, @digested - left_out[:files], modes: false) == left_out[:rest]
      end

      #: (String, ?String?) -> Revision
      def copy_commit(ref, diff = nil)
        tree = working
        commit = repository.commit(ref)
        raise Error, "git tracks nothing in #{@request.origin}, so it has no #{ref}" if tree && !tree.in_git?

        repository.export(commit, root)
        Changes.apply(diff, root) if diff && !diff.empty?
        raise Error, "#{tree&.prefix} does not exist at #{ref}" unless File.directory?(folder)

        @own_files = Tree.names(root)
        @lent = tree&.local_files.to_a - own_files
        tree&.copy(lent, root)
        @digested = own_files + (tree&.generated.to_a & lent)
        Revision.new(content: Cache.digest(root, @digested, modes: false), commit:)
      end

      #: () -> Repository
      def repository = Repository.new(working&.root || @request.origin, @progress)

      # Every commit is copied whole, so the working copy gets what it was checked out without. Returns the files.
      #: (Array[String]) -> Array[String]
      def fill_in(left_out)
        return [] if left_out.empty?

        whole = @scratch.place("whole")
        repository.export(repository.commit("HEAD"), whole)
        wanted = left_out.to_set
        names = Tree.names(whole).select { |name| Pathname.new(name).ascend.any? { wanted.include?(_1.to_s) } }
        names.each do |name|
          FileUtils.mkdir_p(File.dirname(File.join(root, name)))
          File.rename(File.join(whole, name), File.join(root, name))
        end
      ensure
        FileUtils.rm_rf(whole) if whole
      end

      #: () -> void
      def link_neighbours
        gemfile = nearest("Gemfile")
        source = gemfile && original(File.dirname(gemfile))
        return unless gemfile && source

        text = [gemfile, "#{gemfile}.lock"].select { |path| File.file?(path) }.map { |path| File.read(path) }.join
        text.scrub.scan(RELATIVE_PATH).flatten.compact.uniq.each do |relative|
          link = File.expand_path(relative, File.dirname(gemfile))
          @scratch.link(link, File.expand_path(relative, source)) unless link.start_with?("#{root}/")
        end
      end
    end
  end
end
