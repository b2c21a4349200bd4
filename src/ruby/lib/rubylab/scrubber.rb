# frozen_string_literal: true

require "rbconfig"
require_relative "text"
require_relative "toolchain/cache"

module Rubylab
  # Makes a record fit to publish: this machine's folders become placeholders, and secrets are taken out.
  class Scrubber
    SECRET_NAME = /SECRET|TOKEN|PASS(WORD|WD|PHRASE)?\b|PASSWORD|CREDENTIAL|PRIVATE|AUTH\b|AUTHORIZATION|KEY(S|_|\b)|DSN/i #: Regexp
    URL_LOGIN = %r{(?<=://)(?!git@)[^/\s@"']+(?=@)} #: Regexp
    REDACTED = "{{redacted}}"

    # Longest first, so that a cache inside the home folder keeps its own name.
    #: () -> Array[[String, String]]
    def self.places
      { "{{cache}}" => Toolchain::Cache.root, "{{ruby}}" => RbConfig::CONFIG["prefix"], "{{home}}" => Dir.home,
        "{{rubylab}}" => File.expand_path("../../..", __dir__) }
        .reject { |_, path| %w[/ /usr /usr/local].include?(path) }.sort_by { |_, path| -path.size }
    end

    #: (String) -> String
    def self.restore(text) = places.reduce(text) { |done, (mark, path)| done.gsub(mark) { path } }

    # Secret values, ours or the variants', must not appear anywhere, not even in an error message.
    #: (Array[Variant], Array[untyped]) -> void
    def initialize(variants, benchmarks)
      envs = [ENV.to_h, *variants.map(&:env)] #: Array[untyped]
      labels = (benchmarks + variants).map(&:name).join("\n")
      secrets = envs.flat_map { |env| env.select { |name, _| name.match?(SECRET_NAME) }.values }
      # A short value, such as "true", would match innocent text, and so would one that is also a label.
      secrets = secrets.reject { |secret| labels.include?(Text.utf8(secret)) }
      @secrets = secrets.compact.map { Text.utf8(_1) }.select { |secret| secret.size >= 8 }.sort_by { -_1.size } #: Array[String]
      @places = Scrubber.places.map { |mark, path| [%r{(?<![\w/.])#{Regexp.escape(path)}(?![\w.-])|(?<=-I|-r|-L|://)#{Regexp.escape(path)}}, mark] } #: Array[[Regexp, String]]
    end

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
