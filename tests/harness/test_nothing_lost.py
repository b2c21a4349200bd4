"""Interruptions, full disks, resuming, shards and repeating."""

import json
import os
import resource
import signal
import subprocess
from pathlib import Path

import pytest
from jupyter_client.manager import start_new_kernel

import rubylab
from support import BRIEFLY, MANY_CALLS, RUBYLAB, is_running, wait_until

pytestmark = pytest.mark.without_rubygems
# Once the result holds two rounds, the setup spins until the file `go` exists: a point at which to interrupt.
STALLING = """
  s.variant "a"; s.variant "b"
  s.benchmark "x", code: "rand", check: false, setup: <<~'RUBY'
    if File.exist?("result.json") && File.read("result.json").scan('"type":"round"').size >= 2 && !File.exist?("go")
      runner = File.read("/proc/#{Process.ppid}/status")[/^PPid:\\s*(\\d+)/, 1]
      File.write("stalled", "#{$$} #{Process.ppid} #{runner}\\n", mode: "a")
      loop {}
    end
  RUBY
"""
FLAGS = ["-o", "result.json", "--rounds=4", BRIEFLY]


def stalled(lab):
    """The pids of the workers and their parent, and their runner's."""
    path = lab.folder / "stalled"
    wait_until(lambda: path.exists() and path.read_text().count("\n") == 2)
    first, parent, runner, second, *_ = map(int, path.read_text().split())
    return [first, second, parent], runner


def rounds(lab):
    return sorted(rubylab.load(lab.result)["round"].unique())


@pytest.mark.parametrize(
    ("victim", "how"), [("command", signal.SIGINT), ("command", signal.SIGKILL), ("runner", signal.SIGKILL)]
)
def test_after_a_signal_rounds_are_kept_workers_are_gone_and_resume_goes_on(lab, victim, how):
    lab.study(STALLING)
    run = lab.start("run", "study.rb", *FLAGS)
    workers, runner = stalled(lab)
    assert "rubylab-measure" in Path(f"/proc/{runner}/cmdline").read_text()
    os.kill(run.pid if victim == "command" else runner, how)
    errors = run.communicate()[1]
    wait_until(lambda: not any(map(is_running, [*workers, runner])))
    assert how != signal.SIGINT or (run.returncode == 130 and "--resume" in errors)
    assert rounds(lab) == [0, 1] and "did not finish" in rubylab.load(lab.result).attrs["warnings"][0]

    kept = lab.records("round")
    lab.write("go", "")
    assert lab.command("run", "study.rb", "-o", "result.json", "--resume").returncode == 0
    assert rounds(lab) == [0, 1, 2, 3] and lab.records("round")[:2] == kept


def test_a_notebook_interrupt_keeps_the_rounds_and_the_kernel(lab):
    manager, client = start_new_kernel(kernel_name="ruby", cwd=lab.folder)
    try:
        request = client.execute(
            f'require "rubylab"; study = {lab.study(STALLING).read_text()};'
            'study.run(to: "result.json", rounds: 4, budget: 0.3)'
        )
        workers, _ = stalled(lab)
        os.kill(manager.provisioner.pid, signal.SIGINT)
        while (reply := client.get_shell_msg(timeout=60))["parent_header"]["msg_id"] != request:
            pass
        assert "resume: true" in json.dumps(reply["content"])
        assert not any(map(is_running, workers)) and rounds(lab) == [0, 1]
        lab.write("go", "")
        assert (
            client.execute('study.run(to: "result.json", resume: true); nil', reply=True, timeout=120)["content"][
                "status"
            ]
            == "ok"
        )
        assert rounds(lab) == [0, 1, 2, 3]
    finally:
        client.stop_channels()
        manager.shutdown_kernel(now=True)


SIMPLE = 's.variant "a"; s.variant "b"; s.benchmark "x", code: "data.sum", setup: "data = File.read(\'data\').bytes"'


def simple_study(lab):
    lab.write("data", "abc")
    lab.study(SIMPLE)


def test_a_full_disk_leaves_a_whole_file(lab):
    simple_study(lab)
    # Its rounds must be larger than the other files that a run writes.
    lab.measure(MANY_CALLS, rounds=4)
    limit = (lab.result.stat().st_size * 2 // 3,) * 2
    lab.result.unlink()
    run = lab.start(
        "run",
        "study.rb",
        "-o",
        "result.json",
        "--rounds=4",
        MANY_CALLS,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, limit),
    )
    assert "finished rounds are kept" in run.communicate()[1] and run.returncode == 2
    assert 0 < len(lab.records("round")) < 4


def test_a_torn_last_record_is_reported_and_resumed_over(lab):
    simple_study(lab)
    lab.measure(rounds=3)
    text = lab.result.read_text()
    lab.result.write_text(text[: text.rindex('"slices"')])
    assert rounds(lab) == [0, 1] and "truncated" in rubylab.load(lab.result).attrs["warnings"][0]
    assert lab.command("run", "study.rb", "-o", "result.json", "--resume").returncode == 0
    assert [record["round"] for record in lab.records("round")] == [0, 1, 2]


def test_a_result_is_not_overwritten_nor_resumed_by_another_study(lab):
    simple_study(lab)
    lab.measure()
    kept = lab.result.read_bytes()

    def refusal(*flags):
        done = lab.command("run", "study.rb", "-o", "result.json", *flags)
        assert done.returncode == 2 and lab.result.read_bytes() == kept
        return done.stderr

    assert "already exists" in refusal()
    assert "has changed (rounds)" in refusal("--resume", "--rounds=9")
    lab.write("data", "other")
    assert "has changed (data)" in refusal("--resume")
    lab.study(SIMPLE.replace("data.sum", "data.max"))
    assert "has changed (benchmarks)" in refusal("--resume")


def test_a_file_that_runs_and_saves_its_study_is_measured_once(lab):
    simple_study(lab)
    lab.write(
        "study.rb",
        f'require "rubylab"\n{(lab.folder / "study.rb").read_text().strip()}'
        '.run(rounds: 3, budget: 0.01).save("own.json")',
    )
    assert lab.command("run", "study.rb", "-o", "result.json").returncode == 0
    assert rounds(lab) == [0, 1, 2] and not (lab.folder / "own.json").exists()


def test_shards_under_gnu_parallel_merge_with_their_hosts(lab):
    simple_study(lab)
    job = f"RUBYLAB_HOST=host{{}} {RUBYLAB} run study.rb --shard {{}}/3 --rounds 7 --budget 0.3 -o shards/{{}}.json"
    parallel = Path(RUBYLAB).with_name("parallel")
    subprocess.run(
        [parallel, "--will-cite", "-j2", job, ":::", "1", "2", "3"], cwd=lab.folder, check=True, capture_output=True
    )
    frame = rubylab.load(lab.folder / "shards").query("metric == 'time'")
    assert frame.groupby("round")["host"].agg(list).tolist() == [[f"host{number % 3 + 1}"] * 2 for number in range(7)]
    comparisons = rubylab.compare(frame)
    assert (comparisons["n"][0], comparisons["method"][0]) == (7, "paired t")
    assert any("differ in host" in warning for warning in comparisons.attrs["warnings"])
    assert any(
        "Shard 3/3" in warning for warning in rubylab.load(str(lab.folder / "shards/[12].json")).attrs["warnings"]
    )


def test_repeating_a_result_shows_the_code_and_asks(lab):
    lab.study("""s.variant "a"; s.variant "b", flags: ["--yjit"]
      s.benchmark "x", params: { size: [2] }, code: { a: "size", b: "2" }, setup: "File.write('ran', '')"
      s.command "y", "ruby -e 'puts 12'", check: /(\\d)/""")
    lab.measure()
    (lab.folder / "ran").unlink()
    refused = lab.command("run", "result.json", "-o", "again.json", stdin="n\n")
    assert refused.returncode == 2 and "File.write('ran', '')" in refused.stderr and "--yjit" in refused.stderr
    assert not (lab.folder / "ran").exists()
    assert lab.command("run", "result.json", "-o", "again.json", stdin="y\n").returncode == 0
    first, again = (json.loads((lab.folder / name).read_text()) for name in ("result.json", "again.json"))
    assert first["study"] == again["study"] and first["id"] != again["id"]
