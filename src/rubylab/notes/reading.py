"""What was doubtful in the input files, or in putting them together."""

from pathlib import PurePath

from rubylab.notes import note
from rubylab.wording import place

_MAX_FACT_LENGTH = 160


@note
def copy_of_file(*, file: str, original: str) -> str:
    return f"{file} is a copy of {original} and was read once."


@note
def same_run_twice(*, file: str, original: str) -> str:
    return f"{file} holds the same run as {original}, which was read in its place."


@note
def file_passed_over(*, file: str, empty: bool) -> str:
    return f"{file} {'is empty' if empty else 'is not a result in a known format'} and was passed over."


@note
def not_utf8(*, file: str) -> str:
    return f"{file} is not UTF-8 and was read as Windows-1252; check its labels."


@note
def named_by_path(*, files_by_variant: dict[str, int]) -> str:
    counts = " and ".join(f"{count} as {variant!r}" for variant, count in files_by_variant.items())
    return f"The files were told apart by their paths: {counts}. To choose, give each as NAME=GLOB."


@note
def folders_pooled(*, folders: list[str]) -> str:
    example = " ".join(f"{PurePath(folder).name or 'here'}={folder}" for folder in folders[:2])
    return (
        "Runs with the same label in different folders were taken as repeats of one thing. If the folders are "
        f"what you want to compare, name them: {example}"
    )


@note
def inputs_differ(*, fact: str, variant: str | None, values_by_file: dict[str, str]) -> str:
    listed = "; ".join(f"{value[:_MAX_FACT_LENGTH]!r} in {file}" for file, value in values_by_file.items())
    owner = f" of {variant!r}" if variant else ""
    return f"The inputs differ in {fact}{owner}: {listed}."


@note
def shards_missing(*, shards: list[str]) -> str:
    return f"Shard {', '.join(shards)} is not among the inputs, so its rounds are missing."


@note
def unfinished_run(*, file: str) -> str:
    return f"{file} is from a run that did not finish; `rubylab run --resume` goes on with it."


@note
def truncated_result(*, file: str, line: int) -> str:
    return f"{place(file, line)}: the file is truncated here; the whole rounds before were read."


@note
def commands_in_sequence() -> str:
    return (
        "hyperfine runs one command after the other, so drift of the machine looks like a difference; "
        "`s.command` in a study interleaves them."
    )


@note
def run_failed(*, file: str, line: int | None, command: str, run: int, exit_status: int | None) -> str:
    ending = "was killed by a signal" if exit_status is None else f"failed with exit code {exit_status}"
    return f"{place(file, line)}: run {run} of {command!r} {ending}"


@note
def time_not_positive(*, file: str, line: int | None, command: str, run: int, seconds: float | None) -> str:
    return (
        f"{place(file, line)}: run {run} of {command!r} has the time {'null' if seconds is None else seconds}. "
        "hyperfine subtracts the shell's start-up and stops at zero; run it with -N"
    )


@note
def job_failed(*, file: str, line: int, job: str, executable: str) -> str:
    return f"{place(file, line)}: {job!r} failed on {executable or 'its Ruby'}"


@note
def label_replaced(*, file: str) -> str:
    return f"{file} repeats a label; as in benchmark-ips, the last row replaces the earlier one."


@note
def labels_repeat(*, file: str) -> str:
    return (
        f"{file} repeats its labels, and each report was taken as another run of the same code. "
        'If they are different things, put a heading ("== name", or "Before" and "After") above each.'
    )


@note
def rate_disagrees(*, file: str, line: int, label: str) -> str:
    return f"{place(file, line)}: this rate of {label!r} differs from its measurement, which was used."


@note
def benchmark_missing(*, file: str, benchmark: str | None, executable: str) -> str:
    return f"{file} has no {benchmark!r} for {executable!r}; ruby-bench leaves out a benchmark that failed."


@note
def warmup_not_times(*, file: str, benchmark: str | None) -> str:
    return f"{file}: `warmup` of {benchmark!r} holds no times (bytes, by its size) and was not read."


@note
def units_converted(*, file: str, line: int, unit: str, earlier: str) -> str:
    return f"{place(file, line)}: mixed units ({unit!r} here, {earlier!r} above); all were converted."


@note
def similar_labels(*, file: str, line: int, label: str, earlier: str) -> str:
    return f"{place(file, line)}: {label!r} and {earlier!r} were kept apart; is that meant?"
