"""Notes which say that one side's figure is off in a known direction. A verdict stands only if that cannot turn it."""

import math

import numpy as np

from rubylab import metrics, notes
from rubylab.notes import Note
from rubylab.stats import self_check
from rubylab.stats.contrasts import Contrast
from rubylab.stats.estimate import Estimate

_MAX_SHARE = 0.999


def allow_for_setup(contrast: Contrast, found: Estimate) -> None:
    """A share of a side's time is setup, so its true time lies between what was measured and the rest."""
    if not found.low > 0:
        return
    baseline, candidate = (_setup_share(side.warnings) for side in (contrast.baseline, contrast.candidate))
    if baseline or candidate:
        self_check.widen(found, down=math.log1p(-candidate), up=-math.log1p(-baseline))


def _setup_share(own: list[Note]) -> float:
    shares = (float(note["fields"].get("share", 0)) for note in own if note["code"] == "setup_in_block")
    return min(max(shares, default=0.0), _MAX_SHARE)


def may_turn(contrast: Contrast, verdict: str, found: Estimate) -> bool:
    """Whether a longer or a fairer run could contradict the verdict."""
    baseline, candidate = contrast.baseline.warnings, contrast.candidate.warnings
    if contrast.metric in metrics.of_kind("memory") or verdict == "inconclusive":
        return False
    if verdict == "equivalent":
        # Times that are still moving may yet move apart, and a busy client makes any two servers look alike.
        return any(notes.has(baseline + candidate, code) for code in ("no_steady_state", "speeds_up", "client_busy"))
    if contrast.metric not in metrics.of_kind("call time") or not found.low > 0:
        return False
    slower, faster = (candidate, baseline) if verdict == "regressed" else (baseline, candidate)
    return _gain_to_come(faster) == 1 and _gain_to_come(slower) > max(found.low, 1 / found.high)


def lower_peak_caught_up(contrast: Contrast, verdict: str, margin: float) -> bool:
    """Whether the side with the lower peak reached the other's in its further calls. It was then only on its way."""
    if contrast.metric != "peak_memory" or verdict not in ("improved", "regressed"):
        return False
    lower, higher = sorted((contrast.baseline, contrast.candidate), key=lambda side: side.typical)
    last_peaks = lower.values * lower.factors.get("last_peak_factor", math.nan)
    return bool(np.median(last_peaks) * (1 + margin) >= higher.typical)


def depends_on_run_length(contrast: Contrast) -> bool:
    is_time = contrast.metric in metrics.of_kind("call time")
    return is_time and notes.has([*contrast.baseline.warnings, *contrast.candidate.warnings], "slows_down")


def _gain_to_come(own: list[Note]) -> float:
    """Code that has sped up may gain as much again. What an unfinished JIT will give is not known."""
    if any(note["code"] == "no_steady_state" and note["fields"].get("cause") == "jit" for note in own):
        return math.inf
    return max((float(note["fields"].get("factor", 1)) for note in own if note["code"] == "speeds_up"), default=1.0)
