# frozen_string_literal: true

require "optparse"
require_relative "study_file"
require_relative "variant_flag"

module Rubylab
  # `rubylab-measure`: the half of `rubylab run` that needs no Python.
  class CommandLine
    BAD_INPUT = 2
    INVALID = 3
    INTERRUPTED = 130

    #: () -> void
    def initialize
      @options = {} #: Hash[Symbol, untyped]
      @variants = [] #: Array[[String, untyped]]
      @progress = Progress.for_here
    end

    # Returns the exit status.
    #: (Array[String]) -> Integer
    def call(arguments)
      paths = parser.parse(arguments.map { |argument| Text.utf8(argument) }, into: @options)
      raise Error, "name one study; see --help" unless paths.one?

      with_output_on_stderr { measure(paths.fetch(0)) }.then { |result| conclude(result) }
    rescue Error, OptionParser::ParseError => e
      complain(e.message, BAD_INPUT)
    rescue Interrupt => e
      complain(e.message.empty? ? "Interrupted before anything was measured." : e.message, INTERRUPTED)
    end

    private

    #: () -> untyped
    def parser
      parser = OptionParser.new("Usage: rubylab-measure STUDY.rb [options]") #: untyped
      parser.version = VERSION
      parser.on("-o", "--output RESULT", "the file to write; by default the study's name and the time")
      parser.on("--budget SECONDS", Float, "wall time for each benchmark")
      parser.on("--rounds N", Integer, "rounds for each benchmark")
      parser.on("--seeds 1,2,3", Array, "seeds to cross with the variants")
      parser.on("--warmup SECONDS", Float, "warm-up of each process")
      parser.on("--timeout SECONDS", Float, "the longest that one step may take")
      parser.on("--schedule NAME", "interleaved, or whole for code with threads or children")
      parser.on("--shard I/N", "run only this share of the rounds")
      parser.on("--variant NAME:KEY=VALUE", "for a benchmark-ips script") { @variants << VariantFlag.parse(_1) }
      parser.on("--bundle GEMFILE", "for a benchmark-ips script")
      parser.on("--resume", "go on with an interrupted result")
      parser.on("--overwrite", "replace an existing result")
      parser.on("--print-path", "print the result's path in place of the verdict")
    end

    #: (String) -> Result
    def measure(path)
      study = StudyFile.read(path, @variants, @options.slice(:bundle), @progress)
      Runner.new(study, @options.slice(*Settings::TYPES.keys), @progress)
            .run(@options[:output] || default_output(path), resume: @options.key?(:resume), overwrite: @options.key?(:overwrite))
    end

    #: (String) -> String
    def default_output(path)
      stem = [File.basename(path, ".*"), *@options[:shard]&.sub("/", "of")].join("-")
      earlier = Dir.children(".").grep(/\A#{Regexp.escape(stem)}-\d{8}-\d{6}(_\d+)?\.json\z/)
      return earlier.max || raise(Error, "there is no #{stem}-*.json here to resume; name it with -o") if @options[:resume]

      name = "#{stem}-#{Time.now.strftime("%Y%m%d-%H%M%S")}"
      earlier.include?("#{name}.json") ? "#{name}_#{Process.pid}.json" : "#{name}.json"
    end

    # Standard output is for the verdict alone, whatever the study's file prints.
    #: () { () -> Result } -> Result
    def with_output_on_stderr
      original = $stdout.dup
      $stdout.reopen($stderr)
      yield
    ensure
      $stdout.flush
      $stdout.reopen(original) if original
    end

    #: (Result) -> Integer
    def conclude(result)
      warn "Saved #{FailureReport.shorten(result.path)}"
      puts @options[:"print-path"] ? result.path : result.to_s
      @options[:"print-path"] || result.valid? ? 0 : INVALID
    end

    #: (String, Integer) -> Integer
    def complain(message, status)
      @progress.finish
      warn "rubylab: #{Text.printable(message)}"
      status
    end
  end
end
