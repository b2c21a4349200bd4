# frozen_string_literal: true

module Rubylab
  # Waits for several child processes at once.
  module Together
    # As `map`, with `width` items at a time, each in a thread.
    #: (Array[untyped], Integer) { (untyped) -> untyped } -> Array[untyped]
    def self.map(items, width, &) = items.each_slice(width).flat_map { |batch| at_once(batch, &) }

    #: (Array[untyped]) { (untyped) -> untyped } -> Array[untyped]
    def self.at_once(items)
      threads = items.map do |item|
        Thread.new do
          Thread.current.report_on_exception = false
          yield item
        end
      end
      threads.map(&:value)
    ensure
      # After an interrupt or a failure, so that each thread's own `ensure` stops its process.
      threads&.each(&:kill)&.each { |thread| thread.join if thread.alive? }
    end
    private_class_method :at_once
  end
end
