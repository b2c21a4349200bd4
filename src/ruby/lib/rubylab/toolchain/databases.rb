# frozen_string_literal: true

require "fileutils"
require_relative "sources/file_kinds"
require_relative "sources/tree"

module Rubylab
  module Toolchain
    # The SQLite databases in one of a side's folders. Every process finds them as they were when the run began.
    class Databases
      # @rbs @root: String
      # @rbs @store: String
      # @rbs @stamps: Hash[String, Array[[Integer, Time]?]]

      # A database, and the files in which SQLite keeps writes that it has not yet folded in.
      SUFFIXES = ["", "-wal", "-journal", "-shm"].freeze #: Array[String]
      # The size of a database is a multiple of this, which spares us from opening most other files.
      MIN_PAGE_BYTES = 512

      # Relative to the root.
      attr_reader :names #: Array[String]

      # `store` is an empty folder for the originals.
      #: (String, String) -> void
      def initialize(root, store)
        @root = root
        @store = store
        @names = Tree.stats(root).select { |name, stat| sqlite?(File.join(root, name), stat) }.keys
        names.each { |name| copy(name, root, store) }
        @stamps = names.to_h { |name| [name, stamp(name)] }
      end

      #: () -> void
      def restore
        names.reject { |name| stamp(name) == @stamps[name] }.each do |name|
          copy(name, @store, @root)
          @stamps[name] = stamp(name)
        end
      end

      private

      #: (String, File::Stat) -> bool
      def sqlite?(path, stat) = stat.file? && (stat.size % MIN_PAGE_BYTES).zero? && FileKinds.sqlite?(path)

      #: (String) -> Array[[Integer, Time]?]
      def stamp(name)
        paths = SUFFIXES.map { |suffix| File.join(@root, name + suffix) }
        paths.map { |path| [File.size(path), File.mtime(path)] if File.exist?(path) }
      end

      # The copy is dated long ago, so that any write shows, however coarse the file system's clock.
      #: (String, String, String) -> void
      def copy(name, from, to)
        FileUtils.mkdir_p(File.dirname(File.join(to, name)))
        SUFFIXES.map { |suffix| name + suffix }.each do |file|
          target = File.join(to, file)
          FileUtils.rm_f(target)
          next unless File.file?(File.join(from, file))

          FileUtils.cp(File.join(from, file), target)
          File.utime(0, 0, target)
        end
      end
    end
  end
end
