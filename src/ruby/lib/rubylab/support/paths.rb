# frozen_string_literal: true

module Rubylab
  # What every other folder may use: paths, the clock, progress, and the base of the value classes.
  module Support
    # Where rubylab's own files are. No other file outside worker/ works out a path from its own place.
    module Paths
      LIB = File.expand_path("../..", __dir__) #: String
      GEM = File.dirname(LIB) #: String
      # src/ in a checkout, and the Python package's folder in a wheel.
      SOURCE = File.dirname(GEM) #: String

      WORKER = File.join(LIB, "rubylab", "worker") #: String
      HOOKS = File.join(WORKER, "hooks") #: String
      FLAGS = File.join(LIB, "rubylab", "cli", "flags.json") #: String
      SECRETS = File.join(LIB, "rubylab", "secrets.txt") #: String
      ESCAPE_EXTENSION = File.join(GEM, "ext", "escape") #: String
      CELL_EXTENSION = File.join(GEM, "ext", "cell") #: String
      # Each of its folders is the source of a library, of which some are preloaded into a Ruby.
      EXTENSIONS = File.join(GEM, "ext") #: String
      WORKLOADS = File.join(SOURCE, "workloads") #: String
      RUNS = File.join(File.dirname(SOURCE), "data", "runs") #: String

      # Dir.home marks its String as all ASCII even where it is not, and no Regexp can then be made of it.
      #: () -> String
      def self.home = File.expand_path("~").force_encoding(Encoding::UTF_8)

      #: () -> String
      def self.cache
        folder = ENV.fetch("RUBYLAB_CACHE") { File.join(ENV.fetch("XDG_CACHE_HOME", "~/.cache"), "rubylab") }
        # Under the C locale, Ruby takes a path from the environment for bytes, which no text could be joined to.
        File.expand_path(folder).dup.force_encoding(Encoding::UTF_8)
      end

      # For measurements that exist nowhere else, and so must outlive the cache.
      #: () -> String
      def self.data
        folder = ENV.fetch("RUBYLAB_KEPT") { File.join(ENV.fetch("XDG_DATA_HOME", "~/.local/share"), "rubylab") }
        File.expand_path(folder).dup.force_encoding(Encoding::UTF_8)
      end

      # Where each variant's copy of a checkout lies during a run.
      #: () -> String
      def self.copies = File.join(cache, "copies")

      # A wrong root would otherwise show only as a path that was not scrubbed, or as our frames in a user's error.
      raise LoadError, "#{__FILE__} has moved, and no longer finds #{WORKER}" unless File.directory?(WORKER)
    end
  end
end
