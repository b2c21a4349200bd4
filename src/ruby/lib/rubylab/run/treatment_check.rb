# frozen_string_literal: true

require_relative "../notes/scripts"
require_relative "../notes/treatment"
require_relative "../processes/variant_failure"
require_relative "../toolchain/allocator"
require_relative "../toolchain/environment"
require_relative "../toolchain/gc_settings"
require_relative "../toolchain/ruby"
require_relative "../toolchain/ruby_search"
require_relative "code_check"
require_relative "records/proof"

module Rubylab
  module Run
    # Holds what a process reported of itself (Worker::Probe) against what its variant asked for.
    class TreatmentCheck
      # @rbs @launch: Toolchain::Launch
      # @rbs @variant: Definition::Variant
      # @rbs @state: Worker::state
      # @rbs @code: CodeCheck

      # The options that only a Ruby process can show to have been applied.
      NEED_PROOF = %i[ruby flags gems bundle allocator].freeze #: Array[Symbol]

      # For a command or a server, which may have started no Ruby. That fails only if there was something to prove.
      #: (Toolchain::Launch, Worker::state?) -> Records::Proof?
      def self.proof_of_program(launch, state)
        return new(launch, state).proof if state

        options = NEED_PROOF.select { |option| launch.variant.given?(option) }.map(&:to_s)
        raise Processes::VariantFailure.new(launch.name, Notes::Treatment.no_proof(options:)) if options.any?
      end

      # Raises if the user has set a variable that the process would read, and has not said whether it is to get it.
      # `read` are those that the code asked for. It is nil for a program, which cannot be watched.
      #: (Toolchain::Launch, ?Array[String]?) -> void
      def self.check_variables(launch, read = nil)
        withheld = launch.withheld_variables
        read ||= withheld.grep(Toolchain::Environment::READ_BY_FRAMEWORKS)
        variables = withheld.grep(Toolchain::Environment::READ_AT_START) | read
        raise Processes::VariantFailure.new(launch.name, Notes::Scripts.variable_withheld(variables:)) if variables.any?
      end

      #: (Toolchain::Launch, Worker::state) -> void
      def initialize(launch, state)
        @launch = launch
        @variant = launch.variant
        @state = state
        launch.protection.note_read(state[:features].grep(%r{\A/}) + state[:libraries].to_a)
        @code = CodeCheck.new(launch, state)
      end

      # Raises unless the process is what its variant's name says.
      #: () -> Records::Proof
      def proof
        of_ruby = [ruby_fault, jit_fault, *gc_faults, allocator_fault || preload_fault]
        faults = [*of_ruby, bundle_fault, *@code.faults].compact
        raise Processes::VariantFailure.new(@launch.name, Notes::Treatment.wrong_treatment(faults:)) if faults.any?

        Records::Proof.new(ruby: @state[:description], jit: @state[:jit], allocator: @state[:allocators]&.first,
                           compiler: @state[:compiler].to_s.lines.first&.strip, gems: @code.loaded_gems,
                           app: @launch.app&.checkout&.revision, databases: shared_databases,
                           warnings: @code.warnings)
      end

      private

      # Those that a side's process was allowed to write to, and that are not in its own copy.
      #: () -> Array[String]
      def shared_databases
        stores = @variant.shared_stores
        @state[:databases].select do |name|
          next stores.include?(name.start_with?("postg") ? "postgres" : "mysql") unless name.start_with?("/")

          stores.include?("sqlite") && !@launch.side.scratch.holds?(name)
        end
      end

      #: () -> Notes::Note?
      def ruby_fault
        actual = @state[:description][Toolchain::Ruby::NAME].to_s
        return Notes::Treatment.wrong_ruby(wanted: @launch.ruby.name, actual:) if actual != @launch.ruby.name

        asked = @variant.ruby.to_s
        return unless asked.match?(Toolchain::RubySearch::VERSION)
        return if Toolchain::RubySearch.matches?(@launch.ruby.version, asked)

        Notes::Treatment.wrong_ruby(wanted: "Ruby #{asked}", actual:)
      end

      #: () -> Notes::Note?
      def jit_fault
        wanted = wanted_jit
        actual = @state[:jit]
        return Notes::Treatment.unwanted_jit(actual:) if actual && refused_jits.intersect?([actual, "jit"])
        return if wanted.nil? || actual == wanted || (wanted == "jit" && actual)

        Notes::Treatment.wrong_jit(wanted:, actual:, ruby: @state[:description])
      end

      # Any tuning flag of a JIT turns it on, apart from --yjit-disable.
      #: () -> String?
      def wanted_jit
        return if refused_jits.any? || flags.any?(/\A--.jit-disable\z/)

        flags.filter_map { |flag| flag[/\A--(?:enable[-=])?([yzmr]?jit)\b/, 1] }.max_by(&:size)
      end

      # "jit" stands for all of them. --yjit-disable is no refusal: it is there so that the code can enable YJIT later.
      #: () -> Array[String]
      def refused_jits
        features = flags.flat_map { |flag| flag[/\A--disable[-=](.*)/, 1].to_s.split(",") }
        features.grep(/\A[yzmr]?jit\z/)
      end

      #: () -> Array[String]
      def flags = @variant.flags + @variant.env["RUBYOPT"].to_s.split + jit_flags_from_env

      # RUBY_YJIT_ENABLE=1 is the same as --yjit, and 0 is taken to ask for no YJIT unless a flag asks for it.
      #: () -> Array[String]
      def jit_flags_from_env
        @variant.env.filter_map do |name, value|
          jit = name[/\ARUBY_(.JIT)_ENABLE\z/, 1]
          next if jit.nil? || value.to_s.empty? || @variant.flags.any?(/\A--#{jit}/i)

          %w[0 false no].include?(value) ? "--disable-#{jit.downcase}" : "--#{jit.downcase}"
        end
      end

      #: () -> Array[Notes::Note]
      def gc_faults
        settings = Toolchain::GcSettings.new(@launch.ruby)
        settings.ignored(@variant.env).map do |variable, reason|
          Notes::Treatment.gc_setting_ignored(variable:, ruby: @launch.ruby.name, reason:, known: settings.known)
        end
      end

      #: () -> Notes::Note?
      def allocator_fault
        mapped = @state[:allocators]
        wanted = @variant.allocator || @variant.env["LD_PRELOAD"].to_s[/jemalloc|tcmalloc|mimalloc/]
        return Notes::Treatment.allocator_unsupported if @variant.allocator && !mapped
        return unless wanted && mapped

        as_asked = Toolchain::Allocator::SYSTEM.include?(wanted) ? mapped.empty? : mapped.include?(wanted)
        Notes::Treatment.wrong_allocator(wanted:, actual: mapped.first) unless as_asked
      end

      # The loader passes over a library that it cannot open, with only a line on standard error.
      #: () -> Notes::Note?
      def preload_fault
        mapped = @state[:libraries]
        return unless mapped

        library = @variant.env["LD_PRELOAD"].to_s.split(/[:\s]+/).find { |name| !name.empty? && !mapped?(name, mapped) }
        Notes::Treatment.library_not_loaded(library:) if library
      end

      # A name without a path is found by the loader, usually as a link to a file with a longer version.
      #: (String, Array[String]) -> bool
      def mapped?(name, paths)
        return paths.any? { |path| File.identical?(name, path) } if name.include?("/") && !name.include?("$")

        file = File.basename(name)
        paths.any? do |path|
          File.basename(path).start_with?(file) || File.identical?(path, File.join(File.dirname(path), file))
        end
      end

      #: () -> Notes::Note?
      def bundle_fault
        return if @launch.gemfile.nil? || @state[:gemfile] == @launch.gemfile

        Notes::Treatment.wrong_bundle(bundle: @variant.bundle.to_s)
      end
    end
  end
end
