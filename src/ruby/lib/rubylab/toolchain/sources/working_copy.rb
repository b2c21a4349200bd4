# frozen_string_literal: true

require "fileutils"
require "pathname"
require_relative "../../errors"
require_relative "../cache"
require_relative "file_kinds"
require_relative "git"

module Rubylab
  module Toolchain
    # The whole tree of files that holds a gem or an application on the user's disk. It is only ever read.
    class WorkingCopy
      # @rbs @in_git: bool
      # @rbs @empty_folders: Array[String]

      MAX_BYTES = 4 << 30
      # Outside git, these show that the folder above still belongs to the project.
      PROJECT_MARKS = "{*.gemspec,VERSION,*_VERSION}"

      # The top of the tree, and the way from there to the folder that was asked for.
      attr_reader :root, :prefix #: String
      # Names below the root. The code is what git tracks, with the new files that are source. Side files are the
      # rest: data, local settings, and sources that a tool generated.
      attr_reader :code, :new_code, :side_files, :generated #: Array[String]
      # Folders of installed dependencies.
      attr_reader :linked #: Array[String]

      #: (String) -> void
      def initialize(folder)
        folder = File.realpath(folder)
        top = repository_of(folder)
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
          from = File.join(root, name)
          target = File.join(to, name)
          FileUtils.mkdir_p(File.dirname(target))
          FileUtils.rm_f(target)
          File.symlink?(from) ? File.symlink(link_target(from), target) : copy_file(from, target)
        end
      end

      # Gives a copy its links to installed dependencies, and its empty folders for logs and caches.
      #: (String) -> void
      def furnish(to)
        @empty_folders.each { |name| FileUtils.mkdir_p(File.join(to, name)) }
        linked.reject { |name| File.exist?(File.join(to, name)) }.each do |name|
          FileUtils.mkdir_p(File.dirname(File.join(to, name)))
          File.symlink(File.join(root, name), File.join(to, name))
        end
      end

      private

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
        if (tracked + others).any?(FileKinds::EXTENSION_SCRIPT)
          others = others.grep_v(FileKinds::BUILD_PRODUCT).reject { |name| made_by_extconf?(name) }
        end
        ignored &= others
        @new_code = (others - ignored).select { |name| FileKinds.code?(name) }
        @code = tracked + new_code
        @side_files = others - new_code
        @generated = ignored.select { |name| FileKinds.generated?(name) }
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
        ignored = others - list(base, "--others", "--exclude-standard")
        submodules.each do |name|
          inner = listed_by_git("#{name}/")
          [tracked, others, ignored].zip(inner) { |all, more| all.concat(more.to_a) }
        end
        [tracked, others, ignored]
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

        if FileKinds.installed_folder?(path)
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
        return if sizes.values.sum <= MAX_BYTES

        raise Error, "#{root} holds over #{MAX_BYTES >> 30} GiB, which is too much to copy for each variant. Most is " \
                     "in #{sizes.key(sizes.values.max.to_i)}; move what is large elsewhere, and leave a link to it"
      end

      #: (String, String) -> void
      def copy_file(from, target)
        FileUtils.cp(from, target)
        File.utime(File.atime(from), File.mtime(from), target)
      end

      # A link within the tree must stay within the copy, and one that leaves it must still arrive.
      #: (String) -> String
      def link_target(link)
        target = File.expand_path(File.readlink(link), File.dirname(link))
        inside = "#{target}/".start_with?("#{root}/")
        inside ? Pathname.new(target).relative_path_from(File.dirname(link)).to_s : target
      end
    end
  end
end
