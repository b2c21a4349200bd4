# frozen_string_literal: true

require_relative "../../support/value"

module Rubylab
  module Run
    module Records
      # The live memory of the variants that seemed to leak while they were timed.
      class LeakCheck < Support::Value
        attr_reader :benchmark #: String
        attr_reader :processes #: Array[MemoryCurve]

        #: () -> json_object
        def to_h = { type: "leak_check", benchmark:, processes: processes.map(&:to_h) }
      end
    end
  end
end
