"""The views of a profile or a payload, for the page that `rubylab profile` writes and for Ruby notebooks."""

from typing import Any

from rubylab import plots, profiles, units
from rubylab.report.blocks import Block, Picture, Table
from rubylab.report.markup import Grid

HEADINGS = {
    "ruby": "Flame graph of Ruby frames",
    "ruby-lines": "Hottest lines of Ruby",
    "native": "Flame graph of native frames",
    "native-lines": "Hottest lines of C",
    "difference": "What changed",
}
DPI = 100


def view(profile: profiles.Profile, name: str) -> list[Block]:
    """Empty where the profile has nothing for this view."""
    if name == "difference":
        table = profile.own_time()
        return [Picture.of(plots.profile_difference(table, other), HEADINGS[name], DPI) for other in table.columns[1:]]
    frames, _, lines = name.partition("-")
    rows, draw = (profile.lines, plots.heat) if lines else (profile.stacks, plots.flame)
    variants = rows.loc[rows["frames"] == frames, "variant"].unique()
    return [Picture.of(draw(rows, variant, frames), f"{HEADINGS[name]}: {variant}", DPI) for variant in variants]


def hottest(profile: profiles.Profile) -> Table:
    table = profile.own_time()
    rows = [
        [
            str(function),
            *(f"{units.quantity(row[name], 's')} ({row[name] / table[name].sum():.0%})" for name in table.columns),
        ]
        for function, row in table.head(10).iterrows()
    ]
    caption = (
        f"Own time per call of {profile.name}, from samples. Profiles are taken one after the other, so only a run "
        "of the study gives a verdict."
    )
    return Table(Grid(["function", *table.columns], rows, frozenset(table.columns), caption, profile.notes))


def payload(data: Any, name: str) -> list[Block]:
    mix = profiles.text_mix(data)
    rows = [[str(kind), f"{size:,.0f}", f"{size / mix.sum():.1%}"] for kind, size in mix.items()]
    treemap = plots.treemap(profiles.bytes_by_path(data), title=f"{name}, by key path")
    return [
        Table(Grid(["kind", "bytes", "share"], rows, frozenset({"bytes", "share"}))),
        Picture.of(treemap, f"Treemap of {name}", DPI),
    ]
