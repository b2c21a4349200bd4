# frozen_string_literal: true

require_relative "../sources/tree"

module Rubylab
  module Toolchain
    # Tells which files of a side's own folders were read or written from now on, by any program and in any way.
    #
    # It sets each file's access time back, and the kernel moves that on at the next read. A file system that is
    # mounted with `noatime` shows no reads, and then only those of Ruby are known.
    class AccessTimes
      # @rbs @folders: Array[String]
      # @rbs @stamps: Hash[String, [Time, Integer]]

      #: (Array[String]) -> void
      def initialize(folders)
        @folders = folders
        @stamps = stats.to_h do |path, stat|
          File.utime(0, stat.mtime, path)
          [path, [stat.mtime, stat.size]]
        end
      end

      #: () -> Array[String]
      def read = stats.select { |_, stat| stat.atime.to_i.positive? }.keys

      # With those that are new or gone.
      #: () -> Array[String]
      def written
        now = stats.transform_values { |stat| [stat.mtime, stat.size] }
        (now.keys | @stamps.keys).reject { |path| now[path] == @stamps[path] }
      end

      private

      # A server that is stopping may remove a file under our eyes.
      #: () -> Hash[String, File::Stat]
      def stats
        paths = @folders.flat_map { |folder| Tree.names(folder).map { |name| File.join(folder, name) } }
        paths.to_h { |path| [path, File.lstat(path)] }.select { |_, stat| stat.file? }
      rescue Errno::ENOENT
        retry
      end
    end
  end
end
