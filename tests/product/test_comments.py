"""`--format comment`: what it shows, that it can be repeated, and that it is read back."""

import html
import json
import re

import pandas as pd
import pytest
from nbconvert.filters import markdown2html_mistune

import rubylab
from projects import Project, gemspec
from rubylab.judging import Judging
from rubylab.report import comment
from support import AWKWARD_LABELS, BRIEFLY, FAKE_CLOCK, FIXTURES, RECORDED, codes, frame_of

LABELS = [*AWKWARD_LABELS, "[link](x) `code` *star*", "@someone #12", ":smile:", "1. first"]


def comment_on(frame, **judging):
    return comment.of(frame, rubylab.compare(frame, **judging), Judging(**judging))


def read_back(lab, text, **options):
    return rubylab.compare(rubylab.load(lab.write("comment.md", text)), **options)


@pytest.mark.parametrize(
    ("source", "judging"),
    [
        (RECORDED / "json-releases.json.gz", {}),
        (RECORDED / "json-seeds.json.gz", {"metric": "all"}),
        (RECORDED / "jits-cpu.json.gz", {"baseline": "previous"}),
        (RECORDED / "allocators.json.gz", {"margin": 0.05}),
        (RECORDED / "json-leak.json.gz", {}),
        (FIXTURES / "v1/code.json", {}),
    ],
    ids=lambda each: getattr(each, "name", ""),
)
def test_it_is_short_and_gives_the_same_verdicts_when_it_is_read_back(lab, source, judging):
    frame = rubylab.load(source)
    text = comment_on(frame, **judging)
    assert len(text.partition("<details>")[0].splitlines()) <= 22 and "Measured on" in text
    assert not re.search(r"<span|!\[|\{\{", text)
    original, again = rubylab.compare(frame, **judging), read_back(lab, text)
    labels = ["benchmark", "metric", "baseline", "candidate", "verdict"]
    assert again[labels].to_numpy().tolist() == original[labels].to_numpy().tolist()
    valid = original["ratio"] > 0
    for name in ("ratio", "low", "high", "candidate_value"):
        assert list(again.loc[valid, name]) == pytest.approx(list(original.loc[valid, name]), rel=0.011, nan_ok=True)
    assert codes(again.iloc[-1]) <= {"as_stated", "stated_invalid"}


def test_a_quoted_comment_can_be_turned_round_and_judged_by_another_margin(lab):
    text = comment_on(rubylab.load(RECORDED / "check-for-room-first.json.gz"))
    quoted = "Thanks!\n\n" + "".join(f"> {line}\n" for line in text.splitlines())
    (row,) = read_back(lab, quoted, baseline="after").to_dict("records")
    assert (row["verdict"], row["n"]) == ("improved", 22) and row["low"] == pytest.approx(1 / 1.042)
    assert read_back(lab, quoted, margin="5%")["verdict"].item() == "equivalent"
    with pytest.raises(rubylab.InputError, match=r"comment\.md:5: this row is truncated"):
        read_back(lab, text.replace("| regressed |", "| regr"))


def test_a_gate_on_a_comment_heeds_what_was_missing_and_a_caution_is_kept(lab):
    runs = pd.concat([frame_of("both", a=[1, 1.001, 0.999], b=[1, 1.001, 0.999]), frame_of("lone", a=[1, 1, 1])])
    text = comment_on(runs.assign(unit="s"))
    assert "Warning: 'lone' has only" in text.partition("<details>")[0]
    assert lab.command("compare", lab.write("c.md", text), "--fail-on=regressed").returncode == 3
    assert codes(read_back(lab, text).attrs) == {"stated_warning"}
    leak = read_back(lab, comment_on(rubylab.load(RECORDED / "json-leak.json.gz")))
    assert "stated_caution" in codes(leak.attrs) and "leaks 528 kB a call" in leak.attrs["warnings"][0]


def test_a_script_is_repeated_at_the_commit_that_was_measured(lab):
    script = 'require "benchmark/ips"; require "own"; Benchmark.ips { |x| x.report("x") { [1] } }'
    project = Project(lab.folder, {"own.gemspec": gemspec("own"), "lib/own.rb": "# old", "bench.rb": script})
    commit = project.git("rev-parse", "HEAD").strip()
    project.edit({"lib/own.rb": "# new"})
    text = project.command("run", "bench.rb", "--against=HEAD", "--rounds=1", BRIEFLY, "--format=comment").stdout
    assert f"rubylab run bench.rb --variant=HEAD:git=.,ref={commit} " in text


def test_a_comment_is_never_one_more_run_beside_its_result(lab):
    result = lab.write("runs/result.json.gz", (RECORDED / "check-for-room-first.json.gz").read_bytes())
    printed = lab.write("runs/comment.md", comment_on(rubylab.load(result)))
    assert len(rubylab.load(result.parent)) == len(rubylab.load(result))
    joined = pd.concat([rubylab.load(printed), rubylab.load(RECORDED / "noise.json.gz")])
    assert len(rubylab.compare(joined)) == 2
    with pytest.raises(rubylab.InputError, match="give it alone"):
        rubylab.load(result, printed)


@pytest.mark.parametrize("label", LABELS)
def test_a_label_stays_text_and_comes_back(lab, label):
    text = comment_on(frame_of(label, a=[2, 2.01, 1.99], **{label: [1, 1.01, 0.99]}).assign(unit="s"))
    page = markdown2html_mistune(text)
    assert not re.search("<(b|a|em|ol|strong)[ >]", page) and "<span" not in text and label in text.splitlines()[0]
    assert not re.search(r"[@#$]|:smile:", html.unescape(re.sub("<code>.*?</code>", "", page)))
    assert read_back(lab, text)[["benchmark", "candidate"]].to_numpy().tolist() == [[label, label]]


def test_its_script_and_command_measure_the_same_again(lab):
    lab.study(
        r"""s.benchmark "it's", params: { size: [1, 2] }, setup: "text = \"a'\" + '\#{1}'\nRUBY = 1\nRUBY",
      code: { "a b" => "spend(1000 * size); text", b: "spend(3000 * size); text" }""",
        FAKE_CLOCK,
    )
    text = lab.command("run", "study.rb", "--rounds=2", "--budget=0.01", "--margin=5%", "--format=comment").stdout
    script, command = re.findall(r"```\w+\n(.*?)\n```", text, re.DOTALL)
    lab.write("study.rb", script)
    again = lab.command(*command.partition("#")[0].split()[1:], "--format=comment")
    assert "3.00x" in text and "within 5%" in text and again.stdout == text, again.stderr


def test_a_bisection_and_an_explanation_have_one_too(lab):
    text = lab.command("bisect", FIXTURES / "v1/searches/bisect.json", "--format=comment").stdout
    found = json.loads(lab.command("bisect", FIXTURES / "v1/searches/bisect.json", "--format=json").stdout)
    assert found["culprit"][:8] in text.splitlines()[0] and "rubylab bisect " in text and "rubylab why " in text
    text = lab.command("why", RECORDED / "json-life-largest.json.gz", "--format=comment").stdout
    assert "Cause: 2.12.1 has the extension generator compiled without optimisation" in text
    assert "--margin" not in text
