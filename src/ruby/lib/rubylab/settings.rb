# frozen_string_literal: true

require_relative "options"

module Rubylab
  # How long and in what way a study is measured.
  class Settings
    TYPES = { budget: [Numeric], rounds: [Integer], seeds: [Array, Range], warmup: [Numeric], timeout: [Numeric],
              schedule: [:interleaved, :whole, "interleaved", "whole"], shard: [String] }.freeze #: Hash[Symbol, Array[untyped]]
    DEFAULT_SEED = 1

    #: (Hash[untyped, untyped]) -> void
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

    #: () -> Hash[Symbol, untyped]
    def to_h = @options.dup

    # Seconds for each benchmark, or nil to leave it to the benchmark.
    #: () -> untyped
    def budget = @options[:budget]

    #: () -> Integer?
    def rounds = @options[:rounds]

    #: () -> untyped
    def warmup = @options[:warmup]

    #: () -> Array[Integer]
    def seeds = @options.fetch(:seeds, [DEFAULT_SEED]).map { |seed| Integer(seed) }

    #: () -> untyped
    def timeout = @options[:timeout] || [30, 3 * (budget || 0)].max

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
    #: (untyped) -> Array[String]
    def parse_seeds(given)
      seeds = given.map { |seed| Integer(seed.to_s, 10, exception: false)&.to_s }
      return seeds if seeds.any? && seeds.all? && seeds.uniq == seeds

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
