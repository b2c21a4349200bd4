# frozen_string_literal: true

require "digest"
require_relative "../../support/value"

module Rubylab
  module Run
    module Records
      # What is kept of a pilot: fingerprints in place of its input and output, its figures, and its proof.
      class Check < Support::Value
        attr_reader :benchmark, :variant, :input #: String
        attr_reader :output #: String?
        attr_reader :seed #: Integer
        attr_reader :figures #: Support::Value?
        attr_reader :proof #: Proof?
        attr_reader :reach #: Reach?

        #: (String) -> String
        def self.fingerprint(text) = Digest::SHA256.hexdigest(text)[0, 16].to_s

        #: (Meters::Pilot, benchmark: String, seed: Integer) -> void
        def initialize(pilot, benchmark:, seed:)
          super(benchmark:, variant: pilot.variant, seed:, input: Check.fingerprint(pilot.input),
                output: pilot.output&.then { |text| Check.fingerprint(text) }, figures: pilot.figures,
                proof: pilot.proof, reach: pilot.reach)
        end

        #: () -> json_object
        def to_h
          record = { type: "check", benchmark:, variant:, seed: seed.to_s, input:, output: } #: json_object
          [figures, proof, reach].compact.reduce(record) { |merged, part| merged.merge(part.to_h) }
        end
      end
    end
  end
end
