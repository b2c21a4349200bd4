"""Leaks and caches, told apart on made-up curves wherever the watch may happen to end."""

import json

import numpy as np
import pytest

from rubylab import units
from rubylab.readers.live_memory import Curve
from support import FIXTURES

ENDS = [int(200_000 * 1.07**step) for step in range(12)]
# Recorded from the forum and from a cluster of Puma, while their idle threads still held a request each.
NOISY_SERVERS = json.loads((FIXTURES / "level-servers.json").read_text())
_FORUMS = json.loads((FIXTURES / "forum-curves.json").read_text())
FORUM = _FORUMS["plain"] + _FORUMS["plain again"]


def course(held, end):
    """`held` gives the bytes and the blocks after so many calls. The readings are spaced as the harness's are."""
    calls = sorted(
        {0, *(2**power for power in range(12) if 2**power < end), *(int(end / 2 ** (step / 4)) for step in range(20))}
    )
    sizes, blocks = zip(*map(held, calls), strict=True)
    return Curve({"calls": calls, "bytes": np.add(sizes, 5e6), "blocks": np.add(blocks, 30_000)}).course()


def capacity(entries, factor):
    return factor ** np.ceil(np.log(max(entries, 1)) / np.log(factor))


LEAKS = {
    "objects": (40, lambda calls: (40 * calls, calls)),
    "one call in a hundred": (10, lambda calls: (1000 * (calls // 100), calls // 100)),
    "an Array of objects": (48, lambda calls: (40 * calls + 8 * capacity(calls, 1.5), calls)),
    "an Array of numbers": (8, lambda calls: (8 * capacity(calls, 1.5), 0)),
    "a Hash of numbers": (32, lambda calls: (32 * capacity(calls, 2), 0)),
    "beside a full cache": (100, lambda calls: (100 * calls + 1000 * min(calls, 9000), calls + min(calls, 9000))),
}


def compiled_late(calls):
    blocks = 100 * (calls > 70_000) + 180 * (calls > 130_000) + 300 * (calls > 160_000)
    return 60 * blocks, blocks


def random_memo(calls):
    entries = int(20_000 * (1 - np.exp(-calls / 12_000)))
    return 10_000 * entries, entries


BOUNDED = {
    "nothing": lambda _: (0, 0),
    "a cache": lambda calls: (1000 * min(calls, 50_000), min(calls, 50_000)),
    "a cache that fills half way": lambda calls: (10_000 * min(calls, 110_000), min(calls, 110_000)),
    "a cache that is emptied": lambda calls: (300 * (calls % 7000), calls % 7000),
    "a late load": lambda calls: (2e6 * (calls > 150_000), 9000 * (calls > 150_000)),
    "a JIT": compiled_late,
    "a memo of random keys": random_memo,
}


@pytest.mark.parametrize("name", LEAKS)
def test_a_leak_is_found_with_its_size(name):
    size, held = LEAKS[name]
    found = [course(held, end) for end in ENDS]
    assert {each.shape for each in found} == {"leak"}
    assert [each.bytes_per_call for each in found] == pytest.approx([size] * len(ENDS), rel=0.1)


@pytest.mark.parametrize("name", BOUNDED)
def test_what_has_a_bound_is_never_a_leak(name):
    shapes = [course(BOUNDED[name], end).shape for end in ENDS]
    assert "leak" not in shapes and shapes[-1] == "level"


def test_a_cache_is_given_the_size_at_which_it_levels_off():
    found = course(BOUNDED["a cache"], 400_000)
    assert (found.gain, found.bytes_per_call, found.calls) == (50e6, 0, 400_000)
    assert 47_500 <= found.calls_to_level < 60_000


def test_growth_that_slows_down_is_unclear():
    assert course(lambda calls: (1e6 * np.log1p(calls), int(1e4 * np.log1p(calls))), 10**7).shape == "unclear"


def test_the_ups_and_downs_of_a_busy_server_are_no_leak():
    random = np.random.default_rng(1)

    def held(calls):
        blocks = (calls > 0) * (23_000 + random.integers(1500))
        return 100 * blocks, blocks

    assert {course(held, 300_000).shape for _ in range(300)} == {"level"}


def test_threads_that_start_one_after_another_are_no_growing_container():
    def held(calls):
        threads = sum(calls > start for start in (70_000, 150_000))
        return 1e6 * threads + min(calls, 40_000) * 5, 70 * threads

    assert "leak" not in {course(held, end).shape for end in ENDS}


def test_one_large_step_beside_a_few_new_objects_is_no_leak():
    assert course(lambda calls: (1e6 * (calls > 150_000) + calls // 50, calls // 2000), 200_000).shape == "unclear"


def test_a_small_leak_under_the_rise_and_fall_of_large_blocks_is_not_called_level():
    assert course(lambda calls: (40 * calls + 20e6 * (calls % 3 == 1), calls), 200_000).shape == "unclear"


def test_an_object_from_every_call_is_not_called_level_when_the_vm_frees_some_of_its_own():
    assert course(lambda calls: (40 * calls + 8000 * (3 < calls < 200), calls), 300).shape == "unclear"


def test_a_growing_string_is_a_leak_although_a_busy_machine_spaced_the_readings_unevenly():
    calls = [0, 1, 2, 4, 24, 48, 57, 114, 136, 272, 544, 647, 769, 915, 1088, 1294]
    sizes = [capacity(5000 * each, 2) for each in calls]
    assert Curve({"calls": calls, "bytes": sizes, "blocks": [6] * len(calls)}).course().shape == "leak"


def cuts(columns, first):
    ends = range(first, len(columns["calls"]) + 1)
    return [Curve({name: values[:end] for name, values in columns.items()}).course() for end in ends]


def with_leak(columns, size, objects):
    calls = np.array(columns["calls"])
    return {"calls": calls, "bytes": columns["bytes"] + size * calls, "blocks": columns["blocks"] + objects * calls}


def test_real_servers_that_do_not_leak_are_no_leak_wherever_their_watch_is_cut():
    assert "leak" not in {each.shape for columns in NOISY_SERVERS + FORUM for each in cuts(columns, 9)}
    assert [Curve(columns).course().shape for columns in NOISY_SERVERS[-2:]] == ["level"] * 2


@pytest.mark.parametrize(("size", "objects"), [(48, 1), (1000, 0.1), (5000, 0.1)])
def test_a_leak_that_is_added_to_a_noisy_server_is_never_called_level(size, objects):
    for columns in NOISY_SERVERS:
        assert "level" not in {
            each.shape for each in cuts(with_leak(columns, size, objects), len(columns["calls"]) - 4)
        }


@pytest.mark.parametrize("size", [48, 1000, 5000])
def test_a_leak_that_is_added_to_the_forum_is_found_from_a_thousand_requests_on(size):
    for columns in FORUM:
        found = cuts(with_leak(columns, size, 1), np.searchsorted(columns["calls"], 1000) + 1)
        assert {each.shape for each in found} == {"leak"}
        # The forum by itself gains 35 to 70 B a request.
        assert all(size <= each.bytes_per_call < size + 100 for each in found)


def test_the_pages_that_a_database_caches_are_neither_a_leak_nor_level():
    assert {course(lambda calls: (4096 * (calls // 120), calls // 120), end).shape for end in (3000, 9000)} == {
        "unclear"
    }


def test_zero_is_shown_in_the_base_unit():
    assert (units.quantity(0, "B"), units.quantity(0, "s")) == ("0 B", "0 s")
