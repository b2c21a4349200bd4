# frozen_string_literal: true

require "json"
require "securerandom"
require "tmpdir"
require_relative "errors"
require_relative "notebook/analysis"
require_relative "notebook/display"
require_relative "storage/whole_file"
require_relative "support/paths"
require_relative "worker/payloads"

module Rubylab
  # A profile on disk, in a format that speedscope opens. In a notebook it shows its flame graph and its
  # hottest functions.
  class Profile
    # @rbs @document: json_object

    attr_reader :path #: String

    # Where a payload's bytes go: a treemap by key path, and its mix of text. Takes a name that Payloads knows.
    #: (path) -> Notebook::Display
    def self.payload(name)
      Dir.mktmpdir("rubylab") do |folder|
        file = File.join(folder, "#{File.basename(name.to_s, ".json")}.json")
        File.write(file, Payloads.text(name))
        html = Notebook::Analysis.call("payload", path: file)
        Notebook::Display.new(html, "The bytes of #{File.basename(file)}")
      end
    end

    #: (json_object, String?) -> void
    def initialize(document, path)
      @document = document
      @path = path || File.join(Support::Paths.data, "profiles", "#{SecureRandom.hex(6)}.speedscope.json")
      raise Error, "#{@path} exists, and is no profile of this benchmark; give another name" unless replaceable?

      Storage::WholeFile.write(@path) { |partial| File.write(partial, JSON.generate(document)) }
    rescue SystemCallError => e
      raise Error, "cannot write the profile: #{e.message}"
    end

    # `frames` is :ruby or :native.
    #: (?Symbol) -> Notebook::Display
    def flame_graph(frames = finest) = view(frames.to_s)

    # By default it shows the lines of C where they hold most of the time, and otherwise those of Ruby.
    #: (?Symbol?) -> Notebook::Display
    def heat_map(frames = nil) = view([frames, "lines"].compact.join("-"))

    # From the first variant to each of the others.
    #: () -> Notebook::Display
    def difference = view("difference")

    #: () -> String
    def to_html = flame_graph.to_html + view("hottest").to_html

    #: () -> String
    def inspect = "Profile of #{@document[:name]}"

    private

    #: () -> bool
    def replaceable?
      return true unless File.size?(path)

      earlier = JSON.parse(File.read(path), symbolize_names: true)
      earlier.is_a?(Hash) && earlier.key?(:rubylab) && earlier[:name] == @document[:name]
    rescue JSON::ParserError, EncodingError
      false
    end

    #: () -> Symbol
    def finest = @document[:rubylab][:profiles].any? { |profile| profile[:frames] == "native" } ? :native : :ruby

    #: (String) -> Notebook::Display
    def view(name)
      Notebook::Display.new(Notebook::Analysis.html("profile", path:, view: name), "#{inspect}: #{name}")
    end
  end
end
