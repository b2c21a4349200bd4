# frozen_string_literal: true

require_relative "processor"

module Console
  # Draws a scrolling map of tiles. A tile is 8 by 8 pixels of two bits each.
  class Screen
    # @rbs @memory: Array[Integer]
    # @rbs @patterns: Array[Integer]
    # @rbs @line: Array[Integer]

    WIDTH = 256
    HEIGHT = 120
    TILES = (WIDTH / 8) * (HEIGHT / 8) #: Integer
    PALETTE = [0x0F, 0x16, 0x27, 0x30].freeze #: Array[Integer]

    #: (Array[Integer], Array[Integer]) -> void
    def initialize(memory, patterns)
      @memory = memory
      @patterns = patterns
      @line = Array.new(WIDTH, 0)
    end

    #: (Integer) -> Array[Integer]
    def draw_line(row)
      scroll = @memory[0]
      WIDTH.times { |column| @line[column] = pixel((column + scroll) % WIDTH, row) }
      @line
    end

    private

    #: (Integer, Integer) -> Integer
    def pixel(column, row)
      tile = @memory[Processor::MAP + ((row >> 3) * (WIDTH / 8)) + (column >> 3)]
      PALETTE[(@patterns[(tile * 8) + (row & 7)] >> ((column & 7) * 2)) & 3]
    end
  end
end
