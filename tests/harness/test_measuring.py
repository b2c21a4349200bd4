"""What the harness reports for code whose cost is known exactly, by a fake clock or by counting."""

import json
from pathlib import Path

import pytest

import rubylab
from rubylab import cli
from support import AWKWARD_LABELS, FAKE_CLOCK, MANY_CALLS, MOMENT, codes, notes

pytestmark = pytest.mark.without_rubygems
TWO = 's.variant "a"; s.variant "b"\n'


def timed(lab, a, b, *flags, setup="", **options):
    lab.study(f'{TWO}s.benchmark "x", code: {{ a: "{a}", b: "{b}" }}, setup: "{setup}", check: false', FAKE_CLOCK)
    return lab.measure(*flags, **options)[0]


def test_twice_the_work_measures_two(lab):
    row = timed(lab, "spend 1000", "spend 1000; spend 1000")
    assert (row["baseline_value"], row["ratio"], row["verdict"]) == (pytest.approx(1e-6), pytest.approx(2), "regressed")


def test_one_slow_call_in_a_hundred_is_in_the_time(lab):
    row = timed(lab, "spend 100", "spend((n += 1) % 100 == 0 ? 10_100 : 100)", MANY_CALLS, setup="n = 0")
    assert row["ratio"] == pytest.approx(2, rel=0.15)


def test_slices_vary_in_length_so_that_no_periodic_cost_can_hide_in_the_lead_in(lab):
    timed(lab, "spend 5_000_000", "spend 5_000_000", rounds=12)
    processes = [each for record in lab.records("round") for each in record["processes"]]
    assert len({calls for each in processes for calls in each["slices"]["calls"][each["warmup_slices"] :]}) > 1


def test_an_empty_block_has_no_winner(lab):
    row = timed(lab, "spend 1", "spend 2")
    assert row["verdict"] == "inconclusive" and "both_at_floor" in codes(row)


def test_a_call_of_seconds_without_warm_up_in_one_round_gives_a_plain_answer(lab):
    row = timed(lab, "spend 3 * 10**9", "spend 6 * 10**9", "--warmup=0", rounds=1)
    assert (row["baseline_value"], row["ratio"], row["low"], row["verdict"]) == (3, 2, None, "inconclusive")
    assert "more rounds" in notes(row)


def test_hidden_state_shows_as_drift(lab):
    row = timed(lab, "spend 50_000", "spend($cost += 1000)", "--warmup=0", "--budget=1", setup="$cost = 0")
    assert '"b" drifts' in notes(row)


def test_allocations_are_exact_even_down_to_none(lab):
    lab.study(TWO + """s.benchmark "x", code: { a: "[n]", b: "n" }, setup: "n = 1", check: false""")
    row = lab.measure("--metric=allocations")[0]
    assert [row[key] for key in ("baseline_value", "candidate_value", "ratio", "verdict")] == [1, 0, 0, "improved"]
    assert {"time", "cpu_time", "allocations", "gc_time", "peak_memory"} <= set(rubylab.load(lab.result)["metric"])


def test_each_round_has_fresh_processes_that_take_turns(lab):
    lab.study(
        TWO + """s.benchmark "x", code: "rand", check: false, setup: 'File.write("pids", "#{$$}\\n", mode: "a")'"""
    )
    # Otherwise a first call that happens to be slow would be looked into, in one more process.
    lab.measure(MANY_CALLS, "--stateful", rounds=3)
    assert len(set((lab.folder / "pids").read_text().split())) == 2 * (1 + 3)
    for record in lab.records("round"):
        measured = [
            (at, each["variant"])
            for each in record["processes"]
            for at in each["slices"]["at_us"][each["warmup_slices"] :]
        ]
        order = [variant for _, variant in sorted(measured)]
        assert all(set(order[at : at + 2]) == {"a", "b"} for at in range(0, len(order), 2))


def test_a_monkey_patch_stays_in_its_variant(lab):
    lab.study("""
      s.variant "plain"; s.variant "patched", setup: "class Integer; def pred = 0; end"; s.variant "after"
      s.benchmark "x", code: "5.pred" """)
    patched, after = lab.measure(status=3)
    assert patched["verdict"] == "invalid" and "plain    4" in lab.screen and "patched  0" in lab.screen
    assert after["verdict"] != "invalid" and after["n"] == 2
    assert all(each["variant"] != "patched" for record in lab.records("round") for each in record["processes"])


def test_check_compares_an_expression_and_ignores_the_order_of_a_hash(lab):
    lab.study(
        TWO
        + """
      s.benchmark "parsed", code: { a: "'1.0'", b: "'1.00'" }, check: "Float(result)"
      s.benchmark "hash", code: { a: "{ x: 1, y: 2 }", b: "{ y: 2, x: 1.0 }" }
      s.benchmark "differs", code: { a: "'1.0'", b: "'1.00'" }"""
    )
    assert [row["verdict"] == "invalid" for row in lab.measure(status=3)] == [False, False, True]


def test_failures_are_named_and_the_rest_goes_on(lab):
    lab.study("""
      %w[fine raises exits crashes late leaves other].each { s.variant _1 }
      s.benchmark "x", check: false, setup: "n = 0", code: {
        fine: "n", other: "n + 1", exits: "exit!(9)", crashes: "Process.kill(:SEGV, $$); sleep",
        raises: "begin; Integer('zz'); rescue => e; raise IOError, \\"outer \\\\xff\\"; end", leaves: "return 1 if n",
        late: "raise 'later' if File.exist?('result.json')" }""")
    rows = {row["candidate"]: row for row in lab.measure(status=3)}
    assert "IOError: outer \\xFF" in lab.screen and "caused by ArgumentError" in notes(rows["raises"])
    assert ":1: begin; Integer('zz')" in notes(rows["raises"])
    for name, code, words in [
        ("exits", "died", "status 9"),
        ("crashes", "died", "[BUG]"),
        ("late", "raised", "later"),
        ("leaves", "raised", "loop early"),
    ]:
        assert (
            rows[name]["verdict"] == "invalid" and code in codes(rows[name]) and words in notes(rows[name]) + lab.screen
        )
    assert rows["other"]["n"] == 2


def test_a_failure_is_named_also_when_it_leaves_no_value_of_the_metric_that_was_asked_for(lab):
    lab.study(TWO + 's.benchmark "x", code: { a: "1", b: "raise" }')
    assert "raised" in codes(lab.measure("--metric=allocations", status=3)[0])


def test_printing_stdin_and_at_exit_do_no_harm(lab):
    lab.study(
        TWO
        + """
      puts "noise from the study file"
      s.benchmark "x", code: "puts 'out'; $stdin.read", setup: "warn 'err'; at_exit { File.write('hook', '') }" """
    )
    assert lab.measure()[0]["n"] == 2
    assert not (lab.folder / "hook").exists()


def test_the_runners_environment_does_not_reach_a_worker(lab):
    lab.options = ""
    lab.study(
        TWO
        + """s.benchmark "x", code: "1", setup: <<~RUBY
      leaked = ENV.keys & %w[RUBYOPT GEM_PATH BUNDLE_GEMFILE MY_TOKEN]
      raise leaked.inspect if leaked.any? || defined?(JSON) || defined?(Bundler)
    RUBY"""
    )
    env = {"RUBYOPT": "-rjson", "GEM_PATH": str(lab.folder), "BUNDLE_GEMFILE": "Gemfile", "MY_TOKEN": "x"}
    assert lab.measure(env=env)[0]["n"] == 2


def test_peak_memory_is_the_workers_own(lab):
    lab.study("""
      $ballast = "x" * 400_000_000
      s.variant "a"; s.variant "b", setup: "kept = 'x' * 100_000_000"
      s.benchmark "x", code: "1" """)
    row = lab.measure("--metric=peak_memory", rounds=1)[0]
    assert row["baseline_value"] < 60e6 and 100e6 < row["candidate_value"] < 200e6


def test_twins_are_warned_of(lab):
    lab.study(TWO + 's.benchmark "x", code: "1"')
    assert "identical_variants" in codes(lab.measure(rounds=1)[0])


def test_sleep_counts_as_the_codes_own_time(lab):
    lab.study(TWO + 's.benchmark "x", code: "sleep 0.002; nil"')
    assert lab.measure(rounds=1)[0]["baseline_value"] >= 0.0019  # a sleep is never shorter than it was asked to be


def test_labels_stay_the_same_text(lab):
    names = json.dumps(AWKWARD_LABELS, ensure_ascii=False)
    lab.study(f"{names}.each {{ s.variant _1 }}\ns.benchmark '<i>', code: '1'")
    rows = lab.measure(rounds=1)
    assert [rows[0]["baseline"], *(row["candidate"] for row in rows)] == AWKWARD_LABELS


def test_parameters_become_locals_and_columns(lab):
    lab.study(TWO + 's.benchmark "x", params: { size: [10, 1000] }, code: "spend size * 100"', FAKE_CLOCK)
    lab.measure(rounds=1)
    frame = rubylab.load(lab.result).query("metric == 'time'")
    assert frame.groupby("size")["value"].mean().to_dict() == {10: pytest.approx(1e-6), 1000: pytest.approx(1e-4)}


def test_seeds_are_crossed_applied_and_fingerprinted(lab):
    lab.study(
        TWO
        + """
      s.benchmark "seeded", setup: "data = [seed, rand(10**9)]", code: "data.sum"
      s.benchmark "deaf", setup: "data = [1]", code: "data.sum" """
    )
    seeded, deaf = lab.measure("--seeds=7,16541799507913229037", rounds=4)
    assert "seeds_ignored" in codes(deaf) and "seeds_ignored" not in codes(seeded)
    prints = {(check["seed"], check["input"]) for check in lab.records("check") if check["benchmark"] == "seeded"}
    assert len(prints) == len({fingerprint for _, fingerprint in prints}) == 2
    counts = (
        rubylab.load(lab.result).query("metric == 'time' and benchmark == 'seeded'").groupby(["seed", "variant"]).size()
    )
    assert counts.to_dict() == {(seed, variant): 2 for seed in ("16541799507913229037", "7") for variant in "ab"}


def test_a_result_describes_the_machine_and_holds_no_secret_or_home(lab):
    lab.study("""
      s.variant "a", env: { "API_TOKEN" => "sesame-12345", "DB" => "postgres://me:hunter2@db/x",
                            "AT" => Dir.home + "/x" }
      s.variant "b", setup: "raise [Dir.home, 'outer-secret-1'].join(' ')"; s.variant "c"
      s.benchmark "x", code: "1" """)
    lab.measure(status=3, env={"MY_PASSWORD": "outer-secret-1"})
    text = lab.result.read_text()
    assert not any(
        secret in text for secret in ("sesame", "hunter2", "outer-secret", f"{Path.home()}/", f"{Path.home()} ")
    )
    machine, check = lab.records("start")[0]["machine"], lab.records("check")[0]
    assert machine["cpu"] and machine["kernel"] and "mitigations" in machine
    assert check["ruby"].startswith("ruby 4.0") and check["compiler"] and check["jit"] is None


def test_a_command_gives_its_own_metric_and_check(lab):
    lab.study("""
      %w[a b wrong fails].each { s.variant _1, env: { "WHO" => _1 } }
      s.command "x", ["ruby", "-e", 'who = ENV["WHO"]; abort "oh no" if who == "fails"
                                     puts "fps: #{who == "b" ? 90 : 30}", "sum: #{who.size}"'],
                metric: { name: "fps", pattern: /fps: (\\d+)/, unit: "frames/s", better: :higher },
                check: /sum: (\\d+)/""")
    faster, wrong, fails = lab.measure(status=3)
    assert (faster["metric"], faster["ratio"], faster["verdict"]) == ("fps", 3, "improved")
    assert "different_value" in codes(wrong) and "command_failed" in codes(fails) and "oh no" in lab.screen


@pytest.mark.parametrize(
    ("body", "words"),
    [
        ("s.variant(", "SyntaxError"),
        ('s.variant "a", gem: {}', 'study.rb:2: variant "a": unknown option `gem:`'),
        ('s.variant "a"; s.variant "a"', "defined twice"),
        ('s.variant "a"', "no benchmark"),
        (TWO + 's.benchmark "x", code: { a: "1" }', "but the variants are"),
        (TWO + 's.benchmark "x", code: "1", params: { floor: [1] }', "a parameter cannot be called `floor`"),
        (TWO + 's.benchmark("x", code: "1") { 1 }', "not both"),
        (TWO + 's.benchmark "x", code: "1 +* )"', "study.rb:3: 1 +* )"),
        (
            TWO + 's.benchmark "x", code: "1", setup: <<~R\n  a = 1\n  File.read("gone.json")\nR',
            "study.rb:5: File.read",
        ),
        ('s.variant "a", gems: { "json" => "0.0.404" }; s.benchmark "x", code: "1"', "json 0.0.404 will not install"),
        ('s.variant "a", gems: { "json" => 2.1 }', "exact versions as text"),
        ('s.variant "a", allocator: "hoard"; s.benchmark "x", code: "1"', "unknown allocator"),
        ('s.variant "a", ruby: "/no/ruby"; s.benchmark "x", code: "1"', "no Ruby at /no/ruby"),
    ],
)
def test_a_bad_study_gets_one_message_and_leaves_no_file(lab, body, words):
    done = lab.command("run", lab.study(body).name)
    assert done.returncode == 2 and words in done.stderr, done.stderr
    assert done.stderr.count("rubylab:") == 1 and "lib/rubylab" not in done.stderr and not done.stdout
    assert [path.name for path in lab.folder.iterdir()] == ["study.rb"]


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["gone.rb"], "no file called gone.rb"),
        (["--nope"], "--nope"),
        (["--budget=0"], "above zero"),
        (["--shard=5/4"], "1/4"),
        (["--baseline=z"], "no variant"),
    ],
)
def test_bad_usage_exits_with_two(lab, arguments, words):
    lab.study(TWO + 's.benchmark "x", code: "1"')
    done = lab.command("run", *([] if arguments == ["gone.rb"] else ["study.rb"]), *arguments)
    assert done.returncode == 2 and words in done.stderr


def test_doctor_checks_the_set_up_and_names_a_visible_change(monkeypatch, capsys):
    monkeypatch.setattr("rubylab.cli.doctor.BUDGET", MOMENT)
    assert cli.main(["doctor"]) == 0
    said = capsys.readouterr().out
    assert "ok       jemalloc" in said and "can see a change of about" in said


def test_linked_data_and_shared_settings_are_no_obstacle(lab):
    graph = "Node = Struct.new(:links); nodes = Array.new(200) { Node.new }; nodes.each { _1.links = nodes.sample(3) }"
    lab.study(
        f"""s.variant "env"; s.variant "postgres", env: {{ "OWN" => "file://#{{Dir.home}}/x" }}
        s.benchmark "x", setup: "{graph}; ENV.fetch('ALL')", code: {{ env: "nodes[0]", postgres: "nodes.first" }}""",
        'env: { "ALL" => "1" }',
    )
    row = lab.measure(env={"DB_PASSWORD": "postgres"})[0]
    assert (row["candidate"], row["n"]) == ("postgres", 2) and "file://{{home}}/x" in lab.result.read_text()
