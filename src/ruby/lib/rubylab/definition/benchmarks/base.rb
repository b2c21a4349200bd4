# frozen_string_literal: true

require_relative "../../errors"
require_relative "../options"
require_relative "parameters"
require_relative "scale"

module Rubylab
  module Definition
    # What a study can measure, as definitions only. Run::Meters decides how each is measured.
    module Benchmarks
      # What the kinds share: a name, parameters, and options that may differ by variant.
      class Base
        # @rbs @options: options
        # @rbs @allows_other_values: bool?
        # @rbs @varied_parameters: Array[String]?
        # @rbs @has_size: bool?

        BY_VARIANT = %i[code before_each run].freeze #: Array[Symbol]
        DEFAULT_BUDGET = 10.0
        # For each size of a `scale:`, which has a dozen or more.
        BUDGET_OF_A_SIZE = 1.5

        attr_reader :name #: String
        # Its name without its parameters.
        attr_reader :family #: String
        attr_reader :params #: params
        # Nil unless a run chooses the values of one parameter.
        attr_reader :scale #: Scale?

        # One benchmark for each combination of `params:`. With a `scale:`, each stands for all of its sizes.
        #: (Object, options) -> Array[Base]
        def self.expand(name, options)
          grid = options[:params] || {}
          combinations = Parameters.combinations(name.inspect, grid)
          varied = combinations.fetch(0).keys.select { |key| combinations.uniq { |params| params[key] }.size > 1 }
          scale = options[:scale] && Scale.parse("benchmark #{name.inspect}: `scale:`", options[:scale])
          if scale && combinations.fetch(0).key?(scale.parameter)
            raise Error, "benchmark #{name.inspect} has `#{scale.parameter}` in both `params:` and `scale:`; keep one"
          end

          combinations.map do |params|
            own = params.dup
            own[scale.parameter] = scale.from if scale
            benchmark = new(name, options.except(:params, :scale), own)
            benchmark.varied_parameters = varied
            scale ? benchmark.over(scale) : benchmark
          end
        end

        #: (Object, options, params) -> void
        def initialize(name, options, params)
          @family = Options.label("benchmark", name)
          take_params(params)
          @options = Options.check(to_s, options, option_types)
        end

        # Whether its kind can have a `scale:`.
        #: () -> bool
        def scalable? = false

        # A copy that stands for the sizes which a run will choose.
        #: (Scale) -> self
        def over(scale)
          raise Error, "#{self} is a #{kind}, and only Ruby code and commands take a scale" unless scalable?

          dup.tap { |copy| copy.place(scale, nil) }
        end

        # A copy with one size of its scale.
        #: (Integer, ?Scale?) -> self
        def at(size, scale = @scale)
          dup.tap { |copy| copy.place(scale || raise(ArgumentError, "#{self} has no scale"), size) }
        end

        # Its scale, for as long as the sizes have not been chosen.
        #: () -> Scale?
        def open_scale = (scale unless @has_size)

        #: () -> String
        def to_s = "benchmark #{name.inspect}"

        #: () -> json_object
        def to_h = { kind:, name:, family: @family, params:, scale: scale&.to_h, options: as_json(@options) }.compact

        # The word for this kind in a result file.
        #: () -> String
        def kind = raise(NotImplementedError)

        # Whatever this benchmark runs for the variant, to tell two variants that are the same.
        #: (Variant) -> Object
        def work_for(_variant) = raise(NotImplementedError)

        #: () -> Float
        def default_budget = scale ? BUDGET_OF_A_SIZE : DEFAULT_BUDGET

        # For code that is known to take longer than the default timeout allows.
        #: () -> Float
        def least_timeout = 0.0

        # What it is about, where that is not its time.
        #: () -> String?
        def main_metric = nil

        # Whether the variants' `bundle:` came with it, so that the user cannot be expected to have installed that.
        #: () -> bool
        def brings_bundle? = false

        # Those of the study's variants that run this benchmark.
        #: (Array[Variant]) -> Array[Variant]
        def participants(variants) = variants

        # Whether different return values void the comparison, or only earn a warning.
        #: () -> bool
        def strict? = true

        #: () -> bool
        def compares_values? = true

        # Whether each process makes one call of it.
        #: () -> bool
        def single? = false

        # For a history, in which a return value may change for good.
        #: () -> void
        def allow_other_values
          @allows_other_values = true
        end

        #: () -> bool
        def needs_equal_values? = strict? && !@allows_other_values

        # What is doubtful about it before anything has run.
        #: () -> Array[Notes::Note]
        def notes = []

        # The parameters in which it differs from another benchmark that is otherwise the same.
        #: () -> Array[String]
        def varied_parameters = @varied_parameters.to_a | [scale&.parameter].compact

        attr_writer :varied_parameters #: Array[String]?

        # Whether its source shows that no variant reads the parameter.
        #: (String, Array[Variant]) -> bool
        def ignores?(_parameter, _variants) = false

        # Called as a run begins, to take whatever it needs from this process.
        #: (Array[Variant], _ProjectCode) -> void
        def capture(_variants, _project) = nil

        # The Strings among its options and parameters.
        #: () -> Array[String]
        def texts = [*@options.values.map { _1.is_a?(Hash) ? _1.values : _1 }, *params.values].flatten.grep(String)

        # Whether all of its code and parameters stand in this text as they are, so that none of it was computed.
        #: (String) -> bool
        def spelled_out_in?(source)
          plain = source.delete("\\_")
          lines = (texts + params.values.map(&:to_s)).flat_map { |text| text.scrub.lines }
          lines.all? { |line| plain.include?(line.strip.delete("\\_")) }
        end

        # The keys of its options that differ by variant.
        #: () -> Array[String]
        def variant_names = @options.values_at(*BY_VARIANT).grep(Hash).flat_map(&:keys).map(&:to_s).uniq

        #: (Array[Variant]) -> void
        def validate(variants)
          names = variants.map(&:name)
          @options.slice(*BY_VARIANT).each do |key, value|
            next if !value.is_a?(Hash) || value.keys.map(&:to_s).sort == names.sort

            raise Error, "#{self}: `#{key}:` names #{value.keys.inspect}, but the variants are #{names.inspect}"
          end
          unread = varied_parameters.find { |parameter| ignores?(parameter, variants) }
          return unless unread

          raise Error, "benchmark #{@family.inspect}: no code reads the parameter `#{unread}`, so each of its values " \
                       "would time the same work. Use it as a local in `setup:` or `code:`"
        end

        protected

        #: (Scale, Integer?) -> void
        def place(scale, size)
          @scale = scale
          @has_size = !size.nil?
          take_params(params.merge(scale.parameter => size || scale.from))
        end

        private

        #: (params) -> void
        def take_params(params)
          @params = params
          settings = params.map { |key, value| "#{key}=#{value}" }
          @name = settings.empty? ? @family : "#{@family} (#{settings.join(", ")})"
          Parameters.validate(to_s, params)
        end

        #: () -> Options::patterns
        def option_types = raise(NotImplementedError)

        #: (Symbol, Variant, ?options) -> untyped
        def option_for(key, variant, options = @options)
          value = options[key]
          return value unless value.is_a?(Hash)

          value.transform_keys(&:to_s).fetch(variant.name) do
            raise Error, "#{self}: `#{key}:` names #{value.keys.inspect}, but not the variant #{variant.name.inspect}"
          end
        end

        # A Regexp has no JSON form of its own.
        #: (Object) -> Object
        def as_json(value)
          case value
          when Regexp then { regexp: value.to_s }
          when Hash then value.transform_values { |item| as_json(item) }
          else value
          end
        end
      end
    end
  end
end
