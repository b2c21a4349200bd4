# frozen_string_literal: true

require "fileutils"
require "json"
require "zlib"
require_relative "errors"
require_relative "notebook/analysis"
require_relative "notebook/display"
require_relative "notebook/figure"
require_relative "storage/result_file"
require_relative "storage/whole_file"
require_relative "text"

module Rubylab
  # A finished run. It is a file from the start, and shows itself as its verdicts, in a notebook with a forest plot.
  class Result
    # @rbs @scratch: bool
    # @rbs @views: Hash[String, String]
    # @rbs @path: String
    # @rbs @used: bool

    # A `scratch` file lies in the cache until the user saves it.
    #: (String, ?scratch: bool) -> void
    def initialize(path, scratch: false)
      @path = path
      @scratch = scratch
      @views = {}
      @used = false
    end

    #: () -> String
    def path
      @used = true
      @path
    end

    # Whether anything has been done with it.
    #: () -> bool
    def used? = @used

    # A name that ends in .gz is compressed.
    #: (path, ?overwrite: bool) -> Result
    def save(destination, overwrite: false)
      target = destination.to_s
      return self if File.identical?(target, path)

      copy_to(target, overwrite)
      File.unlink(path) if @scratch
      @path = File.expand_path(target)
      @scratch = false
      self
    rescue Errno::EEXIST
      raise Error, "#{target} already exists; pick another name, or pass `overwrite: true`. The result is at #{path}"
    rescue SystemCallError => e
      raise Error, "cannot save to #{target}: #{e.message}. The result is still at #{path}"
    end

    # The rows of `rubylab compare --format json`, with Symbol keys. Takes `baseline:`, `metric:`, `margin:`, `method:`.
    #: (**untyped) -> Array[json_object]
    def comparisons(**options)
      output = Notebook::Analysis.call(["compare", path, "--format=json", *flags(options)])
      JSON.parse(output, symbolize_names: true)[:comparisons]
    end

    # One of the figures of `rubylab.plots`, such as :timeline, with that function's options.
    #: (?Symbol | String, **untyped) -> Notebook::Figure
    def plot(figure = :forest, **options)
      picture = Notebook::Analysis.call(["show", path, "--figure=#{figure}", "--options=#{JSON.generate(options)}"])
      Notebook::Figure.new(figure.to_s, picture.unpack1("m").to_s)
    end

    # Writes .html, .md or .ipynb, by default under the study's name. Takes `title:` and the options of `comparisons`.
    #: (?path, **untyped) -> Notebook::Display
    def report(destination = "#{Text.slug(Storage::ResultFile.read(path)[:study][:name])}.html", **options)
      Notebook::Analysis.call(["report", path, "--output=#{destination}", *flags(options)])
      link = destination.to_s.b.gsub(%r{[^\w./-]}n) { |byte| format("%%%02X", byte.ord) }
      Notebook::Display.new(%(Wrote <a href="#{link}">#{Text.html(destination)}</a>), "Wrote #{destination}")
    end

    # Whether every variant proved its treatment and was measured.
    #: () -> bool
    def valid?
      valid = true
      Storage::ResultFile.read(path) { |record, _| valid = false if record[:type] == "problem" && record[:invalid] }
      valid
    end

    #: () -> String
    def to_s = view("compare") { |message| message }
    alias inspect to_s

    # Never raises: an error here would hang IRuby.
    #: () -> String
    def to_html = view("show") { |message| "<pre>#{Text.html(message)}</pre>" }

    private

    #: (String) { (String) -> String } -> String
    def view(command)
      @views[command] ||= Notebook::Analysis.call([command, path])
    rescue Error, SystemCallError => e
      yield e.message
    end

    #: (options) -> Array[String]
    def flags(options)
      options.select { |_, value| value }.map do |name, value|
        "--#{name.to_s.tr("_", "-")}#{"=#{Array(value).join(",")}" unless value == true}"
      end
    end

    #: (String, bool) -> void
    def copy_to(target, overwrite)
      raise Errno::EEXIST if File.exist?(target) && !overwrite

      Storage::WholeFile.write(target) do |partial|
        next FileUtils.cp(path, partial) if path.end_with?(".gz") || !target.end_with?(".gz")

        Zlib::GzipWriter.open(partial, Zlib::BEST_COMPRESSION) { |gzip| IO.copy_stream(path, gzip) }
      end
    end
  end
end
