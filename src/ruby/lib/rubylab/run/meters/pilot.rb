# frozen_string_literal: true

require_relative "../../support/value"

module Rubylab
  module Run
    module Meters
      # What a meter found by starting one variant once.
      class Pilot < Support::Value
        attr_reader :launch #: Toolchain::Launch
        # Nil for a command that starts no Ruby.
        attr_reader :proof #: Records::Proof?
        # The work and its outcome as text, for comparing variants. An empty input and a nil output are unknown.
        attr_reader :input #: String
        attr_reader :output #: String?
        # The elements and bytes in its input.
        attr_reader :input_size #: Integer
        # Rough costs, in a class of the meter's own.
        attr_reader :figures #: Support::Value?
        attr_reader :warnings #: Array[Notes::Note]
        # Nil until the files that it used have been checked.
        attr_reader :reach #: Records::Reach?

        #: (Toolchain::Launch, proof: Records::Proof?, ?input: String, ?output: String?, ?figures: Support::Value?,
        #   ?warnings: Array[Notes::Note], ?reach: Records::Reach?, ?input_size: Integer) -> void
        def initialize(launch, proof:, input: "", output: nil, figures: nil, warnings: [], reach: nil, input_size: 0)
          super()
          @input_size = input_size
          @reach = reach
          @launch = launch
          @proof = proof
          @input = launch.side.without_own_folders(input)
          @output = output && launch.side.without_own_folders(output)
          @figures = figures
          @warnings = [*proof&.warnings, *warnings]
          freeze
        end

        #: (Array[Notes::Note], ?reach: Records::Reach?) -> Pilot
        def with_warnings(more, reach: self.reach)
          all = warnings - proof&.warnings.to_a + more
          Pilot.new(launch, proof:, input:, output:, figures:, warnings: all, reach:, input_size:)
        end

        #: () -> String
        def variant = launch.name

        #: () -> String?
        def jit = proof&.jit
      end
    end
  end
end
