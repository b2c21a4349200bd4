# frozen_string_literal: true

require "pathname"
require_relative "findings"
require_relative "notebook/analysis"
require_relative "notebook/progress_bar"

module Rubylab
  # What `Rubylab.tests` gives. A notebook shows the tests that changed, with their causes and a figure of them all.
  class Suite < Findings
    #: (path?, options) -> Suite
    def self.of(result, options)
      given = options.transform_values { |value| value.is_a?(Pathname) ? value.to_s : value }
      found = Notebook::Analysis.call_showing(Notebook::ProgressBar.for_here, "suite", result: result&.to_s,
                                                                                       options: given)
      new("tests", found.fetch(:answer), found.fetch(:state))
    end

    # A row for each test that was measured in rounds, with those that got slower first.
    #: () -> Array[json_object]
    def comparisons = to_h.fetch(:comparisons)

    # Each has a `sentence`, and the names of its `tests`.
    #: () -> Array[json_object]
    def causes = to_h.fetch(:causes)
  end
end
