"""Hunts with real workers, on a clock that only the code moves."""

import json
import subprocess

import pytest

from projects import Project, gemspec
from support import BRIEFLY, FAKE_CLOCK, FAKE_CLOCK_FLAG, RUBY

FAKE = f"--variant=both:flags={FAKE_CLOCK_FLAG} --disable-gems"
FEW_FEATURES = [f"--only={each}" for each in ("space=none", "container=arrays", "depth=1", "width=8", "size=64")]


def hunt(lab, *words, status=0):
    done = lab.command("hunt", *words, BRIEFLY, "--rounds=2", "--format=json", "-o", "hunt.json")
    assert done.returncode == status, done.stderr
    return json.loads(done.stdout)


def test_a_branchs_slow_path_fails_the_gate_and_its_study_repeats_it(lab):
    work = "module MyGem; def self.work(data) = spend_steps({}); end".format
    project = Project(lab.folder, {"my_gem.gemspec": gemspec("my_gem"), "lib/my_gem.rb": work(20)})
    project.edit({"lib/my_gem.rb": work("data.flatten.any?(Float) ? 30 : 20")})
    words = ["-s", 'require "my_gem"', "MyGem.work(data)", "--against=main", FAKE, *FEW_FEATURES, "--tries=12"]
    answer = hunt(project, *words, "--fail-on=regressed", status=1)
    (row,) = answer["findings"]
    assert row["shape"] == "floats" and row["ratio"] == pytest.approx(1.5) and answer["tried"] > 12
    (again,) = project.measure("--against=main", file=row["study_file"])
    assert again["ratio"] == pytest.approx(1.5)
    report = project.command("hunt", "hunt.json", "-o", "hunt.md", "--format=comment")
    assert "1.50x slower" in report.stdout and (lab.folder / "hunt-1-figure.png").exists()

    project.edit({"lib/my_gem.rb": work(20) + " # mended"})
    refused = project.command("hunt", *words, "-o", "hunt.json")
    assert refused.returncode == 2 and "another code or variant" in refused.stderr


def test_other_values_errors_and_crashes_are_reported_apart(lab):
    candidate = """spend_steps(9)
      case data.flatten.first when nil then exit! when Float then raise "no" when String then 2 else 1 end"""
    answer = hunt(
        lab, "spend_steps(9); 1", candidate, FAKE, *FEW_FEATURES, "--tries=40", "--fail-on=regressed", status=3
    )
    by_outcome = {row["outcome"]: row for row in answer["differences"]}
    assert by_outcome.keys() == {"value", "raised", "died"} and not answer["findings"]
    assert by_outcome["died"]["document"] in ("[null]", "[[]]") and by_outcome["raised"]["shape"] == "floats"
    assert "gives 2" in by_outcome["value"]["detail"] and len(by_outcome["value"]["document"]) <= len('["é"]')


def test_code_that_empties_its_input_gets_it_anew_and_no_payload_is_printed(lab):
    codes = [f"spend_steps(9 + {each} * data.size); data.clear; #{each}" for each in (0, 9)]
    answer = hunt(lab, *codes, FAKE, *FEW_FEATURES, "--only=values=nulls", "--tries=1")
    assert [row["ratio"] > 1.5 for row in answer["findings"]] == [True]
    lab.write("p.json", '{"token": "confidential"}')
    done = lab.command(
        "hunt", "[data, spend_steps(9)]", "spend_steps(9)", FAKE, *FEW_FEATURES, "--like=p.json", "--tries=1"
    )
    assert "behave differently" in done.stdout and "confidential" not in done.stdout + done.stderr


def test_a_value_that_changes_by_itself_is_no_difference(lab):
    answer = hunt(lab, "spend_steps(9); text; rand", "spend_steps(9); -rand", FAKE, "--tries=3")
    assert answer["differences"] == [] and answer["timed"] == 3


def test_blocks_take_their_values_along_and_a_setup_runs_for_each_document(lab):
    script = f"""require "rubylab"
      cost = 40
      hunt = Rubylab.hunt(a: ->(text) {{ spend_steps(20) }}, b: ->(text) {{ spend_steps(odd ? cost : 20) }},
                          setup: "odd = text.include?('true')", {FAKE_CLOCK}, tries: 30, budget: 0.01,
                          rounds: 2, only: {{ space: "none", container: "arrays", depth: 1, width: 8, size: 64 }})
      print hunt.findings.map {{ [_1[:shape], _1[:ratio].round(2), _1[:study]] }}, hunt.to_html.include?("<img")"""
    printed = subprocess.check_output([RUBY, lab.write("hunt.rb", script)], cwd=lab.folder, text=True)
    assert printed == '[["booleans", 2.0, nil]]true'


@pytest.mark.parametrize(
    ("words", "complaint"),
    [
        (["text.size"], "two snippets, or one with --against"),
        (["1", "2"], "reads no document"),
        (["text.size", "text.sise"], "variant 'text.sise' raised NoMethodError"),
        (["text", "text", "-s", "require 'absent'"], "cannot start"),
        (["absent.json"], "no file called absent.json"),
    ],
)
def test_a_hunt_that_cannot_work_names_the_cause(lab, words, complaint):
    done = lab.command("hunt", *words)
    assert done.returncode == 2 and complaint in done.stderr
