# frozen_string_literal: true

require_relative "base"
require_relative "../meters/commands"

module Rubylab
  module Benchmarks
    # `s.command`: a whole process, timed from start to exit.
    class Command < Base
      METRIC = { name: [String], pattern: [Regexp], history: [Regexp], unit: [String],
                 better: [:lower, :higher, "lower", "higher"] }.freeze #: Hash[Symbol, Array[untyped]]

      #: (untyped, Hash[Symbol, untyped], Hash[String, untyped]) -> void
      def initialize(name, options, params)
        super
        return unless metric

        missing = METRIC.keys - [:history] - Options.check("`metric:` of #{self}", metric, METRIC).keys
        raise Error, "`metric:` of #{self} needs #{missing.join(", ")}" if missing.any?
      end

      #: () -> untyped
      def meter = Meters::Commands

      # A figure to read from the output, beside the time.
      #: () -> untyped
      def metric = @options[:metric]

      # The part of the output that variants must agree on. An output that holds a metric differs by nature.
      #: () -> untyped
      def check = @options.fetch(:check, metric.nil?)

      private

      #: () -> Hash[Symbol, Array[untyped]]
      def option_types = { run: [String, Array, Hash], metric: [Hash], check: [Regexp, true, false], params: [Hash] }
    end
  end
end
