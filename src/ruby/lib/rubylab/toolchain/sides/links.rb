# frozen_string_literal: true

require "fileutils"
require_relative "../../errors"
require_relative "../cache"
require_relative "../sources/file_kinds"
require_relative "../sources/tree"

module Rubylab
  module Toolchain
    # Gives a side its own copy of whatever its links lead to outside the tree, so that nothing is written through one.
    class Links
      # @rbs @homes: Homes
      # @rbs @scratch: Scratch
      # @rbs @shared: Array[String]
      # @rbs @bytes: Integer

      # Each file that was copied, with the user's own.
      attr_reader :originals #: Hash[String, String]

      # A link to one of the `shared` paths stays as it is.
      #: (Homes, Scratch, Array[String]) -> void
      def initialize(homes, scratch, shared)
        @homes = homes
        @scratch = scratch
        @shared = shared
        @originals = {}
        @bytes = 0
      end

      # `link` is in the side's copy, and stands for one at `original` on the user's disk.
      #: (String, String, String) -> void
      def confine(link, original, root)
        text = File.readlink(link)
        return if !text.start_with?("/") && Tree.holds?(root, File.absolute_path(text, File.dirname(link)))

        lead(link, File.absolute_path(text, File.dirname(original)), original)
      end

      # Makes `link` lead to the side's own version of a path on the user's disk. `name` is how the user knows it.
      #: (String, String, String) -> void
      def lead(link, path, name)
        copy = @homes.copy_of(path)
        return Tree.link_within(copy, link) if copy

        real = Tree.resolve(path)
        return Tree.link(real, link) if stays?(real)

        copy = @homes.copy_of(real) || bring(real, name)
        Tree.link_within(copy, link)
      end

      private

      # Devices and sockets cannot be copied, and installed gems need not be.
      #: (String) -> bool
      def stays?(real)
        return true if [*@shared, Tree.resolve(Cache.root)].any? { |folder| Tree.holds?(folder, real) }
        return false if !File.exist?(real) || File.file?(real) || @homes.hold?(real)

        !File.directory?(real) || FileKinds.installed?(real)
      end

      # Returns the copy. The layout is the user's, so that two links to one place still meet.
      #: (String, String) -> String
      def bring(real, name)
        copy = File.join(@scratch.place("outside"), real)
        FileUtils.mkdir_p(File.dirname(copy))
        return copy if originals.key?(copy) || !File.readable?(real)

        originals[copy] = real
        if File.directory?(real)
          bring_folder(real, copy, name)
        else
          # SQLite keeps its latest writes beside the database.
          ["", "-wal", "-journal"].select { File.file?(real + _1) }.each { bring_file(real + _1, copy + _1, name) }
        end
        copy
      end

      #: (String, String, String) -> void
      def bring_folder(real, copy, name)
        FileUtils.mkdir_p(copy)
        return if FileKinds.output_folder?(name.delete_prefix(@homes.folders.find { Tree.holds?(_1, name) }.to_s), real)

        (Dir.children(real) - [".git"]).each do |child|
          path = File.join(real, child)
          is_plain = !File.symlink?(path) && !stays?(path) && !@homes.hold?(path)
          is_plain ? bring(path, File.join(name, child)) : lead(File.join(copy, child), path, File.join(name, child))
        end
      end

      #: (String, String, String) -> void
      def bring_file(real, copy, name)
        @bytes += File.size(real)
        return Tree.copy(real, copy) if @bytes <= Tree::MAX_BYTES

        raise Error, "#{name} leads out of the project, to over #{Tree::MAX_BYTES >> 30} GiB in all, which is too " \
                     "much to copy for each side. To let them use it in place, and write to it, name it with --share"
      end
    end
  end
end
