# frozen_string_literal: true

require_relative "processor"
require_relative "screen"

module Console
  # The console with its one cartridge: a program that stirs the tile map and scrolls it.
  class Machine
    # @rbs @memory: Array[Integer]
    # @rbs @processor: Processor
    # @rbs @screen: Screen

    # Each line is an operation and its operand. Jumps name a line. Cells 0 and 1 hold the scroll and a running sum.
    PROGRAM = [
      [:load, 0], [:add, 1], [:store, 0], [:set_index, 0],
      [:load_tile, 0], [:add_cell, 1], [:rotate, 0], [:xor_tile, 1], [:store, 1], [:and, 3], [:jump_if_zero, 15],
      [:load, 1], [:xor_tile, 32], [:store_tile, 0], [:jump, 18],
      [:load_tile, 33], [:add, 7], [:store_tile, 0],
      [:next_index, Screen::TILES], [:jump_if_zero, 0], [:jump, 4]
    ].freeze #: Array[[Symbol, Integer]]
    STEPS_PER_LINE = 300

    # Covers every pixel of every frame so far.
    attr_reader :checksum #: Integer

    #: (Integer) -> void
    def initialize(seed)
      random = Random.new(seed)
      @memory = Array.new(Processor::MAP + Screen::TILES + 64) { random.rand(256) }
      @processor = Processor.new(PROGRAM, @memory)
      @screen = Screen.new(@memory, Array.new(256 * 8) { random.rand(65_536) })
      @checksum = 0
    end

    # As on a real console, the processor runs a little between each line and the next.
    #: () -> void
    def frame
      Screen::HEIGHT.times do |row|
        @processor.run(STEPS_PER_LINE)
        @screen.draw_line(row).each { |pixel| @checksum = ((@checksum * 31) + pixel) % 65_521 }
      end
    end
  end
end
