# frozen_string_literal: true

require_relative "errors"

module Rubylab
  # Reads `--variant NAME:key=value,...` into the options of `s.variant`.
  module VariantFlag
    KEYS = %w[gem flags env ruby path git ref build bundle allocator].freeze #: Array[String]

    #: (String) -> [String, Hash[Symbol, untyped]]
    def self.parse(text)
      name, settings = text.split(":", 2)
      options = {} #: Hash[Symbol, untyped]
      # A comma starts a new setting only before `word=`, so a value may hold commas of its own.
      settings.to_s.split(/,(?=[a-z]+=)/).each do |setting|
        key, value = setting.split("=", 2)
        raise Error, "--variant #{text}: expected key=value with a key from #{KEYS.join(", ")}" unless value

        add(options, key.to_s, value) or raise Error, "--variant #{text}: cannot read #{setting}; the keys are " \
                                                      "#{KEYS.join(", ")}, as in gem=json@2.7.2 or env=NAME=value"
      end
      [name.to_s, options]
    end

    #: (Hash[Symbol, untyped], String, String) -> untyped
    def self.add(options, key, value)
      case key
      when "gem", "gems" then add_pair(options, :gems, value.split("@", 2))
      when "env" then add_pair(options, :env, value.split("=", 2))
      when "flags", "build" then options[key.to_sym] = [*options[key.to_sym], *Shellwords.split(value)]
      when *KEYS then options[key.to_sym] = value
      end
    end

    #: (Hash[Symbol, untyped], Symbol, Array[String]) -> untyped
    def self.add_pair(options, key, pair)
      (options[key] ||= {})[pair[0]] = pair[1] if pair.size == 2
    end
    private_class_method :add, :add_pair
  end
end
