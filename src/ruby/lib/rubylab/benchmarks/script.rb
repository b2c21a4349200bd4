# frozen_string_literal: true

require_relative "base"
require_relative "../meters/calls"

module Rubylab
  module Benchmarks
    # Reports of one `Benchmark.ips` block. `reports:` maps each variant's name to the report that it runs.
    class Script < Base
      #: () -> untyped
      def meter = Meters::Calls

      #: () -> untyped
      def default_budget = @options[:budget] || super

      #: (Array[Variant]) -> Array[Variant]
      def takers(variants) = @options[:reports].keys.filter_map { |name| variants.find { |each| each.name == name } }

      # Reports of one script often return different things by design.
      #: () -> bool
      def strict? = false

      #: (Variant) -> untyped
      def work_for(variant) = for_variant(:reports, variant)

      #: (Variant) -> Array[Source]
      def sources(variant) = [variant.setup].compact

      #: (Variant) -> Hash[Symbol, untyped]
      def job(variant)
        { script: { path: File.expand_path(@options[:path]), report: work_for(variant),
                    **@options.slice(:block, :labels) } }
      end

      private

      #: () -> Hash[Symbol, Array[untyped]]
      def option_types
        { path: [String], text: [String], block: [Integer], labels: [Array], reports: [Hash], budget: [Numeric] }
      end
    end
  end
end
