# frozen_string_literal: true

module Rubylab
  module Worker
    # Objects that a worker keeps from before its setup. How often the collector runs can turn on a few hundred live
    # objects, so a patch that only adds a constant would otherwise lose or win in the same way in every round.
    # All the workers of a round get the same ballast, and each round gets another.
    module Ballast
      # The sizes of the heap's slots, in bytes. Before Ruby 3.2 the longer Strings take their room from malloc.
      SLOT_BYTES = [40, 80, 160, 320, 640].freeze #: Array[Integer]
      # What a String needs of its slot for itself.
      HEADER_BYTES = 32

      # Of each size it makes up to `max_bytes`.
      #: (Integer, Integer) -> Array[Array[String]]
      def self.draw(seed, max_bytes)
        random = Random.new(seed)
        SLOT_BYTES.map do |bytes|
          Array.new(random.rand(max_bytes / bytes)) { "x" * (bytes - HEADER_BYTES) }
        end
      end
    end
  end
end
