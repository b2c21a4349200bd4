# frozen_string_literal: true

require "fileutils"
require "pathname"

module Rubylab
  module Toolchain
    # Lists and writes the files below a folder. Nothing here follows a link. A `name` is relative to that folder.
    module Tree
      # The most that is copied for one side.
      MAX_BYTES = 4 << 30

      # Every file and link, dotfiles included.
      #: (String) -> Array[String]
      def self.names(root) = stats(root).keys

      # The same, each with its status. A server that is stopping may remove a file under our eyes.
      #: (String) -> Hash[String, File::Stat]
      def self.stats(root)
        found = {} #: Hash[String, File::Stat]
        Dir.glob("**/*", File::FNM_DOTMATCH, base: root).each do |name|
          stat = File.lstat("#{root}/#{name}")
          found[name] = stat unless stat.directory? || name.start_with?(".git/") || name.include?("/.git/")
        rescue Errno::ENOENT
          next
        end
        found
      end

      #: (String, String) -> bool
      def self.holds?(folder, path) = "#{path}/".b.start_with?("#{folder}/".b)

      # Also true of a link that leads nowhere.
      #: (String) -> bool
      def self.taken?(path) = File.symlink?(path) || File.exist?(path)

      # With every link followed, also where the end of the path does not exist.
      #: (String) -> String
      def self.resolve(path)
        # It would give bytes for a path that is not ASCII.
        File.realdirpath(path).force_encoding(path.encoding)
      rescue SystemCallError
        File.join(resolve(File.dirname(path)), File.basename(path))
      end

      # Whether a file of this name would lie in the root itself, with no link or file in the way.
      #: (String, String) -> bool
      def self.room_for?(root, name)
        folders = (1..name.count("/")).map { |levels| File.join(root, File.dirname(name, levels)) }
        target = File.join(root, name)
        return false if File.directory?(target) && !File.symlink?(target)

        folders.none? { |folder| File.symlink?(folder) || File.file?(folder) }
      end

      # Keeps the file's times, by which a build tool tells what is out of date.
      #: (String, String) -> void
      def self.copy(from, target)
        clear(target)
        FileUtils.cp(from, target)
        File.utime(File.atime(from), File.mtime(from), target)
      end

      #: (String, String) -> void
      def self.link(destination, target)
        clear(target)
        File.symlink(destination, target)
      end

      # A link that reads the same in every side's copy.
      #: (String, String) -> void
      def self.link_within(destination, target)
        link(Pathname.new(destination).relative_path_from(File.dirname(target)).to_s, target)
      end

      #: (String) -> void
      def self.clear(target)
        FileUtils.mkdir_p(File.dirname(target))
        FileUtils.rm_f(target)
      end
      private_class_method :clear
    end
  end
end
