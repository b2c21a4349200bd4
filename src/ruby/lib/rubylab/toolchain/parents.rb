# frozen_string_literal: true

require_relative "../processes/mapped_files"
require_relative "../processes/parent"

module Rubylab
  module Toolchain
    # One bare Ruby for each way of starting one. Sides that differ only in their code are forked from the same.
    class Parents
      # @rbs @started: Hash[Processes::Invocation, Processes::Parent]
      # @rbs @lock: Thread::Mutex

      # We give each side its own of these. Ruby's start reads only RUBYLIB, which a fork makes up for.
      OWN_VARIABLES = /\A(RUBYLAB_.*|BUNDLE_.*|PATH|RUBYLIB|TMPDIR|XDG_CACHE_HOME|GIT_CEILING_DIRECTORIES|MYSQL_HOME)\z/ #: Regexp
      # With these, Ruby's start may read the side's files, or begin threads that a fork would lack.
      UNFORKABLE_VARIABLES = %w[RUBYOPT RUBYGEMS_GEMDEPS BUNDLER_SETUP LD_PRELOAD MALLOC_CONF].freeze #: Array[String]
      # These flags do neither. The files that -r names are loaded after the fork.
      FORKABLE_FLAG = /\A(-r.+|-[wW]\S*|--[yz]jit(-[a-z-]+=\d+)?|--disable[-=]\S+|--enable[-=]frozen\S+|--parser=\S+)\z/ #: Regexp

      # They live for the length of the block.
      #: [Outcome] (Array[String]) { (Parents) -> Outcome } -> Outcome
      def self.open(prefix)
        parents = new(prefix)
        yield parents
      ensure
        parents&.close
      end

      # A command that runs another, such as taskset, for every worker that is started through these.
      attr_reader :prefix #: Array[String]

      #: (?Array[String]) -> void
      def initialize(prefix = [])
        @prefix = prefix
        @started = {}
        @lock = Thread::Mutex.new
      end

      # Starts the launch's parent if it is not running yet, and does not wait for it. Nil if it can have none.
      #: (Launch, Processes::Invocation) -> Processes::Parent?
      def of(launch, invocation)
        return unless forkable?(launch, invocation)

        bare = invocation.with(env: shared_env(invocation.env), folder: "/")
        @lock.synchronize { @started[bare] ||= Processes::Parent.new(bare) }
      end

      #: () -> void
      def close
        @started.each_value(&:close)
        @started.clear
      end

      private

      #: (Launch, Processes::Invocation) -> bool
      def forkable?(launch, invocation)
        return false unless launch.ruby.cruby? && Processes::MappedFiles.known?

        invocation.flags.all?(FORKABLE_FLAG) && !launch.variant.env.keys.intersect?(UNFORKABLE_VARIABLES)
      end

      # The side's own gem home has only gems that are on its RUBYLIB too.
      #: (env) -> env
      def shared_env(env)
        gem_path = env["GEM_PATH"].to_s.delete_prefix("#{env["RUBYLAB_GEMS"]}#{File::PATH_SEPARATOR}")
        shared = env.reject { |name, _| name.match?(OWN_VARIABLES) }
        shared.merge("GEM_PATH" => (gem_path unless gem_path.empty?)).compact
      end
    end
  end
end
