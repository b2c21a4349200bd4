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
      # @rbs @benchmarks: Array[Benchmarks::Base]

      TYPES = { budget: [Numeric], rounds: [Integer], seeds: [Array, Range], warmup: [Numeric], timeout: [Numeric],
                schedule: [:interleaved, :whole, "interleaved", "whole"],
                shard: [String], cores: [Integer], precision: [Numeric, String], max_time: [Numeric],
                metric: [String, Symbol, Array], stateful: [true, false] }.freeze #: Options::patterns
      # The metrics that change what is measured. Any other only says how a result is judged, and is not kept.
      METRICS = %w[instructions retained_bytes allocated_bytes peak_memory].freeze #: Array[String]
      # These are counted in place of timing.
      COUNTED = %w[instructions retained_bytes].freeze #: Array[String]
      # In seconds, this is about eleven days.
      MAX_SETTING = 1_000_000
      DEFAULT_SEED = 1
      MIN_DEFAULT_TIMEOUT = 30.0
      TIMEOUT_IN_BUDGETS = 3
      MAX_TIME_IN_BUDGETS = 6

      # `benchmarks` are those that share the `max_time`.
      #: (options, ?Array[Benchmarks::Base]) -> void
      def initialize(options, benchmarks = [])
        @benchmarks = benchmarks
        @options = Options.check("study", options, TYPES)
        %i[budget rounds timeout cores max_time].each do |key|
          value = @options.fetch(key, 1)
          raise Error, "#{key} must be above zero, not #{value}" unless value.positive?
          raise Error, "#{key} may be at most #{MAX_SETTING}, not #{value}" unless value <= MAX_SETTING
        end
        raise Error, "warmup must be from 0 to #{MAX_SETTING}" unless (0..MAX_SETTING).cover?(warmup.to_f)

        @options[:schedule] &&= @options[:schedule].to_s
        @options[:seeds] &&= parse_seeds(@options[:seeds])
        @options[:precision] &&= parse_precision(@options[:precision])
        @options[:metric] &&= parse_metric(@options[:metric])
        @options.compact!
        @shard, @shards = parse_shard(@options.fetch(:shard, "1/1"))
        raise Error, "a shard cannot go on to a precision, since it sees only its own rounds" if precision && sharded?
      end

      #: () -> options
      def to_h = @options.dup

      # The seconds for one benchmark.
      #: (Benchmarks::Base) -> Float
      def budget_for(benchmark)
        shortening = max_time_given? && @benchmarks.any? ? [max_time / total_budget, 1.0].min : 1.0
        asked_budget(benchmark) * shortening
      end

      # Whether a benchmark may take longer than its default budget. Shards must agree on their plan, and so may not.
      #: () -> bool
      def open_budget? = !@options.key?(:budget) && !sharded?

      # Whether rounds that settle late may take twice the planned time.
      #: () -> bool
      def may_double? = open_budget? && !max_time_given?

      # How much longer, if it needs that for a sound answer.
      #: (Benchmarks::Base) -> Float
      def spare_for(benchmark)
        return 0.0 unless open_budget?
        return Float::INFINITY unless max_time_given?

        (max_time * asked_budget(benchmark) / total_budget) - budget_for(benchmark)
      end

      # The seconds for the whole run, if rounds may be added to those that are planned.
      #: (?Float) -> Float
      def max_time(planned_seconds = 0.0)
        budgets = open_budget? ? [total_budget, planned_seconds].max : total_budget
        @options[:max_time]&.to_f || (MAX_TIME_IN_BUDGETS * budgets)
      end

      #: () -> bool
      def max_time_given? = @options.key?(:max_time)

      # The widest interval that will do, as a share of the ratio on either side.
      #: () -> Float?
      def precision = @options[:precision]

      # The most cores on which to measure at once.
      #: () -> Integer?
      def cores = @options[:cores]

      #: () -> Integer?
      def rounds = @options[:rounds]

      #: () -> Float?
      def warmup = @options[:warmup]&.to_f

      #: () -> Array[Integer]
      def seeds = @options.fetch(:seeds, [DEFAULT_SEED]).map { |seed| Integer(seed) }

      #: () -> Float
      def timeout
        defaults = [MIN_DEFAULT_TIMEOUT, @options[:budget].to_f * TIMEOUT_IN_BUDGETS, *@benchmarks.map(&:least_timeout)]
        (@options[:timeout] || defaults.max).to_f
      end

      #: () -> bool
      def whole? = @options[:schedule] == "whole"

      # The same with the `whole` schedule, unless the user has chosen one.
      #: () -> Settings
      def for_threads = Settings.new({ schedule: "whole", **@options }, @benchmarks)

      # The same with the benchmark's own metric, unless the user has chosen one.
      #: (Benchmarks::Base) -> Settings
      def for_metric_of(benchmark) = Settings.new({ metric: benchmark.main_metric, **@options }, @benchmarks)

      #: () -> bool
      def stateful? = @options.fetch(:stateful, false)

      #: (String) -> bool
      def metric?(name) = @options[:metric] == name

      #: () -> bool
      def counts? = COUNTED.include?(@options[:metric])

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

      #: (Benchmarks::Base) -> Float
      def asked_budget(benchmark) = @options[:budget]&.to_f || benchmark.default_budget

      #: () -> Float
      def total_budget = @benchmarks.sum(0.0) { |benchmark| asked_budget(benchmark) }

      #: (Object) -> Float
      def parse_precision(given)
        text = given.to_s.strip
        share = Float(text.delete_suffix("%"), exception: false)
        share /= 100 if share && text.end_with?("%")
        return share if share&.positive? && share < 1

        raise Error, "precision must be a share below 100%, such as 1% or 0.01, not #{text}"
      end

      #: (Object) -> String?
      def parse_metric(given)
        names = Array(given).join(",").split(",")
        counted = (COUNTED & names).first
        if counted && names.size > 1
          raise Error, "#{counted} are counted in a run of their own; ask for the other metrics in another"
        end

        (METRICS & names).first
      end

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
