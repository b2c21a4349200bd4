# frozen_string_literal: true

require_relative "side_check"

module Rubylab
  module Run
    # The pilots that have passed, for further runs with the same launches.
    class KnownPilots
      # @rbs @known: Hash[[Toolchain::Launch, Object], [Meters::Pilot, Toolchain::Footprint]]

      #: () -> void
      def initialize
        @known = {}
      end

      # The block runs a pilot of this `work`, unless one is known. The files that it used are checked each time, since
      # which of them differ depends on the other sides.
      #: (Toolchain::Launch, Object) { () -> Meters::Pilot } -> [Meters::Pilot, FileUse]
      def checked(launch, work, &)
        known = @known[[launch, work]]
        return [known.first, SideCheck.new(launch, known.last).tap(&:raise_faults).use] if known

        pilot, use = SideCheck.around(launch, &)
        @known[[launch, work]] = [pilot, use.footprint]
        [pilot, use]
      end

      #: (Array[Toolchain::Launch]) -> void
      def keep_only(launches) = @known.select! { |(launch, _), _| launches.include?(launch) }
    end
  end
end
