# frozen_string_literal: true

require_relative "../../notebook/drawn"
require_relative "../../notebook/svg"
require_relative "../boxing"

module Rubylab
  module Lesson
    # The pages of one size pool, and which of their slots were live, read from an `ObjectSpace.dump_all` file.
    class Heap
      # @rbs @slot_size: Integer
      # @rbs @page_size: Integer
      # @rbs @pages: Array[Array[Integer]]

      include Notebook::Drawn

      WIDTH = 800
      SMALLEST_SLOT = 40

      # Takes the addresses of live objects that all lie in slots of one size.
      #: (Array[Integer], Integer) -> void
      def initialize(addresses, slot_size)
        @slot_size = slot_size
        @page_size = Heap.page_size
        @pages = addresses.sort.group_by { |address| address / @page_size }.values
      end

      #: (String, slot_size: Integer) -> Heap
      def self.from_dump(path, slot_size:)
        lines = File.foreach(path, mode: "rb").select { |line| line.include?("\"slot_size\":#{slot_size},") }
        new(lines.filter_map { |line| line[/"address":"(0x\h+)"/, 1]&.hex }, slot_size)
      end

      #: () -> Integer
      def self.page_size = Object.const_get("GC::INTERNAL_CONSTANTS").fetch(:HEAP_PAGE_SIZE)

      # New objects that lie on just so many pages, for an exercise to count.
      #: (Integer) -> Array[Object]
      def self.objects_on(pages)
        by_page = Array.new(pages * page_size / SMALLEST_SLOT) { Object.new }.group_by { Boxing.word(_1) / page_size }
        by_page.values.max_by(pages, &:size).flatten
      end

      #: () -> Integer
      def pages = @pages.size

      #: () -> Integer
      def live = @pages.sum(&:size)

      # The share of these pages' slots that hold nothing.
      #: () -> Float
      def fragmentation = 1 - live.fdiv(pages * (@page_size / @slot_size))

      #: () -> String
      def inspect
        "#{live} live slots of #{@slot_size} bytes on #{pages} pages; " \
          "#{(fragmentation * 100).round}% of the slots are unused"
      end

      #: () -> String
      def to_svg
        svg = Notebook::Svg.new(WIDTH + 16, 48 + (pages * 7), inspect)
        svg.text(8, 16, inspect)
        svg.key(8, 23, { "live" => "#0072b2", "unused" => Notebook::Svg::GREY, "each row is one page" => "none" })
        @pages.each_with_index do |addresses, row|
          svg.box([8, 42 + (row * 7), WIDTH, 6], Notebook::Svg::GREY)
          addresses.slice_when { |before, after| after - before > @slot_size }.each do |run|
            svg.box([8 + scale(run.fetch(0) % @page_size), 42 + (row * 7), scale(run.size * @slot_size), 6], "#0072b2")
          end
        end
        svg.to_svg
      end

      private

      #: (Integer) -> Float
      def scale(bytes) = (bytes * WIDTH).fdiv(@page_size)
    end
  end
end
