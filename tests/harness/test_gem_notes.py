"""The gem's rarer notes, each from a real run that earns it. The others are tested beside what they are about."""

import subprocess

from support import BRIEFLY, FIXTURES, ROOT, RUBY, codes, notes

TWO = 's.variant "a"; s.variant "b", flags: ["-W0"]\n'


def by_benchmark(rows):
    return {row["benchmark"]: row for row in rows}


def test_each_way_in_which_a_command_fails(lab):
    lab.study(
        TWO
        + r"""
      metric = { name: "fps", pattern: /fps: (\S+)/, unit: "frames/s", better: :higher }
      s.command "command_not_started", { a: ["./no such program", "x"], b: "ruby -e 1" }
      s.command "command_failed", "exit 4"
      s.command "pattern_not_found", "ruby -e 'puts 1'", metric: metric
      s.command "metric_not_a_number", "ruby -e 'puts %(fps: many)'", metric: metric
      s.command "no_proof", "true" """
    )
    rows = by_benchmark(lab.measure(status=3))
    assert len(rows) == 5 and all(code in codes(row) and row["verdict"] == "invalid" for code, row in rows.items())
    fields = rows["command_failed"]["notes"][0]["fields"]
    assert fields == {"variant": "a", "case": "command_failed", "exit_status": 4, "signal": None}


def test_code_or_a_command_that_never_ends_is_a_hang(lab):
    """Nothing here has to finish in time, so a slow machine gives the same answer."""
    lab.study(TWO + 's.benchmark "hang", code: "sleep"; s.command "command_hang", "sleep 600"')
    rows = by_benchmark(lab.measure("--timeout=0.5", status=3))
    assert len(rows) == 2 and all(code in codes(row) and "raise --timeout" in notes(row) for code, row in rows.items())


def test_each_way_in_which_a_server_is_not_fit_to_measure(lab):
    server = f"%w[ruby {FIXTURES}/plain_server.rb], clients: 1, warmup_actions: 1"
    lab.study(
        TWO
        + f"""
      s.server "reset_failed", {server}, reset: "exit 1"
      s.server "gauges_unreadable", {server}, gauges: "/page", scenario: 'action("page") {{ get "/page" }}' """
    )
    rows = by_benchmark(lab.measure(status=3))
    assert "reset_failed" in codes(rows["reset_failed"]) and "gauges_unreadable" in codes(rows["gauges_unreadable"])
    lab.study(TWO + 's.server "x", "sleep 600"')
    assert "server_not_ready" in codes(lab.measure("--timeout=0.3", status=3)[0])


def test_a_process_that_is_not_wholly_what_was_asked_for(lab):
    lab.write("app/Gemfile", "")
    lab.study("""
      s.variant "plain"
      s.variant "jit_changed", setup: "late = File.exist?('result.json')"
      s.variant "wrong_bundle", bundle: "app", setup: "ENV['BUNDLE_GEMFILE'] = 'elsewhere'"
      s.variant "unused_gem", gems: { "json" => "2.7.2", "stackprof" => "0.2.28" }, setup: "require 'json'"
      s.variant "allocator_unsupported", allocator: "jemalloc", setup: "def (Rubylab::Worker::Probe).maps = nil"
      s.benchmark "x", code: "RubyVM::YJIT.enable if defined?(late) && late; 1" """)
    rows = lab.measure(status=3)
    assert all(row["candidate"] in codes(row) for row in rows), rows
    assert [row["verdict"] == "invalid" for row in rows] == [True, True, False, True]


def test_doubts_about_the_data_the_budget_and_the_machine_leave_the_verdict_standing(lab):
    study = lab.study(TWO + 's.benchmark "x", setup: "data = [$VERBOSE]", code: "data.size"')
    lab.write("study.rb", f"def (Rubylab::Run::Cores).usable = []\n{study.read_text()}")
    assert lab.command("run", "study.rb", "-o", "result.json", "--budget=0.001").returncode == 0
    assert {problem["code"] for problem in lab.records("problem")} == {"different_input", "over_budget", "no_pinning"}


def test_the_gems_own_command_judges_and_gates_as_the_python_one_does(lab):
    def measure(*flags):
        brief = ["study.rb", "-o", "result.json", "--overwrite", "--rounds=2", BRIEFLY]
        command = [RUBY, ROOT / "src/ruby/exe/rubylab-measure", *brief, *flags]
        return subprocess.run(command, cwd=lab.folder, text=True, capture_output=True, check=False)

    lab.study(TWO + 's.benchmark "x", code: { a: "[]", b: "[[]]" }, check: false')
    for flags, words in [(["--margin=lots"], "the margin must be"), (["--fail-on=slower"], "the verdicts are")]:
        refused = measure(*flags)
        assert refused.returncode == 2 and words in refused.stderr and not lab.result.exists()
    done = measure("--metric=allocations", "--format=csv", "--fail-on=regressed")
    assert done.returncode == 1 and "x,allocations,objects,lower,a,b,1.0,2.0" in done.stdout
