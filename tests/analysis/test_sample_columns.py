"""Columns that a format lacks take no memory, yet behave like any other."""

import json

import rubylab


def test_a_column_that_the_format_lacks_can_be_written_to_without_changing_another(lab):
    run = {"version": 2, "settings": {}, "requests": {"times": [[1, 2, 3], [4], [5, 6]]}}
    path = lab.write("run.json", json.dumps(run))
    samples = rubylab.load_samples(path)
    assert samples["at"].tolist() == [0, 1, 3, 0, 0, 5]
    assert samples["client"].tolist() == [0, 0, 0, 1, 2, 2]

    for name in ("gc_time", "calls"):
        samples.loc[0, name] = 7
    assert samples["calls"].tolist() == [7, 1, 1, 1, 1, 1]
    assert samples["gc_time"].count() == 1 and samples["allocations"].count() == 0
    samples.loc[1, "allocations"] = 8
    assert samples["allocations"].sum() == 8

    again = rubylab.load_samples(path)
    assert again["gc_time"].count() == 0 and again["calls"].sum() == 6
