"""What the user can tell the readers, where a file does not say it itself."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from rubylab import schema
from rubylab.errors import InputError

VARIANT_SOURCES = ("labels", "sections", "columns")
_MAPPABLE = [column.name for column in schema.RUNS if column.mappable]


@dataclass(frozen=True)
class Options:
    """`rubylab.load` says what each one means."""

    columns: Mapping[str, str] = field(default_factory=dict)
    unit: str | None = None
    paired: bool = False
    better: str | None = None
    variants_from: str | None = None
    pool: bool = False
    # For a table without a column of variants: the one that all of its rows are.
    variant: str | None = None
    # Whether the user named the file, and not only its folder.
    is_named: bool = False
    # Whether the order of the inputs says which is the baseline, as it does where the user has typed them.
    are_ordered: bool = True
    # For pasted text: the side of each report, by its file and its first line, in place of what the captions say.
    sides: Mapping[tuple[str, int], str] = field(default_factory=dict)

    def __post_init__(self) -> None:
        if unknown := [name for name in self.columns if name not in _MAPPABLE]:
            choices = ", ".join(_MAPPABLE)
            raise InputError(f"there is no column {unknown[0]!r} to map; ours are {choices}, as in value=seconds")
        if self.better not in (None, "lower", "higher"):
            raise InputError(f"`better` is {self.better!r}; it must be lower or higher")
        if self.variants_from not in (None, *VARIANT_SOURCES):
            raise InputError(f"variants come from {', '.join(VARIANT_SOURCES)}, not from {self.variants_from!r}")
