# frozen_string_literal: true

require_relative "../definition/benchmarks/scale"
require_relative "../errors"
require_relative "../toolchain/against"
require_relative "../toolchain/project"
require_relative "../toolchain/sources/git"
require_relative "variant_flag"

module Rubylab
  module CLI
    # What the command line adds to a study or a script: its variants, their bundle and variables, a scale
    # and arguments.
    class Variations
      # @rbs @variants: Array[[String, options]]
      # @rbs @against: String?
      # @rbs @repository: String?
      # @rbs @scale: Definition::Benchmarks::Scale?

      # Options for every variant.
      attr_reader :defaults #: options
      # Those after `--`.
      attr_reader :arguments #: Array[String]
      # Listing a script's reports is a step like any other.
      attr_reader :timeout #: Float?

      # `flags` are as Flags.declare leaves them.
      #: (options, ?Array[String]) -> void
      def initialize(flags, arguments = [])
        @variants = VariantFlag.parse_all(flags)
        @against = flags[:against]
        @repository = flags[:repo]
        @scale = flags[:scale] && Definition::Benchmarks::Scale.parse("--scale", flags[:scale])
        @arguments = arguments
        @timeout = flags[:timeout]&.to_f
        env = Array(flags[:env]).to_h { |text| variable(text) }
        @defaults = { bundle: flags[:bundle], env: env.empty? ? nil : env, common: flags[:common], share: flags[:share],
                      expect_status: flags[:expect_status] }.compact
        raise Error, "--repo names the repository for --against, which is not given" if @repository && !@against
        raise Error, "each --variant needs a name of its own" if @variants.uniq(&:first).size < @variants.size
      end

      #: () -> bool
      def any? = @variants.any? || !@against.nil? || !@scale.nil? || defaults.any? || arguments.any?

      # The folder of the project that `--against` will compare, as far as the flags alone say.
      #: (String) -> String?
      def project_folder(path)
        return if @against.nil? || @against.to_s.match?(Toolchain::Against::RELEASES)

        _, folder = @repository&.then { Toolchain::Project.at(_1) } || Toolchain::Project.near(path)
        Toolchain::Git.root_of(folder)
      rescue Error
        # The study may name its project itself. Otherwise `apply` has the same complaint.
        nil
      end

      # Whether the flags make the variants versions of the user's project.
      #: () -> bool
      def sides? = !@against.nil? || @variants.any? { |_, options| options.keys.intersect?(%i[path git app]) }

      # Changes the study's variants. `path` is its file.
      #: (Definition::Study, String) -> void
      def apply(study, path)
        raise Error, "--variant is for a study without variants, and this one names its own" if clash?(study)

        study.imply_variants if @variants.empty?
        wanted = study.variants.map { |variant| [variant.name, variant.options] } + @variants #: Array[[String, options]]
        wanted = against(study, wanted, path) if @against
        study.variants.clear
        wanted.each { |name, options| study.variant(name, **with_defaults(options)) }
        @scale&.then { |scale| study.scale_over(scale) }
      end

      private

      #: (Definition::Study) -> bool
      def clash?(study) = @variants.any? && study.variants.any?

      #: (String) -> [String, String]
      def variable(text)
        name, value = text.split("=", 2)
        raise Error, "--env takes NAME or NAME=VALUE, not #{text.inspect}" if name.nil? || name.empty?

        [name, value || ENV.fetch(name) { raise Error, "--env #{name}: it is not set; give --env #{name}=VALUE" }]
      end

      # A variant's own variables win, since they may be what it differs in.
      #: (options) -> options
      def with_defaults(options)
        defaults.merge(options) do |key, ours, own|
          next ours.merge(own) if key == :env

          ours.is_a?(Array) ? ours | [own].flatten : own
        end
      end

      # A single variant gives its options to both sides.
      #: (Definition::Study, Array[[String, options]], String) -> Array[[String, options]]
      def against(study, variants, path)
        if variants.size > 1
          raise Error,
                "the revisions to compare are the variants, but there are #{variants.size} already; keep one at most"
        end

        shared = study.variant_defaults.merge(variants.first&.last.to_h)
        Toolchain::Against.new(@against.to_s, path, shared, @repository).variants
      end
    end
  end
end
