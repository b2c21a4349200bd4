# frozen_string_literal: true

require "tmpdir"
require_relative "cache"
require_relative "shell"

module Rubylab
  module Toolchain
    # The source of a gem, from a working copy or a git ref. It is only ever read: builds use a copy.
    class Checkout
      # Left in a working copy by an earlier build. A stale one would be taken as up to date, or loaded first.
      BUILD_PRODUCT = %r{\A(\.git|tmp|pkg)/|\.(o|so|bundle|dll|gem)\z|(\A|/)mkmf\.log\z} #: Regexp

      attr_reader :digest #: String

      #: (Variant) { (Checkout) -> untyped } -> untyped
      def self.open(variant)
        return yield new(variant[:path], variant[:path]) if variant[:path]

        Dir.mktmpdir("rubylab") do |scratch|
          ref = variant[:ref] || "HEAD"
          yield new(export(variant[:git], ref, scratch), "#{variant[:git]} at #{ref}")
        end
      end

      #: (String, String, String) -> String
      def self.export(origin, ref, scratch)
        repository = File.expand_path(origin)
        unless File.directory?(repository)
          repository = File.join(scratch, "mirror")
          Shell.run("cannot clone #{origin}", ["git", "clone", "--quiet", "--mirror", "--", origin, repository])
        end
        commit = Shell.run("#{origin} has no commit or branch called #{ref}",
                           ["git", "rev-parse", "--verify", "--end-of-options", "#{ref}^{commit}"], chdir: repository)
        archive = File.join(scratch, "tree.tar")
        Shell.run("cannot read #{origin}", ["git", "archive", "--output", archive, commit.strip], chdir: repository)
        tree = File.join(scratch, "tree").tap { |path| Dir.mkdir(path) }
        Shell.run("cannot unpack #{origin}", ["tar", "-xf", archive], chdir: tree)
        tree
      end
      private_class_method :export

      #: (String, String) -> void
      def initialize(folder, label)
        @folder = File.expand_path(folder)
        @label = label
        raise Error, "`path:` #{label} is not a folder" unless File.directory?(@folder)

        @files = source_files #: Array[String]
        @digest = Cache.digest(@folder, @files)
      end

      #: () -> String
      def to_s = @label

      # Yields a .gem file. The copy is made a git repository because many gemspecs list their files with git.
      #: (Ruby) { (String) -> void } -> void
      def package(ruby)
        spec = gemspec
        Dir.mktmpdir("rubylab") do |copy|
          @files.each do |file|
            FileUtils.mkdir_p(File.dirname(File.join(copy, file)))
            FileUtils.cp(File.join(@folder, file), File.join(copy, file))
          end
          Shell.run("git failed", ["sh", "-c", "git init -q && git add -Af"], chdir: copy) if Shell.which("git")
          ruby.gem("#{self} will not build as a gem", ["build", "--force", spec], chdir: copy)
          yield File.join(copy, Dir.glob("*.gem", base: copy).fetch(0))
        end
      end

      private

      #: () -> String
      def gemspec
        specs = @files.grep(%r{\A[^/]+\.gemspec\z}).sort_by(&:size)
        specs.first or raise Error, "#{self} has no .gemspec; `path:` and `git:` take the top folder of a gem"
      end

      #: () -> Array[String]
      def source_files
        files = listed_by_git || Dir.glob("**/*", File::FNM_DOTMATCH, base: @folder)
        files.uniq.grep_v(BUILD_PRODUCT).select { |file| file != ".git" && File.file?(File.join(@folder, file)) }
      end

      # With files that are new and not yet added, and without ignored ones.
      #: () -> Array[String]?
      def listed_by_git
        return unless File.exist?(File.join(@folder, ".git")) && Shell.which("git")

        Shell.run("git cannot list #{self}", %w[git ls-files -z --cached --others --exclude-standard], chdir: @folder)
             .split("\0")
      end
    end
  end
end
