# frozen_string_literal: true

require_relative "secrets"

module Rubylab
  # Makes any bytes safe to show. Invalid UTF-8 cannot go into JSON, and hangs IRuby without a word.
  module Text
    ENTITIES = { "&" => "&amp;", "<" => "&lt;", ">" => "&gt;", '"' => "&quot;", "$" => "<span>$</span>" }.freeze #: Hash[String, String]

    #: (Object?) -> String
    def self.utf8(value)
      value.to_s.dup.force_encoding(Encoding::UTF_8).scrub { |bytes| hex(bytes) }
    end

    # Control characters as hex too, so that text cannot steer a terminal, and without secrets.
    #: (Object?) -> String
    def self.printable(value)
      Secrets.hide(utf8(value)).gsub(/[\x00-\x09\x0b-\x1f\x7f]/) { |character| hex(character) }
    end

    # For bytes that are to be compared or cut before they are shown. Those that are no text stay as they are.
    #: (String) -> String
    def self.bytes_without_secrets(bytes)
      text = bytes.dup.force_encoding(Encoding::UTF_8)
      return Secrets.hide(text).b if text.valid_encoding?

      Secrets.values.reduce(bytes.b) { |rest, secret| rest.gsub(secret.b, Secrets::REDACTED) }
    end

    #: (Object?) -> String
    def self.xml(value)
      printable(value).gsub(/[&<>"]/, ENTITIES)
    end

    # Dollar signs are wrapped, or Jupyter would typeset what lies between two of them as mathematics.
    #: (Object?) -> String
    def self.html(value)
      printable(value).gsub(/[&<>"$]/, ENTITIES)
    end

    #: (String) -> String
    def self.hex(bytes)
      bytes.bytes.map { |byte| format("\\x%02X", byte) }.join
    end

    # A symbol's name without what the compiler and the linker have added.
    #: (String) -> String
    def self.c_function(symbol) = symbol.sub(/\.(isra|part|constprop|lto_priv|cold).*|@.*/, "")

    #: (String) -> String
    def self.slug(name)
      slug = name.downcase.gsub(/[^[:alnum:].]+/, "-").gsub(/\A[-.]+|-\z/, "")[0, 60].to_s
      slug.empty? ? "study" : slug
    end
  end
end
