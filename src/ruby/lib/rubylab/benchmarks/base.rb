# frozen_string_literal: true

require_relative "../options"
require_relative "../source"

module Rubylab
  # What a study can measure, as definitions only. Each kind names the meter that measures it.
  module Benchmarks
    # What the kinds share: a name, parameters, and options that may differ by variant.
    class Base
      # Parameters become locals, and columns beside the frame's own.
      RESERVED = %w[benchmark variant round seed metric unit value better pair host source family warning invalid
                    phase at calls client result].freeze #: Array[String]

      attr_reader :name #: String
      attr_reader :params #: Hash[String, untyped]

      # One benchmark for each combination of `params:`.
      #: (untyped, Hash[Symbol, untyped]) -> Array[untyped]
      def self.expand(name, options)
        grid = options[:params] || {}
        raise Error, "#{name.inspect}: `params:` takes a Hash, such as { size: [10, 100] }" unless grid.is_a?(Hash)

        lists = grid.map { |key, values| Array(values).map { |value| [key.to_s, value] } }
        raise Error, "#{name.inspect}: a parameter has no values" if lists.any?(&:empty?)

        [nil].product(*lists).map { |_, *pairs| new(name, options.except(:params), pairs.to_h) }
      end

      #: (untyped, Hash[Symbol, untyped], Hash[String, untyped]) -> void
      def initialize(name, options, params)
        @family = Options.label("benchmark", name)
        @params = params
        @name = params.empty? ? @family : "#{@family} (#{params.map { |pair| pair.join("=") }.join(", ")})"
        @options = Options.check(to_s, options, option_types) #: Hash[Symbol, untyped]
        params.each { |key, value| validate_param(key, value) }
      end

      #: () -> String
      def to_s = "benchmark #{name.inspect}"

      #: () -> Hash[Symbol, untyped]
      def to_h = { kind: kind, name: name, family: @family, params: params, options: Base.plain(@options) }

      # A Regexp has no JSON form of its own.
      #: (untyped) -> untyped
      def self.plain(value)
        case value
        when Regexp then { regexp: value.to_s }
        when Hash then value.transform_values { |item| plain(item) }
        else value
        end
      end

      #: () -> String
      def kind = self.class.name.to_s.split("::").last.to_s.downcase

      #: () -> untyped
      def default_budget = 10

      #: (Array[Variant]) -> Array[Variant]
      def takers(variants) = variants

      # Whether different return values void the comparison, or only earn a warning.
      #: () -> bool
      def strict? = true

      # Whatever this benchmark runs for the variant, to tell two variants that are the same.
      #: (Variant) -> untyped
      def work_for(variant) = for_variant(:run, variant)

      # How a program outside a worker learns its seed and parameters.
      #: (Integer) -> Hash[String, untyped]
      def variables(seed) = { "seed" => seed, **params }.transform_keys { |key| "RUBYLAB_#{key.upcase}" }

      #: (Array[Variant]) -> void
      def validate(variants)
        if (variant = variants.find(&:setup)) && @options.key?(:run)
          raise Error, "#{variant} has a `setup:`, which #{self} cannot run; use `flags: [\"-r./file.rb\"]`"
        end

        names = variants.map(&:name)
        @options.slice(:code, :run).each do |key, value|
          next if !value.is_a?(Hash) || value.keys.map(&:to_s).sort == names.sort

          raise Error, "#{self}: `#{key}:` names #{value.keys.inspect}, but the variants are #{names.inspect}"
        end
      end

      private

      #: () -> Hash[Symbol, Array[untyped]]
      def option_types = {}

      #: (Symbol, Variant) -> untyped
      def for_variant(key, variant)
        value = @options[key]
        value.is_a?(Hash) ? value.transform_keys(&:to_s).fetch(variant.name) : value
      end

      #: (String, untyped) -> void
      def validate_param(key, value)
        if RESERVED.include?(key) || !key.match?(/\A[a-z_]\w*\z/)
          raise Error, "#{self}: a parameter cannot be called `#{key}`; use a local variable's name that is not " \
                       "one of #{RESERVED.join(", ")}"
        end
        return if [Integer, Float, String, TrueClass, FalseClass].include?(value.class)

        raise Error, "#{self}: parameter `#{key}` takes numbers, strings, true or false, not #{value.inspect}"
      end
    end
  end
end
