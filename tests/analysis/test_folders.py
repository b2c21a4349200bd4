"""A folder of old logs, as people leave it."""

import pytest

import rubylab
from rubylab import InputError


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


def test_other_folders_are_pooled_with_a_warning_that_says_how_to_part_them(lab):
    for folder, rate in [("2.7", 1), ("3.4", 9)]:
        lab.write(f"{folder}/1.log", log(rate, 1))
    rows, warnings = judged(lab.folder)
    assert rows[0][1:3] == ["render", "parse"] and f"2.7={lab.folder}/2.7 3.4=" in warnings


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
