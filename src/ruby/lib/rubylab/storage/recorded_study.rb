# frozen_string_literal: true

require "fileutils"
require_relative "../definition/benchmarks/code"
require_relative "../definition/benchmarks/command"
require_relative "../definition/benchmarks/scale"
require_relative "../definition/benchmarks/script"
require_relative "../definition/benchmarks/server"
require_relative "../definition/study"
require_relative "../definition/variant"
require_relative "../errors"
require_relative "../secrets"
require_relative "../text"
require_relative "../toolchain/cache"
require_relative "result_file"
require_relative "scrubber"

module Rubylab
  module Storage
    # The study inside a result, to be shown and then repeated. Nothing of it runs before `study` is measured.
    class RecordedStudy
      # @rbs @definition: json_object
      # @rbs @settings: options
      # @rbs @checkouts: Array[json_object]

      KINDS = {
        "code" => Definition::Benchmarks::Code, "command" => Definition::Benchmarks::Command,
        "server" => Definition::Benchmarks::Server, "script" => Definition::Benchmarks::Script
      }.freeze #: Hash[String, singleton(Definition::Benchmarks::Base)]

      #: (String) -> bool
      def self.result?(path)
        File.file?(path) && File.binread(path, 16).to_s.match?(/\A(\x1f\x8b|\{\s*"format")/n)
      end

      #: (String) -> void
      def initialize(path)
        header = ResultFile.read(path)
        @definition = restore(header[:study])
        @settings = header[:settings].except(:shard)
        @checkouts = restore(header[:checkouts].to_a)
      end

      # Every field, so that nothing which will run is hidden.
      #: () -> String
      def to_s
        text = Text.printable(outline(shown_fields, "  "))
        text.gsub(/\p{Cf}/) { |invisible| invisible.dump[1..-2].to_s }
      end

      #: () -> Definition::Study
      def study
        if [@definition[:benchmarks], @definition[:variants].map { _1.except(:env) }].inspect.include?(Secrets::REDACTED)
          raise Error,
                "a secret was taken out of this result's code, so it cannot be repeated; run the study's own file"
        end

        if @definition[:benchmarks].any? { |benchmark| benchmark[:options].key?(:carried) }
          raise Error, "this result holds the source of its blocks, but not the values that they used, so it cannot " \
                       "be repeated; run its own file or notebook"
        end

        study = Definition::Study.new(@definition[:name], **@settings)
        @definition[:variants].each do |variant|
          options = variant.except(:name).merge(env_of(variant))
          study.variants << Definition::Variant.new(variant[:name], options, recorded: checkouts_of(variant))
        end
        study.benchmarks.concat(@definition[:benchmarks].map { |benchmark| benchmark_of(benchmark) })
        study.file = script_file(study)
        study.tap(&:validate)
      end

      # The names of variants whose code is in a folder or a repository, without a record of what that held.
      #: () -> Array[String]
      def unrecorded_variants
        variants = @definition[:variants].select { |variant| variant.keys.intersect?(%i[path git app]) }
        variants.select { |variant| checkouts_of(variant).empty? }.map { |variant| variant[:name] }
      end

      private

      #: (json_object) -> Definition::Benchmarks::Base
      def benchmark_of(recorded)
        options = recorded[:kind] == "script" ? with_script(recorded[:options]) : recorded[:options]
        raise Error, "this result is of a suite; to repeat it, use `rubylab tests`" if recorded[:kind] == "test"

        kind = KINDS.fetch(recorded[:kind]) do |name|
          raise Error, "a benchmark of the kind #{name} needs a newer rubylab"
        end
        made = kind.new(recorded[:family], options, recorded[:params].transform_keys(&:to_s))
        scale = recorded[:scale] && Definition::Benchmarks::Scale.new(**recorded[:scale])
        scale ? made.at(recorded[:params].fetch(scale.parameter.to_sym), scale) : made
      end

      #: (Definition::Study) -> String?
      def script_file(study)
        scripts = study.benchmarks.grep(Definition::Benchmarks::Script) #: Array[Definition::Benchmarks::Script]
        path = scripts.first&.origin
        File.realpath(path) if path && File.file?(path)
      end

      #: (json_object) -> Array[json_object]
      def checkouts_of(variant) = @checkouts.select { |checkout| checkout[:variant] == variant[:name] }

      # A diff is code that will run, too.
      #: () -> json_object
      def shown_fields
        @checkouts.empty? ? @definition : @definition.merge(checkouts: @checkouts.map { _1.except(:content) })
      end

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
      #: (json_object) -> options
      def env_of(variant) = { env: variant[:env]&.reject { |_, value| value&.include?(Secrets::REDACTED) } }

      # What runs must be what was shown, so a script that has changed since is run from a copy of its recorded text.
      #: (json_object) -> options
      def with_script(options)
        options = options.merge(reports: options[:reports].transform_keys(&:to_s))
        return options if File.file?(options[:path]) && Text.utf8(File.binread(options[:path])) == options[:text]

        folder = Toolchain::Cache.fetch("scripts", "script", [options[:text]]) do |place|
          FileUtils.mkdir_p(place)
          File.write(File.join(place, "script.rb"), options[:text])
        end
        options.merge(path: File.join(folder, "script.rb"), origin: options[:origin] || options[:path])
      end

      #: (json_object, String) -> String
      def outline(fields, indent)
        shown = fields.except(:family).compact.reject { |_, value| value.is_a?(Hash) && value.empty? }
        shown.map do |key, value|
          case value
          in Hash then "#{indent}#{key}:\n#{outline(value, "#{indent}  ")}"
          in [Hash, *] then "#{indent}#{key}:\n#{value.map { |item| list_item(item, indent) }.join}"
          in /\n/ then "#{indent}#{key}:\n#{value.chomp.gsub(/^/, "#{indent}  ")}\n"
          else "#{indent}#{key}: #{value.is_a?(String) ? value : value.inspect}\n"
          end
        end.join
      end

      #: (json_object, String) -> String
      def list_item(fields, indent) = outline(fields, "#{indent}    ").sub(/  (?=\S)/, "- ")
    end
  end
end
