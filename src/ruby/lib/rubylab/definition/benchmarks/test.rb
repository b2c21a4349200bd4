# frozen_string_literal: true

require_relative "base"

module Rubylab
  module Definition
    module Benchmarks
      # One test of a project's suite, which `rubylab tests` has picked to be measured.
      class Test < Base
        #: () -> String
        def kind = "test"

        private

        #: () -> Options::patterns
        def option_types = {}
      end
    end
  end
end
