# frozen_string_literal: true

require "shellwords"
require_relative "../errors"

module Rubylab
  module CLI
    # Reads `--variant NAME:key=value,...` into the options of `s.variant`.
    module VariantFlag
      KEYS = %w[gem flags env ruby path git app ref build bundle allocator common share expect_status].freeze #: Array[String]

      # Every `--variant` among the parsed flags.
      #: (options) -> Array[[String, options]]
      def self.parse_all(flags) = Array(flags[:variant]).map { |text| parse(text) }

      #: (String) -> [String, options]
      def self.parse(text)
        name, settings = text.split(":", 2)
        options = {} #: options
        # A comma starts a new setting only before `word=`, so a value may hold commas of its own.
        settings.to_s.split(/,(?=(?:[a-z]+|expect_status)=)/).each do |setting|
          key, value = setting.split("=", 2)
          raise Error, "--variant #{text}: expected key=value with a key from #{KEYS.join(", ")}" unless key && value

          option = option_for(key, value, options)
          unless option
            raise Error, "--variant #{text}: cannot read #{setting}; the keys are #{KEYS.join(", ")}, as in " \
                         "gem=json@2.7.2 or env=NAME=value"
          end
          options.merge!(option)
        end
        [name.to_s, options]
      end

      # Gems, variables and flags add to those that came before.
      #: (String, String, options) -> options?
      def self.option_for(key, value, earlier)
        case key
        when "gem", "gems" then with_pair(:gems, value.split("@", 2), earlier)
        when "env" then with_pair(:env, value.split("=", 2), earlier)
        when "flags", "build", "common", "share", "expect_status"
          { key.to_sym => [*earlier[key.to_sym], *Shellwords.split(value)] }
        when *KEYS then { key.to_sym => value }
        end
      end

      #: (Symbol, Array[String], options) -> options?
      def self.with_pair(key, pair, earlier)
        name, value = pair
        { key => earlier[key].to_h.merge(name => value) } if value
      end
      private_class_method :option_for, :with_pair
    end
  end
end
