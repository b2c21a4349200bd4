# frozen_string_literal: true

require "fileutils"
require_relative "../../../errors"
require_relative "../../../support/paths"
require_relative "../../../toolchain/cache"
require_relative "../../../toolchain/ruby"

module Rubylab
  module Run
    module Meters
      # Gives the variants of a round one hash seed. Each process draws its own otherwise, and its collisions then move
      # its count by more than the changes that a count is meant to show.
      class HashSeed
        # @rbs @library: String?

        SOURCE = Support::Paths::HASH_SEED_SOURCE #: String
        COMPILE = 'exec(*RbConfig::CONFIG["CC"].split, "-shared", "-fPIC", *ARGV, "-ldl")'
        SEEDS = 1 << 31 #: Integer

        # Without a compiler, the seeds stay random. That widens the interval, and makes no answer wrong.
        #: () -> void
        def initialize
          path = build
          # The loader splits its list of libraries at these.
          @library = path.match?(/[ :]/) ? nil : path
        rescue Error
          @library = nil
        end

        # The words that go before a command, for a variant that may preload an allocator of its own.
        #: (Toolchain::Launch, Integer) -> Array[String]
        def prefix(launch, seed)
          return [] unless @library

          ["env", "LD_PRELOAD=#{[@library, *launch.env["LD_PRELOAD"]].join(":")}", "RUBYLAB_HASH_SEED=#{seed}"]
        end

        private

        #: () -> String
        def build
          ruby = Toolchain::Ruby.find(nil)
          home = Toolchain::Cache.fetch("extensions", "hash-seed", [File.read(SOURCE), *ruby.identity]) do |folder|
            FileUtils.mkdir_p(folder)
            ruby.run("it will not compile", ["-e", COMPILE, "--", SOURCE, "-o", "hash_seed.so"], chdir: folder)
          end
          File.join(home, "hash_seed.so")
        end
      end
    end
  end
end
