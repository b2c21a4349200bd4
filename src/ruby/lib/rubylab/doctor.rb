# frozen_string_literal: true

require_relative "machine"
require_relative "toolchain/allocator"
require_relative "toolchain/cache"

module Rubylab
  # What this set-up can do, and for each thing that it cannot, what is lost and how to get it.
  module Doctor
    #: () -> Array[String]
    def self.findings
      compiler = RbConfig::CONFIG["CC"].split.fetch(0)
      tool = ->(*names) { names.any? { |name| Toolchain::Shell.which(name) || File.executable?(name) } }
      [[true, RUBY_DESCRIPTION, nil],
       [tool.call(compiler) && tool.call("make"), "a C compiler and make", "gems with C extensions will not build"],
       [tool.call("git"), "git", "`git:` variants will not work"],
       [tool.call("micromamba", "mamba", "conda"), "micromamba, mamba or conda", "other Rubies will not be installed"],
       [Machine.cores.any?, "holding a process to one core", "intervals will be wider; it needs Linux and taskset"],
       [File.exist?("/proc/thread-self/schedstat"), "the kernel's count of waiting", "other programs will add noise"],
       [tool.call("perf"), "perf", "profiles will have Ruby frames only; install linux-perf"],
       *Toolchain::Allocator::LIBRARIES.keys.map { [allocator?(_1), _1, "`allocator: #{_1.inspect}` will not work"] },
       [cache_writable?, "a cache to write to", "set RUBYLAB_CACHE to a folder of yours"]]
        .map { |found, what, loss| found ? "ok       #{what}" : "missing  #{what}: #{loss}" }
    end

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
    private_class_method :allocator?, :cache_writable?
  end
end
