# frozen_string_literal: true

module Simulation
  # A clock for each core. Each lane is a Fiber, and the one that is furthest behind runs next.
  class Machine
    # A neighbour that is busy takes this share of a core, and slows what still runs by this factor.
    STOLEN_SHARE = 0.4
    CROWDING = 1.3
    SPELL_SECONDS = 0.15

    attr_reader :now

    def initialize(random, busy:)
      @now = 0.0
      @spells = Hash.new { |known, number| known[number] = busy && random.rand < 0.5 }
      @in_lane = false
    end

    def sleep(seconds)
      @in_lane ? Fiber.yield(@now + seconds) : @now += seconds
    end

    # Runs code that would take so long alone. Returns the nanoseconds that it had the core, and that it waited.
    def work(nanoseconds)
      return [nanoseconds, 0.0].tap { sleep(nanoseconds / 1e9) } unless @spells[(now / SPELL_SECONDS).floor]

      own = nanoseconds * CROWDING
      stolen = own * STOLEN_SHARE / (1 - STOLEN_SHARE)
      sleep((own + stolen) / 1e9)
      [own, stolen]
    end

    # Yields each lane's number, as if they ran at once.
    def in_lanes(count)
      @in_lane = true
      waiting = Array.new(count) { |lane| [Fiber.new { yield(lane).then { nil } }, now] }.to_h
      until waiting.empty?
        fiber, @now = waiting.min_by(&:last)
        waiting[fiber] = fiber.resume
        waiting.compact!
      end
    ensure
      @in_lane = false
    end
  end
end
