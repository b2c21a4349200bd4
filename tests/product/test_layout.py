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

ADDED_SINCE = [("allocated_bytes", "B", "lower"), ("instructions", "instructions", "lower")]
PACKAGE = ROOT / "src/rubylab"
# From the top down. A module may use its own part and those on later lines.
LAYERS = [
    {"__main__", "lab", "running", "tracing", "workbench"},
    {"cli"},
    {"report"},
    {"explaining", "searching"},
    {"plots", "profiles"},
    {"readers", "stats"},
    {"notes"},
    {"wording", "metrics", "thresholds", "harness", "files"},
    {"units", "schema", "errors", "codes"},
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


def note_codes():
    python = [re.findall(r"^@note\ndef (\w+)", path.read_text(), re.M) for path in (PACKAGE / "notes").glob("*.py")]
    gem = ROOT / "src/ruby/lib/rubylab/notes"
    ruby = [re.findall(r"Note\.new\(:(\w+)", path.read_text()) for path in gem.glob("*.rb")]
    return [code for codes in python + ruby for code in codes]


def test_every_note_has_a_code_of_its_own_a_line_in_the_manual_and_a_test():
    codes = note_codes()
    assert {"raised", "still_open"} <= set(codes) and len(codes) == len(set(codes))
    table = [line.split("|")[1] for line in (ROOT / "docs/notes.md").read_text().splitlines() if line.startswith("| `")]
    assert set(re.findall(r"`(\w+)`", "".join(table))) == {*codes, "text"}
    files = [
        path for path in (ROOT / "tests").glob("*/*") if path.suffix in (".py", ".rb") and "layout" not in path.name
    ]
    quoted = set(re.findall(r'[":](\w+)', "".join(path.read_text() for path in files)))
    assert set(codes) - quoted == set()


def test_the_two_commands_take_the_same_flags(lab):
    groups = json.loads((ROOT / "src/ruby/lib/rubylab/cli/flags.json").read_text())
    gem_help = subprocess.check_output([RUBY, ROOT / "src/ruby/exe/rubylab-measure", "--help"], text=True)
    of_gem, of_run = (set(re.findall(r"--([\w-]+)", text)) for text in (gem_help, lab.command("run", "--help").stdout))
    assert of_gem - of_run == {flag["name"] for flag in groups["gem"]} and of_run - of_gem == {"help"}
