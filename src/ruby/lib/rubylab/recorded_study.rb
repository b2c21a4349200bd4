# frozen_string_literal: true

require_relative "benchmarks/script"
require_relative "study"

module Rubylab
  # The study inside a result, to be shown and then repeated. Nothing of it runs before `study` is measured.
  class RecordedStudy
    KINDS = { "code" => Benchmarks::Code, "command" => Benchmarks::Command,
              "server" => Benchmarks::Server, "script" => Benchmarks::Script }.freeze #: Hash[String, untyped]

    #: (String) -> bool
    def self.result?(path)
      File.file?(path) && File.binread(path, 16).to_s.match?(/\A(\x1f\x8b|\{\s*"format")/n)
    end

    #: (String) -> void
    def initialize(path)
      header = ResultFile.read(path)
      @definition = restore(header[:study]) #: untyped
      @settings = header[:settings].except(:shard) #: untyped
    end

    # Every field, so that nothing which will run is hidden.
    #: () -> String
    def to_s = Text.printable(outline(@definition, "  ")).gsub(/\p{Cf}/) { |invisible| invisible.dump[1..-2].to_s }

    #: () -> Study
    def study
      study = Study.new(@definition[:name], **@settings)
      @definition[:variants].each do |variant|
        study.variant(variant[:name], **variant.except(:name), **env_of(variant))
      end
      @definition[:benchmarks].each do |benchmark|
        options = benchmark[:kind] == "script" ? with_script(benchmark[:options]) : benchmark[:options]
        kind = KINDS.fetch(benchmark[:kind]) do |name|
          raise Error, "a benchmark of the kind #{name} needs a newer rubylab"
        end
        study.benchmarks << kind.new(benchmark[:family], options, benchmark[:params].transform_keys(&:to_s))
      end
      study.tap(&:validate)
    end

    private

    #: (untyped) -> untyped
    def restore(value)
      case value
      when String then Scrubber.restore(value)
      when Array then value.map { |item| restore(item) }
      when Hash then value.keys == [:regexp] ? Regexp.new(value[:regexp]) : value.transform_values { restore(_1) }
      else value
      end
    end

    # Secrets were left out of the result. The user's own are not handed to a stranger's code in their place.
    #: (untyped) -> untyped
    def env_of(variant) = { env: variant[:env]&.reject { |_, value| value&.include?(Scrubber::REDACTED) } }

    # What runs must be what was shown, so a script that has changed since is run from a copy of its recorded text.
    #: (untyped) -> untyped
    def with_script(options)
      options = options.merge(reports: options[:reports].transform_keys(&:to_s))
      return options if File.file?(options[:path]) && Text.utf8(File.binread(options[:path])) == options[:text]

      folder = Toolchain::Cache.fetch("scripts", "script", [options[:text]]) do |place|
        FileUtils.mkdir_p(place)
        File.write(File.join(place, "script.rb"), options[:text])
      end
      options.merge(path: File.join(folder, "script.rb"))
    end

    #: (untyped, String) -> String
    def outline(fields, indent)
      shown = fields.except(:family).compact.reject { |_, value| value.is_a?(Hash) && value.empty? }
      shown.map do |key, value|
        case value
        in Hash then "#{indent}#{key}:\n#{outline(value, "#{indent}  ")}"
        in [Hash, *] then "#{indent}#{key}:\n#{value.map { outline(_1, "#{indent}    ").sub(/  (?=\S)/, "- ") }.join}"
        in /\n/ then "#{indent}#{key}:\n#{value.chomp.gsub(/^/, "#{indent}  ")}\n"
        else "#{indent}#{key}: #{value.is_a?(String) ? value : value.inspect}\n"
        end
      end.join
    end
  end
end
