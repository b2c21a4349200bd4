"""Which finding comes first, from evidence that is made up so that the right answer is known."""

import pandas as pd
import pytest

from rubylab.explaining.explanation import explain
from rubylab.report import why_views

LINE = {"file": "impl.rb", "line": 6, "text": "work"}
# Each round is a little slower than the one before, on both sides alike but for a trace.
ROUNDS = {"a": [1.0, 1.01, 1.02, 1.03], "b": [1.0, 1.011, 1.019, 1.03]}


def side(ms, methods, *, gc=0.0, kernel=0.0, waiting=0.0, objects=10, size=400, heap=20_000, samples=2000, **more):
    """`methods` has the milliseconds of each stack, whose frames are joined by "/". `texts` has their hot lines."""
    profile = {"methods": methods, "samples": samples, "texts": more.pop("texts", {})}
    record = {
        "costs": {"call_ns": ms, "kernel_ns": kernel, "page_faults": kernel * 1000},
        "allocations": [LINE | {"class": "String", "objects": objects, "bytes": size}],
        "heap": {"objects": heap, "bytes": heap * 40, "types": {"T_ARRAY": heap}},
    }
    metrics = {"time": ms / 1e3, "cpu_time": (ms - waiting) / 1e3, "gc_time": gc / 1e3}
    return {"metrics": metrics, "objects": objects, "record": record | more} | profile


def explained(a, b):
    sides = {"a": a, "b": b}
    rows = [
        {"benchmark": "x", "variant": name, "round": number, "pair": str(number), "metric": metric, "unit": unit}
        | {"value": value}
        for name, own in sides.items()
        for number, drift in enumerate(ROUNDS[name])
        for metric, unit, value in [
            *((metric, "s", value * drift) for metric, value in own["metrics"].items()),
            ("allocations", "objects", own["objects"]),
        ]
    ]
    frames = list(
        dict.fromkeys(name for own in sides.values() for stack in own["methods"] for name in stack.split("/"))
    )
    document = {
        "name": "x",
        "shared": {"frames": [{"name": name} for name in frames]},
        "profiles": [
            {
                "samples": [[frames.index(name) for name in stack.split("/")] for stack in own["methods"]],
                "weights": list(own["methods"].values()),
            }
            for own in sides.values()
        ],
        "rubylab": {
            "notes": [],
            "profiles": [
                {"variant": name, "frames": "ruby", "lines": [], "samples": own["samples"], "sites": sites(own)}
                for name, own in sides.items()
            ],
        },
    }
    frame = pd.DataFrame(rows)
    evidence = [{"benchmark": "x", "variant": name, **own["record"]} for name, own in sides.items()]
    frame.attrs["metadata"] = {"result.json": {"evidence": evidence, "profiles": {"x": document}}}
    return explain(frame, {})


def sites(own):
    whole = sum(own["methods"].values())
    return [
        LINE
        | {"function": stack.split("/")[-1], "under": "main" if "#" in stack else None, "share": ms / whole}
        | {"text": own["texts"].get(stack, stack)}
        for stack, ms in own["methods"].items()
    ]


def yjit(exits=0, invalidations=0):
    site = LINE | {"method": "main", "instruction": "opt_lt", "exits": exits}
    counters = {"side_exits": exits, "invalidations": invalidations, "compiled_methods": 3, "code_bytes": 900}
    return counters | {
        "reasons": {"guard_send_not_fixnums": exits},
        "invalidated_by": {},
        "sites": [site] * bool(exits),
    }


def queries(count):
    return [LINE | {"sql": "SELECT ?", "queries": count}]


PLAIN = side(1, {"main": 1}, gc=0.05)
SPREAD = {"main": 1} | {f"main/check/rule{number}": 0.1 for number in range(10)}


@pytest.mark.parametrize(
    ("a", "b", "first", "words"),
    [
        (PLAIN, side(3, {"main": 1, "main/String#+": 1}, gc=0.85, size=4e6), "allocations", "collector is 40% of"),
        (PLAIN, side(2, {"main": 1.7}, gc=0.3, objects=5000, size=2e5), "allocations", "500x the objects"),
        (PLAIN, side(3, {"main": 1}, gc=2.05, heap=2e6), "live_heap", "100x the objects"),
        (PLAIN, side(2, {"main": 2}, gc=0.05, kernel=1), "kernel", "page faults"),
        (PLAIN, side(2, {"main": 1}, gc=1.05), "collector", "about all of the difference"),
        (PLAIN, side(2, SPREAD, gc=0.05), "branch", "check and all that it calls"),
        (side(1, {"main": 1}, yjit=yjit()), side(2, {"main": 2}, yjit=yjit(200)), "side_exits", "not_fixnums"),
        (side(1, {"main": 1}, yjit=yjit()), side(2, {"main": 2}, yjit=yjit(0, 150)), "invalidations", "150 blocks"),
        (side(1, {"main": 1}, jit="yjit"), side(2, {"main": 2}, jit=None), "no_jit", "b in the interpreter"),
        (
            side(1, {"main/ActiveRecord::Base#x": 1}, queries=queries(2)),
            side(3, {"main/ActiveRecord::Base#x": 3}, queries=queries(26), objects=9000, size=9e5),
            "queries",
            "26 SQL queries",
        ),
        # The baseline may be the slower one.
        (side(2, {"main": 1, "main/Array#sort": 1}, gc=0.05), PLAIN, "method", "a spends"),
    ],
)
def test_the_first_finding_names_the_cause(a, b, first, words):
    found = explained(a, b)
    assert found.coded_findings[0]["code"] == first and words in found.findings[0]
    assert repr(why_views.evidence(found, figures=False)[0])


@pytest.mark.parametrize(
    ("a_has", "b_has"),
    [
        ({}, {"objects": 40, "size": 9000}),
        ({}, {"heap": 2e6}),
        ({"queries": queries(1)}, {"queries": queries(2)}),
        ({"yjit": yjit()}, {"yjit": yjit(3)}),
    ],
)
def test_a_count_that_differs_is_not_blamed_for_a_slow_function(a_has, b_has):
    found = explained(side(1, {"main": 1}, **a_has), side(9, {"main": 1, "main/Digest#update": 8}, **b_has))
    assert (
        found.coded_findings[0]["code"] == "method"
        and "Digest#update, called by main at impl.rb:6" in found.findings[0]
    )


@pytest.mark.parametrize(
    "b",
    [
        side(1, {"main": 0.5, "main/other": 0.5}, gc=0.05),
        # A false alarm of the verdict, with all the time in the same place.
        side(1.04, {"main": 1}, gc=0.05),
        # Too few samples to say where.
        side(2, {"main": 1, "main/other": 1}, gc=0.05, samples=6),
    ],
)
def test_nothing_stands_out_without_a_difference_or_without_the_evidence_for_it(b):
    assert explained(PLAIN, b).findings == []


@pytest.mark.parametrize("old_home", ["main/checksum", "main"], ids=["renamed", "extracted"])
def test_a_line_that_moved_to_another_method_is_not_new_work(old_home):
    a = side(1, {old_home: 1}, texts={old_home: "x += i * i"})
    b = side(1.5, {"main/digest": 1, "main/Array#sort": 0.5}, texts={"main/digest": "x += i * i"})
    (finding,) = explained(a, b).findings
    assert "in Array#sort" in finding and "about all of the difference" in finding


def test_a_method_that_the_faster_variant_has_in_its_place_is_named_too():
    a = side(1, {"main/Parser.parse": 1})
    b = side(2.5, {"main/Parser#parse": 1.5, "main/Class#new": 1})
    assert explained(a, b).findings[0].endswith("although a spends 1.01 ms more in Parser.parse.")


def test_more_garbage_at_the_same_speed_is_said_to_be_just_that():
    (sentence,) = explained(PLAIN, side(1, {"main": 1}, gc=0.05, objects=20, size=40_000)).findings
    assert "100x the bytes" in sentence and sentence.endswith("although b was not shown to be slower.")
