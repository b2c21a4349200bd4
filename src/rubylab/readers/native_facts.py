"""What a result of our own says that each variant was: its machine, its code, and what its pilots proved."""

import math
from collections.abc import Mapping
from typing import Any

import orjson

from rubylab.readers import ruby_description
from rubylab.readers.native_processes import Record, RecordsByType
from rubylab.readers.reading import Fact, Run

# Where a script lay, and how rubylab took it, do not change what it runs.
_NO_PART_OF_THE_WORK = ("budget", "path", "origin", "alone", "held", "ignored", "after")


def work_of(benchmark: Record) -> Record:
    """The options of a study's benchmark that decide what it runs."""
    return {key: value for key, value in benchmark["options"].items() if key not in _NO_PART_OF_THE_WORK}


def describe(runs: list[Run], variant: Record, checks: list[Record]) -> None:
    """Gives one variant's runs of one benchmark their `floor`, `ruby`, `jit` and `revision`."""
    floor = min((check["floor_ns"] / 1e9 for check in checks if "floor_ns" in check), default=math.nan)
    # A command that starts no Ruby proves nothing.
    proof = next((check for check in checks if "ruby" in check), None)
    for run in runs:
        run.floor = floor
        if proof:
            run.ruby = proof["ruby"]
            run.jit = proof["jit"] or ("none" if ruby_description.is_cruby(proof["ruby"]) else None)
            run.revision = _revision(variant, proof)


def compiler_flags(checks: list[Record], variant: str) -> dict[str, str]:
    """By the name of each extension that the variant loaded."""
    gems = (gem for check in checks if check["variant"] == variant for gem in check.get("gems", {}).values())
    return {extension: flags for gem in gems for extension, flags in gem["extensions"].items()}


def _revision(variant: Record, proof: Record) -> str | None:
    """The commit of the variant's gem or application, or else the releases of the gems that it asked for."""
    gems = proof["gems"]
    checkout = next((gem for gem in gems.values() if "source" in gem), proof.get("app"))
    if checkout:
        return _commit(checkout)
    versions = {name: gem["version"] for name, gem in gems.items() if name in variant.get("gems", {})}
    if len(versions) == 1:
        return str(*versions.values())
    return ", ".join(f"{name}@{version}" for name, version in versions.items()) or None


def _commit(fields: Record) -> str | None:
    if not fields.get("commit"):
        return None
    # The suffix is the one that `git describe --dirty` uses.
    return f"{fields['commit']}-dirty" if fields["uncommitted"] else str(fields["commit"])


def environments(result: Record, records: Mapping[str | None, RecordsByType]) -> dict[str, dict[Fact, str]]:
    study, starts = result["study"], records[None]["start"]
    machine = _machine(starts[0]["machine"]) if starts else {}
    found = {}
    for variant in study["variants"]:
        options = [key for key in ("flags", "env", "build", "setup") if key in variant]
        facts = machine | {Fact(key): _text(variant[key]) for key in options}
        for checkout in result["checkouts"]:
            # Two working copies of one commit may hold different changes.
            if checkout["variant"] == variant["name"] and (checkout["uncommitted"] or not checkout["commit"]):
                facts[Fact(f"digest of its {checkout['option']}")] = checkout["content"][:12]
        for benchmark in study["benchmarks"]:
            work = work_of(benchmark)
            facts[Fact(f"code of {benchmark['name']}", "workload", benchmark["name"])] = _text(work)
            for check in records[benchmark["name"]]["check"]:
                if check["variant"] == variant["name"]:
                    facts |= _proven(check)
        found[variant["name"]] = facts
    return found


def _machine(machine: Record) -> dict[Fact, str]:
    machine = machine | {"host": machine.get("shown_host", machine["host"])}
    facts = {Fact(key, "machine"): str(machine[key]) for key in ("host", "cpu", "cores", "kernel")}
    return facts | {Fact(f"mitigation {name}", "machine"): state for name, state in machine["mitigations"].items()}


def _proven(check: Record) -> dict[Fact, str]:
    facts = {Fact(f"data of {check['benchmark'] or 'the tests'}, seed {check['seed']}", "workload"): check["input"]}
    if "ruby" not in check:
        return facts
    facts[Fact("ruby")] = check["ruby"]
    facts[Fact("compiler", "machine")] = check["compiler"] or "unknown"
    facts[Fact("jit")] = check["jit"] or "none"
    facts[Fact("allocator")] = check["allocator"] or "malloc"
    if "app" in check:
        facts[Fact("application")] = check["app"]["source"]
    for name, gem in check["gems"].items():
        facts[Fact(f"gem {name}")] = f"{gem['version']}, {gem['source']}" if "source" in gem else gem["version"]
        for extension, flags in gem["extensions"].items():
            facts[Fact(f"flags of {name}/{extension}", "compiler flags")] = flags
    return facts


def _text(value: Any) -> str:
    return value if isinstance(value, str) else orjson.dumps(value).decode()
