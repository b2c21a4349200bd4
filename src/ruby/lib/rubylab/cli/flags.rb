# frozen_string_literal: true

require "json"
require "optparse"
require_relative "../definition/settings"
require_relative "../errors"
require_relative "../support/paths"

module Rubylab
  module CLI
    # The flags in flags.json, which the Python command reads too. They come in groups, such as "measuring".
    module Flags
      CONVERSIONS = { "float" => Float, "integer" => Integer, "list" => Array }.freeze #: Hash[String, Class]

      #: (String) -> Array[flag]
      def self.group(name)
        text = File.read(Support::Paths::FLAGS, encoding: Encoding::UTF_8)
        JSON.parse(text, symbolize_names: true).fetch(name.to_sym)
      end

      # Each flag's value goes into `values` under its name: `--fail-on` as :fail_on. One that may be repeated gives
      # an Array, and a switch gives true.
      #: (OptionParser, String, options) -> void
      def self.declare(parser, name, values)
        group(name).each do |flag|
          key = key_of(flag)
          spelling = ["--#{flag[:name]}", flag[:value] || flag[:choices]&.join("|")].compact.join(" ")
          conversion = flag[:choices] || CONVERSIONS[flag[:type].to_s]
          declaration = [flag[:short], spelling, conversion, flag[:help]].compact
          parser.on(*declaration) do |value| # steep:ignore
            values[key] = flag[:repeats] ? [*values[key], value] : value
          end
        end
      end

      # Returns the one file that is named, and the words for it that follow `--`. The file itself may stand there.
      #: (OptionParser, Array[String]) -> [String, Array[String]]
      def self.parse(parser, words)
        path, *rest = parser.parse(words)
        after_dashes = words.drop_while { |word| word != "--" }.drop(1)
        raise Error, "name one study; see --help" if path.nil? || rest.size > after_dashes.size

        [path, rest]
      rescue OptionParser::ParseError => e
        raise Error, e.message
      end

      # Those of the `values` that are settings of a study.
      #: (options) -> options
      def self.settings(values) = values.slice(*Definition::Settings::TYPES.keys)

      # Those that say how a result is judged.
      #: (options) -> options
      def self.judging(values) = values.slice(*group("judging").map { |flag| key_of(flag) })

      # Called before measuring, so that a slip does not cost a long run.
      #: (options, Definition::Study) -> void
      def self.check_baseline(values, study)
        return if [nil, "previous", *study.variants.map(&:name)].include?(values[:baseline])

        raise Error, "there is no variant #{values[:baseline].inspect} to be the baseline"
      end

      #: (flag) -> Symbol
      def self.key_of(flag) = flag[:name].tr("-", "_").to_sym
      private_class_method :key_of
    end
  end
end
