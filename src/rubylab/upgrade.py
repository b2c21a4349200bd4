"""Turns files of format 1 into format 2. No other module knows what format 1 held.

Results of format 1 come in two kinds. Release 4711f5c wrote no note codes, no witness and no steady state. Release
a8f78e0 added those, and kept the older fields beside them.
"""

import hashlib
import re
from collections import defaultdict
from pathlib import Path
from typing import Any

import numpy as np

from rubylab.files import write_whole

Record = dict[str, Any]

# The wrong thing was measured. A run now mends or refuses that, where format 1 only noted it.
_VOIDING = (
    *("input_grows", "input_used_up", "input_changed", "setting_not_carried", "held_reports", "variable_withheld"),
    *("lab_gem", "borrowed_sources", "schema_differs", "allocator_unsupported"),
)
# By the field that holds an excerpt of the user's data: where its message begins to quote that. Reports get published.
_QUOTED = {"actual": re.compile(r":\n"), "later": re.compile(r" \(first ")}
# The codes that have since become one, because they have one remedy.
_MERGED = {
    "died": ("command_not_started command_failed run_failed time_not_positive job_failed"),
    "hang": ("command_hang"),
    "not_booted": ("reset_failed server_exited server_not_ready port_taken"),
    "not_printed": ("pattern_not_found metric_not_a_number"),
    "request_failed": ("server_error request_timed_out connection_dropped statuses_differ gauges_unreadable"),
    "no_work_done": ("request_not_served"),
    "wrong_ruby": ("wrong_jit unwanted_jit jit_changed no_proof"),
    "wrong_allocator": ("library_not_loaded allocator_unsupported"),
    "wrong_gem": ("wrong_bundle no_gem_loaded file_of_another_copy wrong_dependency lab_gem"),
    "whose_file": ("borrowed_sources schema_differs"),
    "write_refused": ("store_read_only store_unprotected"),
    "input_changed": ("input_grows input_used_up"),
    "value_not_comparable": ("value_too_large"),
    "evidence_missing": ("no_ruby_frames no_native_frames out_of_reach part_failed allocations_missed"),
    "repeats_unclear": ("different_code_pooled"),
    "too_few_runs": ("one_round one_process summary_without_spread thin_tail"),
    "changes_with_age": ("witness_disagrees"),
    "concurrent_work": ("threads_left_running cpu_time_differs"),
    "not_interleaved": ("commands_in_sequence steps_not_paired"),
    "rows_combined": ("rows_share_rounds"),
    "not_compared": ("single_variant baseline_absent metric_missing"),
    "unfinished_run": ("truncated_result shards_missing"),
    "input_left_out": (
        "copy_of_file same_run_twice file_passed_over line_skipped result_missing memory_rows_not_read "
        "placeholder_times warmup_not_times benchmark_missing label_replaced runs_without_partner"
    ),
    "read_this_way": (
        "not_utf8 named_by_path read_as_wide several_metrics labels_repeat similar_labels units_converted "
        "rate_disagrees ordered_by_name baseline_undecided"
    ),
    "no_anchor": ("nights_without_anchor"),
}
_CODE_OF_CASE = {case: code for code, cases in _MERGED.items() for case in cases.split()}
# The notes that stood before the verdicts, with their severity and headline.
_HEADLINES = {
    "different_code_pooled": ("unclear", "runs of different code have one label, so there is no verdict"),
    "sections_not_compared": ("unclear", "the titles may be sides or benchmarks, so there is no verdict"),
    "memory_of_all_children": ("unclear", "hyperfine's memory is not each command's own, so there is no verdict"),
    "direction_unknown": ("question", "nothing says whether more is better, so there is no verdict"),
    "direction_contrary": ("caution", "`better` disagrees with the unit"),
    "slows_down": ("caution", "the code gets slower from call to call, so there is no verdict"),
    "speeds_up": ("caution", "the code gets faster from call to call"),
    "different_value": ("caution", "the variants return different values"),
    "value_not_comparable": ("caution", "the return values could not be compared"),
    "value_too_large": ("caution", "the return values were only partly compared"),
    "setup_in_block": (
        "caution",
        "the time includes setup inside a report's block, and the interval was widened for that",
    ),
    "shared_database": ("caution", "the variants share a database, so what one writes can change the other's time"),
    "no_steady_state": ("caution", "a process never reached its steady state, so a long run may give another ratio"),
    "changes_with_age": (
        "caution",
        "the ratio changes as the processes get older, and the interval was widened for that",
    ),
    "witness_disagrees": (
        "caution",
        "a pair of older processes gave another ratio, and the interval was widened for that",
    ),
    "depends_on_slice_length": (
        "caution",
        "long slices gave another ratio than short ones, and the interval was widened for that",
    ),
    "uncounted_time": ("caution", "much of the time goes to what a count of instructions misses"),
    "few_rounds": ("caution", "the budget had room for too few rounds for the run to check itself"),
    "out_of_time": ("caution", "the time ran out before the answer was as sure as was asked for"),
}
_SOURCE = re.compile(r"commit (?P<commit>[0-9a-f]+)(?P<uncommitted> with uncommitted changes)?")
# At some microseconds each, this many are about a twentieth of the time.
_MANY_FAULTS_PER_MS = 20
_PREFAULTED = (
    "Peak memory includes 64 MiB that was touched beforehand, as this code's garbage would fill it in a long run; "
    'to see the code\'s own peak, give a variant `allocator: "malloc"`.'
)


def result(saved: Record) -> Record:
    """Changes the result in place."""
    if saved["version"] != 1:
        return saved
    by_type: defaultdict[str, list[Record]] = defaultdict(list)
    for record in saved["records"]:
        by_type[record["type"]].append(record)
    added = _values_that_differed(by_type["problem"], by_type["check"]) + _growing_heaps(by_type["round"])
    for kind, change in _CHANGES.items():
        for record in by_type[kind]:
            change(record)
    for benchmark in saved["study"]["benchmarks"]:
        _script(benchmark, saved["study"]["variants"])
    saved["records"][1:1] = added
    return saved | {"version": 2, "checkouts": saved.get("checkouts", [])}


def search(saved: Record) -> Record:
    if saved["version"] != 1:
        return saved
    # It does not say for which end of the range a step was reported.
    end = saved["scope"]["revisions"][-1][0]
    saved["scope"]["reported"] = [[*key, end] for key in saved["scope"].get("reported", [])]
    for run in saved["runs"].values():
        for skip in run["skipped"]:
            skip["code"] = "unbuilt" if skip["benchmark"] is None else "text"
    return saved | {"version": 2, "inputs": {}}


def note(saved: Record, *, is_failure: bool = False) -> Record:
    """Notes also stand in the rows of a search, and in a frame that a user has saved."""
    if "severity" in saved:
        return saved
    code, fields = saved["code"], dict(saved["fields"])
    severity, headline = ("invalid", "") if is_failure else _HEADLINES.get(code, ("remark", ""))
    if code in _CODE_OF_CASE:
        code, fields = _CODE_OF_CASE[code], {"case": code} | fields
    if "faults" in fields:
        fields["faults"] = [note(fault, is_failure=True) for fault in fields["faults"]]
    if isinstance(fields.get("cause"), dict):
        fields["cause"] = note(fields["cause"], is_failure=True)
    return saved | {"code": code, "severity": severity, "fields": fields, "headline": headline}


def move_search(in_cache: Path, place: Path) -> None:
    """A search that the user had not named lay in the cache."""
    if in_cache.is_file() and not place.exists():
        write_whole({place: in_cache.read_bytes()})
        in_cache.unlink()


def _start(start: Record) -> None:
    """It has the host's own name, which a frame keeps but a report must not show."""
    machine = start["machine"]
    machine["shown_host"] = f"machine-{hashlib.sha256(str(machine['host']).encode()).hexdigest()[:8]}"


def _check(check: Record) -> None:
    """4711f5c has a checkout's commit only in a sentence."""
    for gem in check.get("gems", {}).values():
        if "commit" not in gem and (found := _SOURCE.fullmatch(gem.get("source", ""))):
            gem |= {"commit": found["commit"], "uncommitted": bool(found["uncommitted"])}


def _plan(plan: Record) -> None:
    if "variants" in plan:
        plan["sizing"] = {name: _sizing(size) for name, size in plan["variants"].items()}
    plan["variants"] = plan.pop("takers")
    for name, value in {"lanes": 1, "witness_weight": 1.0, "elastic": False, "look": 1, "planned_looks": 1}.items():
        plan.setdefault(name, value)


def _sizing(size: Record) -> Record:
    names = {"least_seconds": "min_seconds", "settle_slices": "jit_calls"}
    return {names.get(name, name): value for name, value in size.items()}


def _problem(record: Record) -> None:
    record["invalid"] = record.get("invalid", True) or record.get("code") in _VOIDING
    for field in _QUOTED.keys() & record.get("fields", {}).keys():
        record["message"] = _QUOTED[field].split(record["message"])[0]
    record |= note({"code": "text", "fields": {}} | record, is_failure=record["invalid"])


def _round(record: Record) -> None:
    record.setdefault("witness", False)
    for process in (process for process in record["processes"] if "slices" in process):
        if process.pop("prefault"):
            process["memory_remark"] = _PREFAULTED
        process.setdefault("unsettled", None)
        # It is not known how long other threads ran.
        process.setdefault("other_threads_ns", None)


_CHANGES = {"start": _start, "check": _check, "plan": _plan, "problem": _problem, "left_out": _problem, "round": _round}


def _script(benchmark: Record, variants: list[Record]) -> None:
    """4711f5c does not say that a script ran alone, with its reports as the variants."""
    has_own_options = len({repr(variant | {"name": ""}) for variant in variants}) > 1
    options = benchmark["options"]
    if benchmark["kind"] == "script" and len(set(options["reports"].values())) > 1 and not has_own_options:
        options["alone"] = True


def _new_problem(benchmark: str, variant: str, code: str, message: str) -> Record:
    where = {"type": "problem", "benchmark": benchmark, "variant": variant}
    return note(where | {"invalid": False, "code": code, "fields": {}, "message": message})


def _values_that_differed(problems: list[Record], checks: list[Record]) -> list[Record]:
    """A report must know of this one finding. Where the file has no codes, the pilots' fingerprints show it."""
    uncoded = {(each["benchmark"], each["variant"]) for each in problems if "code" not in each and not each["invalid"]}
    expected: dict[tuple[str, str], str | None] = {}
    differing = {
        (check["benchmark"], check["variant"]): None
        for check in checks
        if check["output"] != expected.setdefault((check["benchmark"], check["seed"]), check["output"])
    }
    return [_new_problem(*place, "different_value", "") for place in differing if place in uncoded]


def _growing_heaps(rounds: list[Record]) -> list[Record]:
    """4711f5c tuned malloc so that a settled process took no new pages, and did not look for a steady state."""
    rates = defaultdict(list)
    for record in rounds:
        for process in record["processes"]:
            if "slices" in process and "unsettled" not in process:
                rates[record["benchmark"], process["variant"]].append(_faults_per_ms(process))
    found = []
    for (benchmark, variant), own in rates.items():
        if (rate := np.median(own)) >= _MANY_FAULTS_PER_MS:
            message = (
                f'variant "{variant}" was still taking new memory while it was timed ({rate:.0f} page faults a '
                "millisecond). If a long run would stop doing that, it looks slower than it is; raise --warmup or "
                "--budget"
            )
            found.append(_new_problem(benchmark, variant, "text", message))
    return found


def _faults_per_ms(process: Record) -> float:
    slices = {name: np.asarray(column[process["warmup_slices"] :]) for name, column in process["slices"].items()}
    timed_share = slices["calls"].sum() / (slices["calls"] + process["lead_in"]).sum()
    milliseconds = np.sum(slices["wall_ns"] - slices.get("stolen_ns", 0)) / 1e6
    return float(process["page_faults"] * timed_share / max(milliseconds, 1))
