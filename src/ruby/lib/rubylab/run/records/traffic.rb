# frozen_string_literal: true

require_relative "../../support/value"

module Rubylab
  module Run
    module Records
      # The requests that one server got in one round.
      class Traffic < Support::Value
        # Equally long columns, with one entry for each request. The first `warmup_requests` are not measured.
        attr_reader :requests #: Hash[Symbol, Array[Integer]]
        attr_reader :warmup_requests #: Integer
        attr_reader :fingerprint #: String
        attr_reader :load_seconds, :client_cpu_seconds #: Float
        attr_reader :rate, :server_cpu_seconds #: Float?
      end
    end
  end
end
