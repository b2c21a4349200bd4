# frozen_string_literal: true

require_relative "definition/settings"
require_relative "definition/variant"
require_relative "errors"
require_relative "notebook/progress_bar"

module Rubylab
  # What `Rubylab.compare` and `rubylab time` share: a study of a few snippets, which stops once its answer is settled.
  module Quick
    # The first look comes after this much measuring for each variant. The others are spread over the rest.
    FIRST_SECONDS_PER_VARIANT = 0.5
    MAX_SECONDS_PER_VARIANT = 5.0
    OF_THE_BENCHMARK = %i[setup before_each check params scale strict].freeze #: Array[Symbol]
    OPTIONS = [:name, *OF_THE_BENCHMARK, *Definition::Settings::TYPES.keys, *Definition::Variant::TYPES.keys].freeze #: Array[Symbol]
    RESULTS = [] #: Array[Result] # rubocop:disable Style/MutableConstant

    # Tells the code to compare from the options. A block is code, unless its key is an option that takes one.
    #: (Hash[untyped, untyped]) -> [Hash[untyped, untyped], options]
    def self.split(given)
      options, codes = given.partition do |key, value|
        (value.is_a?(Proc) ? OF_THE_BENCHMARK : OPTIONS).include?(key)
      end.map(&:to_h) #: [options, Hash[untyped, untyped]]
      codes.each do |key, code|
        next if code.is_a?(Proc) || code.is_a?(String)

        raise Error, "`#{key}:` is neither code nor an option. Give code as a block, such as -> { list.sum }; the " \
                     "options are #{OPTIONS.join(", ")}"
      end
      return [codes, options] if codes.size >= (options.key?(:scale) ? 1 : 2)

      raise Error, "give two blocks or more, as in Rubylab.compare(a: -> { ... }, b: -> { ... })"
    end

    # Snippets often do one job and return unlike things, so that earns a caution unless a `check:` was asked for.
    #: (Study, String, untyped, options) -> void
    def self.add_benchmark(study, name, code, options)
      study.benchmark(name, code:, strict: options.key?(:check), **options.slice(*OF_THE_BENCHMARK))
    end

    # The blocks would run under this process's JIT if they were called here.
    #: (options) -> options
    def self.study_options(options)
      jit = %i[YJIT ZJIT].find do |name|
        defined?(RubyVM) && RubyVM.const_defined?(name) && RubyVM.const_get(name).enabled?
      end
      flags = jit && !options[:ruby] ? { flags: ["--#{jit.downcase}"] } : {} #: options
      flags.merge(options.except(:name, *OF_THE_BENCHMARK))
    end

    # The `given` settings, with a short first stage and a limit. Rounds that the user fixed are not added to.
    #: (Definition::Study, options) -> options
    def self.settings(study, given)
      # A process under valgrind takes seconds to start, and a cache to fill, so a count keeps its own budget.
      # So does a scale: where two curves cross, no number of rounds would settle the verdict.
      return given if Definition::Settings.new(given).counts? || study.scaled?

      seeds = given.fetch(:seeds, [1]).count
      first = given.fetch(:budget, FIRST_SECONDS_PER_VARIANT * study.variants.size * seeds)
      return { budget: first, **given } if given.key?(:rounds)

      limit = [MAX_SECONDS_PER_VARIANT * study.variants.size * seeds, first * Definition::Settings::MAX_TIME_IN_BUDGETS]
      { budget: first, max_time: [limit.max * study.benchmarks.size, Definition::Settings::MAX_SETTING].min, **given }
    end

    # A script that ends without having used its result prints it, as a notebook or irb would.
    #: (Result) -> void
    def self.print_at_exit(result)
      return if Notebook::ProgressBar.in_kernel? || Object.const_defined?(:IRB)

      owner = Process.pid
      at_exit { print_unused if Process.pid == owner } if RESULTS.empty?
      RESULTS << result
    end

    # Nobody knows where their files are, so those go.
    #: () -> void
    def self.print_unused
      RESULTS.reject(&:used?).each_with_index do |result, index|
        puts if index.positive?
        puts result
        File.unlink(result.path)
      end
    end
    private_class_method :print_unused
  end
end
