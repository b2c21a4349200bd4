# frozen_string_literal: true

require_relative "analysis"
require_relative "display"
require_relative "profiling/profiler"

module Rubylab
  # A profile on disk, in a format that speedscope opens. In a notebook it shows its hottest functions.
  class Profile
    attr_reader :path #: String

    # Where a payload's bytes go: a treemap by key path, and its mix of text. Takes a name that Payloads knows.
    #: (untyped) -> Display
    def self.payload(name)
      Dir.mktmpdir("rubylab") do |folder|
        file = File.join(folder, "#{File.basename(name.to_s, ".json")}.json")
        File.write(file, Payloads.text(name))
        Display.new(Analysis.call(["profile", file, "--show=payload"]), "The bytes of #{File.basename(file)}")
      end
    end

    #: (untyped, String?) -> void
    def initialize(document, path)
      @document = document
      @path = path || File.join(Toolchain::Cache.root, "profiles", "#{SecureRandom.hex(6)}.speedscope.json")
      FileUtils.mkdir_p(File.dirname(@path))
      File.write(@path, JSON.generate(document))
    rescue SystemCallError => e
      raise Error, "cannot write the profile: #{e.message}"
    end

    # `frames` is :ruby or :native.
    #: (?Symbol) -> Display
    def flame_graph(frames = finest) = view(frames.to_s)

    #: (?Symbol) -> Display
    def heat_map(frames = finest) = view("#{frames}-lines")

    # From the first variant to each of the others.
    #: () -> Display
    def difference = view("difference")

    #: () -> bool
    def native? = @document[:rubylab][:profiles].any? { |profile| profile[:frames] == "native" }

    # The share of a variant's time in which a function that matches is on the stack.
    #: (Regexp, variant: String, ?frames: Symbol) -> Float
    def share(pattern, variant:, frames: finest)
      profile = @document[:profiles].find { |each| each[:name] == "#{variant} (#{frames})" }
      raise Error, "the profile has no #{frames} frames of #{variant.inspect}" unless profile

      names = @document[:shared][:frames].map { |frame| frame[:name] }
      matching = profile[:samples].zip(profile[:weights]).select { |stack, _| names.values_at(*stack).any?(pattern) }
      matching.sum(0.0, &:last) / profile[:endValue]
    end

    #: () -> String
    def to_html = view("hottest").to_html

    #: () -> String
    def inspect = "Profile of #{@document[:name]}"

    private

    #: () -> Symbol
    def finest = native? ? :native : :ruby

    #: (String) -> Display
    def view(name)
      Display.new(Analysis.call(["profile", path, "--show=#{name}"]), "#{inspect}: #{name}")
    rescue Error => e
      Display.new("<pre>#{Text.html(e.message)}</pre>", e.message)
    end
  end
end
