# frozen_string_literal: true

require "rbconfig"
require_relative "../support/paths"
require_relative "../text"
require_relative "../toolchain/cache"

module Rubylab
  module Storage
    # Makes a record fit to publish: this machine's folders become placeholders, and secrets are taken out.
    class Scrubber
      # @rbs @secrets: Array[String]
      # @rbs @places: Array[[Regexp, String]]

      SECRET_NAME = /SECRET|TOKEN|PASS(WORD|WD|PHRASE)?\b|PASSWORD|CREDENTIAL|PRIVATE|AUTH\b|AUTHORIZATION|
                     KEY(S|_|\b)|DSN/ix #: Regexp
      URL_LOGIN = %r{(?<=://)(?!git@)[^/\s@"']+(?=@)} #: Regexp
      REDACTED = "{{redacted}}"
      MIN_SECRET_LENGTH = 8
      SYSTEM_FOLDERS = %w[/ /usr /usr/local].freeze #: Array[String]

      # Longest first, so that a cache inside the home folder keeps its own name.
      #: () -> Array[[String, String]]
      def self.places
        places = { "{{cache}}" => Toolchain::Cache.root, "{{ruby}}" => RbConfig::CONFIG["prefix"],
                   "{{home}}" => Dir.home, "{{rubylab}}" => Support::Paths::SOURCE }
        places.reject { |_, path| SYSTEM_FOLDERS.include?(path) }.sort_by { |_, path| -path.size }
      end

      #: (String) -> String
      def self.restore(text) = places.reduce(text) { |done, (mark, path)| done.gsub(mark) { path } }

      # Secret values, ours or the variants', must not appear anywhere, not even in an error message.
      #: (Array[Definition::Variant], Array[Definition::Benchmarks::Base]) -> void
      def initialize(variants, benchmarks)
        labels = (benchmarks.map(&:name) + variants.map(&:name)).join("\n")
        secrets = secret_values([ENV.to_h, *variants.map(&:env)])
        # A short value, such as "true", would match innocent text, and so would one that is also a label.
        secrets.reject! { |secret| secret.size < MIN_SECRET_LENGTH || labels.include?(secret) }
        @secrets = secrets.sort_by { |secret| -secret.size }
        @places = Scrubber.places.map { |mark, path| [path_pattern(path), mark] }
      end

      # Takes and gives any JSON value.
      #: (untyped) -> untyped
      def call(value)
        case value
        when String then text(value)
        when Array then value.first.is_a?(Numeric) ? value : value.map { |item| call(item) }
        when Hash then value.to_h { |key, item| [call(key), key == :env ? environment(item) : call(item)] }
        else value
        end
      end

      private

      #: (Array[env]) -> Array[String]
      def secret_values(envs)
        variables = envs.flat_map(&:to_a)
        variables.filter_map { |name, value| Text.utf8(value) if value && name.match?(SECRET_NAME) }
      end

      # The path by itself, or joined to a flag or a URL's scheme.
      #: (String) -> Regexp
      def path_pattern(path)
        %r{(?<![\w/.])#{Regexp.escape(path)}(?![\w.-])|(?<=-I|-r|-L|://)#{Regexp.escape(path)}}
      end

      #: (untyped) -> untyped
      def environment(env)
        return call(env) unless env.is_a?(Hash)

        env.to_h { |name, value| [name, value && name.match?(SECRET_NAME) ? REDACTED : call(value)] }
      end

      #: (String) -> String
      def text(string)
        clean = @secrets.reduce(Text.utf8(string)) { |done, secret| done.gsub(secret, REDACTED) }
        @places.reduce(clean) { |done, (path, mark)| done.gsub(path, mark) }.gsub(URL_LOGIN, REDACTED)
      end
    end
  end
end
