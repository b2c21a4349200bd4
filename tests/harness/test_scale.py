"""A run chooses the sizes of a `scale:`, on a clock that only the code moves."""

import json

import pytest

from support import FAKE_CLOCK, FAKE_CLOCK_FLAG, codes

CODES = '{ scan: "spend_steps(size * size)", hash: "spend_steps(4 * size + 1)" }'


def sizes_of(lab):
    return [each["params"]["size"] for each in json.loads(lab.result.read_text())["study"]["benchmarks"]]


def test_a_scale_stops_before_a_call_takes_too_long_and_is_resumed_and_repeated_with_its_sizes(lab):
    lab.study(f's.benchmark "b", scale: {{ size: 2..1_000_000 }}, code: {CODES}', FAKE_CLOCK)
    rows = lab.measure()
    sizes = sizes_of(lab)
    assert sizes == sorted(sizes) and {2, 4, 5} <= set(sizes) and max(sizes) == 20 and "too_large" in codes(rows[-1])
    printed = json.loads(lab.command("compare", "result.json", "--format=json").stdout)
    assert [row["exponent"] for row in printed["growth"]] == pytest.approx([2, 1], abs=0.05)
    assert [row["size"] for row in printed["crossovers"]] == pytest.approx([4.24], rel=0.02)
    # Every size has had a round before any has its last.
    order = [record["benchmark"] for record in lab.records("round")]
    assert len(set(order[: len(sizes)])) == len(sizes)

    lab.result.write_text("\n".join(lab.result.read_text().split("\n")[:-6]) + "\n]}\n")
    assert lab.command("run", "study.rb", "-o", "result.json", "--resume").returncode == 0
    assert sizes_of(lab) == sizes and len(lab.records("round")) == 2 * len(sizes)
    refused = lab.command("run", "study.rb", "-o", "result.json", "--resume", "--scale=size=2..9")
    assert refused.returncode == 2 and "the study has changed" in refused.stderr


def test_a_size_at_which_only_the_candidate_fails_is_invalid(lab):
    lab.study('s.benchmark "b", code: { a: "spend_steps(9)", b: "size < 3 ? spend_steps(9) : raise" }', FAKE_CLOCK)
    rows = lab.measure("--scale=size=1..4", rounds=1, status=3)
    assert sizes_of(lab) == [1, 2, 3] and [row["verdict"] == "invalid" for row in rows] == [False, False, True]
    assert "fails_from_size" in {record["fields"].get("case") for record in lab.records("problem")}


@pytest.mark.parametrize(("slowly", "status"), [("spend_steps(5000)", 1), ("sleep", 3)])
def test_a_gate_does_not_pass_on_the_sizes_below_the_one_at_which_the_candidate_gives_way(lab, slowly, status):
    code = f'{{ a: "spend_steps(9)", b: "size < 3 ? spend_steps(9) : {slowly}" }}'
    lab.study(f's.benchmark "b", scale: {{ size: 1..4 }}, code: {code}', FAKE_CLOCK)
    lab.measure("--fail-on=regressed", "--timeout=2", status=status)
    assert sizes_of(lab) == [1, 2, 3]


def test_one_snippet_is_enough_for_an_exponent(lab):
    flags = ["--scale=n=1..3", f"--variant=a:flags={FAKE_CLOCK_FLAG} --disable-gems", "--budget=0.01", "--rounds=2"]
    done = lab.command("time", "spend_steps(n**3)", *flags)
    assert "a grows as n³" in done.stdout and "Warning" not in done.stdout.replace("Warning: With its", "")


@pytest.mark.parametrize(
    ("body", "flags", "complaint"),
    [
        ('s.benchmark "b", scale: { size: 0..9 }, code: "size"', [], "must rise from 1"),
        ('s.benchmark "b", scale: { size: 1.. }, code: "size"', [], "range of whole numbers"),
        ('s.benchmark "b", scale: { size: 1..9 }, code: "1"', [], "no code reads"),
        ('s.benchmark "b", scale: { size: 1..9 }, params: { size: [1] }, code: "size"', [], "keep one"),
        ('s.benchmark "b", code: "1"', ["--scale=size=1..9"], "no code reads"),
        ('s.benchmark "b", code: { other: "size" }', ["--scale=size=1..9"], 'names [:other], but not the variant "a"'),
        ('s.server "b", "true"', ["--scale=size=1..9"], "no code reads"),
        ('s.benchmark "b", code: "size"', ["--scale=1..9"], "such as size=10..100000"),
    ],
)
def test_a_scale_that_cannot_work_is_refused(lab, body, flags, complaint):
    lab.study(f's.variant "a"; {body}')
    done = lab.command("run", "study.rb", *flags)
    assert done.returncode == 2 and complaint in done.stderr


def test_a_search_follows_one_size(lab):
    lab.study('s.benchmark "b", scale: { size: 1..9 }, code: "size"')
    done = lab.command("bisect", "study.rb", "json@2.7.2..2.7.3")
    assert done.returncode == 2 and "--benchmark 'b (size=1)'" in done.stderr
    lab.study(f's.benchmark "b", scale: {{ size: 1..9 }}, code: {CODES}', FAKE_CLOCK)
    (row,) = lab.measure("--benchmark=b (size=7)")
    assert row["ratio"] == pytest.approx(29 / 49)
