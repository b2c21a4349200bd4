# frozen_string_literal: true

require_relative "../errors"
require_relative "../processes/outside_process"
require_relative "../processes/worker_process"
require_relative "allocator"
require_relative "application"
require_relative "environment"
require_relative "gems/bundle"
require_relative "gems/gem_set"
require_relative "ruby"
require_relative "scratch"
require_relative "shell"
require_relative "sources/checkout"
require_relative "unusable"

module Rubylab
  module Toolchain
    # A variant made ready to start: its code copied, its Ruby found, its gems built, its environment fixed.
    class Launch
      # @rbs @preload: String?
      # @rbs @scratch: Scratch
      # @rbs @gem_env: env

      # No variant can then change a database that all of them share, and that is the user's own.
      READ_ONLY_POSTGRES = { "PGOPTIONS" => "-c default_transaction_read_only=on" }.freeze #: env

      attr_reader :variant #: Definition::Variant
      attr_reader :ruby #: Ruby
      attr_reader :gems #: GemSet
      attr_reader :app #: Application?
      # That of the gem, if there is one, comes last.
      attr_reader :checkouts #: Array[Checkout]
      attr_reader :gemfile #: String?

      # The launches work for the length of the block. After it their copies are gone.
      #: [Outcome] (Array[Definition::Variant], Support::Progress) { (Array[Launch]) -> Outcome } -> Outcome
      def self.open(variants, progress)
        scratches = variants.map { Scratch.new }
        yield(variants.each_with_index.map { |variant, index| new(variant, scratches.fetch(index), progress) })
      ensure
        scratches&.each(&:remove)
      end

      #: (Definition::Variant, Scratch, Support::Progress) -> void
      def initialize(variant, scratch, progress)
        @variant = variant
        @scratch = scratch
        @preload = Allocator.library(variant.allocator)
        app_checkout = variant.app_checkout&.then { |request| Checkout.new(request, scratch, progress) }
        gem_checkout = variant.gem_checkout&.then { |request| Checkout.new(request, scratch, progress) }
        @checkouts = [app_checkout, gem_checkout].compact
        @app = app_checkout && Application.new(app_checkout, variant.app.to_s, scratch)
        @ruby = find_ruby(progress)
        @gems = GemSet.new(variant, ruby, gem_checkout, scratch, progress)
        app_checkout&.regenerate(ruby, gems.homes.env)
        @gemfile = find_gemfile
        @gem_env = prepare_gems(progress)
      rescue Error => e
        raise Unusable.new("#{variant}: #{e.message}", [name])
      end

      #: () -> String
      def name = variant.name

      # Leads paths in an application's checkout to this variant's copy.
      #: (String) -> String
      def relocate(text) = app&.relocate(text) || text

      # Where its processes run. `given` is a folder that the study names.
      #: (?String) -> String
      def working_folder(given = ".")
        return app&.working_folder || Dir.pwd if given == "."

        relocate(File.expand_path(given))
      end

      #: () -> Array[String]
      def flags = variant.flags.map { |flag| relocate(flag) } + (gemfile ? ["-rbundler/setup"] : [])

      #: () -> env
      def env
        basics = { "PATH" => Shell.path(ruby.bin), "LD_PRELOAD" => @preload } #: env
        basics.merge!(READ_ONLY_POSTGRES) if read_only_postgres?
        given = variant.env.transform_values { |value| value && relocate(value) }
        library = [*gems.load_path, *given["RUBYLIB"]]
        given["RUBYLIB"] = library.join(File::PATH_SEPARATOR) if library.any?
        Environment.passed_on.merge(basics, @gem_env, given.except("GEM_HOME", "GEM_PATH")).compact
      end

      #: () -> Array[String]
      def withheld_variables = Environment.withheld(env.merge(variant.env))

      #: () -> bool
      def read_only_postgres? = !app.nil? && !variant.env.keys.intersect?(%w[DATABASE_URL PGDATABASE PGOPTIONS])

      # A worker is a stock Ruby: it gets no flag and no variable that would change its heap or its malloc.
      # `prefix` is a command that runs another, such as taskset. `more_flags` are for a worker that is not timed.
      #: (?Array[String], ?env, ?more_flags: Array[String]) -> Processes::WorkerProcess
      def start_worker(prefix = [], variables = {}, more_flags: [])
        app&.refresh
        command = [*prefix, ruby.executable]
        Processes::WorkerProcess.new(name, variables.merge(env), command, flags: flags + more_flags,
                                                                          chdir: working_folder)
      end

      # A process for one of the user's own commands, which is not started yet.
      #: (env, prove: bool) -> Processes::OutsideProcess
      def outside_process(variables, prove:)
        app&.refresh
        moved = variables.transform_values { |value| value && relocate(value) }
        flags_variable = ruby.cruby? ? "RUBYOPT" : "JRUBY_OPTS"
        Processes::OutsideProcess.new(name, env.merge(moved), ruby: ruby.executable, flags:, flags_variable:, prove:)
      end

      #: (command) -> command
      def command(given) = given.is_a?(String) ? relocate(given) : given.map { |word| relocate(word.to_s) }

      # What can change under a study whose text stays the same. A result holds a digest of it, for resuming.
      #: () -> Array[Object?]
      def builds
        lock = gemfile&.then { |path| Bundle.lock_of(path) }
        locked_gems = File.read(lock).scan(/^    \S.*/) if lock && File.file?(lock)
        [ruby.description, contents, locked_gems]
      end

      # All that makes this variant what it is, with a checkout's content in place of its path.
      #: () -> Array[Object?]
      def treatment
        [ruby.description, variant.flags, variant.env.sort, @preload && variant.allocator, variant.build,
         gems.named.map(&:name), contents, variant.bundle, variant.setup&.text]
      end

      private

      #: () -> Array[String]
      def contents = (gems.named + gems.dependencies).map(&:content) + checkouts.map { |copy| copy.revision.content }

      #: (Support::Progress) -> Ruby
      def find_ruby(progress)
        version = app&.ruby_version unless variant.ruby
        version ? Ruby.for_project(version, progress) : Ruby.find(variant.ruby, progress)
      end

      #: () -> String?
      def find_gemfile
        given = variant.bundle
        return app&.checkout&.then { |copy| copy.nearest("Gemfile") || copy.nearest("gems.rb") } unless given

        path = relocate(File.expand_path(given))
        path = File.join(path, "Gemfile") if File.directory?(path)
        File.file?(path) ? path : raise(Error, "there is no Gemfile at #{given}")
      end

      # Returns the variables by which a process finds its gems.
      #: (Support::Progress) -> env
      def prepare_gems(progress)
        base = gemfile
        return own_bundle(base, progress) if base && (app || gems.changes_a_bundle?)
        return ENV.slice(*Environment::BUNDLE_PLACES).merge(gems.homes.env, { "BUNDLE_GEMFILE" => base }) if base

        gems.complete
        gems.env
      end

      #: (String, Support::Progress) -> env
      def own_bundle(base, progress)
        copy = app&.checkout
        original = copy && base.start_with?(copy.root) ? copy.original(base) : base
        own = base
        if gems.changes_a_bundle? || original == base
          own = Bundle.swap(base, gems.swaps, gems.named.map(&:name), @scratch.place("bundle"))
        end
        @gemfile = own
        bundle = Bundle.new(own, original, ruby, gems.homes, @scratch)
        installed = bundle.install(progress)
        checkouts.each { |checkout| gems.compile(installed, bundle.env.slice("GEM_HOME", "GEM_PATH"), checkout) }
        explain_postgres(progress) if installed.any? { |gem| gem.name == "pg" }
        bundle.env
      end

      #: (Support::Progress) -> void
      def explain_postgres(progress)
        return unless read_only_postgres?

        progress.warn("PostgreSQL is read-only for #{variant}. To write, give each its own DATABASE_URL in `env:`")
      end
    end
  end
end
