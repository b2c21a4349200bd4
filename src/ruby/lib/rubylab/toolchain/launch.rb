# frozen_string_literal: true

require_relative "../errors"
require_relative "../processes/invocation"
require_relative "../processes/outside_process"
require_relative "../processes/worker_process"
require_relative "allocator"
require_relative "application"
require_relative "build_environment"
require_relative "environment"
require_relative "gems/bundle"
require_relative "gems/gem_homes"
require_relative "gems/gem_set"
require_relative "ruby"
require_relative "shell"
require_relative "sides/differences"
require_relative "sides/protection"
require_relative "sides/side"

module Rubylab
  module Toolchain
    # A variant made ready to start: its code copied, its Ruby found, its gems built, its environment fixed.
    class Launch
      # @rbs @parents: Parents
      # @rbs @preload: String?
      # @rbs @gem_env: env
      # @rbs @all_variants: Array[Definition::Variant]

      attr_reader :side #: Side
      attr_reader :protection #: Protection
      attr_reader :ruby #: Ruby
      attr_reader :gems #: GemSet
      attr_reader :app #: Application?
      attr_reader :gemfile #: String?
      # The names of the files in which its trees differ from any other side's.
      attr_reader :changed_files #: Array[String]
      # Those in which they would differ, had the benchmark's files not been laid over them.
      attr_reader :laid_over_files #: Array[String]
      # The gems on whose version the sides' locks disagreed when its own were chosen.
      attr_reader :locked_gems #: Array[String]

      #: (Side, Array[Side], Definition::Study, Parents, Support::Progress) -> void
      def initialize(side, sides, study, parents, progress)
        @side = side
        @parents = parents
        @all_variants = study.variants | [variant]
        @protection = Protection.new(side, @all_variants)
        stand_among(sides)
        @locked_gems = Differences.locked_gems(sides)
        @preload = Allocator.library(variant.allocator)
        @app = side.app&.then { |checkout| Application.new(checkout) }
        @ruby = find_ruby(progress)
        homes = GemHomes.new(ruby, variant)
        side.products.each { |products| products.build(ruby, progress) { env_for_products(homes) } }
        @gems = GemSet.new(side, ruby, homes, locked_gems, progress)
        @gemfile = find_gemfile
        @gem_env = prepare_gems(progress, installing: study.benchmarks.any?(&:brings_bundle?))
      end

      #: (Array[Side]) -> void
      def stand_among(sides)
        @changed_files = (sides - [side]).flat_map { |other| Differences.files(side, other) }.uniq
        @laid_over_files = sides.flat_map(&:trees).flat_map(&:laid_over).uniq
      end

      #: () -> Definition::Variant
      def variant = side.variant

      #: () -> String
      def name = variant.name

      # That of the gem, if there is one, comes last.
      #: () -> Array[Checkout]
      def checkouts = side.checkouts

      # Leads paths in the user's checkout to this variant's copy.
      #: (String) -> String
      def relocate(text) = side.homes.relocate(text)

      # Where its processes run. `given` is a folder that the study names.
      #: (?String) -> String
      def working_folder(given = ".") = side.working_folder(given)

      #: () -> Array[String]
      def flags = variant.flags.map { |flag| relocate(flag) } + (gemfile ? ["-rbundler/setup"] : [])

      #: () -> env
      def env
        basics = { "PATH" => relocate(Shell.path(*[gems.commands, ruby.bin].compact)), "LD_PRELOAD" => @preload } #: env
        given = variant.env.transform_values { |value| value && relocate(value) }
        library = [*gems.load_path, *given["RUBYLIB"]]
        given["RUBYLIB"] = library.join(File::PATH_SEPARATOR) if library.any?
        whole = Environment.passed_on.merge(basics, @gem_env, given.except("GEM_HOME", "GEM_PATH"))
        protection.env(whole).merge(given.slice("TMPDIR", "XDG_CACHE_HOME")).compact
      end

      #: () -> Array[String]
      def withheld_variables = Environment.withheld(env, @all_variants)

      # The processes that start within the block are watched, as Protection#watching says.
      #: [Outcome] () { () -> Outcome } -> Outcome
      def watching(&)
        refresh
        protection.watching(&)
      end

      # A worker is a stock Ruby: it gets no flag and no variable that would change its heap or its malloc.
      # It is forked from one of the `parents` where that can be done, which by default are those of the whole run.
      #: (?env, ?parents: Parents) -> Processes::WorkerProcess
      def start_worker(variables = {}, parents: @parents)
        refresh
        invocation = invocation(parents.prefix, variables)
        Processes::WorkerProcess.new(name, invocation, parents.of(self, invocation))
      end

      # A worker that is not timed, under a `tool` that runs another program, such as valgrind, or with `more_flags`.
      #: (env, Array[String], Array[String]) -> Processes::WorkerProcess
      def start_observed_worker(variables, tool, more_flags)
        refresh
        Processes::WorkerProcess.new(name, invocation(tool, variables).with(flags: flags + more_flags))
      end

      # A worker that can only call the code. It is never forked, which would leave fewer of Ruby's pages resident.
      #: (env, Array[String]) -> Processes::WorkerProcess
      def start_bare_worker(variables, prefix)
        refresh
        Processes::WorkerProcess.new(name, invocation(prefix, variables), main: Processes::WorkerProcess::BARE_MAIN)
      end

      #: (Array[String], env) -> Processes::Invocation
      def invocation(prefix, variables)
        Processes::Invocation.new(ruby: [*prefix, ruby.executable], flags:, env: variables.merge(env),
                                  folder: working_folder)
      end

      # A process for one of the user's own commands, which is not started yet.
      #: (env, prove: bool) -> Processes::OutsideProcess
      def outside_process(variables, prove:)
        refresh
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
        locked = File.read(lock).scan(/^    \S.*/) if lock && File.file?(lock)
        [ruby.description, contents, locked]
      end

      # All that makes this variant what it is, apart from the files of its trees.
      #: () -> Array[Object?]
      def surroundings
        installed = (gems.named + gems.dependencies).reject(&:revision).map(&:full_name)
        [ruby.description, variant.flags, variant.env.sort, @preload && variant.allocator, variant.build,
         installed, gems.named.map(&:name), variant.bundle, variant.setup&.text]
      end

      # All that makes this variant what it is, with a checkout's content in place of its path.
      #: () -> Array[Object?]
      def treatment = [surroundings, contents, side.trees.map(&:digests)]

      private

      #: () -> void
      def refresh
        side.refresh
        protection.refresh
      end

      # These builds are not kept, so they may see all of the variant's variables.
      #: (GemHomes) -> env
      def env_for_products(homes)
        given = variant.env.transform_values { |value| value && relocate(value) }
        protection.env(BuildEnvironment.new(ruby, {}).to_h.merge(given, homes.env))
      end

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
      #: (Support::Progress, installing: bool) -> env
      def prepare_gems(progress, installing:)
        base = gemfile
        return own_bundle(base, progress) if base && (app || installing || gems.changes_a_bundle?)
        return ENV.slice(*Environment::BUNDLE_PLACES).merge(gems.homes.env, { "BUNDLE_GEMFILE" => base }) if base

        gems.complete
        gems.env
      end

      #: (String, Support::Progress) -> env
      def own_bundle(base, progress)
        copy = checkouts.find { |checkout| base.start_with?(checkout.root) }
        original = copy ? copy.original(base) : base
        own = base
        if gems.changes_a_bundle? || original == base
          own = Bundle.swap(base, gems.swaps, gems.named.map(&:name), side.scratch.place("bundle"))
        end
        @gemfile = own
        bundle = Bundle.new(own, original, ruby, gems.homes, side.scratch)
        installed = bundle.install(progress)
        checkouts.each { |checkout| gems.compile(installed, bundle.env.slice("GEM_HOME", "GEM_PATH"), checkout) }
        bundle.env
      end
    end
  end
end
