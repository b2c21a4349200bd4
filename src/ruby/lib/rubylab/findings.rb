# frozen_string_literal: true

require_relative "errors"
require_relative "notebook/analysis"
require_relative "notebook/display"
require_relative "notebook/figure"
require_relative "notebook/progress_bar"

module Rubylab
  # What `Rubylab.history` and `Rubylab.bisect` give. A notebook shows the answer with its figures.
  class Findings
    # @rbs @kind: String
    # @rbs @state: String
    # @rbs @views: Hash[String, String]

    # What the command prints with `--format json`, with Symbol keys.
    attr_reader :to_h #: json_object

    #: (String, Object, String?, options) -> Findings
    def self.search(kind, source, revisions, options)
      files = source.is_a?(Array) ? source : [source]
      unless files.all? { |file| file.is_a?(String) || file.is_a?(Pathname) }
        raise Error, "Rubylab.#{kind} takes the path of a file that defines the study, since a search that goes on " \
                     "must find it unchanged. Write it there with File.write"
      end

      arguments = { kind:, source: source.is_a?(Array) ? files.map(&:to_s) : source.to_s, revisions:, options: }
      found = Notebook::Analysis.call_showing(Notebook::ProgressBar.for_here, "search", **arguments)
      new(kind, found.fetch(:answer), found.fetch(:state))
    end

    # Only the Python package reads the `state`.
    #: (String, json_object, String) -> void
    def initialize(kind, answer, state)
      @kind = kind
      @to_h = answer
      @state = state
      @views = {}
    end

    # A row for each lasting change.
    #: () -> Array[json_object]
    def steps = to_h.fetch(:steps)

    # Of a bisection that found one: a commit's id, or a version.
    #: () -> String?
    def culprit = to_h[:culprit]

    # One benchmark, by default the first, over the revisions.
    #: (?String?, ?benchmark: String?) -> Notebook::Figure
    def plot(name = nil, benchmark: name)
      picture = Notebook::Analysis.call("search_figure", state: @state, benchmark:)
      Notebook::Figure.new(@kind, picture.unpack1("m").to_s)
    end

    # Writes .html or .md.
    #: (path, ?overwrite: bool) -> Notebook::Display
    def report(destination, overwrite: false)
      arguments = { state: @state, destination: destination.to_s, overwrite: }
      Notebook::Display.of(Notebook::Analysis.call("search_report", **arguments))
    end

    #: () -> String
    def to_s = @views["text"] ||= Notebook::Analysis.text("search_view", state: @state, form: "table")
    alias inspect to_s

    #: () -> String
    def to_html = @views["html"] ||= Notebook::Analysis.html("search_view", state: @state, form: "html")
  end
end
