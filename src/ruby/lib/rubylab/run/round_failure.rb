# frozen_string_literal: true

require_relative "../processes/variant_failure"

module Rubylab
  module Run
    # A server failed one request. The round is left out for every variant, and counted.
    class RoundFailure < Processes::VariantFailure; end
  end
end
