# frozen_string_literal: true

module Rubylab
  module Run
    # An interrupt that came after the result file was opened. Its message says how to go on.
    class Interrupted < Interrupt; end
  end
end
