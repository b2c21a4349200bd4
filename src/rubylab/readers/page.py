"""A pasted page is reports with captions between them. This decides which of its runs are compared with which.

Reports under the same captions are one section, and nothing is compared or averaged across sections. Where a section
has reports of two sides, such as before and after or two Rubies, those are the variants and each label is a benchmark.
Otherwise the labels of a report are the variants, and reports with the same labels are repeats.
"""

import re
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from functools import cached_property

from rubylab.notes import Note
from rubylab.notes import reading as says
from rubylab.readers import repeats, ruby_description, side_words, stages
from rubylab.readers.captions import Captions, Place, Title, is_caption
from rubylab.readers.console import Line
from rubylab.readers.options import Options
from rubylab.readers.reading import Run
from rubylab.wording import place

# More sections than this, or all labels moved by more than this factor, are a series of inputs.
MAX_SIDES = 3
MAX_CHANGE = 3.0
_NAMES_A_RUBY = re.compile(r"ruby|jit|interp|\d\.\d", re.IGNORECASE)

Label = tuple[str, str | None, str]


@dataclass
class Report:
    """The output of one call of a tool, from its `first` line to its `last`. Only a job of benchmark-driver comes with
    a benchmark's name."""

    tool: str
    first: int
    last: int
    runs: list[Run]
    place: Place = field(default=Place((), None, None))

    @cached_property
    def labels(self) -> frozenset[Label]:
        return frozenset((self.tool, run.benchmark, run.variant) for run in self.runs)


@dataclass
class _Group:
    """Reports whose runs may be compared."""

    titles: tuple[Title, ...]
    reports: list[Report]

    @property
    def sides(self) -> set[str | None]:
        return {report.place.side for report in self.reports}


def arrange(file: str, lines: list[Line], reports: list[Report], options: Options) -> tuple[list[Run], list[Note]]:
    """Gives each run its benchmark and its variant."""
    reports = sorted(reports, key=lambda report: report.first)
    by_words = _place(lines, reports, with_sides=options.variants_from is None)
    reports = [report for report in reports if report.runs]
    by_words = (options.variants_from is None and _place_as_stages(reports)) or by_words
    _place_by_ruby(reports, as_sides=options.variants_from is None and not by_words)
    if given := {line: side for (own, line), side in options.sides.items() if own == file}:
        _place_as_given(reports, given)
        by_words = True
    sections = _pair_lone_sides([part for section in _sections(reports) for part in _parted(section)], by_words)
    if options.variants_from == "sections" and not given:
        sections = [_as_sides(sections)]
    groups = [group for section in sections for group in _comparable(section, by_words)]
    warnings = _doubts(file, groups, options)
    if not given and options.variants_from is None and _captions_may_follow(lines, reports):
        _doubt(groups, says.captions_unclear(file=file))
    jobs = Counter(job for group in groups for job in {run.benchmark for each in group.reports for run in each.runs})
    uses = Counter(label for group in groups for label in {each for report in group.reports for each in report.labels})
    for group, title in zip(groups, _names(groups), strict=True):
        is_named_by_labels = len(group.sides) > 1 and all(uses[label] == 1 for label in group.reports[0].labels)
        is_numbered = title is not None and re.fullmatch(r"report \d+", title)
        _name_runs(group, None if is_numbered and is_named_by_labels else title, jobs)
    return [run for report in reports for run in report.runs], warnings


def _place(lines: list[Line], reports: list[Report], with_sides: bool) -> bool:
    """Returns whether captions name sides. "New hash" may be a side or a title, so the surest reading comes first."""
    for sides in ("certain", "any") if with_sides else ():
        _read_captions(lines, reports, Captions(sides))
        measured = [report for report in reports if report.runs]
        names = list(dict.fromkeys(report.place.side for report in measured))
        if len(names) == 2 and names[0] is None and sides == "certain":
            # A first report needs no caption, where the second has "With this patch".
            other = "after" if side_words.has_baseline([str(names[1]), ""]) else "before"
            for report in measured:
                report.place = report.place._replace(side=report.place.side or other)
        if len({report.place.side for report in measured} - {None}) > 1:
            return True
    _read_captions(lines, reports, Captions("none"))
    return False


def _captions_may_follow(lines: list[Line], reports: list[Report]) -> bool:
    """As where the first report has no side above it, the second has "(before)", and "(after)" ends the page."""

    def sides_in(first: int, last: int | None) -> list[str]:
        texts = (line.strip() for _, line in lines[first:last] if is_caption(line))
        return [text for text in texts if (side := side_words.of_caption(text)) and side.certain]

    between = sides_in(reports[0].last, reports[-1].first - 1)
    if sides_in(0, reports[0].first - 1) or not between or between[0].rstrip("*_").endswith(":"):
        return False
    return not between[0].startswith("#") and bool(sides_in(reports[-1].last, None))


def _place_as_given(reports: list[Report], sides: dict[int, str]) -> None:
    had_sides = any(report.place.side for report in reports)
    for report in reports:
        report.place = report.place._replace(side=sides.get(report.first))
    if not had_sides:
        _mark_shared_titles(reports)


def _mark_shared_titles(reports: list[Report]) -> None:
    """A title that both sides have names the work. Any other was a side's name, and no longer keeps reports apart."""
    sides_under = defaultdict[Title, set[str | None]](set)
    for report in reports:
        for title in report.place.titles:
            sides_under[title].add(report.place.side)
    for report in (report for report in reports if report.place.side):
        titles = (title._replace(marked=len(sides_under[title]) > 1) for title in report.place.titles)
        report.place = report.place._replace(titles=tuple(sorted(titles, key=lambda title: not title.marked)))


def _place_as_stages(reports: list[Report]) -> bool:
    if len({report.labels for report in reports}) > 1 or side_words.has_baseline(
        run.variant for run in reports[0].runs
    ):
        return False
    names = stages.names([report.place for report in reports])
    for report, name in zip(reports, names or [], strict=False):
        report.place = report.place._replace(titles=(), side=name)
    return names is not None


def _read_captions(lines: list[Line], reports: list[Report], captions: Captions) -> None:
    done = 0
    for report in reports:
        for _, line in lines[done : report.first - 1]:
            captions.read(line)
        report.place = captions.place()
        done = max(done, report.last)


def _place_by_ruby(reports: list[Report], as_sides: bool) -> None:
    """Several Rubies are the sides, unless there are sides already. Then each Ruby is a section."""
    names = ruby_description.short_names([report.place.ruby for report in reports if report.place.ruby])
    if len(names) < 2:
        return
    for report in reports:
        above = report.place
        name = names.get(above.ruby or "", "another Ruby")
        if as_sides and not side_words.has_baseline(run.variant for run in report.runs):
            report.place = above._replace(side=name)
        else:
            report.place = above._replace(titles=(*above.titles, Title(name, name)))


def _sections(reports: list[Report]) -> list[_Group]:
    found: dict[tuple[Title, ...], _Group] = {}
    for report in reports:
        found.setdefault(report.place.titles, _Group(report.place.titles, [])).reports.append(report)
    return list(found.values())


def _parted(section: _Group) -> list[_Group]:
    """The last report of one side and the first of the next may stand under one title, and have nothing in common."""
    if len(section.reports) != 2 or len(section.sides) != 2 or None in section.sides:
        return [section]
    first, second = (report.labels for report in section.reports)
    are_unrelated = first.isdisjoint(second) and len(first | second) > 2
    return [_Group(section.titles, [report]) for report in section.reports] if are_unrelated else [section]


def _pair_lone_sides(sections: list[_Group], by_words: bool) -> list[_Group]:
    """Prose between a before and its after makes them two sections of one side each. They are paired in order."""
    paired = []
    waiting = defaultdict[object, list[_Group]](list)
    taken = Counter[object]()
    for section in sections:
        side, *more = section.sides
        if more or side is None:
            paired.append(section)
            continue
        titles = tuple(title for title in section.titles if _names_the_work(title, by_words))
        labels = frozenset(label for report in section.reports for label in report.labels)
        kind = titles, labels if len(labels) > 1 or not by_words else None
        if taken[kind, side] < len(waiting[kind]):
            partner = waiting[kind][taken[kind, side]]
            partner.reports += section.reports
            # A line with figures in it is other output, and no name for both sides.
            prose = tuple(each for each in partner.titles if each.marked or not re.search(r"\d", each.text))
            partner.titles = prose if by_words else titles
        else:
            waiting[kind].append(section)
            paired.append(section)
        taken[kind, side] += 1
    return paired


def _names_the_work(title: Title, by_words: bool) -> bool:
    return title.marked if by_words else not _NAMES_A_RUBY.search(title.text)


def _as_sides(sections: list[_Group]) -> _Group:
    if len(sections) == 1:
        sections = [_Group((), [report]) for report in sections[0].reports]
    for section, name in zip(sections, _names(sections), strict=True):
        for report in section.reports:
            report.place = report.place._replace(side=name)
    return _Group((), [report for section in sections for report in section.reports])


def _comparable(section: _Group, by_words: bool) -> list[_Group]:
    """The whole section if its sides have something in common, and otherwise each set of repeats."""
    labels = defaultdict[str | None, set[Label]](set)
    for report in section.reports:
        labels[report.place.side] |= report.labels
    shared = max(Counter(label for own in labels.values() for label in own).values()) > 1
    one_each = by_words and len(labels) > 1 and all(len(own) == 1 for own in labels.values())
    if None not in labels and (shared or one_each):
        return [section]
    groups: list[_Group] = []
    latest: dict[tuple[str | None, Label], _Group] = {}
    for report in section.reports:
        side, own = report.place.side, report.labels
        group = next((latest[side, label] for label in own if (side, label) in latest), None)
        # A report may have lost a line, or had one more.
        if group is None or not (own <= group.reports[0].labels or own >= group.reports[0].labels):
            group = _Group(section.titles + ((Title(side, side),) if side and len(labels) > 1 else ()), [])
            groups.append(group)
        group.reports.append(report)
        latest |= {(side, label): group for label in own}
    return groups


def _doubts(file: str, groups: list[_Group], options: Options) -> list[Note]:
    warnings = [] if options.variants_from else _doubt_sections(file, groups)
    for group in groups:
        values = defaultdict[object, list[float]](list)
        for report in group.reports:
            for key, value in {(run.benchmark, run.variant): run.values[0] for run in report.runs}.items():
                values[report.place.side, key, value.metric].append(value.value)
        if options.pool or all(len(own) == 1 for own in values.values()):
            continue
        if spread := max(filter(None, map(repeats.disagreement, values.values())), default=None):
            _doubt(
                [group], says.repeats_unclear(places=[place(file, group.reports[0].first)], spread=spread, is_page=True)
            )
        elif len(group.sides) == 1:
            warnings.append(says.labels_repeat(file=file))
    return warnings


def _doubt_sections(file: str, groups: list[_Group]) -> list[Note]:
    """Two or three titles over the same labels may be branches as well as inputs."""
    alike = defaultdict[frozenset[Label], list[_Group]](list)
    for group in (group for group in groups if len(group.sides) == 1):
        alike[group.reports[0].labels].append(group)
    doubt = says.sections_not_compared(file=file)
    for labels, own in alike.items():
        if len(labels) > 1 and 1 < len(own) <= MAX_SIDES and _may_be_sides(own):
            _doubt(own, doubt)
    return [doubt] if any(len(labels) == 1 and len(own) > 1 for labels, own in alike.items()) else []


def _may_be_sides(groups: list[_Group]) -> bool:
    """Inputs of another size move every label far. A change mostly leaves some label near where it was."""
    reports = [group.reports[0] for group in groups]
    if side_words.has_baseline(run.variant for run in reports[0].runs):
        return False
    values = defaultdict[object, list[float]](list)
    for run in (run for report in reports for run in report.runs):
        values[run.benchmark, run.variant].append(run.values[0].value)
    return any(max(own) < MAX_CHANGE * min(own) for own in values.values())


def _doubt(groups: list[_Group], doubt: Note) -> None:
    for run in (run for group in groups for report in group.reports for run in report.runs):
        run.warnings.append(doubt)


def _names(groups: list[_Group]) -> list[str | None]:
    """The least that tells each group from the others. A lone group is named only by a heading, and not by prose."""
    marked = [next((title.name for title in reversed(group.titles) if title.marked), None) for group in groups]
    if len(groups) == 1:
        return marked
    common = frozenset.intersection(*(frozenset(group.titles) for group in groups))
    own = [[title for title in group.titles if title not in common and title.name] for group in groups]
    choices: list[list[str | None]] = [marked]
    for count in (1, 2, 3):
        choices.append([" / ".join(title.name for title in titles[-count:]) or None for titles in own])
    choices.append([" / ".join(title.text for title in titles[-2:]) or None for titles in own])
    counts = [Counter(names) for names in choices]
    found: dict[str, None] = {}
    for at, heading in enumerate(marked):
        unique = (names[at] for names, count in zip(choices, counts, strict=True) if count[names[at]] == 1)
        name = next((name for name in unique if name and name not in found), None)
        stem = choices[1][at] or heading
        found[name or (f"{stem}, report {at + 1}" if stem else f"report {at + 1}")] = None
    return list(found)


def _name_runs(group: _Group, title: str | None, jobs: Counter[str | None]) -> None:
    by_side = len(group.sides) > 1
    labels_differ = len({report.labels for report in group.reports}) == len(group.sides)
    one_each = labels_differ and all(len(report.labels) == 1 for report in group.reports)
    for report in group.reports:
        for run in report.runs:
            # A job that only one group has needs no title.
            parts = [title if run.benchmark is None or jobs[run.benchmark] > 1 else None, run.benchmark]
            if by_side:
                parts.append(run.variant if run.labelled and not one_each else None)
                run.variant, run.labelled = str(report.place.side), True
            run.benchmark = " / ".join(filter(None, parts)) or None
