# frozen_string_literal: true

require_relative "git"
require_relative "tree"

module Rubylab
  module Toolchain
    # Puts the content of Git LFS files in place of their pointers, in the same way on every side. It takes what the
    # user's repository has already, and neither runs git-lfs nor fetches.
    module LargeFiles
      POINTER = %r{\Aversion https://git-lfs\S+\n(?:.*\n)*?oid sha256:(\h{64})\n}n #: Regexp
      # The limit that the format sets.
      MAX_POINTER_BYTES = 1024

      # Returns the names that are still pointers. `repository` is the user's working copy, if there is one.
      #: (String, Array[String], String?) -> Array[String]
      def self.fill(root, names, repository)
        ids = names.to_h { |name| [name, id_in(File.join(root, name))] }.compact
        stores = {} #: Hash[String, String?]
        ids.reject do |name, id|
          folder = repository && nearest_folder(File.join(repository, name))
          stores[folder] = store_for(folder) if folder && !stores.key?(folder)
          store = folder && stores[folder]
          object = store && File.join(store, "objects", id[0, 2].to_s, id[2, 2].to_s, id)
          IO.copy_stream(object, File.join(root, name)) if object && File.file?(object)
        end.keys
      end

      #: (String, Array[String]) -> bool
      def self.in_use?(root, names)
        attributes = names.select { |name| File.basename(name) == ".gitattributes" }.map { File.join(root, _1) }
        attributes.any? { |path| File.file?(path) && File.binread(path).include?("filter=lfs") }
      end

      #: (String) -> String?
      def self.id_in(path)
        stat = File.lstat(path)
        File.binread(path)[POINTER, 1] if stat.file? && stat.size < MAX_POINTER_BYTES
      end

      #: (String) -> String
      def self.nearest_folder(path) = File.directory?(path) ? path : nearest_folder(File.dirname(path))

      # A submodule has a store of its own, and worktrees share one.
      #: (String) -> String?
      def self.store_for(folder)
        git_folder = Git.ask(%w[rev-parse --git-common-dir], chdir: folder)
        chosen = Git.ask(%w[config --local lfs.storage], chdir: folder) || "lfs"
        File.expand_path(chosen, File.expand_path(git_folder, folder)) if git_folder
      end
      private_class_method :id_in, :nearest_folder, :store_for
    end
  end
end
