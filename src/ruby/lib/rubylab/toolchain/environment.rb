# frozen_string_literal: true

require_relative "../support/temporary"

module Rubylab
  module Toolchain
    # Which of the user's environment variables reach a variant. The rest are withheld, so that the runner's Bundler
    # and the user's secrets stay out of it, and so that a result says all that it ran with.
    module Environment
      INHERITED = %w[HOME USER LOGNAME TMPDIR TZ CI JAVA_HOME LD_LIBRARY_PATH XDG_CACHE_HOME RUBYLAB_CACHE
                     RUBYLAB_PAYLOADS].freeze #: Array[String]
      # A bundle is installed where the user's own settings say.
      BUNDLE_PLACES = %w[BUNDLE_PATH BUNDLE_APP_CONFIG BUNDLE_WITHOUT].freeze #: Array[String]
      LOCALE = RUBY_PLATFORM.include?("darwin") ? "en_US.UTF-8" : "C.UTF-8" #: String
      # Libraries read these in passing. They describe a terminal, a network or a tool, and not the work.
      INCIDENTAL = /\A(TERM.*|COLORTERM|COLUMNS|LINES|(NO|FORCE)_COLOR|CLICOLOR.*|LANG(UAGE)?|LC_.*|(OLD)?PWD|SHELL|
                    SHLVL|EDITOR|VISUAL|PAGER|MANPATH|HOSTNAME|TE?MP(DIR)?|XDG_.*|SSL_CERT_.*|.*_proxy|
                    GITHUB_.*|GEM_.*|BUNDLER?_.*|
                    RUBY(OPT|LIB|LAB_.*|GEMS_.*|_(ROOT|VERSION|ENGINE))|_)\z/xi #: Regexp
      # How to reach a gem server. Passwords are not among them; Bundler finds those in its own settings.
      NETWORK = /\A(SSL_CERT_(FILE|DIR)|GIT_SSL_CAINFO|(https?|no)_proxy|BUNDLE_(MIRROR|SSL)_.*)\z/i #: Regexp
      # Ruby and malloc read these before any code runs.
      READ_AT_START = /\A(RUBY_(.JIT|GC|THREAD|FIBER|MN)_|MALLOC_|(LD_PRELOAD|GLIBC_TUNABLES)\z)/ #: Regexp
      # We cannot watch what a command or a server reads, but these choose what an application is.
      READ_BY_FRAMEWORKS = /\A((RAILS|RACK|APP|HANAMI)_ENV|DATABASE_URL|WEB_CONCURRENCY|RAILS_MAX_THREADS)\z/ #: Regexp

      #: () -> env
      def self.passed_on = ENV.slice(*INHERITED).merge(Support::Temporary::USERS, { "LANG" => LOCALE })

      #: () -> env
      def self.network = ENV.to_h.select { |name, _| name.scrub.match?(NETWORK) }

      # The names of those that are set for us and may matter, and that a process with `env` does not get. Where one of
      # the `variants` chooses a variable, a JIT or an allocator, the others are meant to go without it.
      #: (env, Array[Definition::Variant]) -> Array[String]
      def self.withheld(env, variants)
        chosen = env.keys + variants.flat_map { |variant| variant.env.keys }
        chosen << "LD_PRELOAD" if variants.any?(&:allocator)
        names = (ENV.keys - chosen).select(&:valid_encoding?).grep_v(INCIDENTAL)
        variants.flat_map(&:flags).any?(/jit/) ? names.grep_v(/\ARUBY_.JIT_ENABLE\z/) : names
      end
    end
  end
end
