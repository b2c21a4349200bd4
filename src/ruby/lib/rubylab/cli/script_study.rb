# frozen_string_literal: true

require_relative "../definition/benchmarks/script"
require_relative "../definition/study"
require_relative "../definition/variant"
require_relative "../errors"
require_relative "../study"
require_relative "../toolchain/launches"
require_relative "../toolchain/unusable"
require_relative "../worker/scripts/ruby_bench"
require_relative "driver_jobs"
require_relative "script_listing"
require_relative "script_names"
require_relative "script_options"

module Rubylab
  module CLI
    # Makes a study of another tool's unchanged script. Alone, its reports are the variants, and each block is a
    # benchmark, or each set of blocks that the script compares. With variants from outside, or with benchmark-driver's
    # contexts, each report is a benchmark.
    class ScriptStudy
      # @rbs @path: String
      # @rbs @kind: FileKind
      # @rbs @variations: Variations
      # @rbs @study: Study
      # @rbs @script: options
      # @rbs @listing: ScriptListing?
      # @rbs @blocks: Array[Worker::script_block]
      # @rbs @names: ScriptNames

      # A step may take this many times as long as the whole script did.
      PATIENCE = 10

      #: (String, FileKind, Variations) -> void
      def initialize(path, kind, variations)
        @path = path
        @kind = kind
        @variations = variations
        gemfile = own_gemfile
        @study = Study.new(name, **{ bundle: gemfile }.compact, **variations.defaults)
        @study.file = File.realpath(path)
        @script = { path:, text: kind.text, arguments: (variations.arguments if variations.arguments.any?),
                    tools: (kind.tools.map(&:to_s) unless kind.tools == [:ips]), bundle: (true if gemfile) }.compact
      end

      #: (Support::Progress, Toolchain::Launches) -> Study
      def study(progress, launches)
        @variations.apply(@study, @path)
        @listing = @kind.yaml? ? nil : list(progress, launches)
        @blocks = @listing&.blocks || [DriverJobs.block_of(@path, @kind.text)]
        raise Error, "#{@path} ran to its end without a block that has a report" if @blocks.empty?

        @names = ScriptNames.new(@study.name, @blocks, @listing)
        given = @study.variants.map(&:name)
        groups = joined_blocks
        named_for_reports = groups.all? { |blocks| labels_of(blocks).sort == given.sort }
        given.empty? || named_for_reports ? with_own_variants(groups, alone: given.empty?) : with_given_variants
        @study.tap(&:validate)
      end

      private

      #: () -> String
      def name
        return Worker::Scripts::RubyBench.name_of(File.expand_path(@path)) if @kind.tools.include?(:ruby_bench)

        File.basename(@path).sub(/\.(rb|ya?ml)\z/, "")
      end

      #: () -> String?
      def own_gemfile
        gemfile = File.join(File.dirname(@path), "Gemfile")
        gemfile if @kind.tools.include?(:ruby_bench) && @kind.text.match?(/use_gemfile|bundler/) && File.file?(gemfile)
      end

      # Runs the script under the first variant. An inline bundle is resolved for each, since it may differ.
      #: (Support::Progress, Toolchain::Launches) -> ScriptListing
      def list(progress, launches)
        script = Definition::Benchmarks::Script.new(@path, @script, {})
        variants = script.inline_bundle? ? @study.variants : @study.variants.first(1)
        variants = [Definition::Variant.new("script", @study.variant_defaults)] if variants.empty?
        whole = Definition::Study.of(@study.variants | variants)
        whole.file = @study.file
        whole.benchmarks << script
        launches.open(variants, progress, study: whole) do |opened|
          listings = opened.map { |launch| listing_under(launch, script, progress) }
          keep_locks(variants, listings)
          listings.fetch(0).tap(&:find_dependent_reports)
        end
      end

      #: (Toolchain::Launch, Definition::Benchmarks::Script, Support::Progress) -> ScriptListing
      def listing_under(launch, script, progress)
        if script.tools == [:ips] && !script.inline_bundle?
          return ScriptListing.new(script, launch,
                                   @variations.timeout)
        end

        step = script.inline_bundle? ? "Installing the gems of" : "Finding the reports of"
        progress.during("#{step} #{File.basename(@path)}") { ScriptListing.new(script, launch, @variations.timeout) }
      rescue Error => e
        raise e.is_a?(Toolchain::Unusable) ? e : Toolchain::Unusable.new(e.message, [launch.name])
      end

      #: (Array[Definition::Variant], Array[ScriptListing]) -> void
      def keep_locks(variants, listings)
        return if listings.fetch(0).locks.empty?

        names = @study.variants.empty? ? [Definition::Benchmarks::Script::ANY_VARIANT] : variants.map(&:name)
        @script[:locks] = names.zip(listings.map(&:locks)).to_h
      end

      # Blocks that share a `save!` file, or a `Benchmark.compare`, are one comparison, unless their labels clash.
      #: () -> Array[Array[Worker::script_block]]
      def joined_blocks
        groups = [] #: Array[Array[Worker::script_block]]
        @blocks.each do |block|
          group = groups.reverse.find { |blocks| block[:joined_by] && blocks.fetch(0)[:joined_by] == block[:joined_by] }
          clashes = group.to_a.any? { |other| other[:labels].intersect?(block[:labels]) }
          group && !clashes ? group << block : groups << [block]
        end
        groups
      end

      #: (Array[Worker::script_block]) -> Array[String]
      def labels_of(blocks) = ScriptNames.distinct(blocks.flat_map { |block| block[:labels] })

      #: (Array[Array[Worker::script_block]], alone: bool) -> void
      def with_own_variants(groups, alone:)
        groups.zip(@names.of_blocks(groups.map { |blocks| blocks.fetch(0) })) do |blocks, name|
          first = blocks.fetch(0)
          next contexts_as_variants(first) if first[:contexts].to_a.size > 1

          context = first[:contexts]&.first
          labels = labels_of(blocks).each { |label| add_variant(label, context) }
          reports = blocks.flat_map { |block| block[:labels].each_index.map { |at| [block, at, context] } } #: Array[report]
          held = alone && labels.size > 1 && blocks.one? && expects_other_code?(first)
          add(name.to_s, labels.zip(reports).to_h, { alone: alone || nil, held: held || nil })
        end
      end

      # `hold!` may only keep unlike reports apart, which we do anyway. Otherwise something is to change between them.
      #: (Worker::script_block) -> bool?
      def expects_other_code?(block) = block[:held] && (block[:repeats_code] || @script[:text].match?(/\b(ENV|ARGV)\b/))

      #: (Worker::script_block) -> void
      def contexts_as_variants(block)
        contexts = block[:contexts].to_a
        by_name = ScriptNames.distinct(contexts.map { |context| context[:name] }).zip(contexts).to_h
        by_name.each { |name, context| add_variant(name, context) }
        @names.of_reports.fetch(@blocks.index(block).to_i).each_with_index do |name, index|
          add(name, by_name.transform_values { |context| [block, index, context] }, { alone: true })
        end
      end

      # A context that chooses its gems or its Ruby would undo what the variants differ in.
      #: () -> void
      def with_given_variants
        @blocks.zip(@names.of_reports) do |block, names|
          plain, pinned = block[:contexts].to_a.partition { |context| context[:options].empty? }
          block[:ignored] = block[:ignored].to_a + pinned.map { |context| "context #{context[:name]}" }
          next add_reports(block, names.to_a, plain.first || pinned.first) if plain.size < 2

          plain.each { |context| add_reports(block, names.to_a.map { |name| "#{name} (#{context[:name]})" }, context) }
        end
      end

      #: (Worker::script_block, Array[String], driver_context?) -> void
      def add_reports(block, names, context)
        names.each_with_index do |name, index|
          report = [block, index, context] #: report
          add(name, @study.variants.to_h { |variant| [variant.name, report] }, {})
        end
      end

      #: (String, driver_context?) -> void
      def add_variant(name, context)
        @study.variant(name, **context&.fetch(:options).to_h) if @study.variants.none? { |known| known.name == name }
      end

      #: (String, Hash[String, report], options) -> void
      def add(name, reports, options)
        benchmark = Definition::Benchmarks::Script.new(name, @script.merge(options, ScriptOptions.of(reports)), {})
        benchmark.least_timeout = PATIENCE * @listing&.seconds.to_f unless benchmark.inline_bundle?
        @study.benchmarks << benchmark
      end
    end
  end
end
