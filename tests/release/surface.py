"""Lists what this checkout offers. `offered.json` holds that list for the release, and is only ever added to.

Run `PYTHONPATH=tests .conda/bin/python tests/release/surface.py` to print it.
"""

import inspect
import json
import pkgutil
import re
import subprocess
from pathlib import Path

import rubylab
from rubylab import lab, plots, stats
from support import FIXTURES, RECORDED, ROOT, RUBY, RUBYLAB

# Beside the export lists: what the manual and the notebooks use, and what a report in notebook form calls.
OTHER_PYTHON_NAMES = [
    "rubylab.lab:DATA",
    "rubylab.profiles:load",
    "rubylab.report.recipe:code",
    "rubylab.report.recipe:commands",
    "rubylab.report.sections:answer",
    "rubylab.report.sections:differences",
    "rubylab.report.sections:environment",
    "rubylab.report.sections:method",
    "rubylab.report.sections:values",
    "rubylab.units:quantity",
    "rubylab.workbench:Workbench",
]
COMMANDS = ["run", "compare", "report", "profile"]
EXECUTABLES = ["rubylab-measure", "rubylab-profile"]


def output_of(*command):
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout


def python_names():
    exported = [f"{module.__name__}:{name}" for module in (rubylab, stats, plots, lab) for name in module.__all__]
    return {name: python_parameters(name) for name in sorted(exported + OTHER_PYTHON_NAMES)}


def python_parameters(name):
    """Each parameter as [name, kind, default], where a required one has no default."""
    value = pkgutil.resolve_name(name)
    if not inspect.isfunction(value.__init__ if inspect.isclass(value) else value):
        return []
    return [
        [each.name, each.kind.name.lower(), None if each.default is each.empty else repr(each.default)]
        for each in inspect.signature(value).parameters.values()
    ]


def ruby_names():
    return json.loads(output_of(RUBY, Path(__file__).with_name("surface.rb")))


def flags():
    helps = {f"rubylab {name}": output_of(RUBYLAB, name, "--help") for name in COMMANDS}
    helps |= {name: output_of(RUBY, ROOT / "src/ruby/exe" / name, "--help") for name in EXECUTABLES}
    # Only at the start of a line or after a short flag, since a description may mention another flag.
    declared = re.compile(r"(?:^ +|^ +-\w(?: \w+)?, )(--[\w-]+)", re.MULTILINE)
    return {
        name: sorted({*declared.findall(text), *re.findall(r"^ +(-\w)\b", text, re.M)}) for name, text in helps.items()
    }


def tables():
    """The columns and `attrs` of every table that the package returns."""
    seeded = rubylab.load(RECORDED / "json-seeds.json.gz")
    slices = rubylab.load_samples(FIXTURES / "v1/script.json")
    requests = rubylab.load_samples(FIXTURES / "v1/server.json")
    comparisons = rubylab.compare(seeded)
    found = {
        "load": rubylab.load(FIXTURES / "v1/code.json"),
        "load_samples": slices,
        "compare": comparisons,
        "break_even": stats.break_even(slices),
        "client_totals": stats.client_totals(requests),
        "geometric_mean": stats.geometric_mean(comparisons),
        "growth": stats.growth(rubylab.load(RECORDED / "hash-tables.json.gz"), "size"),
        "percentiles": stats.percentiles(requests),
        "rounds_needed": stats.rounds_needed(seeded),
        "seed_effect": stats.seed_effect(seeded),
        "seed_ratios": stats.seed_ratios(seeded),
        "speed_index": stats.speed_index(seeded, goal=3),
        "summarize": stats.summarize(seeded),
        "throughput": stats.throughput(stats.client_totals(requests)),
        "variance_components": stats.variance_components(seeded),
        "warmup": stats.warmup(slices),
    }
    columns = {name: list(table.columns) for name, table in found.items()}
    return columns | {f"{name}.attrs": list(found[name].attrs) for name in ("load", "load_samples", "compare")}


def field_paths(value, path=""):
    """Such as "comparisons.ratio". The records of a result are told apart by their type."""
    if isinstance(value, list):
        return {found for item in value for found in field_paths(item, path)}
    if not isinstance(value, dict):
        return {path}
    prefix = f"{path}[{value['type']}]" if "type" in value else path
    below = {found for key, item in value.items() for found in field_paths(item, f"{prefix}.{key}")}
    return {path} | below


def outputs():
    def printed(form):
        return output_of(RUBYLAB, "compare", RECORDED / "json-seeds.json.gz", f"--format={form}")

    return {"json": sorted(field_paths(json.loads(printed("json")))), "csv": printed("csv").splitlines()[0].split(",")}


if __name__ == "__main__":
    parts = {"python": python_names(), "ruby": ruby_names(), "flags": flags(), "tables": tables(), "outputs": outputs()}
    sections = []
    for part, entries in parts.items():
        lines = ",\n".join(f"    {json.dumps(name)}: {json.dumps(entry)}" for name, entry in entries.items())
        sections.append(f'  "{part}": {{\n{lines}\n  }}')
    print("{\n" + ",\n".join(sections) + "\n}")
