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
          File.utime(0, stat.mtime, path) unless stat.atime.to_i.zero?
          [path, [stat.mtime, stat.size]]
        end
      end

      # The files that were read, and those that were written, made or removed.
      #: () -> [Array[String], Array[String]]
      def usage
        now = stats
        stamps = now.transform_values { |stat| [stat.mtime, stat.size] }
        read = now.select { |_, stat| stat.atime.to_i.positive? }.keys
        [read, (stamps.keys | @stamps.keys).reject { |path| stamps[path] == @stamps[path] }]
      end

      private

      #: () -> Hash[String, File::Stat]
      def stats
        all = @folders.map { |folder| Tree.stats(folder).transform_keys { |name| "#{folder}/#{name}" } }
        all.flat_map(&:to_a).to_h.select { |_, stat| stat.file? }
      end
    end
  end
end
