# frozen_string_literal: true

module Rubylab
  module Processes
    # Waits for several child processes at once.
    module Parallel
      # As `map`, in `width` threads, each of which takes the next item when it is free.
      #: [Item, Outcome] (Array[Item], Integer) { (Item) -> Outcome } -> Array[Outcome]
      def self.map(items, width)
        waiting = Thread::Queue.new
        items.each_index { |index| waiting << index }
        waiting.close
        outcomes = [] #: Array[untyped]
        threads = Array.new([width, items.size].min) do
          Thread.new do
            Thread.current.report_on_exception = false
            while (index = waiting.pop)
              outcomes[index] = yield items.fetch(index)
            end
          end
        end
        threads.each(&:join)
        outcomes
      ensure
        # After an interrupt or a failure, so that each thread's own `ensure` stops its process.
        threads&.each(&:kill)
        threads&.each { |thread| thread.join if thread.alive? }
      end
    end
  end
end
