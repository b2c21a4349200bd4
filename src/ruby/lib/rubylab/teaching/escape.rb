# frozen_string_literal: true

require_relative "escape/listing"
require_relative "escape/models"
require_relative "escape/native"
require_relative "escape/trace"

module Rubylab
  # A JSON string escaper built up one idea at a time. Each stage exists twice: in Ruby, to be read and traced, and
  # in C, to be timed.
  module Escape
    MODELS = { code_points: CodePoints, ascii_path: AsciiPath, flag_table: FlagTable, length_table: LengthTable,
               e2_entry: E2Entry, words: Words, vectors: Vectors }.freeze #: Hash[Symbol, singleton(Model)]
    STAGES = MODELS.keys.freeze #: Array[Symbol]
    NUMBERS = STAGES.each_with_index.to_h.freeze #: Hash[Symbol, Integer]
    MODELS_FILE = Object.const_source_location(CodePoints.name.to_s).to_a.first.to_s #: String
    private_constant :MODELS, :NUMBERS, :MODELS_FILE

    # What JSON.generate returns for a String or an Array of Strings. Uses the C stage, which is built on first use,
    # or the Ruby one with `model: true` or where there is no compiler.
    #: (String | Array[String], stage: Symbol, ?script_safe: bool, ?ascii_only: bool, ?model: bool) -> String
    def self.generate(strings, stage:, script_safe: false, ascii_only: false, model: false)
      number = NUMBERS[stage] || unknown(stage)
      return by_model(strings, MODELS.fetch(stage).new(script_safe, ascii_only)) if model || !Native.available?

      mode = (script_safe ? 1 : 0) | (ascii_only ? 2 : 0)
      # The C stages take only valid UTF-8, and give nil for anything else.
      Native.generate(strings, number, mode) || Native.generate(each_string(strings, &:itself), number, mode).to_s
    end

    # Every step that the Ruby model takes over one string. Shows itself as a picture.
    #: (String, stage: Symbol, ?script_safe: bool, ?ascii_only: bool) -> Trace
    def self.trace(string, stage:, script_safe: false, ascii_only: false)
      text = utf8(string)
      Trace.new(stage, text, (MODELS[stage] || unknown(stage)).new(script_safe, ascii_only).steps(text))
    end

    # The Ruby that makes this stage what it is.
    #: (Symbol) -> String
    def self.source(stage)
      name = (MODELS[stage] || unknown(stage)).name.to_s.split("::").last
      text = File.read(MODELS_FILE, encoding: Encoding::UTF_8)
      model = text[/(^    # .*\n)*^    class #{name}\b(.*\n)*?    end\n/].to_s
      model.gsub(/^ *#:.*\n|^ *# @rbs.*\n\n| #: .*/, "").gsub(/^    /, "")
    end

    # That Ruby beside the stage's C.
    #: (Symbol) -> Listing
    def self.listing(stage) = Listing.new(stage, source(stage))

    #: (String | Array[String], Model) -> String
    def self.by_model(strings, model)
      quoted = each_string(strings) { |text| "\"#{model.steps(text).map(&:output).join}\"".force_encoding(Encoding::UTF_8) }
      quoted.is_a?(Array) ? "[#{quoted.join(",")}]" : quoted
    end

    #: (String | Array[String]) { (String) -> String } -> (String | Array[String])
    def self.each_string(strings)
      strings.is_a?(Array) ? strings.map { |string| yield utf8(string) } : yield(utf8(strings))
    end

    # The rules of json 3.1: other encodings are converted; broken text, and binary text beyond ASCII, are refused.
    #: (Object) -> String
    def self.utf8(string)
      raise TypeError, "expected a String or an Array of Strings, not #{string.class}" unless string.is_a?(String)

      text = string.ascii_only? ? string.b.force_encoding(Encoding::UTF_8) : String.new(string).encode(Encoding::UTF_8)
      text.valid_encoding? ? text : refuse("source sequence is illegal/malformed utf-8")
    rescue EncodingError => e
      refuse(e.message)
    end

    # json is loaded only now, so that a benchmark can choose its version first.
    #: (String) -> bot
    def self.refuse(message)
      require "json"
      raise JSON::GeneratorError, message
    end

    #: (Symbol) -> bot
    def self.unknown(stage)
      raise(ArgumentError, "there is no stage #{stage.inspect}; the stages are #{STAGES.inspect}")
    end
    private_class_method :by_model, :each_string, :utf8, :refuse, :unknown
  end
end
