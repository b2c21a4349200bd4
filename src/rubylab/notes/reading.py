"""What was doubtful in the input files, or in putting them together."""

import shlex

from rubylab.notes import Note, Severity, note
from rubylab.wording import place, some_of

_MAX_FACT_LENGTH = 160
_MAX_FILES = 3


@note(Severity.REMARK, code="input_left_out")
def copy_of_file(*, file: str, original: str) -> str:
    return f"{file} is a copy of {original} and was read once."


@note(Severity.REMARK, code="input_left_out")
def same_run_twice(*, file: str, original: str) -> str:
    return f"{file} holds the same run as {original}, which was read in its place."


@note(Severity.REMARK, code="input_left_out")
def file_passed_over(*, file: str, empty: bool) -> str:
    return f"{file} {'is empty' if empty else 'is not a result in a known format'} and was passed over."


@note(Severity.REMARK, code="read_this_way")
def not_utf8(*, file: str) -> str:
    return f"{file} is not UTF-8 and was read as Windows-1252; check its labels."


@note(Severity.REMARK, code="read_this_way")
def named_by_path(*, files_by_variant: dict[str, int]) -> str:
    counts = " and ".join(f"{count} as {variant!r}" for variant, count in files_by_variant.items())
    return f"The files were told apart by their paths: {counts}. To choose, name each as NAME=GLOB."


@note(Severity.QUESTION, "nothing says which side is the baseline, so there is no verdict")
def baseline_unknown(*, variants: list[str]) -> str:
    return (
        f"Nothing says which of {some_of([*map(repr, variants)], _MAX_FILES)} is the baseline, so there is no verdict. "
        "Give `--baseline NAME`, or give --pool if the files are repeats of one thing."
    )


@note(Severity.UNCLEAR, "runs with one label may not be repeats of one thing, so there is no verdict")
def repeats_unclear(*, places: list[str], spread: float | None, is_page: bool = False) -> str:
    """`places` are files, or the line of a page at which the reports begin."""
    reason = f"one is {spread:.3g} times another" if spread else "their names do not show them to be repeats"
    remedy = "pass `--variants-from sections`" if is_page else "name each as NAME=GLOB"
    return (
        f"The runs in {some_of(places, _MAX_FILES)} have the same labels, but {reason}, so there is no verdict. If "
        f"they are repeats, pass --pool. To compare them, {remedy}."
    )


@note(Severity.UNCLEAR, "another column may group the rows, so there is no verdict")
def rows_may_be_grouped(*, file: str, column: str) -> str:
    return (
        f"{file}: the values depend on the column {column!r}, so there is no verdict. If it names benchmarks, pass "
        f"`--column {shlex.quote(f'benchmark={column}')}`; if the rows are repeats all the same, pass --pool."
    )


@note(Severity.REMARK, code="input_left_out")
def summary_rows(*, file: str, labels: list[str]) -> str:
    return f"{file}: the rows {some_of([*map(repr, labels)], _MAX_FILES)} are no runs, and were left out."


@note(Severity.REMARK)
def inputs_differ(*, fact: str, variant: str | None, values_by_file: dict[str, str]) -> str:
    listed = "; ".join(f"{value[:_MAX_FACT_LENGTH]!r} in {file}" for file, value in values_by_file.items())
    owner = f" of {variant!r}" if variant else ""
    return f"The inputs differ in {fact}{owner}: {listed}."


@note(Severity.UNCLEAR, "runs of different code have one label, so there is no verdict", code="repeats_unclear")
def different_code_pooled(*, variant: str, fact: str, places: list[str]) -> str:
    return (
        f"The runs of {variant!r} differ in {fact} ({', '.join(places[:_MAX_FILES])}), so there is no verdict. To "
        "compare them, name each as NAME=GLOB; to take them as repeats all the same, pass --pool."
    )


@note(Severity.UNCLEAR, "the captions may stand below their reports, so there is no verdict")
def captions_unclear(*, file: str) -> str:
    return (
        f"{file} ends with the name of a side, and its first report has none above it, so the sides may be the other "
        "way round. Put each caption above its report."
    )


@note(Severity.UNCLEAR, "the titles may be sides or benchmarks, so there is no verdict")
def sections_not_compared(*, file: str) -> str:
    return (
        f"{file} has the same labels under several titles, which may be sides or benchmarks. To compare the titles "
        "with each other, pass `--variants-from sections`; to compare the labels under each, pass "
        "`--variants-from labels`."
    )


@note(Severity.REMARK, code="input_left_out")
def line_skipped(*, file: str, line: int, example: str, more: int = 0) -> str:
    lines = f"this line and {more} others hold no measurement, and were" if more else "this line is garbled and was"
    return f"{place(file, line)}: {lines} left out. {readable(example)}."


def readable(example: str) -> str:
    return f"A line that can be read looks like `{example}`"


@note(Severity.REMARK, code="input_left_out")
def result_missing(*, file: str, line: int, label: str) -> str:
    return f"{place(file, line)}: {label!r} warms up here, but has no result."


@note(Severity.REMARK, code="input_left_out")
def memory_rows_not_read(*, file: str, line: int) -> str:
    return f"{place(file, line)}: the rows of benchmark-memory, from here on, were not read."


@note(Severity.REMARK, code="read_this_way")
def read_as_wide(*, file: str, variants: list[str], unit: str) -> str:
    return (
        f"{file} was read with a column for each variant ({', '.join(variants)}), a row for each run, and "
        f"{f'the unit {unit!r}' if unit else 'no unit'}. --column and --unit read it otherwise."
    )


@note(Severity.REMARK, code="read_this_way")
def several_metrics(*, file: str, metrics: list[str]) -> str:
    return f"{file} holds the metrics {', '.join(metrics)}. One is compared by default, and `--metric all` gives all."


@note(Severity.UNCLEAR, "hyperfine's memory is not each command's own, so there is no verdict")
def memory_of_all_children(*, file: str) -> str:
    return (
        f"{file}: hyperfine 1.20 records the largest of all processes so far as each one's memory, so there is no "
        "verdict. Run each command in a hyperfine of its own, or use `s.command` in a study."
    )


@note(Severity.REMARK, code="input_left_out")
def placeholder_times(*, file: str, benchmark: str | None, executable: str) -> str:
    return f"{file}: {benchmark!r} of {executable!r} has only a placeholder for its times, and was left out."


@note(Severity.REMARK, code="unfinished_run")
def shards_missing(*, shards: list[str]) -> str:
    return f"Shard {', '.join(shards)} is not among the inputs, so its rounds are missing."


@note(Severity.REMARK)
def unfinished_run(*, file: str) -> str:
    return f"{file} is from a run that did not finish; `rubylab run --resume` goes on with it."


@note(Severity.REMARK, code="unfinished_run")
def truncated_result(*, file: str, line: int) -> str:
    return f"{place(file, line)}: the file is truncated here; the whole rounds before were read."


@note(Severity.REMARK, code="not_interleaved")
def commands_in_sequence(*, tool: str) -> str:
    return f"{tool} makes all the runs of one side before those of the next. A study would interleave them."


@note(Severity.INVALID, code="died")
def run_failed(*, file: str, line: int | None, command: str, run: int, exit_status: int | None) -> str:
    ending = "was killed by a signal" if exit_status is None else f"failed with exit code {exit_status}"
    return f"{place(file, line)}: run {run} of {command!r} {ending}"


@note(Severity.INVALID, code="died")
def time_not_positive(*, file: str, line: int | None, command: str, run: int, seconds: float | None) -> str:
    return (
        f"{place(file, line)}: run {run} of {command!r} has the time {'null' if seconds is None else seconds}. "
        "hyperfine subtracts the shell's start-up and stops at zero; run it with -N"
    )


@note(Severity.INVALID, code="died")
def job_failed(*, file: str, line: int, job: str, executable: str) -> str:
    return f"{place(file, line)}: {job!r} failed on {executable or 'its Ruby'}"


@note(Severity.REMARK, code="input_left_out")
def label_replaced(*, file: str) -> str:
    return f"{file} repeats a label; as in benchmark-ips, the last row replaces the earlier one."


@note(Severity.REMARK, code="read_this_way")
def labels_repeat(*, file: str) -> str:
    return (
        f"{file} repeats its labels, and each report was taken as another run of the same code. "
        'If they are different things, put a heading ("== name", or "Before" and "After") above each.'
    )


@note(Severity.REMARK, code="read_this_way")
def rate_disagrees(*, file: str, line: int, label: str) -> str:
    return f"{place(file, line)}: this rate of {label!r} differs from its measurement, which was used."


@note(Severity.REMARK, code="input_left_out")
def benchmark_missing(*, file: str, benchmark: str | None, executable: str) -> str:
    return f"{file} has no {benchmark!r} for {executable!r}; ruby-bench leaves out a benchmark that failed."


@note(Severity.REMARK, code="input_left_out")
def warmup_not_times(*, file: str, benchmark: str | None) -> str:
    return f"{file}: `warmup` of {benchmark!r} holds no times (bytes, by its size) and was not read."


@note(Severity.REMARK, code="read_this_way")
def units_converted(*, file: str, line: int, unit: str, earlier: str) -> str:
    return f"{place(file, line)}: mixed units ({unit!r} here, {earlier!r} above); all were converted."


@note(Severity.REMARK, code="read_this_way")
def similar_labels(*, file: str, line: int, label: str, earlier: str) -> str:
    return f"{place(file, line)}: {label!r} and {earlier!r} were kept apart; is that meant?"


@note(Severity.REMARK, code="read_this_way")
def as_stated(*, baseline: str, metric: str, **_row: object) -> str:
    """`readers.own_table` gives the fields, and `stats.stated` reads them."""
    return (
        f'The file has no runs, so the ratio of {metric} to "{baseline}" and its interval are as its table states them.'
    )


@note(Severity.INVALID, code="died")
def stated_invalid(*, file: str, line: int) -> str:
    return f"{place(file, line)} says that this measurement was invalid"


@note(Severity.REMARK, code="not_compared")
def stated_warning(*, file: str, text: str) -> str:
    return f"{file} says: {text}"


@note(Severity.REMARK, code="read_this_way")
def stated_caution(*, file: str, text: str) -> str:
    return f"{file} says: {text}"


def is_stated(found: Note) -> bool:
    return found["fields"].get("case") == "as_stated"
