# frozen_string_literal: true

require_relative "../errors"
require_relative "options"

module Rubylab
  module Definition
    # How long and in what way a study is measured.
    class Settings
      # @rbs @options: options
      # @rbs @shard: Integer
      # @rbs @shards: Integer

      TYPES = { budget: [Numeric], rounds: [Integer], seeds: [Array, Range], warmup: [Numeric], timeout: [Numeric],
                schedule: [:interleaved, :whole, "interleaved", "whole"],
                shard: [String] }.freeze #: Options::patterns
      DEFAULT_SEED = 1
      MIN_DEFAULT_TIMEOUT = 30.0
      TIMEOUT_IN_BUDGETS = 3

      #: (options) -> void
      def initialize(options)
        @options = Options.check("study", options, TYPES)
        %i[budget rounds timeout].each do |key|
          value = @options.fetch(key, 1)
          raise Error, "#{key} must be above zero, not #{value}" unless value.positive? && value.finite?
        end
        raise Error, "warmup must not be negative" if warmup&.negative?

        @options[:schedule] &&= @options[:schedule].to_s
        @options[:seeds] &&= parse_seeds(@options[:seeds])
        @options.compact!
        @shard, @shards = parse_shard(@options.fetch(:shard, "1/1"))
      end

      #: () -> options
      def to_h = @options.dup

      # The seconds for one benchmark.
      #: (Benchmarks::Base) -> Float
      def budget_for(benchmark) = @options[:budget]&.to_f || benchmark.default_budget

      #: () -> Integer?
      def rounds = @options[:rounds]

      #: () -> Float?
      def warmup = @options[:warmup]&.to_f

      #: () -> Array[Integer]
      def seeds = @options.fetch(:seeds, [DEFAULT_SEED]).map { |seed| Integer(seed) }

      #: () -> Float
      def timeout = @options[:timeout]&.to_f || [MIN_DEFAULT_TIMEOUT, @options[:budget].to_f * TIMEOUT_IN_BUDGETS].max

      #: () -> bool
      def whole? = @options[:schedule] == "whole"

      #: () -> bool
      def sharded? = @shards > 1

      #: (Integer) -> Integer
      def seed_of(round) = seeds[round % seeds.size]

      # The rounds that fall to this shard. The deal shifts by one after each full cycle, so that no shard is tied
      # to one seed.
      #: (Integer) -> Array[Integer]
      def share_of(rounds)
        cycle = seeds.size > 1 ? seeds.size.lcm(@shards) : rounds
        (0...rounds).select { |round| (round + (round / cycle)) % @shards == @shard - 1 }
      end

      private

      # Kept as text, since many JSON readers round large integers.
      #: (Enumerable[Object]) -> Array[String]
      def parse_seeds(given)
        seeds = given.map { |seed| Integer(seed.to_s, 10, exception: false)&.to_s }
        return seeds.compact if seeds.any? && seeds.all? && seeds.uniq == seeds

        raise Error, "seeds must be different whole numbers, such as 1,2,3, not #{given.to_a.join(",")}"
      end

      #: (String) -> [Integer, Integer]
      def parse_shard(text)
        index, count = text.match(%r{\A(\d+)/(\d+)\z})&.captures&.map(&:to_i)
        raise Error, "shard must look like 1/4, from 1/4 to 4/4, not #{text}" unless count && index&.between?(1, count)

        [index, count]
      end
    end
  end
end
