# frozen_string_literal: true

require "json"
require_relative "notebook/analysis"

module Rubylab
  # What `result.why` gives. It shows its findings first, and the evidence after them.
  class Explanation
    # @rbs @to_h: json_object?

    # The rounds with the evidence added. Save it, or make a report of it, as of any other.
    attr_reader :result #: Result

    #: (Result) -> void
    def initialize(result)
      @result = result
    end

    #: () -> String
    def path = result.path

    # Sentences, the most important first. Empty where nothing stands out.
    #: () -> Array[String]
    def findings = to_h.fetch(:findings)

    # Rows of benchmark, variant, file, line, class, objects and bytes, per call.
    #: () -> Array[json_object]
    def allocations = to_h.fetch(:allocations)

    # What `rubylab why --format json` prints, with Symbol keys.
    #: () -> json_object
    def to_h = @to_h ||= JSON.parse(Notebook::Analysis.call("why", path:, form: "json"), symbolize_names: true)

    #: () -> String
    def to_s = Notebook::Analysis.text("why", path:, form: "table")
    alias inspect to_s

    #: () -> String
    def to_html = Notebook::Analysis.html("why", path:, form: "html")
  end
end
