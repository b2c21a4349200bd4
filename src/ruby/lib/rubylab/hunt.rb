# frozen_string_literal: true

require_relative "definition/source"
require_relative "definition/study"
require_relative "definition/variant"
require_relative "errors"
require_relative "findings"
require_relative "hunting/ground"
require_relative "hunting/quarry"
require_relative "notebook/analysis"
require_relative "notebook/progress_bar"
require_relative "quick"
require_relative "toolchain/against"

module Rubylab
  # What `Rubylab.hunt` gives. A notebook shows its findings, with a map of all that was tried.
  class Hunt < Findings
    OF_THE_SEARCH = %i[like only seed tries max_time margin shard output overwrite].freeze #: Array[Symbol]
    OF_THE_CODE = %i[setup before_each check].freeze #: Array[Symbol]
    OF_THE_RUNS = %i[budget rounds cores warmup timeout schedule stateful].freeze #: Array[Symbol]
    OPTIONS = [:against, :repo, :variants, *OF_THE_SEARCH, *OF_THE_CODE, *OF_THE_RUNS, *Definition::Variant::TYPES.keys].freeze #: Array[Symbol]

    # `given` has the options, and two labelled blocks unless there is one `block` for both variants.
    #: (Hash[untyped, untyped], Proc?) -> Hunt
    def self.run(given, block)
      options, codes = given.partition { |key, _| OPTIONS.include?(key) }.map(&:to_h) #: [options, Hash[untyped, untyped]]
      check_code(codes, block)
      quarry = Hunting::Quarry.new(study_of(options, codes.keys), block || codes, options.slice(*OF_THE_CODE))
      progress = Notebook::ProgressBar.for_here
      ground = Hunting::Ground.new(quarry, options.slice(*OF_THE_RUNS), progress)
      search = options.slice(:against, :repo, *OF_THE_SEARCH).transform_values { _1.is_a?(Pathname) ? _1.to_s : _1 }
      of(Notebook::Analysis.call_serving(ground, "hunt", options: search))
    ensure
      ground&.close
      progress&.finish
    end

    # Earlier hunts, or the shards of one.
    #: (Array[path]) -> Hunt
    def self.read(paths) = of(Notebook::Analysis.call("saved_hunt", paths: paths.map(&:to_s)))

    #: (json_object) -> Hunt
    def self.of(found)
      raise Interrupt, found[:interrupted] if found[:interrupted]

      new("hunt", found.fetch(:answer), found.fetch(:state))
    end

    #: (Hash[untyped, untyped], Proc?) -> void
    def self.check_code(codes, block)
      key, = codes.find { |_, code| !code.is_a?(Proc) && !code.is_a?(String) }
      raise Error, "`#{key}:` is neither code nor an option; the options are #{OPTIONS.join(", ")}" if key
      return if codes.size == (block ? 0 : 2)

      raise Error,
            "give one block with `against:` or `variants:`, or two as in a: ->(text) { ... }, b: ->(text) { ... }"
    end

    #: (options, Array[untyped]) -> Definition::Study
    def self.study_of(options, labels)
      shared = options.slice(*Definition::Variant::TYPES.keys).except(*OF_THE_CODE)
      study = Definition::Study.new("hunt", **Quick.study_options(shared))
      place = File.join(File.dirname(Definition::Source.calling_file || File.expand_path("hunt")), "hunt")
      against = options[:against]&.then { Toolchain::Against.new(_1, place, study.variant_defaults, options[:repo]&.to_s) }
      variants = [*labels.product([shared]), *against&.variants, *options[:variants]]
      variants.each { |name, own| study.variant(name, **own) }
      study
    end
    private_class_method :of, :check_code, :study_of

    # The kinds of document on which the candidate is slower, slowest first. Each has a `shape` and a `document`.
    #: () -> Array[json_object]
    def findings = to_h.fetch(:findings)

    # Those on which it is faster.
    #: () -> Array[json_object]
    def faster = to_h.fetch(:faster)

    # Those on which the variants return different values, or one of them fails.
    #: () -> Array[json_object]
    def differences = to_h.fetch(:differences)

    # Writes the study that repeats a finding, by default the first, and returns its path.
    #: (path, ?Integer, ?overwrite: bool) -> String
    def study(destination, number = 0, overwrite: false)
      Notebook::Analysis.call("hunt_study", state: @state, destination: destination.to_s, number:, overwrite:)
    end

    # The map of all features, or the ratio against one.
    #: (?(String | Symbol)?) -> Notebook::Figure
    def plot(feature = nil) = super(feature&.to_s)
  end
end
