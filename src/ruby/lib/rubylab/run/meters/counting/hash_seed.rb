# frozen_string_literal: true

require_relative "../../../errors"
require_relative "../../../toolchain/preload"

module Rubylab
  module Run
    module Meters
      # Gives the variants of a round one hash seed. Each process draws its own otherwise, and its collisions then move
      # its count by more than the changes that a count is meant to show.
      class HashSeed
        # @rbs @library: Toolchain::Preload?

        SEEDS = 1 << 31 #: Integer

        # Without a compiler, the seeds stay random. That widens the interval, and makes no answer wrong.
        #: () -> void
        def initialize
          @library = Toolchain::Preload.new("hash_seed")
        rescue Error
          @library = nil
        end

        # The words that go before a command.
        #: (Toolchain::Launch, Integer) -> Array[String]
        def prefix(launch, seed)
          variables = @library&.variables(launch)
          variables ? Toolchain::Preload.prefix(variables.merge("RUBYLAB_HASH_SEED" => seed.to_s)) : []
        end
      end
    end
  end
end
