# frozen_string_literal: true

require_relative "in_worker"

module Rubylab
  module Definition
    module Benchmarks
      # Reports of one `Benchmark.ips` block. `reports:` maps each variant's name to the report that it runs.
      class Script < InWorker
        #: () -> String
        def kind = "script"

        #: () -> Float
        def default_budget = @options[:budget]&.to_f || super

        #: (Array[Variant]) -> Array[Variant]
        def participants(variants)
          @options[:reports].keys.filter_map { |name| variants.find { |variant| variant.name == name } }
        end

        # Reports of one script often return different things by design.
        #: () -> bool
        def strict? = false

        # The report's place in its block.
        #: (Variant) -> Integer
        def work_for(variant) = option_for(:reports, variant)

        #: (Variant) -> Array[Source]
        def sources(variant) = [variant.setup].compact

        private

        #: (Variant) -> Worker::script_job
        def script_job(variant)
          { path: File.expand_path(@options[:path]), block: @options[:block], labels: @options[:labels],
            report: work_for(variant) }
        end

        #: () -> Options::patterns
        def option_types
          { path: [String], text: [String], block: [Integer], labels: [Array], reports: [Hash], budget: [Numeric] }
        end
      end
    end
  end
end
