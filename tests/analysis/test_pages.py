"""Pasted text is read as a person reads it."""

import contextlib
import itertools
import math

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import rubylab
from rubylab import InputError
from support import codes

BANNER = "ruby {} (2024-12-25 revision 0000000000) {}[x86_64-linux]\n".format
SIDES = [
    ("Before:", "After:"),
    ("### Before", "### After"),
    ("**master**", "**this branch**"),
    ("Without this patch:", "With this patch:"),
    ("Before this commit, we got these numbers:", "And after it, they look as follows:"),
    ("$ git checkout main", "$ git checkout my-patch"),
    ("<details><summary>old</summary>", "<details><summary>new</summary>"),
    (BANNER("3.3.0", "").strip(), BANNER("3.4.1", "+PRISM ").strip()),
]
LABELS = [("before", "after"), ("original", "optimized"), ("old writer", "new writer"), ("parse", "new_parse")]
TITLES = ["## {}", "== {}", "{}", "input: {}", "{}:", "### {}\n#### Results", "{}\n\nResults:"]
MARKS = ["", "# ", "> ", "// ", "    ", "> # ", "2026-01-02T03:04:05.1Z "]


def ips(rates, warm=False, compare=False):
    lines = ["Warming up " + "-" * 38, *(f"{label:>20}   100.000  i/100ms" for label in rates)] * warm
    lines += ["Calculating " + "-" * 37]
    lines += [f"{label:>20} {rate:10.3f}k (± 1.0%) i/s -      1.000M in   5.000000s" for label, rate in rates.items()]
    ranked = sorted(rates, key=rates.get, reverse=True)
    lines += ["", "Comparison:", *(f"{label:>20}: {rates[label] * 1000:10.1f} i/s" for label in ranked)] * compare
    return "\n".join(lines) + "\n"


def bm(rates):
    rows = (f"{label:<12} 0.100000   0.000000   0.100000 ({1000 / rate:12.6f})\n" for label, rate in rates.items())
    return "                 user     system      total        real\n" + "".join(rows)


def judged(lab, text, **options):
    table = rubylab.compare(rubylab.load(lab.write("page.txt", text), **options))
    return table, {(row.benchmark, row.baseline, row.candidate): round(row.ratio, 3) for row in table.itertuples()}


@st.composite
def pages(draw):
    """A page, and for each comparison on it the ratio and the number of repeats. Every rate is a different one."""
    printers = [bm, ips, lambda rates: ips(rates, warm=True, compare=True)]
    report, title = draw(st.sampled_from(printers)), draw(st.sampled_from(TITLES))
    fence, repeats = draw(st.sampled_from(["", "```\n"])), draw(st.integers(1, 3))
    sections = draw(
        st.lists(st.sampled_from(["tiny", "huge", "UTF-8 text", "deep"]), min_size=1, max_size=3, unique=True)
    )
    rates = (float(number * number) for number in itertools.count(10))
    sides = draw(st.none() | st.sampled_from(SIDES))
    labels = ("walk", "leap") if sides else draw(st.sampled_from(LABELS))
    cells = {(section, side, label): next(rates) for section in sections for side in (0, 1) for label in labels}

    def reports(section, side):
        order = draw(st.permutations(labels))
        return (fence + report({label: cells[section, side, label] for label in order}) + fence + "\n") * repeats

    def heading(section):
        return f"{title.format(section)}\n"

    if not sides:
        text = "".join(heading(section) + reports(section, 0) for section in sections)
        expected = [cells[section, 0, labels[0]] / cells[section, 0, labels[1]] for section in sections]
    else:
        # Only words can say which side is the baseline. Of two Rubies it is the first.
        order = (0, 1) if sides is SIDES[-1] else draw(st.permutations((0, 1)))
        if draw(st.booleans()):
            text = "".join(
                heading(each) + "".join(f"{sides[at]}\n{reports(each, at)}" for at in order) for each in sections
            )
        else:
            text = "".join(
                f"{sides[at]}\n" + "".join(heading(each) + reports(each, at) for each in sections) for at in order
            )
        expected = [cells[section, 0, label] / cells[section, 1, label] for section in sections for label in labels]
    text = draw(st.sampled_from(["", "Speed up the writer\n\nIt copied each String twice.\n\n"])) + text
    mark = draw(st.sampled_from(MARKS))
    return "".join(f"{mark}{line}".rstrip() + "\n" for line in text.splitlines()), expected, repeats


@settings(max_examples=200)
@given(pages())
def test_a_generated_page_reads_back_as_it_was_generated(tmp_path_factory, page):
    text, expected, repeats = page
    path = tmp_path_factory.getbasetemp() / "page.txt"
    path.write_text(text)
    table = rubylab.compare(rubylab.load(path))
    assert sorted(table["ratio"]) == pytest.approx(sorted(expected), rel=1e-4) and set(table["n"]) == {repeats}


@settings(max_examples=150)
@given(pages(), st.randoms(use_true_random=False))
def test_a_damaged_page_gives_a_result_or_an_input_error(tmp_path_factory, page, random):
    text = page[0]
    for _ in range(3):
        start = random.randrange(len(text))
        text = (
            text[:start]
            + random.choice(["", "\n", "|", "0", "e999", ",", '"', "±"])
            + text[start + random.randrange(60) :]
            + "\n"
        )
    path = tmp_path_factory.getbasetemp() / "damaged.txt"
    path.write_text(text)
    with contextlib.suppress(InputError):
        values = rubylab.load(path).query("metric == 'time'")["value"]
        assert len(values) and all(0 < value < math.inf for value in values)


def test_titles_name_the_benchmarks_by_what_tells_them_apart(lab):
    text = "".join(
        f"{title}\n{ips({'a': 1, 'b': 2})}" for title in ["Writing\nsmall", "large", "Reading\nsmall", "large"]
    )
    names = [name for name, _, _ in judged(lab, text)[1]]
    assert names == ["Writing / small", "Writing / large", "Reading / small", "Reading / large"]


def test_labels_of_different_reports_are_never_compared(lab):
    assert judged(lab, ips({"a": 1, "b": 2}) + ips({"c": 9, "d": 3}))[1] == {
        ("report 1", "a", "b"): 0.5,
        ("report 2", "c", "d"): 3,
    }


def test_prose_between_the_sides_or_a_missing_first_caption_changes_nothing(lab):
    for first in ("Before:\n", ""):
        text = f"{first}{ips({'lookup': 1})}\nThat is mostly copying.\n\nWith this change:\n{ips({'lookup': 4})}"
        assert judged(lab, text)[1] == {("lookup", "before", "with change"): 0.25}


def test_one_label_under_several_titles_names_the_flag_that_compares_them(lab):
    text = f"Hash:\n{ips({'lookup': 1})}Trie:\n{ips({'lookup': 4})}"
    table, _ = judged(lab, text)
    assert table.empty and "sections_not_compared" in codes(table.attrs)
    assert judged(lab, text, variants_from="sections")[1] == {("lookup", "Hash", "Trie"): 0.25}


def test_untitled_reports_that_disagree_have_no_verdict_until_a_flag_settles_them(lab):
    text = "".join(ips({"a": rate, "b": rate * 2.001}) for rate in (1, 4, 4.1))
    row = judged(lab, text)[0].iloc[0]
    assert row["verdict"] == "inconclusive" and math.isnan(row["low"]) and "repeats_unclear" in codes(row)
    assert lab.command("compare", "page.txt", "--fail-on=regressed").returncode == 2
    assert not math.isnan(judged(lab, text, pool=True)[0]["low"][0])
    assert judged(lab, text, variants_from="sections")[1]["a", "report 1", "report 2"] == 0.25


def test_a_garbled_line_costs_that_line(lab):
    text = ips({"a": 1, "b": 2, "c": 4}, warm=True).replace("2.000k (± 1.0%) i/s", "2.0k (± 1.") + "\nThanks!\n"
    table, ratios = judged(lab, text)
    assert ratios == {("benchmark", "a", "c"): 0.25} and "line_skipped" in codes(table.attrs)
    assert "page.txt:7:" in table.attrs["warnings"][0]
    lost = "".join(line for line in text.splitlines(keepends=True) if "2.0k" not in line) + ips({"d": 1, "e": 1})
    assert "result_missing" in codes(judged(lab, lost)[0].attrs)


def test_iterations_of_one_process_are_one_run(lab):
    header, *first = ips({"a": 9, "b": 9}).splitlines(keepends=True)
    table, ratios = judged(lab, header + "".join(first) + ips({"a": 2, "b": 1}, compare=True).removeprefix(header))
    assert list(ratios.values()) == [2] and table["n"][0] == 1


def test_two_tools_on_one_page_are_both_read_and_a_third_is_named(lab):
    memory = "Calculating ---\n a 1.200k memsize ( 0.000 retained)\n"
    table, ratios = judged(lab, ips({"a": 1, "b": 2}) + bm({"a": 4, "b": 1}) + memory)
    assert list(ratios.values()) == [0.5, 4] and "memory_rows_not_read" in codes(table.attrs)


def test_ruby_cores_benchmarks_as_a_commit_message_has_them(lab):
    ranked = "Comparison:\n  walk\n built-ruby: 200.0 i/s\n compare-ruby: 100.0 i/s - 2.00x  slower\n\n"
    ranked += "  leap\n compare-ruby: 200.0 i/s\n built-ruby: 100.0 i/s - 2.00x  slower\n"
    table = "|     |compare-ruby|built-ruby|\n|:--|--:|--:|\n|walk|1.000M|2.000M|\n| |-|2.00x|\n|leap|2.000k|1.000k|\n"
    for text in (ranked, table):
        expected = {("walk", "compare-ruby", "built-ruby"): 0.5, ("leap", "compare-ruby", "built-ruby"): 2}
        assert judged(lab, text)[1] == expected


@pytest.mark.parametrize(
    "captions",
    [("main:", "my-feature:"), ("Before", "Using a trie"), ("## master", "## lazy-load"), ("Baseline:", "Mine")],
)
def test_a_report_that_follows_a_side_under_its_own_caption_is_the_other_side(lab, captions):
    text = f"{captions[0]}\n{ips({'parse': 5, 'render': 2})}\n{captions[1]}\n{ips({'parse': 4, 'render': 2})}"
    table = judged(lab, text)[0]
    assert table["benchmark"].tolist() == ["parse", "render"] and table["ratio"].tolist() == pytest.approx([1.25, 1])


def test_captions_that_may_be_branches_or_inputs_are_asked_about(lab):
    text = f"develop:\n{ips({'parse': 5, 'render': 2})}\nspeedup:\n{ips({'parse': 4, 'render': 2})}"
    table = judged(lab, text)[0]
    assert all("sections_not_compared" in codes(row) for row in table.to_dict("records"))
    assert rubylab.stats.geometric_mean(table).empty
    assert judged(lab, text, variants_from="sections")[1]["parse", "develop", "speedup"] == 1.25


def test_a_page_of_three_stages_keeps_all_three(lab):
    stages = {"Baseline (as released):": 2, "Caching the rates": 3, "After:": 4}
    text = "".join(f"{caption}\n```\n{ips({'total': rate, 'list': 9})}```\n" for caption, rate in stages.items())
    table = judged(lab, text)[0].query("benchmark == 'total'")
    assert table["candidate"].tolist() == ["Caching the rates", "after"]
    assert table["ratio"].tolist() == pytest.approx([2 / 3, 0.5])


def test_fenced_code_names_nothing_and_each_of_a_sides_reports_finds_its_partner(lab):
    code = "```ruby\n# frozen_string_literal: true\nputs total\n```\n"
    sides = [
        f"{side}\n{ips({'a': rate, 'b': 1})}Objects: {rate}\n{ips({'c': rate})}"
        for side, rate in [("Before:", 1), ("After:", 2)]
    ]
    table = judged(lab, code + "".join(sides))[0]
    assert dict(zip(table["benchmark"], table["ratio"], strict=True)) == {"a": 0.5, "b": 1, "c": 0.5}


def test_a_report_needs_no_label(lab):
    report = "{}:\nCalculating ---\n     30.000  i/100ms\n------------------\n     {}.000  (± 0.9%) i/s\n".format
    assert judged(lab, report("Before", 300) + report("After", 600))[0]["ratio"].tolist() == [0.5]


def one_rate(thousands):
    return f"Calculating ---\n  x  {thousands:.3f}k (± 1.0%) i/s -  50.000k in 5.000s\n"


@pytest.mark.parametrize(("kept", "ratio"), [("large", 0.5), ("small", 50)])
@pytest.mark.parametrize("mark", ["#", ""])
def test_a_section_that_one_side_lacks_is_no_stage(lab, kept, ratio, mark):
    before = f"{mark} Before\n{2 * mark} small\n{one_rate(100)}{2 * mark} large\n{one_rate(1)}"
    page = lab.write("page.txt", f"{before}{mark} After\n{2 * mark} {kept}\n{one_rate(2)}")
    (row,) = rubylab.compare(rubylab.load(page)).to_dict("records")
    assert (row["baseline"], row["candidate"], row["ratio"]) == ("before", "after", pytest.approx(ratio))


@pytest.mark.parametrize(
    ("between", "end", "is_unclear"),
    [
        ("(before)", "(after)", True),
        ("That was before.", "That was after.", True),
        ("After:", "Better than before", False),
    ],
)
def test_captions_that_may_stand_below_their_reports_give_no_verdict(lab, between, end, is_unclear):
    page = lab.write("page.txt", f"{one_rate(10)}{between}\n\n{one_rate(20)}{end}\n")
    assert ("captions_unclear" in codes(rubylab.compare(rubylab.load(page)).iloc[0])) == is_unclear
