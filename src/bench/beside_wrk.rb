# frozen_string_literal: true

# Boots the forum once, and loads one URL in turns with our client and with wrk. Prints pairs of requests a second.

require "net/http"
require "rubylab"

PATH = "/topics/7"
TURNS = 15
ACTIONS = 80

study = Rubylab.study("wrk") do |s|
  s.variant "forum", **Rubylab::Workloads.forum_variant
  s.server "one URL", **Rubylab::Workloads.forum(scenario: "action('read') { get #{PATH.dump} }")
end
benchmark = study.benchmarks.first
# The forum's variant copies nothing, so its launch needs no cleaning up.
launch = Rubylab::Toolchain::Launches.new.open(study.variants, Rubylab::Support::Progress.new, &:first)
Load = Rubylab::Run::Meters::Load
server = Load::RunningServer.new(launch, benchmark, 1, prove: false)
begin
  server.boot(60.0)
  driver = Load::Driver.new(server, benchmark, Load::Scenario.new(benchmark.scenario), 1, 0.0)
  driver.burst(ACTIONS)
  wrk = [Rubylab::Toolchain::Shell.which("wrk"), "-t1", "-c#{benchmark.clients}", "-d1s", "http://127.0.0.1:#{server.port}#{PATH}"]
  pairs = Array.new(TURNS) do
    [ACTIONS * benchmark.clients / driver.burst(ACTIONS), Float(IO.popen(wrk, &:read)[%r{Requests/sec:\s*(\S+)}, 1])]
  end
  puts JSON.generate(pairs)
ensure
  server.stop
end
