# frozen_string_literal: true

require_relative "../../errors"
require_relative "../source"
require_relative "program"

module Rubylab
  module Definition
    module Benchmarks
      # `s.server`: a command that listens on 127.0.0.1 at $PORT, and a scenario to put it under.
      class Server < Program
        # Nil where only the boot is measured.
        attr_reader :scenario #: Source?

        # Only a path is taken, never a URL, so that no request can be sent to another host.
        #: (String, String) -> void
        def self.check_path(path, owner)
          return if path.match?(%r{\A/\S*\z})

          raise Error, "#{owner} takes a path on the server, starting with /, not #{path.inspect}"
        end

        #: (Object, options, params) -> void
        def initialize(name, options, params)
          super
          raise Error, "#{self} needs `run:`, the command that starts the server on $PORT" unless @options[:run]

          @scenario = @options[:scenario] && Source.new(@options[:scenario], "scenario of #{self}")
          @options.slice(:clients, :rate, :request_timeout).each do |key, value|
            raise Error, "#{self}: `#{key}:` must be above zero" unless value.positive?
          end
          @options.slice(:ready, :gauges).each { |key, path| Server.check_path(path, "#{self}: `#{key}:`") }
        end

        #: () -> String
        def kind = "server"

        #: () -> Float
        def default_budget = 120.0

        #: () -> String
        def ready_path = @options.fetch(:ready, "/")

        #: () -> String?
        def gauges_path = @options[:gauges]

        #: () -> command?
        def reset_command = @options[:reset]

        #: () -> String
        def chdir = @options.fetch(:chdir, ".")

        #: () -> Integer
        def clients = @options.fetch(:clients, 3)

        # Actions a second, or nil where each client waits for its last reply.
        #: () -> Float?
        def rate = @options[:rate]&.to_f

        #: () -> Integer?
        def warmup_actions = @options[:warmup_actions]

        #: () -> Float
        def request_timeout = @options.fetch(:request_timeout, 10).to_f

        #: () -> bool
        def pin? = @options.fetch(:pin, false)

        private

        #: () -> Options::patterns
        def option_types
          { run: [String, Array, Hash], scenario: [String], ready: [String], reset: [String, Array], chdir: [String],
            clients: [Integer], rate: [Numeric], warmup_actions: [Integer], request_timeout: [Numeric],
            gauges: [String], pin: [true, false], params: [Hash] }
        end
      end
    end
  end
end
