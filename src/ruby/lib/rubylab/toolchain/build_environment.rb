# frozen_string_literal: true

require_relative "../support/paths"
require_relative "environment"
require_relative "shell"

module Rubylab
  module Toolchain
    # The only variables that a build sees, and their part of its key in the cache.
    #
    # To key a build by the whole environment would compile anew in every shell and CI job. So a build gets what chooses
    # its tools, and what is meant for it, and all of that is in its key.
    class BuildEnvironment
      # @rbs @ruby: Ruby
      # @rbs @keyed: env

      TOOLCHAIN = /\A(CC|CXX|CPP|LD|AR|MAKE|CONFIGURE_ARGS|C(PLUS)?_INCLUDE_PATH|CPATH|(DY)?(LD_)?LIBRARY_PATH|
                   PKG_CONFIG.*|CMAKE_.*|CARGO_.*|RUST(FLAGS|C.*|UP_(HOME|TOOLCHAIN))|RB_SYS_.*|LIBCLANG_PATH|JAVA_HOME|
                   SDKROOT|DEVELOPER_DIR|MACOSX_DEPLOYMENT_TARGET|CONDA_BUILD_SYSROOT|NIX_(CFLAGS|LDFLAGS|CC).*)\z/x #: Regexp
      # These say how to reach a source, and not what is made of it.
      ACCESS = /\A(HOME|USER|LOGNAME|TMPDIR|GEMRC|XDG_.*|SSH_AUTH_SOCK|GIT_(SSH.*|CONFIG.*|ASKPASS)|CURL_CA_BUNDLE)\z/ #: Regexp
      TOOLS = %w[cc gcc clang c++ make cmake pkg-config cargo rustc].freeze #: Array[String]

      # `given` are the variant's own variables. The block says whether another variable is meant for this build.
      #: (Ruby, env) ?{ (String) -> bool } -> void
      def initialize(ruby, given, &meant)
        @ruby = ruby
        all = Shell.environment.merge(given).compact.select { |name, _| name.valid_encoding? }
        @keyed = all.select do |name, _|
          next true if name.match?(TOOLCHAIN)

          !name.match?(ACCESS) && !name.match?(Environment::INCIDENTAL) && name != "PATH" && meant&.call(name)
        end
      end

      #: () -> env
      def to_h
        access = ENV.to_h.select { |name, _| name.scrub.match?(ACCESS) }
        access.merge(Environment.network, @keyed, { "LANG" => Environment::LOCALE, "PATH" => Shell.path(@ruby.bin) })
      end

      # PATH counts by the tools that it leads to.
      #: () -> Array[String]
      def key
        files = TOOLS.filter_map { |name| Shell.which(name, @ruby.bin) }
        files += Dir.glob(".cargo/config{,.toml}", base: Support::Paths.home).map { File.join(Support::Paths.home, _1) }
        stamps = files.map { |file| "#{File.realpath(file)} #{File.size(file)} #{File.mtime(file).to_i}" }
        @keyed.sort.map { |name, value| "#{name}=#{value}" } + stamps
      end
    end
  end
end
