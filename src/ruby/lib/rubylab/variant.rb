# frozen_string_literal: true

require "pathname"
require "shellwords"
require_relative "options"
require_relative "source"

module Rubylab
  # One way to run, as the user asked for it. Toolchain::Launch turns it into a command line.
  class Variant
    PATH = [String, Pathname].freeze #: Array[untyped]
    TYPES = { ruby: PATH, flags: [Array, String], env: [Hash], gems: [Hash], build: [Array, String], path: PATH,
              git: PATH, ref: [String], bundle: PATH, allocator: [String, Symbol], setup: [String] }.freeze #: Hash[Symbol, Array[untyped]]

    attr_reader :name #: String
    attr_reader :setup #: Source?

    #: (untyped, Hash[untyped, untyped]) -> void
    def initialize(name, options)
      @name = Options.label("variant", name)
      @options = Options.check(to_s, options, TYPES).to_h { |key, value| [key, normalize(key, value)] }
      @setup = @options[:setup] && Source.new(@options[:setup], "setup of #{self}")
      validate
    end

    #: (Symbol) -> untyped
    def [](option) = @options[option]

    #: () -> Array[String]
    def flags = @options[:flags].to_a

    #: () -> Hash[String, String?]
    def env = @options[:env].to_h

    #: () -> Hash[Symbol, untyped]
    def to_h = { name: name, **@options }

    #: () -> String
    def to_s = "variant #{name.inspect}"

    private

    #: (Symbol, untyped) -> untyped
    def normalize(key, value)
      case key
      when :flags, :build then value.is_a?(String) ? Shellwords.split(value) : value.map(&:to_s)
      when :env then value.to_h { |variable, text| [variable.to_s, text&.to_s] }
      when :gems then value.transform_keys(&:to_s)
      else value.to_s
      end
    end

    #: () -> void
    def validate
      raise Error, "#{self}: give `path:` or `git:`, not both" if self[:path] && self[:git]
      raise Error, "#{self}: `ref:` needs `git:`, the repository that holds it" if self[:ref] && !self[:git]

      self[:gems]&.each do |gem, version|
        next if gem.match?(/\A\w[\w.-]*\z/) && version.is_a?(String) && version.match?(/\A\d[\w.]*\z/)

        raise Error, "#{self}: `gems:` takes names with exact versions as text, such as { \"json\" => \"2.10.2\" }, " \
                     "not #{gem.inspect} => #{version.inspect}"
      end
    end
  end
end
