"""The lab's Ruby kernel, driven as JupyterLab drives it."""

import signal
import subprocess

import pytest
from jupyter_client.manager import start_new_kernel

from projects import Project, gemspec
from support import FAKE_CLOCK

EXISTING_RESULT = 'Rubylab.study("s") { _1.benchmark("x", code: { a: "1" }) }.run(to: result.path)'
ONE_ROUND = 'Rubylab.compare(a: "[1]", b: "[2]", check: false, rounds: 1, budget: 0.01)'


class Kernel:
    def __init__(self, manager, client):
        self.manager, self.client = manager, client

    def run(self, code, stop_at=None):
        """Everything that the cell showed, by kind. The stop button is pressed once an output has `stop_at`."""
        shown = {}

        def hear(message):
            nonlocal stop_at
            content = message["content"]
            parts = content.get("data") or {name: content[name] for name in ("text", "evalue") if name in content}
            if message["msg_type"] == "clear_output":
                shown.clear()
            for kind, text in parts.items():
                shown[kind] = shown.get(kind, "") + text
            if stop_at and stop_at in "".join(shown.values()):
                stop_at = None
                self.manager.interrupt_kernel()

        self.client.execute_interactive(code, output_hook=hear, timeout=120)
        return shown


@pytest.fixture
def kernel(tmp_path):
    # As in a lab that was started in the background.
    previous = signal.signal(signal.SIGINT, signal.SIG_IGN)
    try:
        manager, client = start_new_kernel(kernel_name="ruby", cwd=tmp_path, stdout=subprocess.DEVNULL)
    finally:
        signal.signal(signal.SIGINT, previous)
    yield Kernel(manager, client)
    client.stop_channels()
    manager.shutdown_kernel(now=True)


def test_blocks_see_earlier_cells_as_they_are_now_and_the_result_draws_and_reports(kernel, tmp_path):
    kernel.run('require "json"\nclass Order\n  def total = 1\nend\norders = [Order.new]\nlog = $stdout')
    kernel.run("class Order\n  def total = 2\nend\ndef sum(list) = list.sum(&:total)")
    blocks = 'a: -> { sum(orders).to_json }, b: -> { "2" }, check: true, rounds: 2, budget: 0.01'
    shown = kernel.run(f"puts 'before it'; result = Rubylab.compare({blocks})")
    assert shown["text"] == "before it\n"
    assert "rubylab-flame" in kernel.run("result.profile(seconds: 0.05)")["text/html"]
    assert kernel.run("result.profile.equal?(result.profile)")["text/plain"] == "true"
    assert "give `resume: true` or `overwrite: true`" in kernel.run(EXISTING_RESULT)["evalue"]
    assert "(`rounds:`, `budget:`)" in kernel.run(ONE_ROUND)["text/html"].replace("<code>", "`").replace("</code>", "`")
    assert "Baseline: a." in shown["text/html"] and "<img" in shown["text/html"] and "invalid" not in shown["text/html"]
    assert kernel.run("result.plot(:timeline)")["image/png"].startswith("iVBOR")
    assert "choose from forest" in kernel.run("result.plot(:pie)")["evalue"]
    assert "it takes metric, benchmark" in kernel.run("result.plot(:timeline, colour: 1)")["evalue"]
    assert 'href="my%20report.md"' in kernel.run('result.report("my report.md", baseline: "b")')["text/html"]
    report = (tmp_path / "my report.md").read_text()
    assert "Baseline: b." in report and "def total = 2" in report and "sum(orders).to_json" in report
    assert "`log` cannot be copied" in kernel.run("Rubylab.compare(a: -> { log }, b: -> { 1 })")["evalue"]


def test_a_cell_searches_revisions_draws_them_and_outlasts_the_stop_button(kernel, tmp_path):
    study = (
        f'Rubylab.study("t", {FAKE_CLOCK}) {{ _1.benchmark "work", setup: "require %q(shop)", code: "spend(COST)" }}'
    )
    shop = Project(tmp_path / "shop", {"shop.gemspec": gemspec("shop"), "lib/shop.rb": "COST = 1000", "b.rb": study})
    start = shop.git("rev-parse", "HEAD")
    shop.commit({"lib/shop.rb": "COST = 1000 # same"})
    culprit = shop.commit({"lib/shop.rb": "COST = 2000"})
    call = f'("shop/b.rb", "{start}..main", rounds: 2, budget: 0.01)'
    shown = kernel.run(f"found = Rubylab.bisect{call}")["text/html"]
    assert "Measuring" in shown and f"The culprit is {culprit[:8]}" in shown and "<img" in shown
    long = f'Rubylab.history("shop/b.rb", "{start}..main", budget: 600, output: "long.json")'
    assert "Interrupted" in kernel.run(long, stop_at="Measuring")["evalue"]
    assert kernel.run("found.culprit")["text/plain"] == f'"{culprit}"'
    assert kernel.run("found.plot")["image/png"].startswith("iVBOR")
    assert kernel.run(f"(history = Rubylab.history{call}).steps.map {{ _1[:ratio].round(2) }}")["text/plain"] == "[2.0]"
    assert 'href="h.md"' in kernel.run('history.report("h.md")')["text/html"]
    assert "takes the path of a file" in kernel.run("Rubylab.bisect(found, 'a..b')")["evalue"]


def test_threads_may_print_at_once(kernel):
    shown = kernel.run("Array.new(4) { Thread.new { 100.times { print 'x' } } }.each(&:join); nil")
    assert shown["text"] == "x" * 400


def test_stop_works_in_plain_code_in_a_setup_in_the_rounds_and_when_idle(kernel):
    kernel.run('def study(setup) = Rubylab.study("s") { _1.benchmark("x", setup:, code: { a: "1", b: "1 + 0" }) }')
    cells = {
        'puts "asleep"; sleep': "asleep",
        'puts "busy"; loop {}': "busy",
        'study("sleep").run(budget: 600)': "Checking x",
        'study("").run(budget: 600)': "round 1 of",
    }
    for code, moment in cells.items():
        assert "Interrupted" in kernel.run(code, stop_at=moment)["evalue"]
    kernel.manager.interrupt_kernel()
    assert kernel.run("6 * 7")["text/plain"] == "42"
    assert "Baseline: a." in kernel.run('study("").run(budget: 0.01, rounds: 2)')["text/html"]
