"""What limits a verdict, and what would settle it."""

import math

from rubylab import wording
from rubylab.notes import Severity, note

# An interval that reaches past this ratio has ruled out nothing worth a sentence.
_HOPELESS_RATIO = 100
COVERS_OLDER = "The interval covers both; a longer --warmup measures the later state alone."
COVERS_LONGER_TURNS = "The interval covers both; `--schedule whole` runs them one after the other."
COVERS_BUSY_MACHINE = "The interval covers both; a quieter machine gives a narrower one."


@note(Severity.REMARK, code="not_interleaved")
def steps_not_paired() -> str:
    return (
        "Some steps share no baseline with an earlier one, so their gains compare runs that were made at different "
        "times, and their intervals allow for a change in the machine's speed. Measure each `--against` one commit."
    )


@note(Severity.REMARK, code="not_compared")
def baseline_absent(*, benchmark: str, baseline: str) -> str:
    return f"{benchmark!r} has no runs of the baseline {baseline!r} and was left out."


@note(Severity.REMARK, code="read_this_way")
def baseline_undecided(*, variants: list[str]) -> str:
    return (
        f"{' and '.join(map(repr, variants))} have the same `variant_order`, as they do when they were loaded apart, "
        "so the one in the earlier row is the baseline. To choose, give --baseline."
    )


@note(Severity.REMARK, code="not_compared")
def single_variant(*, benchmark: str, variant: str, others_exist: bool) -> str:
    remedy = "measure it with --against or --variant, or give the files of two sides and name each as NAME=GLOB"
    if others_exist:
        remedy = "no other variant has a benchmark of that name"
    return f"{benchmark!r} has only the variant {variant!r}, so there is nothing to compare it with; {remedy}."


@note(Severity.REMARK, code="not_compared")
def metric_missing(*, benchmark: str, variant: str) -> str:
    return f"{variant!r} has runs of {benchmark!r}, but none of the metric that was compared; see --metric."


@note(Severity.QUESTION, "nothing says whether more is better, so there is no verdict")
def direction_unknown(*, metric: str, unit: str) -> str:
    return (
        f"Nothing says whether a higher {metric}{f' in {unit!r}' if unit else ''} is better or worse, so there is no "
        f"verdict. Give {'' if unit else '`--unit ms` or another unit, or give '}`--better higher` or "
        "`--better lower`."
    )


@note(Severity.CAUTION, "`better` disagrees with the unit")
def direction_contrary(*, metric: str, better: str) -> str:
    return f"The `better` of {metric} disagrees with its unit. It was judged as better when {better}; check both."


@note(Severity.REMARK, code="rows_combined")
def rows_share_rounds(*, variant: str, rows: int, rounds: int) -> str:
    return (
        f'variant "{variant}" has {rows} rows in {rounds} rounds. A round\'s rows are not independent, '
        "so their mean was used; if they are separate runs, number them apart."
    )


@note(Severity.REMARK, code="rows_combined")
def rows_in_blocks() -> str:
    return (
        "Rows that follow each other share the machine's load, so they were tested in blocks. What lasted through "
        "all of one side's rows, such as a busier day, still counts as a difference."
    )


@note(Severity.REMARK, code="input_left_out")
def runs_without_partner(*, runs: int) -> str:
    return f"{runs} runs have no partner in their round and were left out."


@note(Severity.REMARK)
def not_interleaved() -> str:
    return "The sides were measured at different times. As variants of one study, they would be interleaved."


@note(Severity.REMARK, code="not_interleaved")
def too_few_results(*, factor: float, needed: int) -> str:
    return (
        f"A shared machine can change its speed by {factor:g}x from one measurement to the next, so the interval "
        f"allows for that. With {needed} results or more for each side, taken in turn, their own spread is used."
    )


@note(Severity.REMARK, code="too_few_runs")
def one_round() -> str:
    return "One round gives a ratio but no interval; run more rounds (--rounds, --budget)."


@note(Severity.REMARK, code="too_few_runs")
def one_process() -> str:
    return (
        "One process on a side gives a ratio but no interval, since processes differ by more than their own samples "
        "show. Repeat the run, and for the two sides' files name each as NAME=GLOB. In a shell, `rubylab time` takes "
        "the code, and `rubylab run` a benchmark-ips script as it is."
    )


@note(Severity.REMARK, code="too_few_runs")
def summary_without_spread() -> str:
    return "Without an SD and two runs or more on each side there is no interval."


@note(Severity.REMARK)
def coarse_clock() -> str:
    return "Every run has the same value, so the clock may be too coarse; time more work per run."


@note(Severity.REMARK)
def few_seeds(*, seeds: int) -> str:
    return f"The interval rests on {seeds} seed means and so is wide; use 5 seeds or more."


@note(Severity.REMARK)
def too_few_runs(*, method: str) -> str:
    return f"{method} cannot give a 95% interval from so few runs; run 6 or more, or use the t method."


@note(Severity.REMARK)
def zero_values() -> str:
    return "Some runs are zero, so the difference was tested and the ratio's interval is approximate."


@note(Severity.REMARK)
def depends_on_seed(*, lowest: float, highest: float, p: float) -> str:
    extent = f"from {lowest:.3f} to {highest:.3f} (p = {p:.2g})"
    return f"The ratio depends on the seed, {extent}; see the figure of seeds in a report."


@note(Severity.CAUTION, "the ratio changed as the processes ran on, and the interval covers that")
def changes_with_age(*, ratio: float, late_ratio: float) -> str:
    return (
        f"The ratio changed as the processes ran on: it is {late_ratio:.3f} in the later half of their calls, against "
        f"{ratio:.3f} in all. {COVERS_OLDER}"
    )


@note(
    Severity.CAUTION,
    "processes that ran for longer gave another ratio, and the interval covers that",
    code="changes_with_age",
)
def witness_disagrees(*, ratio: float, old_ratio: float) -> str:
    return f"Processes that ran for longer gave a ratio of {old_ratio:.3f}, against {ratio:.3f} in all. {COVERS_OLDER}"


@note(Severity.CAUTION, "longer turns on the core gave another ratio, and the interval covers that")
def depends_on_slice_length(*, ratio: float, long_ratio: float) -> str:
    return (
        f"The variants take turns on one core, and longer turns gave a ratio of {long_ratio:.3f}, against {ratio:.3f} "
        f"in all. {COVERS_LONGER_TURNS}"
    )


@note(Severity.CAUTION, "the ratio moved with the machine's speed, and the interval covers that")
def depends_on_machine(*, quick_ratio: float, slow_ratio: float) -> str:
    return (
        f"The ratio was {quick_ratio:.3f} while the machine was quick, and {slow_ratio:.3f} while it slowed the "
        f"variants. {COVERS_BUSY_MACHINE}"
    )


@note(Severity.REMARK)
def both_at_floor() -> str:
    return "Both sides take about as long as an empty loop, so there is no winner; time more work."


@note(Severity.REMARK)
def one_at_floor(*, variant: str) -> str:
    return f'variant "{variant}" takes about as long as an empty loop, so the ratio understates the change.'


@note(Severity.REMARK)
def lost_to_holm(*, verdict: str, comparisons: int) -> str:
    return (
        f"Alone this would be `{verdict}`, but among {comparisons} comparisons one like it may be chance; measure it "
        "again by itself."
    )


@note(Severity.REMARK)
def still_open(
    *, low: float, high: float, unit: str, better: str, needed: int | None, to_show: int | None, of: str
) -> str:
    points = [{"ratio": end, "low": math.nan, "high": math.nan, "unit": unit, "better": better} for end in (low, high)]
    ends = [wording.change(point, interval=False) for point, end in zip(points, (low, high), strict=True) if end > 0]
    ruled_out = f"Anything beyond {' or '.join(ends)} is ruled out"
    if high > _HOPELESS_RATIO:
        ruled_out = "Next to nothing is ruled out"
    counted = replicates_to_add(of)
    advice = []
    if to_show:
        advice.append(f"about {_two_digits(to_show)} {counted} would show a change as large as this one seems")
    if needed:
        advice.append(f"about {_two_digits(needed)} {counted} would settle it")
    if not advice:
        return f"{ruled_out}."
    return f"{ruled_out}; in a new run, {', and '.join(advice)}."


def replicates_to_add(of: str) -> str:
    words = {
        "runs": "runs a side",
        "blocks": "such blocks a side",
        "results": "results a side",
        "rounds": "such rounds",
    }
    return words.get(of, of)


def _two_digits(count: int) -> str:
    return f"{float(f'{count:.2g}'):,.0f}"


@note(Severity.REMARK)
def left_out_of_mean(*, benchmarks: list[str]) -> str:
    names = ", ".join(benchmarks)
    return f"The geometric mean leaves out {names}, which are sizes of one benchmark or lack a ratio for some variant."


@note(Severity.REMARK, code="too_few_runs")
def thin_tail(*, percentile: float, needed: int) -> str:
    return f"p{percentile:g} needs {needed} samples in each run, and some have fewer; make the runs longer."
