# frozen_string_literal: true

require_relative "../definition/benchmarks/script"
require_relative "../definition/study"
require_relative "../definition/variant"
require_relative "../errors"
require_relative "../study"
require_relative "../text"
require_relative "../toolchain/launches"
require_relative "../toolchain/unusable"
require_relative "ips_listing"

module Rubylab
  module CLI
    # Makes a study of an unchanged benchmark-ips script. Alone, its reports are the variants, and each block is a
    # benchmark, or each set of blocks that the script compares. With variants from outside, each report is a benchmark.
    class IpsStudy
      # @rbs @path: String
      # @rbs @variations: Variations
      # @rbs @study: Study
      # @rbs @script: options
      # @rbs @listing: IpsListing

      USE = %r{Benchmark\s*(\.|::)ips(_quick)?\b|Benchmark::IPS|benchmark/ips} #: Regexp

      #: (String) -> bool
      def self.script?(text) = text.match?(USE) && !text.match?(/Rubylab\.(study|compare)/)

      #: (String, Variations) -> void
      def initialize(path, variations)
        @path = path
        @variations = variations
        @study = Study.new(File.basename(path, ".rb"), **variations.defaults)
        @study.file = File.realpath(path)
        @script = { path: path, text: Text.utf8(File.binread(path)) }
        @script[:arguments] = variations.arguments if variations.arguments.any?
      end

      #: (Support::Progress, Toolchain::Launches) -> Study
      def study(progress, launches)
        @variations.apply(@study, @path)
        list(progress, launches)
        raise Error, "#{@path} ran to its end without a Benchmark.ips block that has a report" if @listing.blocks.empty?

        given = @study.variants.map(&:name)
        groups = joined_blocks
        named_for_reports = groups.all? { |blocks| distinct(labels_of(blocks)).sort == given.sort }
        given.empty? || named_for_reports ? reports_as_variants(groups, alone: given.empty?) : reports_as_benchmarks
        @study.tap(&:validate)
      end

      private

      # Runs the script under the first variant. An inline bundle is resolved for each, since it may differ.
      #: (Support::Progress, Toolchain::Launches) -> void
      def list(progress, launches)
        script = Definition::Benchmarks::Script.new(@path, @script, {})
        variants = script.inline_bundle? ? @study.variants : @study.variants.first(1)
        variants = [Definition::Variant.new("script", @variations.defaults)] if variants.empty?
        whole = Definition::Study.of(@study.variants | variants)
        whole.file = @study.file
        whole.benchmarks << script
        listings = launches.open(variants, progress, study: whole) do |opened|
          opened.map do |launch|
            next IpsListing.new(script, launch) unless script.inline_bundle?

            progress.during("Installing the gems of #{File.basename(@path)}") { IpsListing.new(script, launch) }
          rescue Error => e
            raise e.is_a?(Toolchain::Unusable) ? e : Toolchain::Unusable.new(e.message, [launch.name])
          end
        end
        @listing = listings.fetch(0)
        return if @listing.locks.empty?

        names = @study.variants.empty? ? [Definition::Benchmarks::Script::ANY_VARIANT] : variants.map(&:name)
        @script[:locks] = names.zip(listings.map(&:locks)).to_h
      end

      # Blocks that share a `save!` file, or a `Benchmark.compare`, are one comparison, unless their labels clash.
      #: () -> Array[Array[Worker::ips_block]]
      def joined_blocks
        groups = [] #: Array[Array[Worker::ips_block]]
        @listing.blocks.each do |block|
          group = groups.reverse.find { |blocks| block[:joined_by] && blocks.fetch(0)[:joined_by] == block[:joined_by] }
          group && !labels_of(group).intersect?(block[:labels]) ? group << block : groups << [block]
        end
        groups
      end

      #: (Array[Worker::ips_block]) -> Array[String]
      def labels_of(blocks) = blocks.flat_map { |block| block[:labels] }

      #: (Array[Array[Worker::ips_block]], alone: bool) -> void
      def reports_as_variants(groups, alone:)
        groups.zip(names_of(groups.map { |blocks| blocks.fetch(0) })) do |blocks, name|
          labels = distinct(labels_of(blocks))
          (labels - @study.variants.map(&:name)).each { |label| @study.variant(label) }
          reports = blocks.flat_map { |block| block[:labels].each_index.map { |index| [block, index] } } #: Array[report]
          held = alone && labels.size > 1 && blocks.one? && expects_other_code?(blocks.fetch(0))
          add(name.to_s, labels.zip(reports).to_h, { alone: alone || nil, held: held || nil })
        end
      end

      # `hold!` may only keep unlike reports apart, which we do anyway. Otherwise something is to change between them.
      #: (Worker::ips_block) -> bool
      def expects_other_code?(block) = block[:held] && (block[:repeats_code] || @script[:text].match?(/\b(ENV|ARGV)\b/))

      #: () -> void
      def reports_as_benchmarks
        blocks = @listing.blocks
        labels = blocks.zip(titles_of(blocks).to_a).flat_map do |block, title|
          block[:labels].map { |label| title ? "#{title}: #{Text.utf8(label).strip}" : label }
        end
        names = distinct(labels)
        blocks.each do |block|
          block[:labels].each_index do |index|
            add(names.shift.to_s, @study.variants.to_h { |variant| [variant.name, [block, index]] }, {})
          end
        end
      end

      #: (Array[Worker::ips_block]) -> Array[String]
      def names_of(blocks)
        return [@study.name] if blocks.one?

        titles_of(blocks) || blocks.map { |block| "#{@study.name}, block #{@listing.blocks.index(block).to_i + 1}" }
      end

      # Nil unless there are several blocks, and the script prints something else before each.
      #: (Array[Worker::ips_block]) -> Array[String]?
      def titles_of(blocks)
        titles = blocks.filter_map { |block| @listing.title(block) }
        distinct(titles) if titles.size == blocks.size && titles.uniq.size > 1
      end

      # `reports` gives each variant its block, and its report's place in that.
      #: (String, Hash[String, report], options) -> void
      def add(name, reports, options)
        blocks = reports.values.map(&:first)
        first = blocks.fetch(0)
        seconds = first[:seconds]
        if blocks.uniq.size > 1 || first[:forks].any?
          options[:places] = reports.transform_values { |block, _| block.slice(:forks, :block, :labels) }
        end
        options.merge!(block: first[:block], labels: first[:labels], reports: reports.transform_values(&:last),
                       budget: seconds&.positive? ? seconds * reports.size : nil, ignored: ignored_in(blocks.uniq))
        @study.benchmarks << Definition::Benchmarks::Script.new(name, @script.merge(options), {})
      end

      # A `save!` that joins blocks of this run has done its work.
      #: (Array[Worker::ips_block]) -> Array[String]?
      def ignored_in(blocks)
        calls = blocks.flat_map { |block| block[:ignored] }.uniq
        calls << "save!" if blocks.one? && blocks.fetch(0)[:saves] && !blocks.fetch(0)[:held]
        calls if calls.any?
      end

      # benchmark-ips allows empty and repeated labels, and the script must run as it is.
      #: (Array[String]) -> Array[String]
      def distinct(labels)
        taken = [] #: Array[String]
        labels.each do |raw|
          label = Text.utf8(raw).strip
          label = "report" if label.empty?
          name = label
          count = 1
          name = "#{label} (#{count += 1})" while taken.include?(name)
          taken << name
        end
        taken
      end
    end
  end
end
