# frozen_string_literal: true

require "digest"
require "json"
require "net/http"
require_relative "../clock"
require_relative "../errors"

module Rubylab
  module Load
    # One visitor: a keep-alive connection, its cookies, and its own stream of random numbers. A scenario's blocks run
    # here, and use `get`, `post`, `put`, `patch`, `delete`, `rand`, `pick`, `client` and `seed`.
    class Client
      DROPPED = [SystemCallError, IOError, Timeout::Error, Net::HTTPBadResponse].freeze #: Array[untyped]

      attr_reader :client, :seed #: Integer

      #: (Integer, untyped) -> untyped
      def self.connection(port, timeout)
        # No proxy, whatever the environment says, and no second try, which would hide a dropped connection.
        http = Net::HTTP.new("127.0.0.1", port, nil) #: untyped
        http.max_retries = 0
        http.open_timeout = http.read_timeout = http.write_timeout = timeout
        http.keep_alive_timeout = 10
        http
      end

      #: (String, String) -> void
      def self.check_path(path, owner)
        return if path.match?(%r{\A/\S*\z})

        raise Error, "#{owner} takes a path on the server, starting with /, not #{path.inspect}"
      end

      #: (Integer, Integer, untyped) -> void
      def initialize(number, seed, http)
        @client = number
        @seed = seed
        @http = http
        @random = Random.new(Digest::SHA256.hexdigest("#{seed} #{number}").hex) #: untyped
        @cookies = {} #: Hash[String, String]
        @digest = Digest::SHA256.new #: untyped
        @log = [] #: Array[untyped]
        @intended = nil #: Float?
      end

      #: (?untyped) -> untyped
      def rand(limit = nil) = limit ? @random.rand(limit) : @random.rand

      #: (Array[untyped]) -> untyped
      def pick(choices) = choices[rand(choices.size)]

      # Each takes `form:`, `json:` or `body:`, and `headers:`, and returns the Net::HTTPResponse.
      #: (String, **untyped) -> untyped
      def get(path, **options) = request("GET", path, **options)

      #: (String, **untyped) -> untyped
      def post(path, **options) = request("POST", path, **options)

      #: (String, **untyped) -> untyped
      def put(path, **options) = request("PUT", path, **options)

      #: (String, **untyped) -> untyped
      def patch(path, **options) = request("PATCH", path, **options)

      #: (String, **untyped) -> untyped
      def delete(path, **options) = request("DELETE", path, **options)

      # With `intended`, the action's first request is timed from then, so a late start counts against the server.
      #: (Scenario, Float?) -> void
      def act(scenario, intended)
        sleep(intended - Clock.now) if intended && intended - Clock.now > 0.0002
        scenario.explaining do
          instance_exec(&scenario.opening) if !@http.started? && scenario.opening # steep:ignore
          @intended = intended && [intended, Clock.now].min
          instance_exec(&scenario.pick(@random)) # steep:ignore
        end
      end

      # The start, seconds, status and client of each request since the last call.
      #: () -> Array[untyped]
      def drain = @log.slice!(0..).to_a

      # Covers the method, path and body of all that was sent. Cookies and headers may hold a server's own tokens.
      #: () -> String
      def fingerprint = @digest.hexdigest

      #: () -> void
      def close = @http.started? && @http.finish

      private

      #: (String, String, ?headers: Hash[String, String], **untyped) -> untyped
      def request(verb, path, headers: {}, **content)
        Client.check_path(path, verb.downcase)
        type, body = encode(**content)
        @digest << "#{verb} #{path} #{body}\n"
        fields = { "Cookie" => (@cookies.values.join("; ") if @cookies.any?), "Content-Type" => type,
                   "Accept-Encoding" => "identity" }
        response = timed("#{verb} #{path}") { @http.send_request(verb, path, body, fields.compact.merge(headers)) }
        response.get_fields("set-cookie")&.each { |cookie| @cookies[cookie[/\A[^=]*/]] = cookie[/\A[^;]*/] }
        response
      end

      #: (?form: untyped, ?json: untyped, ?body: String?) -> Array[String?]
      def encode(form: nil, json: nil, body: nil)
        return ["application/json", JSON.generate(json)] if json

        form ? ["application/x-www-form-urlencoded", URI.encode_www_form(form)] : [body && "text/plain", body]
      end

      #: (String) { () -> untyped } -> untyped
      def timed(what)
        start = @intended || Clock.now
        @intended = nil
        @http.start unless @http.started?
        response = yield
        @log << [start, Clock.now - start, response.code.to_i, client]
        raise RoundFailure.new(nil, "answered #{what} with status #{response.code}") if response.code.to_i >= 500

        response
      rescue *DROPPED => e
        raise RoundFailure.new(nil, "#{e.is_a?(Timeout::Error) ? "timed out" : "dropped the connection"} on #{what}")
      end
    end
  end
end
