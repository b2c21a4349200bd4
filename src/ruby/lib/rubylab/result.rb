# frozen_string_literal: true

require "fileutils"
require "json"
require "zlib"
require_relative "errors"
require_relative "notebook/analysis"
require_relative "storage/result_file"
require_relative "storage/whole_file"
require_relative "text"

module Rubylab
  # A finished run. It is a file from the start, and shows itself as the verdict table.
  class Result
    # @rbs @scratch: bool
    # @rbs @tables: Hash[String, String]

    attr_reader :path #: String

    # A `scratch` file lies in the cache until the user saves it.
    #: (String, ?scratch: bool) -> void
    def initialize(path, scratch: false)
      @path = path
      @scratch = scratch
      @tables = {}
    end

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

    # The rows of `rubylab compare --format json`, with Symbol keys. Takes `baseline:`, `metric:` and `margin:`.
    #: (**String | number) -> Array[json_object]
    def comparisons(**options)
      flags = options.map { |name, value| "--#{name}=#{value}" }
      output = Notebook::Analysis.call(["compare", path, "--format=json", *flags])
      JSON.parse(output, symbolize_names: true)[:comparisons]
    end

    # Whether every variant proved its treatment and was measured.
    #: () -> bool
    def valid?
      valid = true
      Storage::ResultFile.read(path) { |record, _| valid = false if record[:type] == "problem" && record[:invalid] }
      valid
    end

    #: () -> String
    def to_s = table("table") { |message| message }
    alias inspect to_s

    # Never raises: an error here would hang IRuby.
    #: () -> String
    def to_html = table("html") { |message| "<pre>#{Text.html(message)}</pre>" }

    private

    #: (String) { (String) -> String } -> String
    def table(format)
      @tables[format] ||= Notebook::Analysis.call(["compare", path, "--format=#{format}"])
    rescue Error, SystemCallError => e
      yield e.message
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
