"""How a result is to be judged. It is checked before a long run starts, so it imports no statistics."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from rubylab.errors import InputError
from rubylab.thresholds import DEFAULT_MARGIN, VERDICTS, is_default_margin, parse_margin


class Judging(NamedTuple):
    baseline: str | None = None
    metric: str | list[str] | None = None
    margin: float = DEFAULT_MARGIN
    method: str = "t"
    fail_on: tuple[str, ...] = ()

    @classmethod
    def of(cls, options: Mapping[str, Any]) -> "Judging":
        """From flags or from the keywords of a Ruby call. Several names may stand in one text, with commas."""
        if unknown := [name for name in options if name not in cls._fields]:
            raise InputError(f"there is no option `{unknown[0]}:`; the options are {', '.join(cls._fields[:-1])}")
        given = {name: value for name, value in options.items() if value is not None}
        if "baseline" in given:
            given["baseline"] = str(given["baseline"])
        if "metric" in given:
            metrics = _names(given["metric"])
            given["metric"] = metrics if len(metrics) > 1 else metrics[0]
        if "margin" in given:
            given["margin"] = parse_margin(given["margin"])
        given["fail_on"] = tuple(name.strip() for name in _names(given["fail_on"])) if given.get("fail_on") else ()
        if wrong := set(given["fail_on"]) - set(VERDICTS):
            raise InputError(f"the verdicts are {', '.join(VERDICTS)}, not {min(wrong)!r}")
        return cls(**given)

    @property
    def of_compare(self) -> dict[str, Any]:
        """The keywords for `stats.compare`."""
        return {"baseline": self.baseline, "metric": self.metric, "margin": self.margin, "method": self.method}

    @property
    def flags(self) -> list[str]:
        """Those that make the command judge in this way."""
        metric = ",".join(self.metric) if isinstance(self.metric, list) else self.metric
        margin = None if is_default_margin(self.margin) else f"{self.margin * 100:g}%"
        given = {"baseline": self.baseline, "metric": metric, "method": self.method != "t" and self.method}
        return [f"--{name}={value}" for name, value in (given | {"margin": margin}).items() if value]


def _names(given: str | list[str]) -> list[str]:
    return (given if isinstance(given, str) else ",".join(given)).split(",")
