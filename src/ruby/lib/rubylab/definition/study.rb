# frozen_string_literal: true

require_relative "../errors"
require_relative "benchmarks/blocks"
require_relative "benchmarks/code"
require_relative "benchmarks/command"
require_relative "benchmarks/in_worker"
require_relative "benchmarks/scale"
require_relative "benchmarks/server"
require_relative "options"
require_relative "settings"
require_relative "variant"

module Rubylab
  # What a study is. Nothing here knows how one is run.
  module Definition
    # Variants crossed with benchmarks. The first variant is the baseline.
    class Study
      attr_reader :name #: String
      attr_reader :variants #: Array[Variant]
      attr_reader :benchmarks #: Array[Benchmarks::Base]
      attr_reader :settings #: options
      attr_reader :variant_defaults #: options
      # The real path of the file that holds it, or of its script. It has none in a notebook.
      attr_accessor :file #: String?
      # Those that its file loaded or read, where a command has loaded that file.
      attr_accessor :files_used #: Array[String]?

      # For variants that are started without a benchmark.
      #: (Array[Variant]) -> Study
      def self.of(variants) = new("variants").tap { |study| study.variants.concat(variants) }

      # Variant options among the settings, such as `bundle:` or `flags:`, are defaults for every variant.
      #: (Object, **untyped) -> void
      def initialize(name, **settings)
        @name = Options.label("study", name)
        Options.check("study #{@name.inspect}", settings, Settings::TYPES.merge(Variant::TYPES))
        @variant_defaults = settings.slice(*Variant::TYPES.keys)
        @settings = Settings.new(settings.slice(*Settings::TYPES.keys)).to_h
        @variants = []
        @benchmarks = []
      end

      #: (Study) -> void
      def initialize_copy(original)
        super
        @variants = original.variants.dup
        @benchmarks = original.benchmarks.dup
      end

      #: (Object, **untyped) -> void
      def variant(name, **options)
        merged = @variant_defaults.merge(options) do |_, default, own|
          default.is_a?(Hash) && own.is_a?(Hash) ? default.merge(own) : own
        end
        variant = Variant.new(name, merged)
        refuse_duplicate(variant, variants)
        variants << variant
      end

      #: (Object, **untyped) ?{ () -> void } -> void
      def benchmark(name, **options, &block)
        raise Error, "benchmark #{name.inspect}: give a block or `code:`, not both" if block && options[:code]

        options[:code] = block if block
        kind = Benchmarks::Blocks.in?(options) ? Benchmarks::Blocks : Benchmarks::Code
        add_benchmarks(kind.expand(name, options))
      end

      #: (Object, ?Object, **untyped) -> void
      def command(name, command = name, **options)
        add_benchmarks(Benchmarks::Command.expand(name, { run: command, **options }))
      end

      #: (Object, ?Object?, **untyped) -> void
      def server(name, command = nil, **options)
        add_benchmarks(Benchmarks::Server.expand(name, { run: command, **options }))
      end

      # Without any `s.variant`, the keys of a `code:` Hash are the variants.
      #: () -> void
      def imply_variants
        benchmarks.flat_map(&:variant_names).uniq.each { |name| variant(name) } if variants.empty?
      end

      #: () -> void
      def validate
        imply_variants
        if variants.empty?
          raise Error, "study #{name.inspect} has no variant; use `s.variant` or a Hash for `code:`. In a file, " \
                       "the command's --against or a search gives it variants"
        end
        raise Error, "study #{name.inspect} has no benchmark; add one with `s.benchmark`" if benchmarks.empty?

        benchmarks.each { |benchmark| benchmark.validate(variants) }
      end

      # A benchmark with a scale goes by its family's name, and any one of its sizes by its full name.
      #: (String) -> void
      def keep_only(name)
        numbers = name.scan(/\d+/).map { |digits| Integer(digits.to_s, 10) }
        found = benchmarks.flat_map do |benchmark|
          next [benchmark] if benchmark.scale && benchmark.family == name

          sized = benchmark.open_scale ? numbers.uniq.map { |size| benchmark.at(size) } : [benchmark]
          sized.select { |each| each.name == name }
        end
        if found.empty?
          raise Error,
                "there is no benchmark #{name.inspect}; there are #{benchmarks.map(&:name).inspect}"
        end

        benchmarks.replace(found)
      end

      # What `--scale` does. It takes the place of a parameter's own values, and passes over code that does not read it.
      #: (Benchmarks::Scale) -> void
      def scale_over(scale)
        readers = benchmarks.select { |each| each.scalable? && !each.ignores?(scale.parameter, variants) }
        if readers.empty?
          raise Error, "--scale: no code reads `#{scale.parameter}`, so each size would time the same work. Use it " \
                       "as a local in the setup or the code of a study or a snippet"
        end

        benchmarks.map! { |benchmark| readers.include?(benchmark) ? benchmark.over(scale) : benchmark }
        benchmarks.uniq!(&:name)
      end

      # For work that takes long for each benchmark, or that must find the same ones in each of its runs.
      #: (String) -> void
      def refuse_open_scale(work)
        benchmark = benchmarks.find(&:open_scale) or return

        raise Error, "#{work} takes fixed sizes, and #{benchmark.family.inspect} has a scale. Name one size, as in " \
                     "`--benchmark '#{benchmark.name}'`"
      end

      #: () -> bool
      def scaled? = benchmarks.any?(&:scale)

      # Whether a round can be short, under these further settings: no process of it boots or counts for long.
      #: (options) -> bool
      def quick?(more)
        counts = Settings.new(settings.merge(more)).counts?
        benchmarks.all?(Benchmarks::InWorker) && variants.none?(&:app) && !counts
      end

      # The benchmark of Ruby code that has this name, or else the first.
      #: (String?) -> Benchmarks::InWorker
      def ruby_benchmark(name)
        usable = benchmarks.grep(Benchmarks::InWorker) #: Array[Benchmarks::InWorker]
        chosen = usable.find { |benchmark| name.nil? || benchmark.name == name }
        return chosen if chosen

        raise Error, "only Ruby code can be profiled, and no command or server" if usable.empty?

        raise Error, "there is no benchmark of Ruby code called #{name.inspect} to profile; " \
                     "there are #{usable.map(&:name).inspect}"
      end

      # All of its code, commands and arguments, in which the user may have named a file.
      #: () -> Array[String]
      def texts
        of_variants = variants.flat_map { |variant| [*variant.setup&.text, *variant.flags, *variant.env.values] }
        (of_variants + benchmarks.flat_map(&:texts) + ENV.values_at("RUBYLAB_PAYLOADS")).compact.uniq
      end

      #: () -> json_object
      def to_h = { name: name, variants: variants.map(&:to_h), benchmarks: benchmarks.map(&:to_h) }

      #: () -> String
      def inspect
        "Study #{name.inspect}\n  variants:   #{variants.map(&:name).join(", ")}\n  " \
          "benchmarks: #{benchmarks.map(&:name).join(", ")}"
      end

      private

      #: (Array[Benchmarks::Base]) -> void
      def add_benchmarks(added)
        added.each do |benchmark|
          refuse_duplicate(benchmark, benchmarks)
          benchmarks << benchmark
        end
      end

      #: (Variant | Benchmarks::Base, Array[Variant] | Array[Benchmarks::Base]) -> void
      def refuse_duplicate(item, earlier)
        return if earlier.none? { |other| other.name == item.name }

        raise Error, "#{item} is defined twice; give each its own name"
      end
    end
  end
end
