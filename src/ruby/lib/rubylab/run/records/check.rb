# frozen_string_literal: true

require "digest"
require_relative "../../support/value"

module Rubylab
  module Run
    module Records
      # What is kept of a pilot: fingerprints in place of its input and output, its figures, and its proof.
      class Check < Support::Value
        # @rbs @details: Array[Support::Value]

        attr_reader :benchmark, :variant, :input #: String
        attr_reader :output #: String?
        attr_reader :seed #: Integer
        attr_reader :proof #: Proof?
        attr_reader :reach #: Reach?

        #: (String) -> String
        def self.fingerprint(text) = Digest::SHA256.hexdigest(text)[0, 16].to_s

        #: (Meters::Pilot, benchmark: String, seed: Integer) -> void
        def initialize(pilot, benchmark:, seed:)
          super()
          @benchmark = benchmark
          @variant = pilot.variant
          @seed = seed
          @input = Check.fingerprint(pilot.input)
          @output = pilot.output&.then { |text| Check.fingerprint(text) }
          @proof = pilot.proof
          @reach = pilot.reach
          @details = [pilot.figures, pilot.proof, pilot.reach].compact
          freeze
        end

        #: () -> json_object
        def to_h
          record = { type: "check", benchmark:, variant:, seed: seed.to_s, input:, output: } #: json_object
          @details.reduce(record) { |merged, part| merged.merge(part.to_h) }
        end
      end
    end
  end
end
