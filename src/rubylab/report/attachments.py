"""What a report shows besides one frame's verdicts: profiles, explanations, and results that are steps of one study."""

import glob
import os
import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import pandas as pd

from rubylab import profiles, readers
from rubylab.errors import InputError
from rubylab.explaining import explanation, steps
from rubylab.explaining.explanation import Explanation
from rubylab.judging import Judging
from rubylab.readers.document import Document
from rubylab.readers.inputs import split_input
from rubylab.report import profile_views, step_views, why_views
from rubylab.report.section import Section
from rubylab.report.suite import Suite
from rubylab.suites.answer import record_of

PROFILE_IN_FOLDER = "profile.speedscope.json"
_ENDINGS = re.compile(r"(-\d{8}-\d{6}(_\d+)?)?(\.json)?(\.gz)?$")


@dataclass
class Files:
    """The inputs that hold no runs, and the `rest`, which are for `load`."""

    rest: list[str] = field(default_factory=list)
    profiles: list["profiles.Profile"] = field(default_factory=list)
    explanations: list[Explanation] = field(default_factory=list)
    # The profiles' and explanations' files, as they were given.
    names: list[str] = field(default_factory=list)


def sort_out(inputs: list[str]) -> Files:
    files = Files()
    for given in inputs:
        path = Path(given).expanduser()
        path = path / PROFILE_IN_FOLDER if (path / PROFILE_IN_FOLDER).is_file() else path
        data = Document(path).json if path.is_file() and path.suffix.lower() in (".json", ".gz") else None
        if profiles.is_profile(data):
            files.profiles.append(profiles.load(path))
        elif isinstance(data, dict) and "coded_findings" in data:
            files.explanations.append(_printed_explanation(data, path))
        else:
            files.rest.append(given)
            continue
        files.names.append(given)
    return files


def _printed_explanation(data: dict[str, Any], path: Path) -> Explanation:
    try:
        found = Explanation.from_dict(data)
        # Laying it out reads every field.
        why_views.findings(found)
        why_views.evidence(found, figures=False)
    except (KeyError, TypeError, ValueError, AttributeError) as error:
        raise InputError(f"{path}: this explanation is damaged or was edited ({error!r})") from None
    return found


def of_frame(frame: pd.DataFrame | None, judging: dict[str, Any], files: Files | None = None) -> list[Section]:
    """The findings come first."""
    files = files or Files()
    if frame is not None and record_of(frame):
        given = {name: value for name, value in judging.items() if name in Judging._fields}
        return Suite(frame, Judging(**given)).sections(figures=True)
    explanations, sampled = list(files.explanations), list(files.profiles)
    if frame is not None and explanation.has_evidence(frame):
        explanations.insert(0, explanation.explain(frame, judging))
    elif frame is not None:
        sampled = [*explanation.profiles_in(frame).values(), *sampled]
    found = [
        Section("Why", [block for each in explanations for block in why_views.findings(each)], holds_findings=True)
    ]
    found += [section for each in explanations for section in why_views.evidence(each, figures=True)]
    for profile in sampled:
        blocks = [block for section in profile_views.sections(profile) for block in section.blocks]
        found.append(Section(f"Profile of {profile.name}", blocks))
    return [section for section in found if section.blocks]


def as_steps(inputs: list[str], frame: pd.DataFrame, *, forced: bool) -> list[steps.Step]:
    """Empty unless the frame's files are results of one study whose code differs, or the user says that they are."""
    sources = frame.attrs["metadata"]
    is_series = len(sources) > 1 and all(metadata["format"] == "rubylab" for metadata in sources.values())
    if not is_series or any(split_input(given)[0] for given in inputs):
        if forced:
            raise InputError("--steps takes two or more of rubylab's own results, without NAME=")
        return []
    names = [_ENDINGS.sub("", Path(source).name) for source in sources]
    if len(set(names)) < len(names):
        names = [source.removesuffix(".gz").removesuffix(".json") for source in sources]
    alone = [readers.load(glob.escape(os.path.expanduser(source))) for source in sources]
    return steps.arrange([steps.Step(*each) for each in zip(names, alone, strict=True)], forced=forced)


def of_steps(series: list[steps.Step], judging: dict[str, Any], files: Files) -> list[Section]:
    """A profile that is of none of the steps is shown after them."""
    sides = [(step, variant) for step in series for variant in step.variants]
    matched = [step_views.profile_of(side, name, files.profiles) for side in sides for name in side[0].benchmarks]
    others = [each for each in files.profiles if not any(match and match[0] is each for match in matched)]
    return step_views.article(series, files.profiles, judging) + of_frame(
        None, judging, Files(profiles=others, explanations=files.explanations)
    )


def load(inputs: list[str], judging: dict[str, Any], *, as_series: bool, **reading: Any) -> list[Section]:
    """For a report that is a notebook, which works its sections out again."""
    files = sort_out(inputs)
    frame = readers.load(*files.rest, **reading) if files.rest else None
    if as_series and frame is not None:
        return of_steps(as_steps(files.rest, frame, forced=True), judging, files)
    return of_frame(frame, judging, files)


def section(attached: list[Section], number: int) -> Section:
    return attached[number]
