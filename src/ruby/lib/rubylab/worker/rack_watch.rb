# frozen_string_literal: true

require_relative "guard"
require_relative "reflection"

module Rubylab
  module Worker
    # Finds the statuses with which a Rack application answers one call of the code. Only a pilot loads it.
    module RackWatch
      # Rack::MockRequest, rack-test and Rails' integration sessions all make such a response.
      RESPONSE = "Rack::MockResponse"
      APPLICATIONS = %w[Rails::Engine Sinatra::Base Rack::Builder Grape::API::Instance Hanami::Router].freeze #: Array[String]
      STATUSES = (100..599).freeze #: Range[Integer]

      # Returns the block's value, and the statuses. The value itself may be a response, from any application.
      #: () { () -> untyped } -> [untyped, Array[Integer]]
      def self.during
        Guard.intercept(Object.const_get(RESPONSE), %i[initialize], self, :responding) if known?(RESPONSE)
        APPLICATIONS.select { |name| known?(name) }.each do |name|
          Guard.intercept(Object.const_get(name), %i[call], self, :calling)
        end
        statuses = @statuses = [] #: Array[Integer]
        value = yield
        [value, (statuses + [status_of(value)].compact).uniq] #: [untyped, Array[Integer]]
      ensure
        @statuses = nil
      end

      #: (untyped, Array[untyped]) { () -> untyped } -> untyped
      def self.responding(_response, arguments)
        @statuses&.push(arguments.first.to_i)
        yield
      end

      #: (untyped, Array[untyped]) { () -> untyped } -> untyped
      def self.calling(_application, _arguments)
        response = yield
        status = status_of(response)
        @statuses&.push(status) if status
        response
      end

      #: (untyped) -> Integer?
      def self.status_of(value)
        return unless Reflection.kind?(value, Array) && Reflection.call(Array, :size, value) == 3

        status, headers, body = value
        return unless Reflection.kind?(status, Integer) && STATUSES.cover?(status) && body.respond_to?(:each)

        status if headers.respond_to?(:keys) && headers.keys.grep_v(String).empty?
      end

      #: (String) -> bool
      def self.known?(name)
        Object.const_defined?(name) && Object.const_get(name).is_a?(Class)
      rescue NameError, TypeError, LoadError
        false
      end
      private_class_method :status_of, :known?
    end
  end
end
