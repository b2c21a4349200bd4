# frozen_string_literal: true

require "digest"
require "fileutils"
require_relative "../text"

module Rubylab
  module Toolchain
    # Folders that are built once and named by all that went into them. It is always safe to delete the cache.
    module Cache
      #: () -> String
      def self.root
        File.expand_path(ENV.fetch("RUBYLAB_CACHE") { File.join(ENV.fetch("XDG_CACHE_HOME", "~/.cache"), "rubylab") })
      end

      # Builds in place, since gems and Rubies record their own path. A lock keeps a second run waiting, and a mark
      # written last tells a whole folder from an interrupted one.
      #: (String, String, Array[String]) { (String) -> void } -> String
      def self.fetch(kind, name, inputs)
        key = Digest::SHA256.hexdigest(inputs.join("\0"))[0, 12]
        folder = File.join(root, kind, "#{Text.slug(name)}-#{key}")
        mark = File.join(folder, ".complete")
        return folder if File.exist?(mark)

        FileUtils.mkdir_p(File.dirname(folder))
        File.open("#{folder}.lock", "w") do |lock|
          lock.flock(File::LOCK_EX)
          next if File.exist?(mark)

          FileUtils.rm_rf(folder)
          yield folder
          File.write(mark, "")
        end
        folder
      end

      # A digest of the names, modes and bytes of files under `folder`.
      #: (String, Array[String]) -> String
      def self.digest(folder, files)
        files.sort.each_with_object(Digest::SHA256.new) do |file, digest|
          path = File.join(folder, file)
          digest << "#{file}\0#{File.executable?(path)}\0#{Digest::SHA256.file(path)}"
        end.hexdigest
      end
    end
  end
end
