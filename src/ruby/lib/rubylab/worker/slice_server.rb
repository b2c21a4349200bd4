# frozen_string_literal: true

require_relative "stopwatch"

module Rubylab
  module Worker
    # Times one slice for each order, until an order for no calls. Orders and readings are bytes in two buffers that
    # are used again and again: even one long-lived allocation of ours could change when malloc gives memory back.
    class SliceServer
      # @rbs @requests: IO
      # @rbs @replies: IO
      # @rbs @stopwatch: Stopwatch
      # @rbs @order: String
      # @rbs @reply: String

      # An order is two 32-bit numbers, the calls of the lead-in and of the slice.
      ORDER_BYTES = 8
      # A reply is this mark, which no Marshal stream begins with, and then each field plus one, or zero for nil.
      MARK = ".".ord #: Integer
      FIELD_BYTES = 8
      READING_BYTES = Stopwatch::FIELDS.size * FIELD_BYTES #: Integer

      #: (IO, IO, Stopwatch) -> void
      def initialize(requests, replies, stopwatch)
        @requests = requests
        @replies = replies
        @stopwatch = stopwatch
        @order = String.new
        @reply = [MARK].pack("C") * (1 + READING_BYTES)
      end

      #: (call_loop) -> void
      def serve(work)
        while @requests.read(ORDER_BYTES, @order) && (calls = number(4)).positive?
          @stopwatch.slice(work, number(0), calls)
          write_reading
        end
      end

      private

      #: (Integer) -> Integer
      def number(at)
        (@order.getbyte(at).to_i << 24) | (@order.getbyte(at + 1).to_i << 16) | (@order.getbyte(at + 2).to_i << 8) |
          @order.getbyte(at + 3).to_i
      end

      #: () -> void
      def write_reading
        at = 0
        while at < READING_BYTES
          field = (@stopwatch.reading[at / FIELD_BYTES] || -1) + 1
          @reply.setbyte(1 + at, (field >> (8 * (at % FIELD_BYTES))) & 0xFF)
          at += 1
        end
        @replies.syswrite(@reply)
      end
    end
  end
end
