# frozen_string_literal: true

require_relative "benchmarks/script"
require_relative "study"

module Rubylab
  # Makes a study of an unchanged benchmark-ips script. Alone, its reports are the variants and each block is a
  # benchmark. With variants from outside, each report is a benchmark.
  class IpsStudy
    LISTING_SECONDS = 120

    #: (String) -> bool
    def self.script?(text) = text.match?(%r{Benchmark\s*(\.|::)ips\b|benchmark/ips}) && !text.include?("Rubylab.study")

    # `variants` pairs each name with its options. `defaults` apply to every variant.
    #: (String, Array[[String, untyped]], untyped) -> void
    def initialize(path, variants, defaults)
      @path = path
      @study = Study.new(File.basename(path, ".rb"), **defaults)
      variants.each { |name, options| @study.variants << Variant.new(name, defaults.merge(options)) }
      raise Error, "each --variant needs a name of its own" if variants.uniq(&:first).size < variants.size

      @lister = @study.variants.first || Variant.new("script", defaults) #: Variant
    end

    #: (Progress) -> Study
    def study(progress)
      blocks = list_blocks(progress).each_with_index.reject { |block, _| block[:labels].empty? }
      raise Error, "#{@path} ran to its end without a Benchmark.ips block that has a report" if blocks.empty?

      @study.variants.any? ? reports_as_benchmarks(blocks) : reports_as_variants(blocks)
      @study
    end

    private

    #: (Progress) -> Array[untyped]
    def list_blocks(progress)
      launch = Toolchain::Launch.all([@lister], progress).fetch(0)
      WorkerProcess.open(launch, LISTING_SECONDS) do |worker|
        worker.ask(:list_reports, File.expand_path(@path), launch.gems.map(&:name))
      end
    rescue VariantFailure => e
      raise Error, "#{@path} #{e.message}"
    end

    #: (Array[untyped]) -> void
    def reports_as_variants(blocks)
      blocks.each do |block, index|
        labels = distinct(block[:labels])
        (labels - @study.variants.map(&:name)).each { |label| @study.variant(label) }
        add(blocks.one? ? @study.name : "#{@study.name}, block #{index + 1}", block, index, labels.each_with_index.to_h)
      end
    end

    #: (Array[untyped]) -> void
    def reports_as_benchmarks(blocks)
      names = distinct(blocks.flat_map { |block, _| block[:labels] })
      blocks.each do |block, index|
        block[:labels].each_index do |report|
          add(names.shift, block, index, @study.variants.to_h { |variant| [variant.name, report] })
        end
      end
    end

    #: (untyped, untyped, Integer, Hash[String, Integer]) -> void
    def add(name, block, index, reports)
      budget = block[:seconds]&.positive? ? block[:seconds] * reports.size : nil
      options = { path: @path, text: Text.utf8(File.binread(@path)), block: index, reports: reports, budget: budget,
                  labels: block[:labels] }
      @study.benchmarks << Benchmarks::Script.new(name, options, {})
    end

    # benchmark-ips allows empty and repeated labels, and the script must run as it is.
    #: (Array[String]) -> Array[String]
    def distinct(labels)
      labels.each_with_object([]) do |raw, taken|
        label = Text.utf8(raw).strip.then { |text| text.empty? ? "report" : text }
        taken << (1..).lazy.map { |count| count == 1 ? label : "#{label} (#{count})" }.find { !taken.include?(_1) }.to_s
      end
    end
  end
end
