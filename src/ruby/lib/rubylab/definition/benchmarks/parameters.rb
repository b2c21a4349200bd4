# frozen_string_literal: true

require_relative "../../capture/mentions"
require_relative "../../errors"

module Rubylab
  module Definition
    module Benchmarks
      # A benchmark's `params:`. Each becomes a local of its code, and a column of the frame that Python loads.
      module Parameters
        # The frame's own columns (rubylab/schema.py), and the locals that the code already has. A test holds
        # this list against that schema. A parameter called `revision`, `ruby` or `jit` takes that column's place.
        RESERVED = %w[benchmark variant round seed metric unit value family better pair host source floor warning
                      invalid at notes_json variant_order metric_order planned_looks late_factor long_factor old_factor
                      quarter1_factor quarter2_factor quarter3_factor quarter4_factor last_peak_factor
                      quick_factor slow_factor phase calls client result].freeze #: Array[String]
        VALUE_CLASSES = [Integer, Float, String, TrueClass, FalseClass].freeze #: Array[Class]

        # Every combination of the values in `grid`. Without parameters there is one, and it is empty.
        #: (String, Object) -> Array[params]
        def self.combinations(owner, grid)
          raise Error, "#{owner}: `params:` takes a Hash, such as { size: [10, 100] }" unless grid.is_a?(Hash)

          combinations = [{}] #: Array[params]
          grid.each do |key, given|
            values = Array(given)
            raise Error, "#{owner}: a parameter has no values" if values.empty?

            combinations = combinations.flat_map { |earlier| values.map { |value| earlier.merge(key.to_s => value) } }
          end
          combinations
        end

        # Whether the source reads the local before it gives it a value of its own. True where we cannot tell.
        #: (String, String) -> bool
        def self.read_in?(name, source)
          return true if source.match?(/\b(binding|eval)\b/) || !defined?(RubyVM::AbstractSyntaxTree)

          Capture::Mentions.new(source, [name.to_sym]).reads_first?(name.to_sym)
        rescue SyntaxError
          true
        end

        #: (String, params) -> void
        def self.validate(owner, params)
          params.each do |key, value|
            if RESERVED.include?(key) || !key.match?(/\A[a-z_]\w*\z/)
              raise Error, "#{owner}: a parameter cannot be called `#{key}`; use a local variable's name that is not " \
                           "one of #{RESERVED.join(", ")}"
            end
            next if VALUE_CLASSES.include?(value.class)

            raise Error, "#{owner}: parameter `#{key}` takes numbers, strings, true or false, not #{value.inspect}"
          end
        end
      end
    end
  end
end
