# frozen_string_literal: true

require_relative "base"
require_relative "../load/scenario"
require_relative "../meters/servers"

module Rubylab
  module Benchmarks
    # `s.server`: a command that listens on 127.0.0.1 at $PORT, and a scenario to put it under.
    class Server < Base
      DEFAULTS = { ready: "/", clients: 3, request_timeout: 10, chdir: "." }.freeze #: Hash[Symbol, untyped]

      #: (untyped, Hash[Symbol, untyped], Hash[String, untyped]) -> void
      def initialize(name, options, params)
        super
        raise Error, "#{self} needs `run:`, the command that starts the server on $PORT" unless self[:run]

        @source = self[:scenario] && Source.new(self[:scenario], "scenario of #{self}") #: Source?
        %i[clients rate request_timeout].each do |key|
          raise Error, "#{self}: `#{key}:` must be above zero" if self[key] && !self[key].positive?
        end
        %i[ready gauges].each { |key| self[key] && Load::Client.check_path(self[key], "#{self}: `#{key}:`") }
      end

      #: (Symbol) -> untyped
      def [](option) = @options.fetch(option) { DEFAULTS[option] }

      #: () -> untyped
      def meter = Meters::Servers

      #: () -> untyped
      def default_budget = 120

      # Nil where only the boot is measured.
      #: () -> Load::Scenario?
      def scenario = @source&.then { |source| Load::Scenario.new(source) }

      private

      #: () -> Hash[Symbol, Array[untyped]]
      def option_types
        { run: [String, Array, Hash], scenario: [String], ready: [String], reset: [String, Array], chdir: [String],
          clients: [Integer], rate: [Numeric], warmup_actions: [Integer], request_timeout: [Numeric], gauges: [String],
          pin: [true, false], params: [Hash] }
      end
    end
  end
end
