# frozen_string_literal: true

require_relative "../../errors"
require_relative "../../support/value"

module Rubylab
  module Definition
    module Benchmarks
      # A benchmark's `scale:`: a parameter, and the range within which a run chooses its values.
      class Scale < Support::Value
        # Each size costs a benchmark's rounds, and a curve needs several.
        FEWEST_SIZES = 7
        MOST_SIZES = 13
        ROUND_FACTORS = [1, 2, 5].freeze #: Array[Integer]
        # A round size that is closer to an end of the range than this factor adds nothing.
        MIN_STEP = 1.3
        MAX_SIZE = 10**12 #: Integer

        attr_reader :parameter #: String
        attr_reader :from, :to #: Integer

        # From `{ size: 10..100_000 }`, or from the flag's "size=10..100000".
        #: (String, untyped) -> Scale
        def self.parse(owner, given)
          name, range = given.is_a?(String) ? of_flag(given) : (given.first if given.is_a?(Hash) && given.size == 1)
          ends = range.is_a?(Range) ? [range.begin, range.end] : [] #: Array[untyped]
          unless ends.any? && ends.all?(Integer)
            example = given.is_a?(String) ? "size=10..100000" : "{ size: 10..100_000 }"
            raise Error, "#{owner} takes one name with a range of whole numbers, such as #{example}, " \
                         "not #{given.inspect}"
          end
          scale = new(parameter: name.to_s, from: range.begin, to: range.exclude_end? ? range.end - 1 : range.end)
          return scale if scale.from.between?(1, scale.to - 1) && scale.to <= MAX_SIZE

          raise Error, "#{owner} must rise from 1 or more to at most #{MAX_SIZE}, unlike #{range}"
        end

        #: (String) -> [String, Range[Integer]]?
        def self.of_flag(text)
          name, from, to = text.match(/\A(\w+)=(\d[\d_]*)\.\.(\d[\d_]*)\z/)&.captures
          [name, from.to_i..to.to_i] if name
        end
        private_class_method :of_flag

        # Both ends, and round numbers between them, about twice as large each time.
        #: () -> Array[Integer]
        def steps
          round = (0...to.to_s.size).flat_map { |zeros| ROUND_FACTORS.map { |factor| factor * Integer(10**zeros) } }
          sizes = [from, *round.select { |size| size.to_f.between?(from * MIN_STEP, to / MIN_STEP) }, to].uniq
          sizes.size < FEWEST_SIZES ? even_steps : sizes
        end

        # At most so many of the steps. The large end keeps all of its own, since the exponent comes from there.
        #: (?Integer) -> Array[Integer]
        def sizes(most = MOST_SIZES)
          small = steps
          large = small.pop(most / 3)
          room = [most - large.size, small.size].min
          (0...room).map { |number| small.fetch(number * small.size / room) } + large
        end

        private

        #: () -> Array[Integer]
        def even_steps
          factor = Math.log(to.fdiv(from)) / (FEWEST_SIZES - 1)
          (0...FEWEST_SIZES).map { |number| (from * Math.exp(factor * number)).round }.uniq
        end
      end
    end
  end
end
