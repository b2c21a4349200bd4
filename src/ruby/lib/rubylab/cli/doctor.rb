# frozen_string_literal: true

require "fileutils"
require "rbconfig"
require_relative "../errors"
require_relative "../run/cores"
require_relative "../toolchain/allocator"
require_relative "../toolchain/cache"
require_relative "../toolchain/shell"

module Rubylab
  module CLI
    # What this set-up can do, and for each thing that it cannot, what is lost and how to get it.
    module Doctor
      #: () -> Array[String]
      def self.findings
        compiler = RbConfig::CONFIG["CC"].split.fetch(0)
        allocators = Toolchain::Allocator::LIBRARIES.keys.map do |name|
          finding(name, allocator?(name), "`allocator: #{name.inspect}` will not work")
        end
        [
          finding(RUBY_DESCRIPTION, true, ""),
          finding("a C compiler and make", tool?(compiler) && tool?("make"), "gems with C extensions will not build"),
          finding("git", tool?("git"), "`git:` variants will not work"),
          finding("micromamba, mamba or conda", tool?("micromamba", "mamba", "conda"),
                  "other Rubies will not be installed"),
          finding("holding a process to one core", Run::Cores.usable.any?,
                  "intervals will be wider; it needs Linux and taskset"),
          finding("the kernel's count of waiting", File.exist?("/proc/thread-self/schedstat"),
                  "other programs will add noise"),
          finding("perf", tool?("perf"), "profiles will have Ruby frames only; install linux-perf"),
          finding("valgrind", tool?("valgrind"), "`--metric instructions` will not work"),
          *allocators,
          finding("a cache to write to", cache_writable?, "set RUBYLAB_CACHE to a folder of yours")
        ]
      end

      #: (String, bool, String) -> String
      def self.finding(what, found, loss) = found ? "ok       #{what}" : "missing  #{what}: #{loss}"

      # Whether any of these is there.
      #: (*String) -> bool
      def self.tool?(*names) = names.any? { |name| Toolchain::Shell.which(name) || File.executable?(name) }

      #: (String) -> bool
      def self.allocator?(name)
        !Toolchain::Allocator.library(name).nil?
      rescue Error
        false
      end

      #: () -> bool
      def self.cache_writable?
        FileUtils.mkdir_p(Toolchain::Cache.root)
        File.writable?(Toolchain::Cache.root)
      rescue SystemCallError
        false
      end
      private_class_method :finding, :tool?, :allocator?, :cache_writable?
    end
  end
end
