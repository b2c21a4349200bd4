# frozen_string_literal: true

require_relative "../definition/benchmarks/script"
require_relative "../definition/variant"
require_relative "../errors"
require_relative "../processes/variant_failure"
require_relative "../processes/worker_channel"
require_relative "../study"
require_relative "../text"
require_relative "../toolchain/launch"

module Rubylab
  module CLI
    # Makes a study of an unchanged benchmark-ips script. Alone, its reports are the variants and each block is a
    # benchmark. With variants from outside, each report is a benchmark.
    class IpsStudy
      # @rbs @path: String
      # @rbs @defaults: options
      # @rbs @study: Study

      LISTING_SECONDS = 120.0

      #: (String) -> bool
      def self.script?(text)
        text.match?(%r{Benchmark\s*(\.|::)ips\b|benchmark/ips}) && !text.include?("Rubylab.study")
      end

      # `variants` pairs each name with its options. `defaults` apply to every variant.
      #: (String, Array[[String, options]], options) -> void
      def initialize(path, variants, defaults)
        @path = path
        @defaults = defaults
        @study = Study.new(File.basename(path, ".rb"), **defaults)
        variants.each { |name, options| @study.variants << Definition::Variant.new(name, defaults.merge(options)) }
        raise Error, "each --variant needs a name of its own" if variants.uniq(&:first).size < variants.size
      end

      #: (Support::Progress) -> Study
      def study(progress)
        blocks = list_blocks(progress).reject { |block| block[:labels].empty? }
        raise Error, "#{@path} ran to its end without a Benchmark.ips block that has a report" if blocks.empty?

        @study.variants.any? ? reports_as_benchmarks(blocks) : reports_as_variants(blocks)
        @study
      end

      private

      # Runs the script once, under the first variant.
      #: (Support::Progress) -> Array[Worker::ips_block]
      def list_blocks(progress)
        variant = @study.variants.first || Definition::Variant.new("script", @defaults)
        launch = Toolchain::Launch.all([variant], progress).fetch(0)
        Processes::WorkerChannel.open(launch.start_worker, LISTING_SECONDS, []) do |worker|
          worker.list_reports(File.expand_path(@path), launch.gems.map(&:name))
        end
      rescue Processes::VariantFailure => e
        raise Error, "#{@path} #{e.note.message}"
      end

      #: (Array[Worker::ips_block]) -> void
      def reports_as_variants(blocks)
        blocks.each do |block|
          labels = distinct(block[:labels])
          (labels - @study.variants.map(&:name)).each { |label| @study.variant(label) }
          name = blocks.one? ? @study.name : "#{@study.name}, block #{block[:index] + 1}"
          add(name, block, labels.each_with_index.to_h)
        end
      end

      #: (Array[Worker::ips_block]) -> void
      def reports_as_benchmarks(blocks)
        names = distinct(blocks.flat_map { |block| block[:labels] })
        blocks.each do |block|
          block[:labels].each_index do |report|
            add(names.shift.to_s, block, @study.variants.to_h { |variant| [variant.name, report] })
          end
        end
      end

      #: (String, Worker::ips_block, Hash[String, Integer]) -> void
      def add(name, block, reports)
        seconds = block[:seconds]
        budget = seconds * reports.size if seconds&.positive?
        options = { path: @path, text: Text.utf8(File.binread(@path)), block: block[:index], reports: reports,
                    budget: budget, labels: block[:labels] }
        @study.benchmarks << Definition::Benchmarks::Script.new(name, options, {})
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
