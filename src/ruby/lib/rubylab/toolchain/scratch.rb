# frozen_string_literal: true

require "fileutils"
require "securerandom"
require "tmpdir"
require_relative "../support/paths"
require_relative "cache"

module Rubylab
  module Toolchain
    # A folder for what one variant needs during one run. It is made on first use, and removed when the run ends.
    class Scratch
      # @rbs @folder: String?
      # @rbs @lock: File?
      # @rbs @temporary: String?

      # Levels above a tree, so that a path such as ../../shared in it still falls inside this folder.
      PADDING = "_/_"

      # Removes what a killed run has left. A living run holds a lock on its own.
      #: () -> void
      def self.sweep
        Dir.glob("*.lock", base: Support::Paths.copies).each do |name|
          path = File.join(Support::Paths.copies, name)
          File.open(path) do |lock|
            FileUtils.rm_rf([path.delete_suffix(".lock"), path]) if lock.flock(File::LOCK_EX | File::LOCK_NB)
          end
        rescue Errno::ENOENT
          next
        end
      end

      #: () -> void
      def initialize
        @folder = nil
        @lock = nil
        @temporary = nil
      end

      # A new, empty folder.
      #: (String) -> String
      def place(name) = File.join(folder, name).tap { |path| FileUtils.mkdir_p(path) }

      # All variants' trees get paths of the same length, since that length is in every backtrace and `require`.
      #: (String) -> String
      def place_for_tree(name)
        number = Dir.glob("tree*", base: folder).size
        place("tree#{number}/#{PADDING}/#{name.gsub(/[^\w.-]|\A\./, "_")}")
      end

      #: (String) -> bool
      def holds?(path) = path.start_with?("#{folder}/")

      # For TMPDIR. It lies on the user's own file system for such files, and is short enough for a socket's path.
      #: () -> String
      def temporary
        @temporary ||= File.join(File.realpath(Dir.tmpdir), SecureRandom.hex(4)).tap { |path| Dir.mkdir(path, 0o700) }
      end

      #: () -> String
      def folder = @folder ||= Cache.writing { create }

      # Does nothing unless the target exists, and the link's place is ours and still free.
      #: (String, String) -> void
      def link(path, target)
        return if !holds?(path) || File.exist?(path) || File.symlink?(path) || !File.exist?(target)

        FileUtils.mkdir_p(File.dirname(path))
        File.symlink(target, path)
      end

      #: () -> void
      def remove
        made = @folder
        FileUtils.rm_rf([made, "#{made}.lock"]) if made
        FileUtils.rm_rf([@temporary].compact)
        @lock&.close
      end

      private

      # Only its owner may enter it, since an application's copy holds its keys.
      #: () -> String
      def create
        FileUtils.mkdir_p(Support::Paths.copies)
        Scratch.sweep
        path = File.join(File.realpath(Support::Paths.copies), SecureRandom.hex(4))
        # It is locked before it has the name by which another run's sweep would find it.
        @lock = File.new("#{path}.new", "w").tap { |lock| lock.flock(File::LOCK_EX) }
        File.rename("#{path}.new", "#{path}.lock")
        Dir.mkdir(path, 0o700)
        path
      end
    end
  end
end
