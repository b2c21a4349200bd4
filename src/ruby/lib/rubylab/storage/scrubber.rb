# frozen_string_literal: true

require "rbconfig"
require_relative "../secrets"
require_relative "../support/paths"
require_relative "../text"
require_relative "../toolchain/cache"

module Rubylab
  module Storage
    # Makes a record fit to publish: this machine's folders become placeholders, and secrets are taken out.
    class Scrubber
      # @rbs @labels: Hash[String, String]
      # @rbs @label_text: String
      # @rbs @places: Array[[Regexp, String]]

      SYSTEM_FOLDERS = %w[/ /usr /usr/local].freeze #: Array[String]

      # Longest first, so that a cache inside the home folder keeps its own name.
      #: () -> Array[[String, String]]
      def self.places
        places = { "{{cache}}" => Toolchain::Cache.root, "{{ruby}}" => RbConfig::CONFIG["prefix"],
                   "{{home}}" => Support::Paths.home, "{{rubylab}}" => Support::Paths::SOURCE }
        places.reject { |_, path| SYSTEM_FOLDERS.include?(path) }.sort_by { |_, path| -path.size }
      end

      #: (String) -> String
      def self.restore(text) = places.reduce(text) { |done, (mark, path)| done.gsub(mark) { path } }

      #: (Array[Definition::Variant], Array[Definition::Benchmarks::Base]) -> void
      def initialize(variants, benchmarks)
        @places = Scrubber.places.map { |mark, path| [path_pattern(path), mark] }
        @labels = published((benchmarks.map(&:name) + benchmarks.map(&:family) + variants.map(&:name)).uniq)
        @label_text = @labels.values.join("\n")
      end

      # Takes and gives any JSON value. A password that is an ordinary word of a label, such as "postgres", is left.
      #: (untyped) -> untyped
      def call(value) = scrub(value, Secrets.values.grep(Secrets::DISTINCTIVE).reject { @label_text.include?(_1) })

      private

      # Labels that differ only in a secret get numbers, or their rows would become one.
      #: (Array[String]) -> Hash[String, String]
      def published(labels)
        hidden = labels.to_h { |label| [label, without_places(Secrets.hide_in_label(Text.utf8(label)))] }
        taken = hidden.select { |label, name| label == name }.values
        hidden.to_h do |label, name|
          next [label, name] if label == name

          names = [name, *(2..(taken.size + 1)).map { |number| "#{name} (#{number})" }]
          taken << (names - taken).fetch(0)
          [label, taken.fetch(-1)]
        end
      end

      #: (untyped, Array[String]) -> untyped
      def scrub(value, secrets)
        case value
        when String then @labels.fetch(value) { without_places(Secrets.hide_all(Text.utf8(value), secrets)) }
        when Array then value.first.is_a?(Numeric) ? value : value.map { |item| scrub(item, secrets) }
        when Hash then value.to_h do |key, item|
          [scrub(key, secrets), scrub(key == :env ? environment(item) : item, secrets)]
        end
        else value
        end
      end

      # The path by itself, or joined to a flag or a URL's scheme.
      #: (String) -> Regexp
      def path_pattern(path)
        %r{(?<![\w/.])#{Regexp.escape(path)}(?![\w.-])|(?<=-I|-r|-L|://)#{Regexp.escape(path)}}
      end

      #: (untyped) -> untyped
      def environment(env)
        return env unless env.is_a?(Hash)

        env.to_h { |name, value| [name, Secrets.variable?(name, value) ? Secrets::REDACTED : value] }
      end

      #: (String) -> String
      def without_places(text) = @places.reduce(text) { |done, (path, mark)| done.gsub(path, mark) }
    end
  end
end
