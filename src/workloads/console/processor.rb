# frozen_string_literal: true

module Console
  # An 8-bit processor with an accumulator, an index register and a zero flag.
  class Processor
    # @rbs @operations: Array[Symbol]
    # @rbs @operands: Array[Integer]
    # @rbs @memory: Array[Integer]
    # @rbs @counter: Integer
    # @rbs @accumulator: Integer
    # @rbs @index: Integer
    # @rbs @zero: bool

    # Where the tile map starts in memory.
    MAP = 16

    #: (Array[[Symbol, Integer]], Array[Integer]) -> void
    def initialize(program, memory)
      @operations = program.map(&:first)
      @operands = program.map(&:last)
      @memory = memory
      @counter = 0
      @accumulator = 0
      @index = 0
      @zero = false
    end

    #: (Integer) -> void
    def run(steps)
      step while (steps -= 1) >= 0
    end

    private

    #: () -> void
    def step # rubocop:disable Metrics -- one branch for each instruction
      operand = @operands[@counter]
      operation = @operations[@counter]
      @counter += 1
      case operation
      when :load then keep(@memory[operand])
      when :store then @memory[operand] = @accumulator
      when :add then keep(@accumulator + operand)
      when :add_cell then keep(@accumulator + @memory[operand])
      when :and then keep(@accumulator & operand)
      when :rotate then keep((@accumulator << 1) | (@accumulator >> 7))
      when :load_tile then keep(tile(operand))
      when :xor_tile then keep(@accumulator ^ tile(operand))
      when :store_tile then @memory[MAP + @index + operand] = @accumulator
      when :set_index then @index = operand
      when :next_index then @zero = (@index += 1) == operand
      when :jump then @counter = operand
      when :jump_if_zero then @counter = operand if @zero
      end
    end

    #: (Integer) -> Integer
    def tile(offset)
      @memory[MAP + @index + offset]
    end

    #: (Integer) -> void
    def keep(value)
      @accumulator = value & 0xFF
      @zero = @accumulator.zero?
    end
  end
end
