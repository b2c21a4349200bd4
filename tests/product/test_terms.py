"""Advice names what its reader has: a flag in a shell, a keyword in a cell, a control in the workbench."""

import ast
import inspect
import re
import subprocess

import pytest

import rubylab
from rubylab import flags, notes, terms
from rubylab.cli.arguments import parse
from rubylab.notes import gates
from rubylab.terms import Caller
from rubylab.workbench import Workbench
from support import FIXTURES, MANY_CALLS, ROOT, RUBY, frame_of

PACKAGE, GEM = ROOT / "src/rubylab", ROOT / "src/ruby/lib/rubylab"
# Those of `history`, which a Ruby cell hands on as they are.
OF_SEARCHES = {*flags.of_a_search(), "benchmark", "repo", "stride", "retired", "columns", "unit", "better"}


def said(caller, text, *users_own):
    with terms.of(caller):
        return terms.said(text, users_own)


def flags_in_advice():
    """Of every note, and of every error that is not the command's own. One of them names a flag of git."""
    texts = [path.read_text() for path in (GEM / "notes").glob("*.rb")]
    for path in (path for path in PACKAGE.rglob("*.py") if path.parent.name != "cli"):
        tree = ast.parse(path.read_text())
        raised = [node for node in ast.walk(tree) if isinstance(node, ast.Raise)]
        texts += map(ast.unparse, [tree] if path.parent.name == "notes" else raised)
    return set(re.findall(r"(?<![\w-])--([a-z][a-z-]+)", "\n".join(texts))) - {"unshallow"}


def test_each_flag_that_we_advise_is_one_that_a_command_takes_and_has_other_terms(capsys):
    for command in ("run", "compare", "report", "history", "hunt"):
        with pytest.raises(SystemExit):
            parse([command, "--help"])
    assert flags_in_advice() <= set(re.findall(r"--([a-z-]+)", capsys.readouterr().out))
    # `--format json` is named only to a shell.
    assert {name for name in flags_in_advice() if said(Caller.PYTHON, f"--{name}") == f"--{name}"} == {"format"}


def keywords_of(caller):
    return {re.match(r"`(\w+)[:=]", said(caller, f"--{name}"))[1] for name in terms.KEYWORDS[caller]}


def test_each_keyword_that_we_advise_in_python_exists():
    functions = (rubylab.load, rubylab.compare, rubylab.write_report)
    taken = {name for function in functions for name in inspect.signature(function).parameters}
    assert keywords_of(Caller.PYTHON) <= taken | OF_SEARCHES | set(flags.in_groups("measuring", "variants", "hunting"))


def test_each_keyword_that_we_advise_in_ruby_exists():
    listing = """puts Rubylab::Quick::OPTIONS, Rubylab::Hunt::OPTIONS
      puts Rubylab::Study.instance_method(:run).parameters.map(&:last)
      puts "--", Rubylab::Terms::KEYWORDS.map { Rubylab::Terms.said("--#{_1}")[/\\w+/] }"""
    taken, advised = subprocess.check_output([RUBY, "-rrubylab", "-e", listing], text=True).split("--")
    judging = {"baseline", "metric", "margin", "steps"}
    assert set(advised.split()) <= set(taken.split())
    assert keywords_of(Caller.RUBY) <= {*taken.split(), *judging, *OF_SEARCHES}


def test_each_control_that_we_advise_is_in_the_workbench(tmp_path):
    def titles(widget):
        inner = (title for child in getattr(widget, "children", ()) for title in titles(child))
        return {getattr(widget, "description", ""), *getattr(widget, "titles", ()), *inner}

    bench = Workbench([], FIXTURES / "v1/code.json", tmp_path)
    wanted = {*terms.CONTROLS.values(), "Variant column", "Value column", "Benchmark column"}
    assert wanted <= titles(bench.widget) | titles(bench.report)


@pytest.mark.parametrize(
    ("caller", "wanted"),
    [
        (Caller.SHELL, "Raise --budget, use `--schedule whole`, or pass --pool."),
        (Caller.RUBY, 'Raise `budget:`, use `schedule: "whole"`, or pass `--pool` (in a shell).'),
        (Caller.PYTHON, 'Raise `budget=`, use `schedule="whole"`, or pass `pool=True`.'),
        (
            Caller.WORKBENCH,
            "Raise `--budget` (in a shell), use `--schedule whole` (in a shell), "
            "or tick “Runs with one label are repeats”.",
        ),
    ],
)
def test_one_sentence_for_each_caller(caller, wanted):
    assert said(caller, "Raise --budget, use `--schedule whole`, or pass --pool.") == wanted


def test_snippets_get_a_flag_for_a_studys_option_or_are_told_where_it_is(lab):
    assert flags.in_groups("snippets", "measuring", "variants").keys() >= terms.FLAGS_OF_SNIPPETS
    assert (
        said(Caller.SNIPPETS, "Use `before_each:`, `check:` or --budget")
        == "Use --before-each, `check:` (in a study) or --budget"
    )
    memo = "o = Class.new { def x = @x ||= (1..9000).sum { _1 * 2 } }.new"
    done = lab.command("time", "-s", memo, "o.x", "2", "--rounds=2", MANY_CALLS)
    assert "--before-each" in done.stdout and "before_each" not in done.stdout


def test_values_become_literals():
    assert said(Caller.RUBY, "`--env A --env B=1`") == '`env: { "A" => ENV["A"], "B" => "1" }`'
    assert said(Caller.RUBY, "`--common '!a b'`, `--seeds 1,2`") == '`common: "!a b"`, `seeds: [1, 2]`'
    assert said(Caller.PYTHON, "`--column 'benchmark=a b'`") == '`columns={"benchmark": "a b"}`'


def test_what_the_user_wrote_stays_although_it_looks_like_our_flags():
    text = """variant "puma --warmup 3" of 'x --metric y' printed:\n  use --budget"""
    assert said(Caller.RUBY, text) == text
    note = gates.not_ruled_out(benchmark="wrk --warmup 3", metric="time", factor=2)
    assert "On wrk --warmup 3," in notes.advice([note])[0]


def test_a_table_from_python_keeps_its_notes_when_another_caller_shows_it():
    comparisons = rubylab.compare(frame_of(a=[1], b=[2]).assign(unit="s", pair="p"))
    assert "(`rounds=`, `budget=`)" in comparisons["warnings"].item()[0]
    with terms.of(Caller.SHELL):
        assert "(--rounds, --budget)" in repr(rubylab.show(comparisons))
