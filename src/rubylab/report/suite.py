"""What `rubylab.tests` gives, and `rubylab tests` prints."""

import math
from functools import cached_property

import pandas as pd
from matplotlib.axes import Axes

from rubylab import notes, schema, terms, units, wording
from rubylab.errors import InputError
from rubylab.judging import Judging
from rubylab.plots import suites
from rubylab.readers import setting
from rubylab.report import footnotes, markup, tables
from rubylab.report.blocks import Picture, Prose, Table
from rubylab.report.comment import Comment, split, where
from rubylab.report.markup import Grid
from rubylab.report.search_views import DPI, SearchReport
from rubylab.report.section import Block, Section
from rubylab.report.sections import measured_with
from rubylab.suites import causes
from rubylab.suites.answer import Answer, Group, Row
from rubylab.wording import counted, listed

MAX_NAMED = 3
MAX_LISTED = 10
MAX_NAME = 64
# A gate that could not have seen a test take this many times as long has no evidence.
MAX_VISIBLE = 2.0
NOT_COMPARED = ("failing", "changed", "new", "removed", "skipped")
METHOD = (
    "Each side ran the whole suite once, and the tests that stood out there were timed briefly in one pair of "
    "processes. The suspects that remained were measured in fresh rounds, in which the two sides took turns at each "
    "test. Those rounds alone give the ratios and their 95% intervals. A change survives Holm's correction over all "
    "suspects, and its whole interval lies beyond the margin. The causes come from samples of the stack in a further "
    "pair of processes."
)


class Suite(SearchReport):
    """`comparisons` has the tests that were measured in rounds, `tests` all of them, and `causes` the groups."""

    def __init__(self, frame: pd.DataFrame, judging: Judging) -> None:
        try:
            self.frame, self._answer = frame, Answer(frame, judging)
            # These read every field of the suite's own records.
            self.tests, self.smallest_visible = self._answer.tests, self._answer.visible
            groups = self._answer.groups
        except (KeyError, IndexError, TypeError) as error:
            raise InputError(f"this result of `rubylab tests` is damaged or was edited ({error!r})") from None
        self._baseline, self._candidate = self._answer.baseline, self._answer.candidate
        self.comparisons = pd.DataFrame(self._answer.rows, columns=list(schema.COMPARISONS))
        self.comparisons.attrs = self._answer.every.attrs
        self.causes = pd.DataFrame(map(self._described, groups), columns=_OF_A_CAUSE)
        self.subject = "tests", self._answer.record["variants"], self._answer.record["command"]
        self.title = title_of(self._baseline, self._candidate)

    @cached_property
    def gaps(self) -> list[str]:
        """Why a test may have got much slower without being named."""
        found = []
        tests = self.tests
        broken = tests[(tests["status"] == "failing") & (tests["baseline_outcome"] == "passed")]["test"]
        if len(broken):
            found.append(f"{_names(broken)} passed in {self._baseline}, and failed or hung in {self._candidate}.")
        if self._answer.record["failed"] == [False, True] and (tests["status"] == "removed").any():
            found.append(f"The test command failed in {self._candidate}, so its missing tests may not have loaded.")
        for row in self._answer.open_rows[:MAX_NAMED]:
            found.append(f"It is open whether {row['benchmark']} is slower: it measured {wording.change(row)}.")
        if len(own := tests[tests["needs_own_code"]]["test"]):
            flag = terms.said(f"`--common '!{self._answer.record['replaced'][0]}'`")
            found.append(
                f"{_names(own)} cannot run with the test code of {self._baseline}. To keep your own, give {flag}."
            )
        left = tests[tests["doubtful"] & ~tests["measured"]]
        if len(failed := left[left["suspect"]]["test"]):
            found.append(f"{_names(failed)} looked slower, but failed when run again without the tests before it.")
        if len(waiting := left[~left["suspect"]]["test"]):
            remedy = terms.said("give a larger --max-time, or run a part of the suite")
            found.append(f"{_names(waiting)} also looked slower, but had no room in the rounds; {remedy}.")
        if self.smallest_visible > MAX_VISIBLE:
            found.append(terms.said("The machine was too noisy for the time that there was. Give a larger --max-time."))
        unfinished = [note for note in self.comparisons.attrs["notes"] if note["code"] == "unfinished_run"]
        return found + ["The run was interrupted."] * bool(unfinished)

    def render(self, form: str) -> str:
        return tables.as_csv(self.comparisons) if form == "csv" else super().render(form)

    def to_dict(self) -> Row:
        printed = [*schema.PRINTED_COMPARISONS, "notes", "replicates"]
        by_status = {status: list(self.tests[self.tests["status"] == status]["test"]) for status in NOT_COMPARED}
        return {
            "baseline": self._baseline,
            "candidate": self._candidate,
            "comparisons": self.comparisons[printed].to_dict("records"),
            "causes": list(map(self._described, self._answer.groups)),
            "compared": self._compared,
            **by_status,
            "smallest_visible": self.smallest_visible,
            "warnings": [*self.gaps, *self._remarks()],
        }

    def plot(self, benchmark: str | None = None, *, ax: Axes | None = None) -> Axes:
        """Each test's ratio against its time."""
        if benchmark is not None:
            raise InputError("the figure of a suite has all of its tests, and takes no name")
        return suites.tests(self.tests, self._answer.rows, ax=ax)

    def sections(self, *, figures: bool) -> list[Section]:
        blocks: list[Block] = [Prose(self._opening(), marks_code=self._marks_code)]
        found = [Section("", blocks)]
        if figures:
            blocks.append(Picture.of(self.plot(), "Each test's ratio against its time", DPI))
        for verdict, heading in (("regressed", "Slower"), ("improved", "Faster")):
            groups = [group for group in self._answer.groups if group.verdict == verdict]
            found.append(Section(heading, [block for group in groups for block in self._blocks(group)]))
        left_out, remarks = Table(self._not_compared()), Prose([], self._remarks(), marks_code=self._marks_code)
        found += [
            Section("Not compared", [left_out] if left_out else []),
            Section("Notes", [remarks] if remarks else []),
        ]
        if figures:
            found.append(Section("Method", [Prose([METHOD, measured_with(setting.of_frame(self.frame))])]))
        return [section for section in found if section.blocks]

    def comment(self) -> Comment:
        groups = self._answer.groups
        grid = self._grid([rows for group in groups for rows in group.by_test])
        # Each cause has its largest change among the rows that are shown.
        ranks = [rank for group in groups for rank in range(len(group.by_test))]
        shown, rest = split(grid, sorted(range(len(ranks)), key=ranks.__getitem__))
        told = [f"Cause of {_names(_tests_of(each))}: {self._sentence(each)}" for each in groups if each.cause]
        # Beside a name with a backtick in it, ours would not be read as marks.
        told = told if self._marks_code else [text.replace("`", "") for text in told]
        closing = [*told[:MAX_NAMED], *where(setting.of_frame(self.frame))]
        others = Prose([], [*told[MAX_NAMED:], *grid.notes, *self._remarks()])
        labels = [self._baseline, self._candidate, *self.comparisons["benchmark"], *self._named_in_gaps]
        return Comment(self._opening(), shown, closing, [rest, self._not_compared(), others], labels, self._marks_code)

    @property
    def _compared(self) -> int:
        return int((self.tests["status"] == "compared").sum())

    @property
    def _named_in_gaps(self) -> list[str]:
        return [name for name in self.tests["test"] if any(name in gap for gap in self.gaps)]

    @property
    def _marks_code(self) -> bool:
        return markup.markable(self._answer.rows) and "`" not in "".join(self._named_in_gaps)

    def _opening(self) -> list[str]:
        slower, faster = self._answer.moved("regressed"), self._answer.moved("improved")
        sides, of_all = f"in {self._candidate} than in {self._baseline}", counted(self._compared, "test")
        sentences = [f"Of {of_all}, none was found to be slower {sides}."]
        if slower:
            count = len({row["benchmark"] for row in slower})
            timed = {row["benchmark"] for row in slower if row["unit"] == "s"}
            counts = dict.fromkeys(row["unit"] for row in slower if row["benchmark"] not in timed)
            kind = " or ".join(["be slower"] * bool(timed) + [f"have more {unit}" for unit in counts])
            most = "That is" if count == 1 else "The largest change is in"
            sentences = [f"Of {of_all}, {count} {'was' if count == 1 else 'were'} found to {kind} {sides}."]
            sentences.append(f"{most} {_named(slower[0])}.")
        if faster:
            count = len({row["benchmark"] for row in faster})
            most = "most of all" if count > 1 else "which is"
            sentences.append(f"{counted(count, 'test')} improved, {most} {_named(faster[0])}.")
        statuses = self.tests["status"].value_counts()
        if others := [f"{statuses[status]:,} {status}" for status in NOT_COMPARED if status in statuses]:
            sentences.append(f"Not compared: {listed(others, len(others))}.")
        unreached = [note for note in self.comparisons.attrs["notes"] if note["code"] == "change_not_reached"]
        return [" ".join(sentences), *notes.advice(unreached), *self._extent(), *self.gaps]

    def _extent(self) -> list[str]:
        if math.isnan(self.smallest_visible):
            return []
        least, factor = (
            f"{each:.{2 if each < 10 else 0}f}x" for each in (self._answer.confirmable, self.smallest_visible)
        )
        measured = counted(int(self.tests["measured"].sum()), "test")
        others = f", and one of {factor} in 9 of 10 other tests" if factor != least else ""
        return [f"This run could have seen a slowdown of {least} in the {measured} that it measured in rounds{others}."]

    def _remarks(self) -> list[str]:
        known = [each for each in self.comparisons.attrs["notes"] if each["code"] not in _TOLD_ELSEWHERE]
        files = self._answer.record["replaced"]
        replaced = (
            f"The tests' own code differs in {listed(files, MAX_NAMED)}, so both sides ran that of {self._baseline}."
        )
        failed = self.tests[self.tests["suspect"] & ~self.tests["measured"] & ~self.tests["doubtful"]]["test"]
        alone = f"{_names(failed)} failed when run again without the tests before it, and so has no verdict."
        return [replaced] * bool(files) + [alone] * bool(len(failed)) + self._doubts() + notes.advice(known)

    def _doubts(self) -> list[str]:
        """Why tests that did move have no verdict."""
        tests_by_reason: dict[str, list[str]] = {}
        for row in self._answer.rows:
            for note in (note for note in row["notes"] if note["code"] == "suspect" and note["fields"]):
                tests_by_reason.setdefault(note["message"], []).append(row["benchmark"])
        return [f"{_names(tests)}: {reason}" for reason, tests in tests_by_reason.items()]

    def _sentence(self, group: Group) -> str:
        text = "No one method, line or query accounts for this."
        if group.cause:
            text = causes.sentence(group.cause, slower=group.verdict == "regressed", baseline=self._baseline)
        files = self._answer.record["changed_files"]
        if 0 < len(files) <= MAX_NAMED and not (group.cause and (group.cause.is_changed or group.cause.sql)):
            text += f" The sides differ in {listed(files, MAX_NAMED)}."
        return text

    def _blocks(self, group: Group) -> list[Block]:
        grid = self._grid(group.by_test[:MAX_LISTED])
        if more := len(group.by_test[MAX_LISTED:]):
            grid.caption = f"{counted(more, 'more test')} of this kind can be found in {_the_rest('comparisons')}."
        return [Prose([self._sentence(group)], marks_code=True), Table(grid)]

    def _grid(self, tests: list[list[Row]]) -> Grid:
        """A line for each test, from the rows in which it moved. A long name is cut, so each also has its place."""
        marks, texts = footnotes.of([rows[0] for rows in tests])
        places = self.tests.set_index("test")
        body = []
        for (row, *others), mark in zip(tests, marks, strict=True):
            values = [units.quantity(row[f"{side}_value"], row["unit"]) for side in schema.SIDES]
            also = "".join(map(_count, (each for each in others if each["unit"] != "s")))
            place = wording.place(*places.loc[row["benchmark"], ["file", "line"]])
            body.append([_shortened(row["benchmark"]), *values, _change(row) + also + mark, place])
        sides = [self._baseline, self._candidate]
        return Grid(["test", *sides, "change", "where"], body, frozenset(sides), notes=texts)

    def _described(self, group: Group) -> Row:
        cause = group.cause._asdict() if group.cause else {}
        fields = {"verdict": group.verdict, "tests": _tests_of(group), "sentence": self._sentence(group)}
        return {name: fields.get(name) or cause.get(name) or None for name in _OF_A_CAUSE}

    def _not_compared(self) -> Grid:
        rows, more = [], []
        # A test that both sides skip is no news.
        outcomes = self.tests[["baseline_outcome", "candidate_outcome"]]
        tests = self.tests[(self.tests["status"] != "skipped") | outcomes.isin(["passed"]).any(axis="columns")]
        for status in NOT_COMPARED:
            own = tests[tests["status"] == status].to_dict("records")
            rows += [
                [self._status(row), _shortened(row["test"]), wording.place(row["file"], row["line"])]
                for row in own[:MAX_LISTED]
            ]
            more += [f"{len(own) - MAX_LISTED:,} more {status}"] * (len(own) > MAX_LISTED)
        rest = f"{listed(more, len(more))} can be found in {_the_rest('tests')}."
        return Grid(["why", "test", "where"], rows, notes=[rest] * bool(more))

    def _status(self, row: Row) -> str:
        if row["status"] != "failing":
            return str(row["status"])
        sides = zip((self._baseline, self._candidate), schema.SIDES, strict=True)
        failed = [name for name, side in sides if row[f"{side}_outcome"] not in ("passed", "skipped")]
        verb = "hangs" if "stopped" in (row["baseline_outcome"], row["candidate_outcome"]) else "fails"
        return f"{verb} in {'both' if len(failed) > 1 else failed[0]}"


_OF_A_CAUSE = ["verdict", "tests", "sentence", "method", "file", "line", "sql"]
_TOLD_ELSEWHERE = ("change_not_reached", "unfinished_run", "not_compared")


def title_of(baseline: str, candidate: str) -> str:
    return f"Is any test slower in {candidate} than in {baseline}?"


def _tests_of(group: Group) -> list[str]:
    return [rows[0]["benchmark"] for rows in group.by_test]


def _names(tests: "list[str] | pd.Series[str]") -> str:
    return listed(list(tests), MAX_NAMED)


def _change(row: Row) -> str:
    return wording.change(row) + (" in its first run" if row["metric"] == "first_time" else "")


def _count(row: Row) -> str:
    return f"; {row['baseline_value']:,.0f} to {units.quantity(row['candidate_value'], row['unit'])}"


def _named(row: Row) -> str:
    metric = f" in {row['metric']}" if row["unit"] != "s" and row["ratio"] > 0 else ""
    return f"{row['benchmark']}: {_change(row)}{metric}"


def _shortened(name: str) -> str:
    """In its middle, since names tend to share their beginning."""
    head = MAX_NAME // 3
    return name if len(name) <= MAX_NAME else f"{name[:head]}\N{HORIZONTAL ELLIPSIS}{name[head + 1 - MAX_NAME :]}"


def _the_rest(attribute: str) -> str:
    return "the output of --format json" if terms.is_shell() else f"its {attribute}"
