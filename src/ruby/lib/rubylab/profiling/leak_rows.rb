# frozen_string_literal: true

require_relative "../text"
require_relative "debug_info"

module Rubylab
  module Profiling
    # Turns what some processes found of their leftovers into the rows of a result. All figures are per call.
    class LeakRows
      # @rbs @places: Places

      MAX_ROWS = 20
      # Its table of the traced objects is our own doing.
      TRACER = "objspace"

      #: (Places) -> void
      def initialize(places)
        @places = places
      end

      # So many calls were `traced`, and so many `later` ones followed.
      #: (Array[Worker::leftovers], Integer, Integer) -> Array[json_object]
      def of(found, traced, later)
        of_ruby = rows(found.flat_map { |each| each[:objects] }, traced, "objects") +
                  rows(found.flat_map { |each| each[:containers] }, traced + later, "growth")
        of_c = of_malloc(found.flat_map { |each| each[:blocks] }, traced)
        [of_ruby, of_c].flat_map { |own| own.max_by(MAX_ROWS) { |each| each[:bytes] } }
      end

      private

      # A server's workers each have their share of one line.
      #: (Array[Worker::leftover], Integer, String) -> Array[json_object]
      def rows(found, calls, kind)
        found.group_by { |each| [each[:file], each[:line], each[:class], each[:holder]] }.values.map do |shares|
          first = shares.fetch(0)
          holder = first[:holder]&.then { |name| Text.utf8(name) }
          { **@places.record(first[:file], first[:line]), kind:, class: Text.utf8(first[:class]), holder:,
                                                          objects: shares.sum { |each| each[:objects] }.fdiv(calls),
                                                          bytes: shares.sum { |each| each[:bytes] }.fdiv(calls) }
        end
      end

      #: (Array[Worker::held_block], Integer) -> Array[json_object]
      def of_malloc(blocks, calls)
        by_call = blocks.reject { |library, _, _| File.basename(library, ".*") == TRACER }
                        .group_by { |library, offset, _| [library, "0x#{offset.to_s(16)}"] }
        by_call.max_by(MAX_ROWS) { |_, own| own.sum(&:last) }.map do |(library, address), own|
          frame = DebugInfo.look_up(library.to_s, [address.to_s])[address.to_s]&.first
          place = frame ? @places.record(frame[:file], frame[:line]) : @places.record(library.to_s, 0)
          { **place, kind: "malloc", class: "malloc", objects: 0, bytes: own.sum(&:last).fdiv(calls), holder: nil }
        end
      end
    end
  end
end
