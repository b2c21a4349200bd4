# frozen_string_literal: true

require "fileutils"
require_relative "../../errors"
require_relative "../cache"
require_relative "changes"
require_relative "git"
require_relative "repository"
require_relative "revision"
require_relative "working_copy"

module Rubylab
  module Toolchain
    # One variant's own copy of a whole tree: a working copy as it is now, or a commit. A commit of a local repository
    # also gets the side files of its working copy, as it would after `git checkout`.
    class Checkout
      # @rbs @request: Definition::CheckoutRequest
      # @rbs @progress: Support::Progress

      # A Gemfile or its lock may name a gem in a folder beside the repository.
      RELATIVE_PATH = %r{(?:["']|remote: )(\.\./[^"'\n]+)} #: Regexp

      # Nil for a remote or a bare repository.
      attr_reader :working #: WorkingCopy?
      # The top of the copy.
      attr_reader :root #: String
      attr_reader :revision #: Revision
      # Generated sources that came from the working copy, although the rest of the code did not.
      attr_reader :borrowed #: Array[String]

      #: (Definition::CheckoutRequest, Scratch, Support::Progress) -> void
      def initialize(request, scratch, progress)
        @request = request
        @progress = progress
        @borrowed = []
        @working = open_working_copy
        @root = scratch.place_for_tree(File.basename(working&.root || request.origin))
        @revision = request.ref ? copy_commit(request.recorded&.fetch(:commit) || request.ref.to_s) : copy_working
        working&.furnish(root)
        link_neighbours(scratch)
      end

      # The gem's or the application's own folder in the copy.
      #: () -> String
      def folder = File.join(root, working&.prefix.to_s).chomp("/")

      #: () -> String
      def to_s = "`#{@request.origin}`#{" at #{@request.ref}" if @request.ref}"

      # For the result's header.
      #: () -> json_object
      def to_h = { option: @request.option, **revision.record }

      # Where a path in the copy lies on the user's disk.
      #: (String) -> String?
      def original(path) = working&.then { |tree| tree.root + path.delete_prefix(root) }

      # The file of this name that is nearest above the folder.
      #: (String) -> String?
      def nearest(name)
        levels = folder.delete_prefix(root).count("/")
        (0..levels).map { |up| File.join(File.dirname(folder, up), name) }.find { |path| File.file?(path) }
      end

      # Lets the commit's own Rakefile make the generated sources, where it knows how.
      #: (Ruby, env) -> void
      def regenerate(ruby, env)
        rakefile = nearest("Rakefile")
        return if rakefile.nil? || borrowed.empty?

        paths = borrowed.map { |name| File.join(root, name) }
        made = ruby.tool("#{self} cannot generate its sources", :generate, paths, env:, chdir: File.dirname(rakefile))
        @borrowed -= made.map { |path| path.delete_prefix("#{root}/") }
      end

      # Many gemspecs list their files with `git ls-files`.
      #: () -> void
      def list_in_git
        return unless Git.installed?

        Git.run("git failed", %w[init --quiet --template=], chdir: root)
        Git.run("git failed", %w[add --intent-to-add --force --ignore-errors .], chdir: root, statuses: [0, 1])
      end

      private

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
        content = Cache.digest(root, tree.code + tree.generated, modes: false)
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
        raise Error, "the result does not hold all of its uncommitted changes" if content != recorded[:content]

        borrowed.clear
        Revision.new(content:, commit: recorded[:commit], uncommitted: recorded[:uncommitted], diff: recorded[:diff])
      rescue Error => e
        raise Error, "cannot measure the same code again, since #{self} has changed and #{e.message}"
      end

      #: (String, ?String?) -> Revision
      def copy_commit(ref, diff = nil)
        tree = working
        repository = Repository.new(tree&.root || @request.origin, @progress)
        commit = repository.commit(ref)
        raise Error, "git tracks nothing in #{@request.origin}, so it has no #{ref}" if tree && !tree.in_git?

        repository.export(commit, root)
        Changes.apply(diff, root) if diff && !diff.empty?
        raise Error, "#{tree&.prefix} does not exist at #{ref}" unless File.directory?(folder)

        code = files
        borrow(tree, code) if tree
        Revision.new(content: Cache.digest(root, code + borrowed, modes: false), commit:)
      end

      #: () -> Array[String]
      def files
        Dir.glob("**/*", File::FNM_DOTMATCH, base: root).reject { |name| File.lstat(File.join(root, name)).directory? }
      end

      #: (WorkingCopy, Array[String]) -> void
      def borrow(tree, code)
        missing = tree.side_files - code
        tree.copy(missing, root)
        @borrowed = tree.generated & missing
      end

      #: (Scratch) -> void
      def link_neighbours(scratch)
        gemfile = nearest("Gemfile")
        source = gemfile && original(File.dirname(gemfile))
        return unless gemfile && source

        text = [gemfile, "#{gemfile}.lock"].select { |path| File.file?(path) }.map { |path| File.read(path) }.join
        text.scrub.scan(RELATIVE_PATH).flatten.compact.uniq.each do |relative|
          link = File.expand_path(relative, File.dirname(gemfile))
          scratch.link(link, File.expand_path(relative, source)) unless link.start_with?("#{root}/")
        end
      end
    end
  end
end
