# frozen_string_literal: true

require "digest"
require "json"
require_relative "../../../definition/benchmarks/server"
require_relative "../../../notes/servers"
require_relative "../../../support/clock"
require_relative "../../round_failure"
require_relative "request"

module Rubylab
  module Run
    module Meters
      module Load
        # One visitor: a keep-alive connection, its cookies, and its own stream of random numbers. A scenario's
        # blocks run here, and use `get`, `post`, `put`, `patch`, `delete`, `rand`, `pick`, `client` and `seed`.
        class Client
          # @rbs @variant: String
          # @rbs @http: Net::HTTP
          # @rbs @clock: _Clock
          # @rbs @random: Random
          # @rbs @cookies: Hash[String, String]
          # @rbs @digest: Digest::SHA256
          # @rbs @requests: Array[Request]
          # @rbs @due: Float?
          # @rbs @request_sent_at: Float?
          # @rbs @common_headers: Hash[String, String]

          KEEP_ALIVE_SECONDS = 10
          FIRST_SERVER_ERROR = 500
          # A shorter sleep would overshoot by more than it waits.
          MIN_SLEEP_SECONDS = 0.0002

          attr_reader :client, :seed #: Integer

          #: (Integer, Float) -> Net::HTTP
          def self.connection(port, timeout)
            # No proxy, whatever the environment says, and no second try, which would hide a dropped connection.
            http = Net::HTTP.new("127.0.0.1", port, nil)
            http.max_retries = 0
            http.open_timeout = http.read_timeout = http.write_timeout = timeout
            http.keep_alive_timeout = KEEP_ALIVE_SECONDS
            http
          end

          # The errors of a connection that is lost.
          #: () -> Array[singleton(Exception)]
          def self.dropped
            [SystemCallError, IOError, Timeout::Error, Net::HTTPBadResponse, Net::HTTPHeaderSyntaxError]
          end

          # The `clock` times the requests, and waits for those that fall due at a fixed rate.
          #: (String, Integer, Integer, Net::HTTP, ?clock: _Clock) -> void
          def initialize(variant, number, seed, http, clock: Support::Clock)
            @variant = variant
            @client = number
            @seed = seed
            @http = http
            @clock = clock
            @random = Random.new(Digest::SHA256.hexdigest("#{seed} #{number}").hex)
            @cookies = {}
            @digest = Digest::SHA256.new
            @requests = []
            @due = nil
            @request_sent_at = nil
            @common_headers = {}
          end

          #: (?untyped) -> number
          def rand(limit = nil) = limit ? @random.rand(limit) : @random.rand

          #: [Choice] (Array[Choice]) -> Choice
          def pick(choices) = choices[@random.rand(choices.size)]

          # Each takes `form:`, `json:` or `body:`, and `headers:` and `expect:`.
          #: (String, **untyped) -> Net::HTTPResponse
          def get(path, **options) = request("GET", path, **options)

          #: (String, **untyped) -> Net::HTTPResponse
          def post(path, **options) = request("POST", path, **options)

          #: (String, **untyped) -> Net::HTTPResponse
          def put(path, **options) = request("PUT", path, **options)

          #: (String, **untyped) -> Net::HTTPResponse
          def patch(path, **options) = request("PATCH", path, **options)

          #: (String, **untyped) -> Net::HTTPResponse
          def delete(path, **options) = request("DELETE", path, **options)

          # With `due`, the action's first request is timed from then, so a late start counts against the server.
          #: (Scenario, Float?) -> void
          def act(scenario, due)
            early_by = due ? due - @clock.now : 0.0
            @clock.sleep(early_by) if early_by > MIN_SLEEP_SECONDS
            @common_headers = scenario.common_headers
            scenario.explaining do
              instance_exec(&scenario.opening) if !@http.started? && scenario.opening # steep:ignore
              @due = due && [due, @clock.now].min
              instance_exec(&scenario.pick(@random)) # steep:ignore
            end
          end

          # Whether it has been waiting for one reply for longer than it may. The connection's own limit is for each
          # read, and a reply that streams would never reach it.
          #: () -> bool
          def overdue?
            sent_at = @request_sent_at
            !sent_at.nil? && @clock.now - sent_at > @http.read_timeout.to_f
          end

          # The requests since the last call.
          #: () -> Array[Request]
          def take_requests = @requests.slice!(0..).to_a

          # Covers the method, path and body of all that was sent. Cookies and headers may hold a server's own tokens.
          #: () -> String
          def fingerprint = @digest.hexdigest

          #: () -> void
          def close
            @http.finish if @http.started?
          end

          private

          #: (String, String, ?headers: Hash[String, String], ?expect: untyped, **untyped) -> Net::HTTPResponse
          def request(verb, path, headers: {}, expect: nil, **content)
            Definition::Benchmarks::Server.check_path(path, verb.downcase)
            type, body = encode(**content)
            @digest << "#{verb} #{path} #{body}\n"
            fields = { "Accept-Encoding" => "identity" }
            fields["Cookie"] = @cookies.values.join("; ") if @cookies.any?
            fields["Content-Type"] = type if type
            fields.merge!(@common_headers, headers)
            response = timed("#{verb} #{path}", Array(expect)) { whole(@http.send_request(verb, path, body, fields)) }
            response.get_fields("set-cookie")&.each do |cookie|
              @cookies[cookie[/\A[^=]*/].to_s] = cookie[/\A[^;]*/].to_s
            end
            response
          end

          # The content type and the body.
          #: (?form: untyped, ?json: Object?, ?body: String?) -> [String?, String?]
          def encode(form: nil, json: nil, body: nil)
            return ["application/json", JSON.generate(json)] if json
            return ["application/x-www-form-urlencoded", URI.encode_www_form(form)] if form

            [body && "text/plain", body]
          end

          # Net::HTTP takes a body that ends early for a whole one.
          #: (Net::HTTPResponse) -> Net::HTTPResponse
          def whole(response)
            promised = response.content_length unless response.chunked?
            raise EOFError, "the body was cut off" if promised && response.body && response.body.bytesize < promised

            response
          end

          #: (String, Array[Integer]) { () -> Net::HTTPResponse } -> Net::HTTPResponse
          def timed(request, statuses)
            @request_sent_at = @clock.now
            start = @due || @request_sent_at.to_f
            @due = nil
            @http.start unless @http.started?
            response = yield
            @request_sent_at = nil
            status = response.code.to_i
            expected = statuses.include?(status)
            @requests << Request.new(start:, seconds: @clock.now - start, status:, client:, name: request, expected:,
                                     location: response["location"])
            return response if expected || (statuses.empty? && status < FIRST_SERVER_ERROR)

            raise RoundFailure.new(@variant, Notes::Servers.server_error(request:, http_status: status))
          rescue Timeout::Error
            raise RoundFailure.new(@variant, Notes::Servers.request_timed_out(request:))
          rescue *Client.dropped
            raise RoundFailure.new(@variant, Notes::Servers.connection_dropped(request:))
          end
        end
      end
    end
  end
end
