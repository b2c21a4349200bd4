"""A folder of old logs, as people leave it."""

import pytest

import rubylab
from rubylab import InputError
from support import codes


def log(render, run):
    return f"render {render}.0{run}0k (± 1.0%) i/s\nparse 3.0{run}0k (± 1.0%) i/s\n"


def judged(*inputs):
    table = rubylab.compare(rubylab.load(*inputs))
    return table[["benchmark", "baseline", "candidate", "verdict"]].values.tolist(), "\n".join(table.attrs["warnings"])


@pytest.mark.parametrize("layout", ["{side}/{run}.log", "{side}-{run}.txt", "old-logs/run{run}_{side}.txt"])
@pytest.mark.parametrize("sides", [("before", "after"), ("old", "new"), ("main", "patch")])
def test_before_and_after_are_told_apart_by_their_paths(lab, layout, sides):
    for side, rate in zip(sides, (1, 9), strict=True):
        for run in (1, 2, 3):
            lab.write(layout.format(side=side, run=run), log(rate, run))
    rows, warnings = judged(lab.folder)
    assert rows == [["render", *sides, "improved"], ["parse", *sides, "equivalent"]]
    assert f"3 as {sides[0]!r} and 3 as {sides[1]!r}" in warnings


def write_sides(lab, *layouts):
    """Three runs of each. The second renders nine times as fast."""
    for layout, rate in zip(layouts, (1, 9), strict=True):
        for run in (1, 2, 3):
            lab.write(layout.format(run), log(rate, run))


@pytest.mark.parametrize(
    ("layouts", "sides"),
    [
        (("main-{}.txt", "feature-{}.txt"), ["main", "feature"]),
        (("v1-{}.txt", "v2-{}.txt"), ["v1", "v2"]),
        (("before_{}.txt", "after-patch_{}.txt"), ["before", "after-patch"]),
        (("zebra/{}.log", "aardvark/{}.log"), ["zebra", "aardvark"]),
        (("ruby33.run{}.txt", "ruby34.run{}.txt"), ["ruby33", "ruby34"]),
        (("json-2.9.1 ({}).txt", "json-2.10.2 ({}).txt"), ["json-2.9.1", "json-2.10.2"]),
        (("x-2026-01-0{}.txt", "y-2026-01-0{}.txt"), ["x", "y"]),
    ],
)
def test_files_whose_names_differ_in_more_than_a_counter_are_sides_in_the_typed_order(lab, layouts, sides):
    write_sides(lab, *layouts)
    rows, _ = judged(*(lab.folder / layout.format("*") for layout in layouts))
    assert rows == [["render", *sides, "improved"], ["parse", *sides, "equivalent"]]


def test_where_only_the_alphabet_orders_the_sides_the_baseline_is_asked_for(lab):
    write_sides(lab, "stable-{}.txt", "edge-{}.txt")
    frame = rubylab.load(lab.folder)
    row = rubylab.compare(frame).iloc[0]
    assert (row["verdict"], codes(row)) == ("inconclusive", {"baseline_unknown"}) and row["low"] > 8
    assert rubylab.compare(frame, baseline="stable")["verdict"].tolist() == ["improved", "equivalent"]
    assert lab.command("compare", ".", "--fail-on=regressed").returncode == 2


def test_a_shells_glob_does_not_count_as_a_typed_order(lab):
    write_sides(lab, "before-{}.txt", "after-{}.txt")
    assert judged(*sorted(lab.folder.iterdir()))[0][0] == ["render", "before", "after", "improved"]


@pytest.mark.parametrize("second", ["main", "before", "baseline", "old"])
def test_the_typed_order_outranks_any_word(lab, second):
    write_sides(lab, "a/{}.txt", "b/{}.txt")
    rows, _ = judged(f"new={lab.folder}/a", f"{second}={lab.folder}/b")
    assert rows[0] == ["render", "new", second, "improved"]


@pytest.mark.parametrize("name", ["run{}.txt", "{}.log", "bench-2026010{}-1200.txt", "out ({}).txt"])
def test_numbered_files_are_repeats_only_if_their_figures_agree(lab, name):
    for run in (1, 2, 3, 4):
        lab.write(name.format(run), log(1, run))
    assert judged(lab.folder)[0] == [["benchmark", "render", "parse", "improved"]]
    for run in (3, 4):
        lab.write(name.format(run), log(1, run).replace("render 1.0", "render 1.3"))
    row = rubylab.compare(rubylab.load(lab.folder)).iloc[0]
    assert (row["verdict"], codes(row)) == ("inconclusive", {"repeats_unclear"})
    assert rubylab.compare(rubylab.load(lab.folder, pool=True))["verdict"].tolist() == ["improved"]


def test_names_that_vary_in_two_ways_are_asked_about(lab):
    for run, name in enumerate(["main-small", "main-large", "mine-small", "mine-large"]):
        lab.write(f"{name}.txt", log(1, run))
    assert "repeats_unclear" in codes(rubylab.compare(rubylab.load(lab.folder)).iloc[0])


def test_files_with_labels_of_their_own_keep_them(lab):
    lab.write("old.txt", "gsub 1.000k (± 1.0%) i/s\n")
    lab.write("new.txt", "tr 2.000k (± 1.0%) i/s\n")
    assert rubylab.load(lab.folder).attrs["variants"] == ["tr", "gsub"]


@pytest.mark.parametrize(
    "opening", ["", "me@box:~/app (main)$ bundle exec ruby bench.rb\n", "me@mac app % ruby bench.rb\n", "9% in a.rb\n"]
)
def test_a_prompt_on_one_side_changes_nothing(lab, opening):
    lab.write("before.txt", "$ ruby bench.rb\n" + log(1, 1))
    lab.write("after.txt", opening + log(9, 1))
    assert [row[0] for row in judged(lab.folder)[0]] == ["bench.rb / render", "bench.rb / parse"]


def test_every_damaged_log_is_named_at_once(lab):
    lab.write("whole.log", log(1, 1))
    lab.write("empty.log", "")
    for name in ("cut.log", "torn.log"):
        lab.write(name, log(2, 1) + f"{name} 4.000k (± 1")
    with pytest.raises(InputError, match=r"(?s)cut\.log:3: .*torn\.log:3: .*move it away"):
        rubylab.load(lab.folder)
    for name in ("cut.log", "torn.log"):
        (lab.folder / name).unlink()
    assert "empty.log is empty" in judged(lab.folder)[1]
