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

        DEFAULTS = { input_size: 0, figures: nil, reach: nil }.freeze #: Hash[Symbol, untyped]

        #: (Toolchain::Launch, proof: Records::Proof?, ?input: String, ?output: String?, ?warnings: Array[Notes::Note], **untyped) -> void
        def initialize(launch, proof:, input: "", output: nil, warnings: [], **others)
          side = launch.side
          super(launch:, proof:, input: side.without_own_folders(input),
                output: output && side.without_own_folders(output), warnings: [*proof&.warnings, *warnings], **others)
        end

        #: (Array[Notes::Note], **untyped) -> Pilot
        def with_warnings(more, **changes) = with(warnings: warnings + more, **changes)

        #: () -> String
        def variant = launch.name

        # A variant has one copy of its files and its database, for one process at a time. An application may write on
        # a request that its pilot did not make.
        #: () -> bool
        def writes? = !launch.app.nil? || (reach&.writes || false)

        #: () -> String?
        def jit = proof&.jit
      end
    end
  end
end
