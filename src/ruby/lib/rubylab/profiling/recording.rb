# frozen_string_literal: true

require_relative "../support/value"
require_relative "samples"

module Rubylab
  module Profiling
    # One profiler's samples of one variant.
    class Recording < Support::Value
      attr_reader :variant #: String
      # "ruby" or "native".
      attr_reader :frames #: String
      attr_reader :samples #: Samples
      # The time of one call, measured without a profiler. For native frames it is the part spent outside the kernel.
      attr_reader :call_ns #: Float
      # The digests of the variant's checkouts, by which a report tells which step of a series was profiled.
      attr_reader :contents #: Array[String]
      attr_reader :lines, :sites #: Array[json_object]
      # What each process had of the stacks and the sites, where there were several.
      attr_reader :processes #: Array[json_object]?

      # `parts` are the samples of each process.
      #: (Toolchain::Launch, frames: String, parts: Array[Samples], call_ns: Float, places: Places) -> void
      def initialize(launch, frames:, parts:, call_ns:, places:)
        samples = Samples.pooled(parts)
        processes = parts.map { |part| samples.counts_of(part) } if parts.size > 1
        super(variant: launch.name, contents: launch.checkouts.map { |checkout| checkout.revision.content }, frames:,
              samples:, call_ns:, lines: samples.listing(places), sites: samples.sites(places), processes:)
      end

      # All but the stacks.
      #: () -> json_object
      def to_h = { variant:, frames:, contents:, samples: samples.total, lines:, sites:, processes: }.compact
    end
  end
end
