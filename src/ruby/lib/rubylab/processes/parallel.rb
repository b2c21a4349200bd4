# frozen_string_literal: true

module Rubylab
  module Processes
    # Waits for several child processes at once.
    module Parallel
      # As `map`, with `width` items at a time, each in a thread.
      #: [Item, Outcome] (Array[Item], Integer) { (Item) -> Outcome } -> Array[Outcome]
      def self.map(items, width, &) = items.each_slice(width).flat_map { |batch| in_threads(batch, &) }

      #: [Item, Outcome] (Array[Item]) { (Item) -> Outcome } -> Array[Outcome]
      def self.in_threads(items)
        threads = items.map do |item|
          Thread.new do
            Thread.current.report_on_exception = false
            yield item
          end
        end
        threads.map(&:value)
      ensure
        # After an interrupt or a failure, so that each thread's own `ensure` stops its process.
        threads&.each(&:kill)
        threads&.each { |thread| thread.join if thread.alive? }
      end
      private_class_method :in_threads
    end
  end
end
