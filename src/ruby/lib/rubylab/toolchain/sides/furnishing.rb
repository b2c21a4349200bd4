# frozen_string_literal: true

require "digest"
require "fileutils"
require_relative "../../secrets"
require_relative "../sources/file_kinds"
require_relative "../sources/tree"

module Rubylab
  module Toolchain
    # Turns one checkout's copy into a side's tree: its links lead nowhere else, it has the benchmark, and no file in it
    # names the user's checkout. Afterwards this knows which files are the side's own code, and what they held.
    class Furnishing
      # @rbs @homes: Homes
      # @rbs @links: Links

      # Larger files are data, in which we look for no path.
      MAX_TEXT_BYTES = 1 << 20
      SETTINGS = "{.env,.env.*,config/database.yml}"
      SETTING = /^\s*(?:export )?(\w+)(?:=|: +)["']?([^<\n].*?)["']?\r?$/n #: Regexp

      attr_reader :checkout #: Checkout
      # The benchmark's files in the copy, each by its name with the user's own.
      attr_reader :common #: Hash[String, String]
      # The names among those which this side had otherwise or not at all, apart from the file that the user named.
      attr_reader :laid_over #: Array[String]
      # A digest of each of the side's own files, by name.
      attr_reader :digests #: Hash[String, String]

      #: (Checkout, Homes, BenchmarkFiles, Links) -> void
      def initialize(checkout, homes, benchmark, links)
        @checkout = checkout
        @homes = homes
        @links = links
        @common = {}
        @laid_over = []
        checkout.working&.copy_repositories(checkout.root)
        confine_links
        checkout.furnish
        lay(benchmark)
        @digests = (checkout.own_files - common.keys - laid_over).to_h { |name| [name, digest(path(name))] }
        relocate_files
        learn_secrets
      end

      #: (String) -> String
      def path(name) = File.join(checkout.root, name)

      # Where the file lies on the user's disk. A remote's has no other place than the copy.
      #: (String) -> String
      def original(name) = checkout.original(path(name)) || path(name)

      # The name in this copy of a path in it, or of its counterpart on the user's disk.
      #: (String) -> String?
      def name_of(file)
        copy = @homes.copy_of(file) || file
        copy.delete_prefix("#{checkout.root}/") if copy.start_with?("#{checkout.root}/")
      end

      private

      #: () -> void
      def confine_links
        Tree.stats(checkout.root).select { |_, stat| stat.symlink? }.each_key do |name|
          @links.confine(path(name), original(name), checkout.root)
        end
      end

      #: (BenchmarkFiles) -> void
      def lay(benchmark)
        lacking = benchmark.needed.reject { |file| Tree.taken?(@homes.copy_of(file).to_s) }
        (benchmark.common | lacking).each { |file| name_of(file)&.then { |name| put(file, name) } }
        laid_over.delete(benchmark.file&.then { |file| name_of(file) }.to_s)
        benchmark.listed_folders.each { |folder| remove_others(folder) }
      end

      #: (String, String) -> void
      def put(file, name)
        # The commit may have a file where the benchmark has a folder.
        folders = (1..name.count("/")).map { |levels| path(File.dirname(name, levels)) }
        FileUtils.rm_f(folders.select { |folder| File.file?(folder) && Tree.resolve(folder) == folder })
        return unless File.exist?(file) && Tree.room_for?(checkout.root, name)

        common[name] = file
        before = digest(Tree.resolve(path(name)))
        File.file?(file) ? Tree.copy(file, path(name)) : @links.lead(path(name), Tree.resolve(file), file)
        checkout.fill_large_file(name)
        laid_over << name if digest(Tree.resolve(path(name))) != before
      end

      # A fixture that the user has deleted must not be found on the other side.
      #: (String) -> void
      def remove_others(folder)
        name = name_of(folder)
        return unless name

        gone = checkout.own_files.select do |own|
          Tree.holds?(name, own) && !Tree.taken?(folder + own.delete_prefix(name)) && !own.match?(FileKinds::RUBY)
        end
        FileUtils.rm_f(gone.map { |own| path(own) })
        laid_over.concat(gone)
      end

      #: (String) -> String
      def digest(file)
        return "a link to #{File.readlink(file)}" if File.symlink?(file)

        File.file?(file) ? Digest::SHA256.file(file).hexdigest : ""
      end

      # A checkout at /app would be taken for every route and folder of that name.
      #: () -> void
      def relocate_files
        homes = @homes.folders.select { |folder| folder.count("/") > 1 }.map(&:b)
        Tree.stats(checkout.root).each do |name, stat|
          next unless stat.file? && stat.size <= MAX_TEXT_BYTES

          file = path(name)
          text = File.binread(file)
          next if homes.none? { |home| text.include?(home) } || text.include?("\0")

          File.unlink(file)
          File.binwrite(file, @homes.relocate(text))
          File.chmod(stat.mode, file)
        end
      end

      #: () -> void
      def learn_secrets
        files = Dir.glob(SETTINGS, base: checkout.folder).map { |name| File.join(checkout.folder, name) }
        files.select { |file| File.file?(file) }.each do |file|
          Secrets.learn(File.binread(file).scan(SETTING).to_h { |name, value| [name.to_s, value] })
        end
      end
    end
  end
end
