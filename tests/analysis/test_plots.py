"""Figures by their structure: what is drawn, that axes have units, and that labels neither collide nor get cut."""

import itertools
import warnings

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
from matplotlib.transforms import Bbox

import rubylab
from rubylab import plots
from rubylab.plots import hunts
from rubylab.plots.narrow import narrow
from support import FIXTURES, RECORDED, frame_of, samples_of

NAMES = [
    "$x^$ <b>",
    "_日本語のとても長いラベル" * 3,
    "a label that goes on and on, far longer than any axis has room for, take 2",
]


def study(variants, benchmarks):
    random = np.random.default_rng(1)
    names = (NAMES + [f"variant {n}" for n in range(9)])[:variants]
    frame = pd.concat(
        frame_of(f"benchmark {n}", **{name: random.lognormal(at / 20 - 6, 0.02, 8) for at, name in enumerate(names)})
        for n in range(benchmarks)
    )
    frame = frame.assign(seed=frame["round"] % 4, pair=frame["round"], size=10 ** (frame["round"] % 4))
    samples = samples_of(
        {
            (name, number): random.lognormal(at / 20 - 6, 0.3, 200)
            for at, name in enumerate(names)
            for number in range(3)
        }
    )
    return frame, samples


DRAWINGS = {
    "forest": lambda frame, _, **ax: plots.forest(frame, **ax),
    "runs": lambda frame, _, **ax: plots.runs(frame, **ax),
    "seeds": lambda frame, _, **ax: plots.seeds(frame, **ax),
    "trend": lambda frame, _, **ax: plots.trend(frame, goal=3, **ax),
    "scaling": lambda frame, _, **ax: plots.scaling(frame, "size", **ax),
    "sorted runs": lambda frame, _, **ax: plots.distribution(frame, **ax),
    "cdf": lambda _, samples, **ax: plots.distribution(samples, kind="cdf", **ax),
    "tail": lambda _, samples, **ax: plots.tail(samples, **ax),
    "warmup": lambda _, samples, **ax: plots.warmup(samples, **ax),
    "timeline": lambda _, samples, **ax: plots.timeline(samples, **ax),
}


def assert_legible(ax):
    with warnings.catch_warnings():
        warnings.simplefilter("error")  # a missing glyph, or a layout that collapsed
        ax.figure.canvas.draw()
    page, drawn = ax.figure.bbox, Bbox.union([each.get_tightbbox() for each in ax.figure.axes])
    assert drawn.x0 >= page.x0 - 2 and drawn.x1 <= page.x1 + 2 and drawn.y0 >= page.y0 - 2 and drawn.y1 <= page.y1 + 2
    boxes = [label.get_window_extent() for label in ax.get_yticklabels() if label.get_text()]
    assert not any(one.padded(-1).overlaps(other.padded(-1)) for one, other in itertools.pairwise(boxes))


@pytest.mark.parametrize("variants", [2, 12])
@pytest.mark.parametrize("name", DRAWINGS)
def test_each_figure_is_legible(name, variants):
    ax = DRAWINGS[name](*study(variants, 1))
    assert_legible(ax)
    titles = ax.get_xlabel() + ax.get_ylabel()
    assert "(ms)" in titles or "that of" in titles or "speed against" in titles


@pytest.mark.parametrize("name", ["forest", "trend"])
def test_fifty_benchmarks_are_legible(name):
    assert_legible(DRAWINGS[name](*study(3, 50)))


@pytest.mark.parametrize("name", DRAWINGS)
def test_each_figure_draws_on_the_axes_it_is_given(name):
    _, ax = plt.subplots()
    assert DRAWINGS[name](*study(2, 1), ax=ax) is ax and ax.has_data() and len(plt.get_fignums()) == 1


def test_a_forest_has_each_round_behind_its_interval():
    frame = frame_of(a=[1, 2, 4], b=[2, 4.2, 7.6])
    ax, row = plots.forest(frame, paired=True), rubylab.compare(frame, paired=True).iloc[0]
    dots, bars = ax.collections
    assert dots.get_offsets()[:, 0].tolist() == pytest.approx([2, 2.1, 1.9])
    assert bars.get_segments()[0][:, 0].tolist() == pytest.approx([row["low"], row["high"]])


def test_the_ratio_panel_shows_one_and_a_half_percent():
    values = np.linspace(1, 9, 50)
    panel = plots.distribution(frame_of(a=values, b=values * 1.015)).figure.axes[1]
    assert panel.lines[-1].get_ydata() == pytest.approx(1.5) and panel.get_ylim()[1] < 2


def test_invalid_and_zero_rows_are_drawn_as_words():
    ax = plots.forest(rubylab.load(FIXTURES / "result-v1.json"), metric="all")
    assert "invalid" in [text.get_text() for text in ax.texts]


def test_the_labels_of_a_history_that_is_laid_out_for_a_phone_stay_apart_and_inside():
    ax = rubylab.history(RECORDED / "json-life.json.gz").plot("parse small hash")
    narrow(ax.figure)
    ax.figure.draw_without_rendering()
    boxes = [text.get_window_extent() for text in ax.texts if text.get_visible()]
    assert len(boxes) >= 2 and not any(one.overlaps(other) for one, other in itertools.combinations(boxes, 2))
    assert all(ax.figure.bbox.x0 <= box.x0 and box.x1 <= ax.figure.bbox.x1 for box in boxes)
    assert ax.get_position().width > 0.7


@pytest.mark.filterwarnings("error")
def test_a_hunt_of_one_document_is_drawn_beside_the_ratio_of_one():
    tries = pd.DataFrame({"origin": ["random"], "values": ["integers"], "ratio": [0.25233442195537764]})
    low, high = hunts.over_feature(tries, "values", ["integers", "floats"]).get_ylim()
    assert low < 0.25 and high > 1
