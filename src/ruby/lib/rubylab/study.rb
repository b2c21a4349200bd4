# frozen_string_literal: true

require_relative "benchmarks/code"
require_relative "benchmarks/command"
require_relative "benchmarks/server"
require_relative "profile"
require_relative "runner"
require_relative "settings"
require_relative "variant"

module Rubylab
  # Variants crossed with benchmarks. The first variant is the baseline.
  class Study
    # Each is called with every study that is defined, so that the command can see those of a file.
    LISTENERS = [] #: Array[untyped] # rubocop:disable Style/MutableConstant

    attr_reader :name #: String
    attr_reader :variants #: Array[Variant]
    attr_reader :benchmarks #: Array[untyped]
    attr_reader :settings #: Hash[Symbol, untyped]

    # Variant options among the settings, such as `bundle:` or `flags:`, are defaults for every variant.
    #: (untyped, **untyped) -> void
    def initialize(name, **settings)
      @name = Options.label("study", name)
      Options.check("study #{@name.inspect}", settings, Settings::TYPES.merge(Variant::TYPES))
      @variant_defaults = settings.slice(*Variant::TYPES.keys)
      @settings = Settings.new(settings.slice(*Settings::TYPES.keys)).to_h
      @variants = []
      @benchmarks = []
    end

    #: (untyped, **untyped) -> void
    def variant(name, **options)
      merged = @variant_defaults.merge(options) { |_, shared, own| [shared, own].all?(Hash) ? shared.merge(own) : own }
      add(@variants, [Variant.new(name, merged)])
    end

    #: (untyped, **untyped) ?{ () -> void } -> void
    def benchmark(name, **options)
      if block_given?
        raise Error, "benchmark #{name.inspect}: give `code:` as a String, not a block; it runs in other processes"
      end

      add(@benchmarks, Benchmarks::Code.expand(name, options))
    end

    #: (untyped, ?untyped, **untyped) -> void
    def command(name, command = name, **options)
      add(@benchmarks, Benchmarks::Command.expand(name, { run: command }.merge(options)))
    end

    #: (untyped, ?untyped, **untyped) -> void
    def server(name, command = nil, **options)
      add(@benchmarks, Benchmarks::Server.expand(name, { run: command }.merge(options)))
    end

    # Measures, appending each round to the file `to` as it ends. Without `to`, the file waits in the cache for
    # Result#save. `resume: true` goes on with an interrupted `to`.
    #: (?to: untyped, ?resume: bool, ?overwrite: bool, ?progress: untyped, **untyped) -> Result
    def run(to: nil, resume: false, overwrite: false, progress: Progress.for_here, **settings)
      Runner.new(self, settings, progress).run(to&.to_s, resume: resume, overwrite: overwrite)
    end

    # Samples one benchmark, by default the first, under each variant.
    #: (?String?, ?seconds: untyped, ?to: untyped, ?progress: untyped) -> Profile
    def profile(benchmark = nil, seconds: 2, to: nil, progress: Progress.for_here)
      Profile.new(Profiling::Profiler.new(self, benchmark, seconds, progress || Progress.new).document, to&.to_s)
    end

    #: () -> void
    def validate
      raise Error, "study #{name.inspect} has no variant; add one with `s.variant`" if variants.empty?
      raise Error, "study #{name.inspect} has no benchmark; add one with `s.benchmark`" if benchmarks.empty?

      benchmarks.each { |benchmark| benchmark.validate(variants) }
    end

    #: () -> Hash[Symbol, untyped]
    def to_h = { name: name, variants: variants.map(&:to_h), benchmarks: benchmarks.map(&:to_h) }

    #: () -> String
    def inspect
      "Study #{name.inspect}\n  variants:   #{variants.map(&:name).join(", ")}\n  " \
        "benchmarks: #{benchmarks.map(&:name).join(", ")}"
    end

    private

    #: (Array[untyped], Array[untyped]) -> void
    def add(list, items)
      items.each do |item|
        raise Error, "#{item} is defined twice; give each its own name" if list.any? { |old| old.name == item.name }

        list << item
      end
    end
  end
end
