"""The views of a profile or a payload, for pages, reports and Ruby notebooks."""

from typing import Any

from rubylab import plots, profiles
from rubylab.explaining.amounts import roughly
from rubylab.report.blocks import Picture, Prose, Table
from rubylab.report.flame import Flame
from rubylab.report.heat import Heat
from rubylab.report.markup import Grid
from rubylab.report.section import Block, Section

HEADINGS = {
    "ruby": "Flame graph of Ruby frames",
    "ruby-lines": "Hottest lines of Ruby",
    "native": "Flame graph of native frames",
    "native-lines": "Hottest lines of C",
    "difference": "What changed",
}
DPI = 100
HOTTEST = 8
MAX_NAMED = 3


def sections(profile: profiles.Profile) -> list[Section]:
    views = [Section(heading, view(profile, name)) for name, heading in HEADINGS.items()]
    return [Section("", hottest(profile)), *(each for each in views if each.blocks)]


def view(profile: profiles.Profile, name: str) -> list[Block]:
    """Empty where the profile has nothing for this view. "lines" is the best heat map that each variant has."""
    if name == "hottest":
        return hottest(profile)
    if name == "difference":
        table = profile.own_time(profile.telling_frames)
        return [Picture.of(plots.profile_difference(table, other), HEADINGS[name], DPI) for other in table.columns[1:]]
    if name == "lines":
        return [block for variant in profile.variants for block in heat_map(profile, variant)]
    frames, _, lines = name.partition("-")
    if lines:
        return [block for variant in profile.variants for block in heat_map(profile, variant, frames)]
    sampled = [variant for variant in profile.variants if len(profile.stacks_of(variant, frames))]
    return [Flame(profile.stacks_of(variant, frames), variant, frames) for variant in sampled]


def heat_map(profile: profiles.Profile, variant: str, frames: str | None = None, title: str = "") -> list[Block]:
    """Empty where no variant has such lines."""
    frames = frames or profile.best_lines(variant)
    of_kind = profile.lines[profile.lines["frames"] == frames]
    lines = of_kind[of_kind["variant"] == variant]
    if not lines.empty:
        return [Heat(lines, title or variant, frames)]
    reason = "none of its samples fell on a line whose source is known"
    return [] if of_kind.empty else [Prose([f"There is no heat map of {title or variant}: {reason}."])]


def hottest(profile: profiles.Profile) -> list[Block]:
    """Ruby's methods come first, with the time in C charged to them, since a name such as memset says little."""
    tables = [_own_time(profile, frames) for frames in ("ruby", "native") if (profile.stacks["frames"] == frames).any()]
    if not tables:
        return [Prose(profile.notes)]
    tables[-1].caption = (
        f"Own time per call of {profile.name}, from samples. Profiles are taken one after the other, so only a run "
        "of the study gives a verdict."
    )
    tables[-1].notes = profile.notes
    return [_largest_shares(profile), *map(Table, tables)]


def _largest_shares(profile: profiles.Profile) -> Prose:
    table = profile.own_time(profile.telling_frames)
    shares = table / table.sum()
    places = [f"{name} is {own.idxmax()} ({own.max():.0%} of its time)" for name, own in shares.items()]
    return Prose([f"The hottest function of {', and that of '.join(places[:MAX_NAMED])}."])


def _own_time(profile: profiles.Profile, frames: str) -> Grid:
    table = profile.own_time(frames)
    rows = [
        [
            profile.with_caller(str(function), frames),
            *(_sampled_time(row[name], table[name].sum()) for name in table.columns),
        ]
        for function, row in table.head(HOTTEST).iterrows()
    ]
    return Grid(["Ruby method" if frames == "ruby" else "C function", *table.columns], rows, frozenset(table.columns))


def _sampled_time(seconds: float, whole: float) -> str:
    """The usual thousands of samples give a share to within a few percent."""
    return f"{roughly(seconds, whole / 30)} ({seconds / whole:.0%})"


def payload(data: Any, name: str) -> list[Block]:
    mix = profiles.text_mix(data)
    rows = [[str(kind), f"{size:,.0f}", f"{size / mix.sum():.1%}"] for kind, size in mix.items()]
    treemap = plots.treemap(profiles.bytes_by_path(data), title=f"{name}, by key path")
    return [
        Table(Grid(["kind", "bytes", "share"], rows, frozenset({"bytes", "share"}))),
        Picture.of(treemap, f"Treemap of {name}", DPI),
    ]
