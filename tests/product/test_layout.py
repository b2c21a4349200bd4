"""The package's folders depend one way, and both languages agree on the names that they share.

tests/ruby/layout_test.rb holds the gem's folders.
"""

import ast
import json
import re
import subprocess

import rubylab
from rubylab import metrics, schema
from support import FIXTURES, RECORDED, ROOT, RUBY

ADDED_SINCE = [
    ("instructions", "instructions", "lower"),
    *((name, "B", "lower") for name in ("allocated_bytes", "retained_bytes", "resident_memory")),
    ("first_time", "s", "lower"),
    ("queries", "queries", "lower"),
]
PACKAGE = ROOT / "src/rubylab"
# From the top down. A module may use its own part and those on later lines.
LAYERS = [
    {"__main__", "lab", "running", "workbench"},
    {"cli"},
    {"services", "measuring"},
    {"search_services"},
    {"tracing", "hunts", "suite_runs"},
    {"report", "advising", "sizing"},
    {"hunting", "suites"},
    {"explaining", "searching"},
    {"plots", "profiles"},
    {"readers", "stats"},
    {"notes"},
    {"wording", "metrics", "judging", "flags", "upgrade"},
    {"thresholds", "harness", "files"},
    {"link"},
    {"units", "schema", "errors", "codes"},
    {"terms"},
]


def imports_by_part():
    """For each folder or top-level module: the parts of the package, and the other packages, that it imports."""
    found = {}
    for path in set(PACKAGE.rglob("*.py")) - {PACKAGE / "__init__.py"}:
        names = found.setdefault(path.relative_to(PACKAGE).parts[0].removesuffix(".py"), set())
        for node in ast.walk(ast.parse(path.read_text())):
            if isinstance(node, ast.Import | ast.ImportFrom):
                prefix = f"{node.module}." if isinstance(node, ast.ImportFrom) else ""
                names.update(f"{prefix}{each.name}".removeprefix("rubylab.").split(".")[0] for each in node.names)
    return found


def test_imports_run_one_way():
    depth = {part: number for number, layer in enumerate(LAYERS) for part in layer}
    imports = imports_by_part()
    assert imports.keys() == depth.keys() and "stats" in imports["plots"]
    uses = [(part, other) for part, names in imports.items() for other in names & depth.keys() - {part}]
    assert [(part, other) for part, other in uses if depth[other] <= depth[part]] == []
    assert [part for part, names in imports.items() if "cli" in names] in (["__main__", "cli"], ["cli", "__main__"])
    assert "readers" not in imports["plots"] and "matplotlib" not in imports["stats"] | imports["readers"]


def test_the_gem_refuses_just_the_parameter_names_that_would_collide():
    script = "puts Rubylab::Definition::Benchmarks::Parameters::RESERVED"
    reserved = set(subprocess.check_output([RUBY, "-rrubylab", "-e", script], text=True).split())
    needed = {column.name for column in schema.RUNS if not column.descriptive} | {schema.FAMILY}
    # These would make a frame of runs pass for samples, and `result` is a local of every `check:`.
    of_samples = {"phase", "at", "calls", "client"}
    assert of_samples <= set(schema.SAMPLES)
    assert reserved == needed | of_samples | {"result"}


def test_every_metric_that_the_gem_measures_is_registered_with_its_unit_and_direction():
    frame = rubylab.load(*(FIXTURES / f"v1/{kind}.json" for kind in ("code", "server")))
    measured = set(frame[["metric", "unit", "better"]].itertuples(index=False, name=None))
    registered = {(name, metric.unit, metric.better) for name, metric in metrics.METRICS.items()}
    assert registered - measured == {("latency", "s", "lower"), *ADDED_SINCE} and measured <= registered
    source = "".join(path.read_text() for path in (ROOT / "src/ruby/lib/rubylab/run").rglob("*.rb"))
    written = set(re.findall(r'[Mm]etric\.new\("(\w+)", "(\w*)"', source))
    assert written and written <= {(name, unit) for name, unit, _ in registered}


def test_the_frames_have_the_schemas_columns():
    path = RECORDED / "json-seeds.json.gz"
    frame = rubylab.load(path)
    assert [(name, str(dtype)) for name, dtype in frame.dtypes.items()] == [each[:2] for each in schema.RUNS]
    assert tuple(rubylab.load_samples(path).columns) == schema.SAMPLES
    assert tuple(rubylab.compare(frame).columns) == schema.COMPARISONS


def defined_notes():
    """The severity, the code and the case of each. A note that can have two severities is there twice."""
    found = set()
    for path in (PACKAGE / "notes").glob("*.py"):
        for severity, rest, name in re.findall(
            r"^@note\(\s*Severity\.(\w+)(.*?)^def (\w+)", path.read_text(), re.M | re.S
        ):
            found.add((severity.lower(), (re.findall(r'code="(\w+)"', rest) or [name])[0], name))
    for path in (ROOT / "src/ruby/lib/rubylab/notes").glob("*.rb"):
        for name, body in re.findall(r"def self\.(\w+)(.*?)(?=def self|\Z)", path.read_text(), re.S):
            for severity, code in re.findall(r"Note\.(invalid|remark)\(:(\w+)", body):
                found.add(("caution" if "as_caution" in body else severity, code, name))
                found |= {("invalid", code, name)} if "as_invalid" in body else set()
    return found


def test_the_manual_lists_every_code_under_its_severity():
    sections = re.findall(r"^## `(\w+)`(.*?)(?=^## |\Z)", (ROOT / "docs/notes.md").read_text(), re.M | re.S)
    listed = {(severity, code) for severity, text in sections for code in re.findall(r"^\| `(\w+)` \|", text, re.M)}
    assert listed == {(severity, code) for severity, code, _ in defined_notes()} | {("remark", "text")}


def test_every_case_of_a_note_is_looked_for_by_a_test():
    """Only a whole string counts, so a word in a comment or in a message does not."""
    python = [ast.parse(path.read_text()) for path in (ROOT / "tests").glob("*/test_*.py") if "layout" not in path.name]
    looked_for = {node.value for tree in python for node in ast.walk(tree) if isinstance(node, ast.Constant)}
    # There a variant or a benchmark is named for the note that it must earn.
    studies = "".join((ROOT / f"tests/harness/test_{name}.py").read_text() for name in ("gem_notes", "work"))
    looked_for.update(re.findall(r's\.(?:variant|benchmark|command) "(\w+)"', studies))
    for path in (ROOT / "tests/ruby").glob("*_test.rb"):
        looked_for.update(re.findall(r'(?:(?<=\[:)|(?<=case: "))\w+', path.read_text()))
    assert {case for _, _, case in defined_notes()} - looked_for == set()


def test_the_two_commands_take_the_same_flags(lab):
    groups = json.loads((ROOT / "src/ruby/lib/rubylab/cli/flags.json").read_text())
    gem_help = subprocess.check_output([RUBY, ROOT / "src/ruby/exe/rubylab-measure", "--help"], text=True)
    of_gem, of_run = (set(re.findall(r"--([\w-]+)", text)) for text in (gem_help, lab.command("run", "--help").stdout))
    assert of_gem - of_run == {flag["name"] for flag in groups["gem"]} and of_run - of_gem == {"help"}
