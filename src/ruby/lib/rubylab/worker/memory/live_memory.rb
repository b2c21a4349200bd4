# frozen_string_literal: true

module Rubylab
  module Worker
    # What this process holds: its objects' slots, and every block from malloc. ext/live_memory has the other methods.
    module LiveMemory
      # It names the library, which the runner has also preloaded.
      VARIABLE = "RUBYLAB_LIVE_MEMORY"
      # A process that has no handler for this one ignores it.
      SIGNAL = "URG"
      # An object with a finalizer, or one that a weak map holds, lets go of others only in a later collection.
      MAX_COLLECTIONS = 4

      # The bytes and the number of slots and blocks, once the garbage is gone.
      #: () -> [Integer, Integer]
      def self.read
        was_off = GC.enable
        reading = collected
        (MAX_COLLECTIONS - 1).times do
          earlier = reading
          reading = collected
          break if reading.last >= earlier.last
        end
        GC.disable if was_off
        reading
      end

      # Garbage alone makes Ruby add pages to its heap for a long time, so its record of each page is left out.
      #: () -> [Integer, Integer]
      def self.collected
        GC.start
        pages = GC.stat(:heap_allocated_pages)
        bytes, blocks, record_bytes = totals
        [bytes - (pages * record_bytes), blocks - pages]
      end

      #: () -> void
      def self.load_library
        require ENV.fetch(VARIABLE)
      end
    end
  end
end
