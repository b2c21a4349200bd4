# frozen_string_literal: true

require_relative "../definition/study"
require_relative "launch"
require_relative "parents"
require_relative "scratch"
require_relative "sides/differences"
require_relative "sides/side"
require_relative "unusable"

module Rubylab
  module Toolchain
    # Makes variants ready to start, and removes their copies afterwards. It can keep the latest ones for another run
    # of the same study.
    class Launches
      # @rbs @parents: Parents
      # @rbs @keep: Integer
      # @rbs @kept: Hash[Definition::Variant, Launch]
      # @rbs @scratches: Array[Scratch]

      #: (?keep: Integer) -> void
      def initialize(keep: 0)
        @keep = keep
        @kept = {}
        @scratches = []
        @parents = Parents.new
      end

      # The launches work for the length of the block. The `study` says what the benchmark is, and may have more
      # variants than these.
      #: [Outcome] (Array[Definition::Variant], Support::Progress, ?study: Definition::Study) { (Array[Launch]) -> Outcome } -> Outcome
      def open(variants, progress, study: Definition::Study.of(variants))
        sides = sides_of(variants, study, progress)
        yield(sides.map { |side| launch_of(side, sides, study, progress) })
      ensure
        remove_all_but(@keep)
      end

      #: () -> Array[Launch]
      def kept = @kept.values

      #: () -> void
      def close = remove_all_but(0)

      private

      # A launch chose its gems by what the other sides lock, so among sides that lock otherwise it is made anew.
      #: (Array[Definition::Variant], Definition::Study, Support::Progress, ?Hash[Definition::Variant, Side]) -> Array[Side]
      def sides_of(variants, study, progress, copied = {})
        (variants - @kept.keys - copied.keys).each { |variant| copied[variant] = copy(variant, study, progress) }
        sides = variants.map { |variant| @kept[variant]&.side || copied.fetch(variant) }
        locked = Differences.locked_gems(sides)
        outdated = @kept.reject! { |variant, launch| variants.include?(variant) && launch.locked_gems != locked }
        outdated ? sides_of(variants, study, progress, copied) : sides
      end

      #: (Definition::Variant, Definition::Study, Support::Progress) -> Side
      def copy(variant, study, progress)
        @scratches << Scratch.new
        Unusable.about(variant) { Side.new(variant, study, @scratches.fetch(-1), progress) }
      end

      # It is put last, so that the first in the Hash is the one that has been idle longest.
      #: (Side, Array[Side], Definition::Study, Support::Progress) -> Launch
      def launch_of(side, sides, study, progress)
        launch = @kept.delete(side.variant)
        launch&.stand_among(sides)
        launch ||= Unusable.about(side.variant) { Launch.new(side, sides, study, @parents, progress) }
        @kept[side.variant] = launch
      end

      #: (Integer) -> void
      def remove_all_but(count)
        @parents.close
        @kept = @kept.to_a.last(count).to_h
        needed = kept.map { |launch| launch.side.scratch }
        (@scratches - needed).each(&:remove)
        @scratches = needed
      end
    end
  end
end
