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
      # @rbs @labels: String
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
        @labels = (benchmarks.map(&:name) + variants.map(&:name)).join("\n")
        @places = Scrubber.places.map { |mark, path| [path_pattern(path), mark] }
      end

      # Takes and gives any JSON value. A secret that is also a label is left, or the label would be lost.
      #: (untyped) -> untyped
      def call(value) = scrub(value, Secrets.values.grep(Secrets::DISTINCTIVE).reject { @labels.include?(_1) })

      private

      #: (untyped, Array[String]) -> untyped
      def scrub(value, secrets)
        case value
        when String then text(value, secrets)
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

      #: (String, Array[String]) -> String
      def text(string, secrets)
        @places.reduce(Secrets.hide_all(Text.utf8(string), secrets)) { |done, (path, mark)| done.gsub(path, mark) }
      end
    end
  end
end
