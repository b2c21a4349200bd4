# frozen_string_literal: true

require_relative "../../errors"
require_relative "../../notes/scripts"
require_relative "../../worker/scripts/driver_job"
require_relative "../source"
require_relative "in_worker"

module Rubylab
  module Definition
    module Benchmarks
      # Reports of another tool's script. `reports:` maps each variant's name to the report that it runs, in the block
      # that `block:` and `labels:` describe. Where blocks were joined or forked, `places:` has one for each variant.
      # The variants in `after:` run the script's earlier reports first. For benchmark-driver, `jobs:` has the code.
      class Script < InWorker
        # @rbs @least_timeout: Float?
        # @rbs @single: bool?

        # The key in `locks:` for a variant that has none of its own.
        ANY_VARIANT = ""
        LONE_TIMING = /^[^#\n]*\bBenchmark\s*\.(measure|realtime|ms)\b/ #: Regexp

        #: () -> String
        def kind = "script"

        # Where its text is. A repeated script that has changed since is run from a copy.
        #: () -> String
        def path = File.expand_path(@options[:path])

        # Where the user keeps it.
        #: () -> String
        def origin = File.expand_path(@options[:origin] || @options[:path])

        #: () -> Array[String]
        def arguments = @options[:arguments].to_a

        #: () -> Array[String]
        def texts = arguments + @options[:jobs].to_h.values.flat_map { |job| job.values_at(:prelude, :code) }

        # Those that it is written for, as keys of Worker::Scripts::Script::TOOLS.
        #: () -> Array[Symbol]
        def tools = @options.fetch(:tools, ["ips"]).map(&:to_sym)

        #: () -> bool
        def brings_bundle? = @options.fetch(:bundle, false)

        #: () -> String?
        def main_metric = @options[:metric]

        #: () -> Float
        def least_timeout = @least_timeout.to_f

        attr_writer :least_timeout #: Float?

        # Whether its tool makes a fixed number of calls, so that the work is that of the first ones.
        #: () -> bool
        def first_calls_count? = @options.fetch(:once) { @options[:jobs].to_h.values.any? { |job| job[:passes] } }

        # Whether the latest run has found that a call cannot be repeated.
        #: () -> bool
        def single? = @single || false

        attr_writer :single #: bool?

        # Those of benchmark-driver's loop, which a single call makes.
        #: (Variant) -> Integer
        def passes(variant) = option_for(:jobs, variant)&.fetch(:passes, nil) || 1

        # A loop returns its count or its range, so two reports' values say nothing.
        #: () -> bool
        def compares_values? = !(@options[:once] && @options[:alone])

        #: () -> bool
        def inline_bundle? = @options[:text].include?("bundler/inline")

        # What each call of bundler/inline's `gemfile` resolved to.
        #: (Variant) -> Array[String]
        def locks(variant)
          locks = @options[:locks].to_h.transform_keys(&:to_s)
          locks[variant.name] || locks[ANY_VARIANT].to_a
        end

        # Nil for a script whose reports are yet to be listed.
        #: (Variant) -> Worker::script_place?
        def place(variant)
          return unless @options[:reports]

          block = option_for(:places, variant) || @options
          { forks: block[:forks].to_a, block: block[:block], labels: block[:labels],
            report: option_for(:reports, variant), after: @options[:after].to_a.include?(variant.name),
            single: single?, job: option_for(:jobs, variant) }
        end

        #: () -> Float
        def default_budget = @options[:budget]&.to_f || super

        #: (Array[Variant]) -> Array[Variant]
        def participants(variants)
          @options[:reports].keys.filter_map { |name| variants.find { |variant| variant.name == name } }
        end

        # Reports of one script often return different things by design.
        #: () -> bool
        def strict? = false

        #: () -> Array[Notes::Note]
        def notes
          [(Notes::Scripts.not_honoured(calls: @options[:ignored]) if @options[:ignored]),
           (Notes::Scripts.not_a_report if @options[:text].match?(LONE_TIMING)),
           (Notes::Scripts.single_calls if single?),
           (Notes::Scripts.after_earlier_reports(variants: @options[:after]) if @options[:after])].compact
        end

        #: (Array[Variant]) -> void
        def validate(_variants)
          return unless @options[:held]

          first, second = @options[:reports].keys
          raise Error, "#{@options[:path]} has a `hold!`, and expects something to change between its reports. Give " \
                       "each a variant of its name that says what, as in --variant #{first.inspect} --variant " \
                       "#{"#{second}:env=NAME=1".inspect}, or with git=.,ref=main"
        end

        #: (Variant) -> Worker::script_place?
        def work_for(variant) = place(variant)

        #: (Variant) -> Array[Source]
        def sources(variant)
          job = option_for(:jobs, variant)
          files = { prelude: Worker::Scripts::DriverJob::PRELUDE, code: Worker::Scripts::DriverJob::CODE }
          of_job = files.filter_map { |part, file| Source.of({ text: job[part], file:, line: 1 }) if job }
          [variant.setup].compact + of_job
        end

        private

        #: () -> Options::patterns
        def option_types
          { path: [String], origin: [String], text: [String], arguments: [Array], block: [Integer], labels: [Array],
            reports: [Hash], places: [Hash], locks: [Hash], budget: [Numeric], held: [true], ignored: [Array],
            alone: [true], tools: [Array], after: [Array], jobs: [Hash], metric: [String], bundle: [true],
            stateful: [true], once: [true] }
        end
      end
    end
  end
end
