# frozen_string_literal: true

require_relative "executable"
require_relative "recorded_study"
require_relative "study_file"
require_relative "variant_flag"

module Rubylab
  # `rubylab-measure`: the half of `rubylab run` that needs no Python.
  class CommandLine
    INVALID = 3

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

      conclude(Executable.with_output_on_stderr { measure(paths.fetch(0)) })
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
      parser.on("--yes", "run the code in a result without asking")
      parser.on("--baseline NAME", "refuse to start if the study has no such variant")
      parser.on("--quiet", "show no progress") { @progress = Progress.new }
      parser.on("--print-path", "print the result's path in place of the verdict")
    end

    #: (String) -> Result
    def measure(path)
      defaults = @options.slice(:bundle)
      study = RecordedStudy.result?(path) ? repeat(path) : StudyFile.read(path, @variants, defaults, @progress)
      baseline = @options[:baseline]
      if baseline && !study.variants.map(&:name).include?(baseline)
        raise Error, "there is no variant #{baseline.inspect} to be the baseline"
      end

      runner = Runner.new(study, @options.slice(*Settings::TYPES.keys), @progress)
      output = @options[:output] || default_output(path)
      runner.run(output, resume: @options.key?(:resume), overwrite: @options.key?(:overwrite))
    end

    # A result may come from anyone, and repeating it runs what they wrote.
    #: (String) -> Study
    def repeat(path)
      recorded = RecordedStudy.new(path)
      warn "#{path} holds this study. Repeating it runs this code, and installs these gems, as you:\n\n#{recorded}\n"
      return recorded.study if @options[:yes]

      $stderr.print "Run it? [y/N] "
      raise Error, "nothing was run; answer y, or pass --yes" unless $stdin.gets&.strip&.match?(/\Ay(es)?\z/i)

      recorded.study
    end

    #: (String) -> String
    def default_output(path)
      stem = [File.basename(path).sub(/(-\d{8}-\d{6})?(\.(rb|json|gz))+\z/, ""),
              *@options[:shard]&.sub("/", "of")].join("-")
      earlier = Dir.children(".").grep(/\A#{Regexp.escape(stem)}-\d{8}-\d{6}(_\d+)?\.json\z/)
      if @options[:resume]
        return earlier.max || raise(Error, "there is no #{stem}-*.json here to resume; name it with -o")
      end

      name = "#{stem}-#{Time.now.strftime("%Y%m%d-%H%M%S")}"
      earlier.include?("#{name}.json") ? "#{name}_#{Process.pid}.json" : "#{name}.json"
    end

    #: (Result) -> Integer
    def conclude(result)
      warn "Saved #{FailureReport.shorten(result.path)}" unless @options.key?(:quiet)
      puts @options[:"print-path"] ? result.path : result.to_s
      @options[:"print-path"] || result.valid? ? 0 : INVALID
    end
  end
end
