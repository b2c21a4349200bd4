# frozen_string_literal: true

require "net/http"
require "socket"

# How a client times its requests, on a clock that moves only when the test says so.
class ClientTest < Minitest::Test
  Load = Rubylab::Run::Meters::Load
  SCENARIO = Load::Scenario.new(Rubylab::Definition::Source.new('action("page") { get "/page" }', "scenario"))

  Clock = Struct.new(:now) do
    def sleep(seconds) = self.now += seconds
  end

  # Each reply takes the next of `durations`.
  Connection = Struct.new(:clock, :durations) do
    def started? = true

    def send_request(*)
      clock.now += durations.shift
      Net::HTTPOK.new("1.1", "200", "OK")
    end
  end

  def test_at_a_fixed_rate_a_stall_counts_against_the_requests_that_fell_due_during_it
    # One is due each second, and the second stalls until 4.5 s. Those due at 2, 3 and 4 s have to wait for it.
    assert_equal [0.25, 3.5, 2.75, 2.0, 1.25, 0.5, 0.25], latencies([0.25, 3.5, *[0.25] * 5], due: [*0.0.step(6.0)])
  end

  def test_without_a_rate_a_request_is_timed_from_when_it_was_sent
    assert_equal [0.25, 3.5, 0.25], latencies([0.25, 3.5, 0.25], due: [nil] * 3)
  end

  def test_a_server_that_never_answers_loses_the_round
    TCPServer.open("127.0.0.1", 0) do |silent|
      client = Load::Client.new("a", 0, 1, Load::Client.connection(silent.addr[1], 0.05))
      failure = assert_raises(Rubylab::Run::RoundFailure) { client.act(SCENARIO, nil) }

      assert_equal [:request_failed, { request: "GET /page", case: "request_timed_out" }],
                   [failure.note.code, failure.note.fields]
    end
  end

  private

  def latencies(durations, due:)
    clock = Clock.new(0.0)
    client = Load::Client.new("a", 0, 1, Connection.new(clock, durations), clock:)
    due.each { |time| client.act(SCENARIO, time) }
    client.take_requests.map(&:seconds)
  end
end
