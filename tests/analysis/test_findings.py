"""Which finding comes first, from evidence that is made up so that the right answer is known."""

import re

import numpy as np
import pandas as pd
import pytest

from rubylab.explaining.amounts import Amount, Part
from rubylab.explaining.explanation import explain
from rubylab.report import why_views

LINE = {"file": "impl.rb", "line": 6, "text": "work"}
# Each round is a little slower than the one before, on both sides alike but for a trace.
ROUNDS = {"a": [1.0, 1.01, 1.02, 1.03], "b": [1.0, 1.011, 1.019, 1.03]}


def side(ms, methods, *, gc=0.0, kernel=0.0, waiting=0.0, objects=10, size=400, heap=20_000, samples=2000, **more):
    """`methods` has the milliseconds of each stack, whose frames are joined by "/". `texts` has their hot lines.

    A list gives each process its own. `native` has the stacks of C, and `again` what another process counted.
    """
    profile = {"ruby": methods, "native": more.pop("native", None), "samples": samples, "texts": more.pop("texts", {})}
    again = more.pop("again", {})
    record = {
        "costs": {"call_ns": ms * 1e6, "kernel_ns": kernel * 1e6, "page_faults": kernel * 1000},
        "round_faults": [kernel * 1000] * 4,
        "allocations": [LINE | {"class": "String", "objects": objects, "bytes": size}],
        "heap": {"objects": heap, "bytes": heap * 40, "types": {"T_ARRAY": heap}},
    } | more
    metrics = {"time": ms / 1e3, "cpu_time": (ms - waiting) / 1e3, "gc_time": gc / 1e3}
    return {"metrics": metrics, "objects": objects, "record": record | {"repeats": [record | again] * 2}} | profile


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
    taken = [(name, kind, own) for name, own in sides.items() for kind in ("ruby", "native") if own[kind]]
    frames = list(dict.fromkeys(name for _, kind, own in taken for stack in own[kind] for name in stack.split("/")))
    document = {
        "name": "x",
        "shared": {"frames": [{"name": name} for name in frames]},
        "profiles": [
            {
                "samples": [[frames.index(name) for name in stack.split("/")] for stack in own[kind]],
                "weights": [np.mean(ms) for ms in own[kind].values()],
            }
            for _, kind, own in taken
        ],
        "rubylab": {"notes": [], "profiles": [recording(*each) for each in taken]},
    }
    frame = pd.DataFrame(rows)
    evidence = [{"benchmark": "x", "variant": name, **own["record"]} for name, own in sides.items()]
    frame.attrs["metadata"] = {"result.json": {"evidence": evidence, "profiles": {"x": document}}}
    return explain(frame, {})


def recording(variant, kind, own):
    by_process = np.array([np.broadcast_to(ms, 3) for ms in own[kind].values()]).T
    counts = by_process / by_process.sum(axis=1, keepdims=True) * own["samples"] / 3
    sites = [
        LINE
        | {"function": stack.split("/")[-1], "under": "main" if "#" in stack else None, "share": count / own["samples"]}
        | {"text": own["texts"].get(stack, stack), "file": "impl.rb" if kind == "ruby" else "parser/parser.c"}
        for stack, count in zip(own[kind], counts.sum(axis=0), strict=True)
    ]
    processes = [{"stacks": list(each), "sites": list(each)} for each in counts]
    return {
        "variant": variant,
        "frames": kind,
        "lines": [],
        "samples": own["samples"],
        "sites": sites,
        "processes": processes,
    }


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
        (
            PLAIN,
            side(3, {"main": 1, "main/String#+": 1}, gc=0.85, size=4e6),
            "allocations",
            "collector is about 40% of",
        ),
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


def test_work_that_moved_into_a_new_function_is_netted_against_the_old_one():
    a = side(1, {"main/Parser.parse": 1})
    b = side(2.5, {"main/Parser#parse": 2.5})
    (finding,) = explained(a, b).findings
    assert re.search(
        r"b spends 1.5\d* ± 0.\d+ ms more .* net of 1.0\d* ms .* in Parser.parse; that is about all", finding
    )


def test_a_renamed_function_whose_lines_changed_too_is_not_blamed_for_its_neighbour():
    a = side(10, {"main/scan": 10}, samples=90_000)
    b = side(12, {"main/search": 10, "main/Array#sort": 2}, samples=90_000)
    assert not any("search" in finding for finding in explained(a, b).findings)


def test_a_place_that_only_one_process_shows_is_no_finding():
    a = side(1, {"main": 0.8, "main/other": 0.2})
    b = side(1.3, {"main": [0.8, 0.8, 0.2], "main/other": [0.2, 0.2, 0.8]})
    assert not any("other" in finding for finding in explained(a, b).findings)


def test_page_faults_that_the_rounds_did_not_have_are_not_blamed():
    a = side(1, {"main": 1}, kernel=0.03)
    b = side(1.4, {"main": 1, "main/Array#sort": 0.4}, kernel=0.25, round_faults=[30] * 4)
    assert [each["code"] for each in explained(a, b).coded_findings] == ["method"]


def test_a_count_needs_a_second_process_and_says_so_where_that_one_differs():
    def slow(again):
        return side(3, {"main": 3}, queries=queries(26), again={"queries": queries(again)})

    plain = side(1, {"main": 1}, queries=queries(2))
    assert not any("SQL" in finding for finding in explained(plain, slow(2)).findings)
    uncounted = slow(26)
    uncounted["record"]["repeats"] = [{"costs": uncounted["record"]["costs"]}]
    assert not any("SQL" in finding for finding in explained(plain, uncounted).findings)
    assert any(
        each.endswith("Two other processes counted 40 against 2.") for each in explained(plain, slow(40)).findings
    )


def test_a_line_whose_text_changed_is_not_blamed_for_what_it_always_allocated():
    def allocating(text, hashes):
        counts = {"String": 300, "Hash": hashes}
        return [
            LINE | {"text": text, "class": name, "objects": count, "bytes": 160 * count}
            for name, count in counts.items()
        ]

    a = side(0.01, {"main": 0.01}, objects=400, allocations=allocating("parse(text, opts)", 100))
    b = side(0.012, {"main": 0.012}, objects=500, allocations=allocating("parse(text, options)", 200))
    assert "nearly all Hashes at impl.rb:6" in explained(a, b).findings[0]
    # Either of two new lines may be the old one.
    b = side(0.012, {"main": 0.012}, objects=500, allocations=[*allocating("p", 100), allocating("q", 100)[1]])
    assert explained(a, b).findings[0].endswith("nearly all Hashes.")


def test_a_wait_is_one_finding_with_its_time_from_the_rounds_and_its_place_from_the_samples():
    b = side(2, {"main": 1.2, "main/Kernel#sleep": 0.8}, gc=0.05, waiting=1)
    (finding,) = explained(PLAIN, b).findings
    assert finding.count("±") == 1 and "off the CPU" in finding and "in Kernel#sleep, called by main at" in finding


def test_the_shares_that_are_stated_add_up():
    a = side(1, {"main": 0.95}, gc=0.05)
    b = side(3, {"main": 0.95, "main/String#*": 1.3}, gc=0.75, kernel=0.8)
    found = explained(a, b).coded_findings
    assert {each["code"]: each["share"] for each in found} == {"kernel": 0.4, "method": None, "collector": 0.35}


def test_a_line_of_c_leads_and_not_the_ruby_call_or_the_allocation_above_it():
    texts = {"parse/str_new": "source = freeze(source);", "parse/newobj": "source = freeze(source);"}
    a = side(1, {"main/Parser#parse": 1}, native={"parse": 1})
    native = {"parse": 1.05, "parse/str_new": 0.1, "parse/newobj": 0.1}
    b = side(1.25, {"main/Parser#parse": 1.25}, native=native, texts=texts, objects=5000, size=2e5)
    found = explained(a, b)
    assert [each["code"] for each in found.coded_findings] == ["c_line", "allocations"]
    assert "parser.c:6 (`source = freeze(source);`); that is about 80%" in found.findings[0]


def test_an_extension_that_is_compiled_without_optimisation_is_named_only_if_the_time_is_in_it():
    def first_code(extension):
        a, b = (
            side(ms, {"main": ms}, native={"parse": ms}, compiler_flags={extension: flags})
            for ms, flags in [(1, "cc -O3"), (5, "cc -O3 -O0")]
        )
        return explained(a, b).coded_findings[0]["code"]

    assert first_code("parser") == "unoptimised" != first_code("generator")


def test_an_interval_covers_the_true_amount_and_has_no_digit_under_its_error():
    random = np.random.default_rng(1)

    def part(share):
        return Part(random.binomial(333, share * random.lognormal(0, 0.1, 3)) / 333, 1.0, 999)

    amounts = [Amount.between(part(0.3), part(0.2), 0) for _ in range(500)]
    assert np.mean([abs(each.value - 0.1) <= each.error for each in amounts]) >= 0.95
    assert not any(Amount.between(part(0.2), part(0.2), 0).is_sure for _ in range(500))
    assert [str(Amount(*each, True)) for each in [(75.3e-9, 8.2e-9), (4.1137e-3, 2.31e-4)]] == [
        "75 ± 8 ns",
        "4.11 ± 0.23 ms",
    ]


def test_more_garbage_at_the_same_speed_is_said_to_be_just_that():
    (sentence,) = explained(PLAIN, side(1, {"main": 1}, gc=0.05, objects=20, size=40_000)).findings
    assert "100x the bytes" in sentence and sentence.endswith("although b was not shown to be slower.")
