# frozen_string_literal: true

require "digest"
require "fileutils"
require_relative "../errors"
require_relative "../support/paths"
require_relative "../text"

module Rubylab
  module Toolchain
    # Folders that are built once and named by all that went into them. It is always safe to delete the cache.
    module Cache
      MARK = ".complete"

      #: () -> String
      def self.root = Support::Paths.cache

      # Builds in place, since gems and Rubies record their own path. A lock keeps a second run waiting, and a mark
      # written last tells a whole folder from an interrupted one.
      #: (String, String, Array[String]) { (String) -> void } -> String
      def self.fetch(kind, name, inputs)
        folder = place(kind, name, inputs)
        return folder if complete?(folder)

        lock(folder) do
          next if complete?(folder)

          FileUtils.rm_rf(folder)
          yield folder
          File.write(File.join(folder, MARK), "")
        end
        folder
      end

      # The folder, if it has been built.
      #: (String, String, Array[String]) -> String?
      def self.find(kind, name, inputs) = [place(kind, name, inputs)].find { |folder| complete?(folder) }

      #: (String) { () -> void } -> void
      def self.lock(folder)
        file = writing { FileUtils.mkdir_p(File.dirname(folder)) && File.new("#{folder}.lock", "w") }
        file.flock(File::LOCK_EX)
        yield
      ensure
        file&.close
      end

      # For a step that makes something in the cache.
      #: [Outcome] () { () -> Outcome } -> Outcome
      def self.writing
        yield
      rescue SystemCallError => e
        cause = e.message[/[^@]*/].to_s.strip
        raise Error, "cannot write to the cache in #{root} (#{cause}); set RUBYLAB_CACHE to a folder of yours"
      end

      # A digest of the names, bytes and perhaps modes of files under `folder`. A link to a folder counts by its name.
      #: (String, Array[String], ?modes: bool) -> String
      def self.digest(folder, files, modes: true)
        files.sort.each_with_object(Digest::SHA256.new) do |file, digest|
          path = File.join(folder, file)
          digest << "#{file}\0#{modes && File.executable?(path)}\0#{Digest::SHA256.file(path) if File.file?(path)}"
        end.hexdigest
      end

      #: (String, String, Array[String]) -> String
      def self.place(kind, name, inputs)
        File.join(root, kind, "#{Text.slug(name)}-#{Digest::SHA256.hexdigest(inputs.join("\0"))[0, 12]}")
      end

      #: (String) -> bool
      def self.complete?(folder) = File.exist?(File.join(folder, MARK))
      private_class_method :place, :complete?
    end
  end
end
