# frozen_string_literal: true

require "fileutils"
require_relative "../../errors"
require_relative "../cache"
require_relative "file_kinds"
require_relative "git"
require_relative "tree"

module Rubylab
  module Toolchain
    # The whole tree of files that holds a gem or an application on the user's disk. It is only ever read.
    class WorkingCopy
      # @rbs @in_git: bool
      # @rbs @empty_folders: Array[String]

      MAX_REPOSITORY_BYTES = 64 << 20
      # Outside git, these show that the folder above still belongs to the project.
      PROJECT_MARKS = "{*.gemspec,VERSION,*_VERSION}"

      # The top of the tree, and the way from there to the folder that was asked for.
      attr_reader :root, :prefix #: String
      # Names below the root. The code is what git tracks, with the new files that are source. Side files are the
      # rest: data, local settings, and sources that a tool generated.
      attr_reader :code, :new_code, :side_files, :generated #: Array[String]
      # The side files that belong to this machine and not to a change: what git ignores, keys and databases.
      attr_reader :local_files #: Array[String]
      # The untracked files that a build has made, as far as their content or their kind shows.
      attr_reader :products #: Array[String]
      # What git tracks and the disk lacks on purpose: submodules that were never fetched, and a sparse checkout's rest.
      attr_reader :left_out #: Array[String]
      # Folders of installed dependencies, and other repositories.
      attr_reader :linked #: Array[String]

      #: (String) -> void
      def initialize(folder)
        folder = File.realpath(folder)
        top = repository_of(folder)
        @left_out = []
        @in_git = !top.nil?
        @root = top || project_of(folder)
        @prefix = folder.delete_prefix(root).delete_prefix("/")
        @linked = []
        @empty_folders = []
        sort_files
      end

      #: () -> bool
      def in_git? = @in_git

      # Copies these files, over any that are there.
      #: (Array[String], String) -> void
      def copy(names, to)
        check_size(names)
        names.each do |name|
          next unless Tree.room_for?(to, name)

          from = File.join(root, name)
          target = File.join(to, name)
          File.symlink?(from) ? copy_link(from, target, to) : Tree.copy(from, target)
        end
      end

      # Other repositories in the tree are linked like installed gems only where they are large.
      #: (String) -> void
      def copy_repositories(to)
        linked.reject { |name| FileKinds.installed?(File.join(root, name)) }.each do |name|
          files = Tree.stats(File.join(root, name)).select { |_, stat| stat.file? || stat.symlink? }.except(".git")
          next if Tree.taken?(File.join(to, name)) || files.values.sum(&:size) > MAX_REPOSITORY_BYTES

          copy(files.keys.map { |file| "#{name}/#{file}" }, to)
        end
      end

      # Gives a copy its links to installed dependencies, and its empty folders for logs and caches.
      #: (String) -> void
      def furnish(to)
        is_free = ->(name) { Tree.room_for?(to, name) && !Tree.taken?(File.join(to, name)) } #: ^(String) -> bool
        @empty_folders.select(&is_free).each { |name| FileUtils.mkdir_p(File.join(to, name)) }
        linked.select(&is_free).flat_map { |name| parts_to_link(name) }.each do |name|
          Tree.link(File.join(root, name), File.join(to, name))
        end
      end

      private

      # JavaScript's build tools keep their caches in node_modules, so only its packages are linked.
      #: (String) -> Array[String]
      def parts_to_link(name)
        return [name] unless File.basename(name) == "node_modules"

        (Dir.children(File.join(root, name)) - %w[.cache .vite .vite-temp]).map { |part| "#{name}/#{part}" }
      end

      # A folder of which git tracks nothing is no part of the repository above it, which may be a home folder's.
      #: (String) -> String?
      def repository_of(folder)
        top = Git.root_of(folder) if Git.installed?
        top if top && (top == folder || Git.list(%w[ls-files -z], chdir: folder).any?)
      end

      #: (String) -> String
      def project_of(folder)
        above = File.dirname(folder)
        above != folder && Dir.glob(PROJECT_MARKS, base: above).any? ? project_of(above) : folder
      end

      #: () -> void
      def sort_files
        tracked, others, ignored = in_git? ? listed_by_git("") : listed_by_walk
        others -= left_by_extensions(tracked + others, others)
        ignored &= others
        @new_code = (others - ignored).select { |name| FileKinds.code?(name) }
        @code = tracked + new_code
        @side_files = others - new_code
        @generated = ignored.select { |name| FileKinds.generated?(name) }
        compiled = others.select { |name| FileKinds.compiled?(File.join(root, name)) }
        @products = compiled | ignored.select { |name| FileKinds.source?(name) }
        local = side_files.select { |name| FileKinds.local?(name, File.join(root, name)) }
        # A commit without a Gemfile could not run in the bundle that the user names.
        @local_files = ignored | compiled | local | new_code.select { |name| File.basename(name) == "Gemfile" }
      end

      # Each side compiles a gem's extensions for itself. A library that their scripts do not name has another origin.
      #: (Array[String], Array[String]) -> Array[String]
      def left_by_extensions(all, others)
        scripts = all.grep(FileKinds::EXTENSION_SCRIPT).map { |name| File.join(root, name) }.select { File.file?(_1) }
        return [] if scripts.empty? || all.none?(/\.gemspec\z/)

        text = scripts.map { |path| File.binread(path).tr("-", "_") }.join
        others.select do |name|
          library = File.basename(name).tr("-", "_")[/\A(?:lib)?(.+)\.(so|bundle|dll)\z/, 1]
          next text.include?(library.b) if library

          name.match?(FileKinds::BUILD_PRODUCT) || made_by_extconf?(name)
        end
      end

      #: (String) -> bool
      def made_by_extconf?(name)
        File.basename(name) == "Makefile" && File.file?(File.join(root, File.dirname(name), "extconf.rb"))
      end

      #: () -> [Array[String], Array[String], Array[String]]
      def listed_by_walk = [[], Dir.children(root).flat_map { |name| walk(name) }, []]

      # The tracked files, all others, and the ignored ones among those, of the repository or submodule at `base`.
      #: (String) -> [Array[String], Array[String], Array[String]]
      def listed_by_git(base)
        entries = list(base, "--cached").uniq
        submodules = entries.select { |name| File.exist?(File.join(root, name, ".git")) }
        tracked = entries.select { |name| file?(name) }
        others = list(base, "--others", "--directory").flat_map { |name| walk(name.chomp("/")) }
        new = list(base, "--others", "--exclude-standard")
        # A folder called log may hold code.
        others |= new.grep(FileKinds::RUBY).select { |name| file?(name) && linked.none? { Tree.holds?(_1, name) } }
        ignored = others - new
        left_out.concat(absent_on_purpose(base, entries - submodules - tracked))
        submodules.each do |name|
          inner = listed_by_git("#{name}/")
          [tracked, others, ignored].zip(inner) { |all, more| all.concat(more.to_a) }
        end
        [tracked, others, ignored]
      end

      # A submodule is an empty folder until it is fetched. git marks the rest of a sparse checkout with an S.
      #: (String, Array[String]) -> Array[String]
      def absent_on_purpose(base, absent)
        return [] if absent.empty?

        marked = list(base, "-t").map { |entry| entry.delete_prefix(base) }
        sparse = marked.filter_map { |entry| base + entry.delete_prefix("S ") if entry.start_with?("S ") }
        folders = absent.select { |name| File.directory?(File.join(root, name)) }
        (absent & sparse) | folders.select { |name| Dir.empty?(File.join(root, name)) }
      end

      #: (String, *String) -> Array[String]
      def list(base, *flags)
        Git.list(["ls-files", "-z", *flags], chdir: File.join(root, base)).map { |name| base + name }
      end

      #: (String) -> bool
      def file?(name)
        path = File.join(root, name)
        File.symlink?(path) || (File.file?(path) && File.readable?(path) && !FileKinds.result?(path))
      end

      # The files at or below a name. Folders that are not to be copied are noted on the way.
      #: (String) -> Array[String]
      def walk(name)
        path = File.join(root, name)
        return [] if File.basename(name) == ".git" || File.identical?(path, Cache.root)
        return [name] if file?(name)
        return [] unless File.directory?(path) && File.readable?(path)

        if FileKinds.installed?(path) || File.exist?(File.join(path, ".git"))
          linked << name
          return []
        end
        @empty_folders << name
        return [] if FileKinds.output_folder?(name, path)

        Dir.children(path).flat_map { |child| walk("#{name}/#{child}") }
      end

      #: (Array[String]) -> void
      def check_size(names)
        by_folder = names.group_by { |name| name[%r{\A[^/]+}] }
        sizes = by_folder.transform_values { |files| files.sum { |name| File.lstat(File.join(root, name)).size } }
        return if sizes.values.sum <= Tree::MAX_BYTES

        raise Error, "#{root} holds over #{Tree::MAX_BYTES >> 30} GiB, which is too much to copy for each variant. " \
                     "Most is in #{sizes.key(sizes.values.max.to_i)}; move what is large elsewhere, leave a link to " \
                     "it, and name that link with --share"
      end

      # A link within the tree must stay within the copy. Links deals with one that leaves it.
      #: (String, String, String) -> void
      def copy_link(from, target, to)
        destination = File.expand_path(File.readlink(from), File.dirname(from))
        return Tree.link(destination, target) unless Tree.holds?(root, destination)

        Tree.link_within(to + destination.delete_prefix(root), target)
      end
    end
  end
end
