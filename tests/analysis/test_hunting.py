"""A hunt's decisions, with a simulated gem whose true ratios are known and whose screen is noisy."""

import json
import random
from types import SimpleNamespace

import pandas as pd
import pytest

import rubylab
from rubylab import hunts
from rubylab.hunting import confirming, documents, payload, shapes, trees, words
from rubylab.hunting.causes import Cause
from rubylab.hunting.request import Request
from support import frame_of

BENCHMARK = {"kind": "code", "family": "document", "params": {}, "options": {"code": "f(text)", "setup": "text = ''"}}
STUDY = {"name": "hunt", "variants": [{"name": "old"}, {"name": "new"}], "benchmarks": [BENCHMARK]}


class Simulation:
    """One look in twenty is far off, and each pair of processes has a luck of its own."""

    def __init__(self, folder, monkeypatch, truth, stop_at=None):
        self.folder, self.truth, self.stop_at = folder, truth, stop_at
        self.chance, self.luck, self.now = random.Random(1), 1.0, 0.0
        monkeypatch.setattr(confirming, "readers", SimpleNamespace(load=lambda _: self.frame))

    def __call__(self, name, **arguments):
        return getattr(self, name)(**arguments)

    def hunt_open(self, **_):
        return {"variants": ["old", "new"], "data": str(self.folder)}

    def hunt_say(self, text):
        pass

    def hunt_check(self, document, output):
        self.hunt_confirm(document, 1, output)
        return "digest"

    def hunt_screen(self, documents, fresh, **_):
        if self.stop_at and self.now > self.stop_at:
            raise KeyboardInterrupt
        self.luck = self.chance.lognormvariate(0, 0.02) if fresh else self.luck
        self.now += 0.02 * len(documents)
        return [self.look(self.truth(text)) for text in documents]

    def look(self, ratio):
        if ratio is None:
            return {"outcome": "raised", "variant": "new", "error": "KeyError", "detail": "raised KeyError"}
        noise = self.chance.lognormvariate(0, 0.2 if self.chance.random() < 0.05 else 0.025)
        return {"outcome": "timed", "seconds": [[1e-6], [1e-6 * ratio * self.luck * noise]]}

    def hunt_confirm(self, document, effort, output):  # noqa: ARG002
        self.now += effort
        old, new = (
            [each * self.chance.lognormvariate(0, 0.02) for _ in range(6 * effort)]
            for each in (1, self.truth(document))
        )
        self.frame = frame_of(old=old, new=new).assign(metric="time", invalid=None)
        self.frame["variant_order"] = (self.frame["variant"] == "new").astype(int)
        self.frame.attrs["metadata"] = {"file": {"study": STUDY, "settings": {}, "checkouts": []}}

    def hunt(self, **options):
        log, _ = Request(**{"max_time": 20} | options).run(self, lambda: self.now)
        return hunts.Hunt(log)


@pytest.fixture
def simulate(tmp_path, monkeypatch):
    monkeypatch.setattr(documents, "MAX_BYTES", 5000)
    return lambda truth, **options: Simulation(tmp_path, monkeypatch, truth, **options)


def test_every_shape_gives_valid_json_which_a_tree_keeps_as_it_is():
    chance = random.Random(1)
    for seed in range(150):
        shape = {**shapes.Space().draw(chance), "size": 256, "space": "none"}
        text = documents.text(shape, seed)
        assert trees.text_of(trees.parse(text)) == text == documents.text(shape, seed)
        assert json.loads(documents.text({**shape, "space": "wide"}, seed)) == json.loads(text)
        hidden = trees.text_of(payload.masked(trees.parse(text)))
        assert len(hidden.encode()) == len(text.encode()) and json.loads(f"[{hidden}]")
        assert words.of(Cause({name: [shape[name]] for name in shapes.with_effect(shape)}))


def test_a_payload_that_was_copied_in_a_fence_is_read_without_it(lab):
    assert payload.read(lab.write("p.json", "```json\n[1.0]\n```\n")).strip() == "[1.0]"


def test_a_gain_in_arrays_alone_is_not_said_to_be_of_all_documents(simulate):
    found = simulate(lambda text: 0.5 if len(text) > 200 and ":" not in text else 1).hunt(max_time=8)
    assert found.faster["needs"].iloc[0] == {"container": ["arrays"]}


@pytest.mark.parametrize("style", shapes.FEATURES["key_style"].values)
def test_short_keys_of_a_wide_object_are_all_different(style):
    shape = {**shapes.PLAIN, "container": "objects", "width": 1024, "key_length": 4, "key_style": style}
    assert {len(json.loads(documents.text(shape, seed))) for seed in range(30)} == {1024}


def escapes_and_tiny(text):
    return (1 + text.count("\\") / len(text)) * (1 + 8 / (4 + len(text)))


def test_two_causes_are_two_findings_each_with_a_small_document_of_its_own(simulate):
    found = simulate(escapes_and_tiny).hunt(max_time=40)
    tiny, escapes = found.findings.to_dict("records")
    assert tiny["shape"].startswith("tiny documents") and len(tiny["document"]) < 10
    assert escapes["shape"] == "strings with many escapes; their length and nesting do not matter"
    assert (
        30 < len(escapes["document"]) < 300 and escapes["low"] < escapes_and_tiny(escapes["document"]) < escapes["high"]
    )
    assert found.faster.empty and found.differences.empty and found.tried == len(found.tries) > 1000
    blind = found.tries.query("origin == 'random' and size >= 1024")
    assert blind.query("values == 'strings' and escape_share == 1")["ratio"].median() > 1.1 > blind["ratio"].median()


def test_a_slow_path_that_needs_two_features_is_found_with_both(simulate):
    found = simulate(lambda text: 1.3 if "null" in text and "[[[[[[" in text.replace(" ", "") else 1).hunt()
    (needs,) = found.findings["needs"]
    assert needs["values"] == ["nulls"] and needs["depth"][0] == 8


def test_noise_gives_no_finding(simulate):
    found = simulate(lambda _: 1).hunt()
    assert found.tried > 500 and found.findings.empty and found.faster.empty and not found.gaps
    assert repr(found).startswith("new was not found to be slower than old")


def test_a_difference_is_apart_and_shrunk_and_a_gain_is_told(simulate):
    found = simulate(lambda text: None if "e+" in text else 0.5 if "true" in text else 1).hunt()
    (difference,) = found.differences.to_dict("records")
    assert "exponent" in difference["shape"] and len(json.loads(difference["document"])) == 1
    assert found.findings.empty and found.faster["shape"].iloc[0].startswith("booleans")


def test_a_payloads_own_slow_part_is_found_without_its_words(simulate, tmp_path):
    people = [{"name": "Ada Private", "born": f"19{year}-12-10", "score": year} for year in range(10, 60)]
    (tmp_path / "people.json").write_text("\ufeff" + json.dumps({"people": people}, indent=2))
    found = simulate(
        lambda text: (
            1 + 10 * text.count("-") / len(text) * ('"19' in text or '"77' in text) * ("0-1" in text or "7-7" in text)
        )
    )
    (row, *_) = found.hunt(like=str(tmp_path / "people.json"), output=str(tmp_path / "hunt.json")).findings.to_dict(
        "records"
    )
    assert row["shape"].startswith("a part of the payload") and "7777-77-77" in row["document"]
    assert (
        "Private" not in (tmp_path / "hunt.json").read_text() and "-12-10" not in (tmp_path / "hunt.json").read_text()
    )


def test_a_hunt_goes_on_after_an_interruption_and_its_shards_give_each_finding_once(simulate, tmp_path):
    def truth(text):
        return 1.5 if "false" in text else 1

    first, second = (str(tmp_path / f"shards/{number}.json") for number in (1, 2))
    with pytest.raises(KeyboardInterrupt, match="same command goes on"):
        simulate(truth, stop_at=1.5).hunt(output=first, shard="1/2", max_time=8)
    kept = rubylab.hunt(first)
    assert kept.tried and "interrupted" in " ".join(kept.gaps) and "2/2" in " ".join(kept.gaps)
    resumed = simulate(truth).hunt(output=first, shard="1/2", max_time=8)
    pd.testing.assert_series_equal(resumed.tries["bytes"][: kept.tried], kept.tries["bytes"])
    assert simulate(truth).hunt(output=first, shard="1/2", max_time=8).tried == resumed.tried > kept.tried
    other = simulate(truth).hunt(output=second, shard="2/2", max_time=8)
    both = rubylab.hunt(tmp_path / "shards")
    assert both.tried == resumed.tried + other.tried and len(both.findings) == len(other.findings) == 1
    with pytest.raises(rubylab.InputError, match="another seed"):
        simulate(truth).hunt(output=first, shard="1/2", seed=2)
    with pytest.raises(rubylab.InputError, match="give it to `rubylab hunt`"):
        rubylab.load(first)


@pytest.mark.parametrize(
    ("options", "complaint"),
    [
        ({"only": ["colour=red"]}, "no feature 'colour'"),
        ({"only": ["depth=3"]}, "depth is one of 1, 2, 4"),
        ({"shard": "3/2"}, "shard must look like"),
        ({"max_time": 0}, "above zero"),
        ({"like": __file__}, "JSON"),
    ],
)
def test_a_request_that_cannot_work_is_refused_before_anything_runs(options, complaint):
    with pytest.raises(rubylab.InputError, match=complaint):
        Request(**options)


def test_only_the_words_that_a_slowdown_needs_are_kept_of_a_payload(simulate, tmp_path):
    (tmp_path / "p.json").write_text(json.dumps({"people": [{"Zelda Quux": "secret", "ssn": "078-05-1120"}]}))
    found = simulate(lambda text: 2 if '"ssn"' in text else 1).hunt(like=str(tmp_path / "p.json"), max_time=4)
    assert list(found.findings["shape"]) == ['a part of the payload that has "ssn"']
    assert not any(word in found.render("json") for word in ("Zelda", "secret", "1120"))


def test_a_slowdown_from_some_size_on_is_not_said_to_be_of_any_size(simulate):
    found = simulate(lambda text: 1.5 if len(text) > 400 else 1).hunt(max_time=8)
    assert [shape.partition(";")[0] for shape in found.findings["shape"]] == ["documents of 1 kB or more"]


def test_a_difference_is_reported_although_there_was_no_time_to_follow_it(simulate):
    found = simulate(lambda text: None if text.startswith("{") else 2).hunt(max_time=1)
    assert found.differences["document"].item().startswith("{")


def test_a_slowdown_that_the_screen_alone_sees_in_the_small_document_is_confirmed_on_the_larger(simulate):
    simulation = simulate(lambda text: 2 if "[null" in text else 1)
    confirm = simulation.hunt_confirm
    simulation.hunt_confirm = lambda document, effort, output: confirm(document * (len(document) > 100), effort, output)
    (row,) = simulation.hunt(max_time=6).findings.to_dict("records")
    assert row["shape"].startswith("nulls") and len(row["document"]) > 100
