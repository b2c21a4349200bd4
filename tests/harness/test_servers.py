"""Real Puma under seeded load: a small Rack application for the faults, and the forum for Rails."""

import functools
import json
import subprocess

import pytest

import rubylab
from projects import forum_gemfile
from support import BRIEFLY, FIXTURES, RUBY, codes, is_running, notes

SCENARIO = (
    'action("read", weight: 3) { get "/read/#{rand(100)}" }; action("write") { post "/write", form: { n: rand(9) } }'
)


@functools.cache
def puma():
    """The words that start the forum's Puma without Bundler, which would be most of its boot and of its heap."""
    asking = 'spec = Gem.loaded_specs["puma"]; puts [spec, Gem.loaded_specs["nio4r"]].flat_map(&:full_require_paths)'
    command = [RUBY, "-rbundler/setup", "-e", f'{asking}, spec.bin_file("puma")']
    env = {"BUNDLE_GEMFILE": str(forum_gemfile())}
    *folders, program = subprocess.check_output(command, env=env, text=True).splitlines()
    return ["ruby", *(f"-I{folder}" for folder in folders), program]


def rack_study(lab, env="", options="", scenario=SCENARIO):
    lab.study(f"""
      s.variant "a", env: {{ "WHO" => "a" }}
      s.variant "b", env: {{ "WHO" => "b", {env} }}
      s.server "x", {puma()} + %w[-b tcp://127.0.0.1:$PORT {FIXTURES / "config.ru"}],
               clients: 1, warmup_actions: 2,
               reset: 'printf .. > "$RUBYLAB_DATA/count"', {options} scenario: '{scenario}'""")


def no_server_is_left(lab):
    return not any(is_running(pid) for path in lab.folder.glob("boots-*") for pid in path.read_text().split())


def test_one_seed_gives_every_variant_the_same_requests_from_the_same_database(lab):
    rack_study(lab)
    lab.measure("--seeds=1,2", rounds=2)
    # Boots 1 and 2 are the pilots.
    logs = {(who, boot): (lab.folder / f"log-{who}-{boot}").read_text() for who in "ab" for boot in (3, 4)}
    assert logs["a", 3] == logs["b", 3] and logs["a", 4] == logs["b", 4] and logs["a", 3][:80] != logs["a", 4][:80]
    assert logs["a", 4].startswith("3  /") and "\n4 visit=3 /" in logs["a", 4] and "/write n=" in logs["a", 3]
    process = lab.records("round")[0]["processes"][0]
    assert process["requests"]["status"] == [200] * logs["a", 3].count("\n")
    assert {"throughput", "latency_p99", "client_total", "boot_time", "memory"} <= set(
        rubylab.load(lab.result)["metric"]
    )
    assert no_server_is_left(lab)


@pytest.mark.parametrize(
    ("fault", "code", "words"),
    [("500", "server_error", "status 500"), ("drop", "connection_dropped", "dropped the connection")],
)
def test_a_failed_request_leaves_its_round_out_for_all(lab, fault, code, words):
    rack_study(lab, f'"FAULT" => "{fault}", "IN_BOOTS" => "3"')
    row = lab.measure(rounds=3)[0]
    assert code in codes(row)
    assert row["n"] == 2 and "1 of 3 rounds were left out" in notes(row) and words in notes(row)
    assert no_server_is_left(lab)


def test_a_leak_is_counted_for_each_request_over_all_forked_workers_and_given_its_line(lab):
    leak = 'KEPT << Array.new(10) { "x" * 5000 } if ENV["LEAK"] && env["PATH_INFO"] != "/"'
    lab.write("leaky.ru", f'KEPT = []\nrun ->(env) {{ {leak}; [200, {{}}, ["ok"]] }}')
    lab.study(f"""s.variant "a"; s.variant "b", env: {{ "LEAK" => "1" }}
      s.server "x", {puma()} + %w[-w 2 -t 1:1 -b tcp://127.0.0.1:$PORT leaky.ru], clients: 2, warmup_actions: 20,
               scenario: 'action("x") {{ get "/page" }}'""")
    options = ["-o", "result.json", "--rounds=1", BRIEFLY, "--seconds=0.02", "--format=json"]
    answer = json.loads(lab.command("why", "study.rb", "--metric=retained_bytes", *options).stdout)
    (finding,) = answer["findings"]
    assert "B a request" in finding and "Strings made at leaky.ru:2, which `KEPT` holds" in finding
    assert max(each["objects"] for each in answer["retained"]) == 10
    (row,) = answer["comparisons"]
    assert row["baseline_value"] == 0 and row["candidate_value"] == pytest.approx(10 * 5050, rel=0.05)
    assert "from every request" in notes(row)
    last = rubylab.load_samples(lab.result).query("variant == 'b'").groupby("metric", observed=True)["value"].last()
    assert last["live_memory"] < last["memory"] < last["resident_memory"]


def test_a_server_whose_workers_do_not_tell_their_memory_is_invalid_although_their_master_does(lab):
    lab.write("deaf.ru", 'trap("URG", "IGNORE")\nrun ->(_) { [200, {}, ["ok"]] }')
    lab.study("""%w[a b].each { |name| s.variant name, **Rubylab::Workloads.forum_variant }
      s.server "x", "bundle exec puma -w 1 -b tcp://127.0.0.1:$PORT deaf.ru", warmup_actions: 2,
               scenario: 'action("x") { get "/page" }'""")
    assert "memory_unreadable" in codes(lab.measure("--metric=retained_bytes", rounds=1, status=3)[0])


def test_too_many_lost_rounds_are_invalid(lab):
    rack_study(lab, '"FAULT" => "500", "IN_BOOTS" => "1,2,3"')
    assert "too_many_lost_rounds" in codes(lab.measure(rounds=3, status=3)[0])


def test_at_a_fixed_rate_requests_are_timed_from_when_they_fell_due_even_behind_a_stall(lab):
    """tests/ruby/client_test.rb has the latencies that follow from this."""
    rack_study(lab, '"FAULT" => "stall", "IN_BOOTS" => "2"', "rate: 20,")
    assert lab.measure(rounds=1)[0]["metric"] == "latency_p50"
    requests = rubylab.load_samples(lab.result).query("metric == 'latency' and variant == 'b' and phase == 'measure'")
    # The server slept through the first for a second. Due times come from the schedule, whatever the machine's speed.
    assert requests["value"].iloc[0] >= 1
    assert requests["at"].iloc[1] - requests["at"].iloc[0] == pytest.approx(0.05, abs=0.001)


def test_requests_that_depend_on_the_server_are_invalid(lab):
    rack_study(lab, scenario='action("x") { get "/pid/#{get("/a").body}" }')
    assert "unequal_requests" in codes(lab.measure(rounds=1, status=3)[0])


def test_a_scenario_cannot_name_another_host(lab):
    rack_study(lab, scenario='action("x") { get "http://127.0.0.1:9/" }')
    done = lab.command("run", "study.rb")
    assert done.returncode == 2 and "takes a path on the server" in done.stderr and no_server_is_left(lab)


def test_a_server_that_will_not_boot_shows_its_last_lines(lab):
    lab.study(
        """s.variant "a"; s.variant "b"
        s.server "x", "sleep 60 & echo $! > boots-child; echo no database >&2; exit 4" """
    )
    row = lab.measure(status=3)[0]
    assert "server_exited" in codes(row) and "status 4" in notes(row) and "no database" in lab.screen
    assert no_server_is_left(lab)


def test_a_listener_outside_the_servers_group_gets_no_request(lab):
    lab.write(
        "stranger.rb",
        """require "socket"
        parent = Process.pid
        fork do
          Process.setsid
          server = TCPServer.new("127.0.0.1", ENV.fetch("PORT"))
          while Process.ppid == parent
            next unless server.wait_readable(0.05)

            visitor = server.accept
            request = visitor.gets or next
            File.write("requests", request)
            visitor.write("HTTP/1.1 200 OK\\r\\nContent-Length: 0\\r\\n\\r\\n")
          end
          exit!
        end
        sleep""",
    )
    lab.study('s.variant "a"; s.variant "b"; s.server "x", %w[ruby stranger.rb]')
    assert "port_taken" in codes(lab.measure(status=3)[0])
    assert not (lab.folder / "requests").exists()


def test_the_forum_serves_every_action_from_two_processes(lab):
    lab.study("""s.variant "only", **Rubylab::Workloads.forum_variant
      s.server "forum", **Rubylab::Workloads.forum(processes: 2, threads: 2, warmup_actions: 60)""")
    lab.measure(rounds=1)
    assert set(lab.records("round")[0]["processes"][0]["requests"]["status"]) == {200, 201}
    assert lab.records("check")[0]["gems"]["railties"]["version"].startswith("8.1")


def test_a_checkout_of_optcarrot_is_run_by_its_own_command_line(lab):
    """OptCarrot is no gem, so a script with its interface stands in for it."""
    lab.write(
        "oc/bin/optcarrot",
        'abort unless ARGV[0] == "--benchmark" && ARGV[1].end_with?("Lan_Master.nes")\n'
        'puts "frame,fps-history", "0,12.5", "fps: 52.039", "checksum: 59662"',
    )
    lab.study('s.variant "a"; s.variant "b"; s.command "cpu", **Rubylab::Workloads.cpu')
    assert lab.measure(env={"RUBYLAB_OPTCARROT": "oc"})[0]["baseline_value"] == 52.039
    assert set(rubylab.load_samples(lab.result)["value"]) == {12.5}


def plain_study(lab, scenario, bad="", options=""):
    lab.study(f"""s.variant "good"; s.variant "bad", env: {{ "REPLY" => "{bad}" }}
      s.server "x", %w[ruby --disable-gems {FIXTURES / "plain_server.rb"}], warmup_actions: 3,
               {options} scenario: '{scenario}'""")


@pytest.mark.parametrize(
    ("reply", "scenario", "code"),
    [
        ("404", 'get "/odd"', "no_work_done"),
        ("302", 'get "/odd"', "no_work_done"),
        ("404", 'get "/page"; get "/odd"', "statuses_differ"),
        ("204", 'get "/odd"', "statuses_differ"),
        ("404", 'get "/odd", expect: 200', "server_error"),
        ("short", 'get "/odd"', "connection_dropped"),
        ("stream", 'get "/odd"', "request_timed_out"),
    ],
)
def test_a_reply_that_is_not_the_work_is_never_a_gain(lab, reply, scenario, code):
    plain_study(lab, f'action("x") {{ {scenario} }}', reply, "request_timeout: 0.5," * (reply == "stream"))
    row = lab.measure(rounds=1, status=3)[0]
    assert row["verdict"] == "invalid" and code in codes(row)


def test_statuses_that_the_scenario_expects_are_work(lab):
    plain_study(lab, 'action("x") { get "/missing", expect: 404; get "/odd", expect: [200, 302] }', "302")
    assert lab.measure(rounds=1)[0]["verdict"] != "invalid"


def test_a_ready_path_that_streams_for_ever_is_no_boot(lab):
    plain_study(lab, 'action("x") { get "/" }', "stream", 'ready: "/odd",')
    assert "server_not_ready" in codes(lab.measure("--timeout=3", rounds=1, status=3)[0])
