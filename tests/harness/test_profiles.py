"""Flame graphs and heat maps of real processes, and a payload's anatomy."""

import json
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest

from rubylab import profiles

STUDY = """
  s.variant "old", gems: { "json" => "2.7.2" }; s.variant "new", gems: { "json" => "2.7.3" }
  s.benchmark "x", code: "encode(data)", setup: <<~RUBY
    require "json"
    data = Rubylab::Payloads.data("mixed utf8").first(5)
    def encode(data) = JSON.generate(data)
  RUBY
"""


def perf_works():
    probe = [Path(sys.prefix, "bin", "perf"), "record", "-e", "cpu-clock:u", "-o", "-", "true"]
    return probe[0].exists() and subprocess.run(probe, capture_output=True, check=False).returncode == 0


def profile(lab, preamble=""):
    lab.write("study.rb", preamble + lab.study(STUDY).read_text())
    done = lab.command("profile", "study.rb", "--seconds=0.4", "-o", "out")
    assert done.returncode == 0, done.stderr
    return profiles.load(lab.folder / "out/profile.speedscope.json")


@pytest.mark.skipif(not perf_works(), reason="perf may not record here")
def test_native_frames_name_the_escaper_and_its_lines(lab):
    found = profile(lab)
    sampled = found.own_time().query("old > 0").index
    assert any(name.endswith(("_to_JSON", "isLegalUTF8", "generate_json_string")) for name in sampled)
    assert found.lines.query("frames == 'native'")["file"].str.endswith("generator.c").any()
    page = (lab.folder / "out/index.html").read_text()
    assert all(heading in page for heading in ("native frames", "Hottest lines of C", "What changed"))


def test_without_perf_the_ruby_profile_comes_with_the_remedy(lab):
    forbid = 'def (Rubylab::Toolchain::Shell).which(name) = name == "perf" ? "/bin/false" : nil\n'
    found = profile(lab, preamble=forbid)
    assert set(found.stacks["frames"]) == {"ruby"} and "perf_event_paranoid" in found.notes[0]
    assert any("Object#encode" in stack for stack in found.stacks["stack"])

    document = json.loads((lab.folder / "out/profile.speedscope.json").read_text())
    assert [note["code"] for note in document["rubylab"]["coded_notes"]] == ["no_native_frames"]
    for each in document["profiles"]:
        assert each["type"] == "sampled" and len(each["samples"]) == len(each["weights"])
        assert max(map(max, each["samples"])) < len(document["shared"]["frames"])


@pytest.mark.skipif(not perf_works(), reason="perf may not record here")
def test_without_stackprof_the_native_profile_says_why_it_is_alone(lab):
    found = profile(lab, preamble='Rubylab::Profiling::Profiler.const_set(:STACKPROF_VERSION, "0.0.404")\n')
    document = json.loads((lab.folder / "out/profile.speedscope.json").read_text())
    assert set(found.stacks["frames"]) == {"native"} and "stackprof 0.0.404" in found.notes[0]
    assert {note["code"] for note in document["rubylab"]["coded_notes"]} == {"no_ruby_frames"}


def test_the_hottest_function_is_the_one_with_the_most_time_of_its_own():
    stacks = [(("main", "caller"), 3), (("main", "caller", "leaf"), 2), (("main", "leaf"), 2), (("main",), 1)]
    rows = pd.DataFrame(stacks, columns=["stack", "seconds"]).assign(variant="a", frames="ruby")
    own = profiles.Profile("x", rows, pd.DataFrame(), []).own_time()["a"]
    assert list(own.items()) == [("leaf", 4), ("caller", 3), ("main", 1)]


def test_a_payloads_bytes_add_up_by_path_and_by_kind(lab):
    data = {"users": [{"name": 'é"\n', "id": 12}, {"name": "ab", "id": None}], "by id": {"17": [1.5]}}
    size = len(json.dumps(data, separators=(",", ":"), ensure_ascii=False).encode())
    paths, mix = profiles.bytes_by_path(data), profiles.text_mix(data)
    # Twice `"name":`, then "é\"\n" in 8 bytes and "ab" in 4.
    assert paths.sum() == size and paths["users.name"] == 14 + 8 + 4 and "by id.*" in paths
    assert mix.sum() == size and (mix["multibyte text"], mix["escapes"], mix["numbers"]) == (2, 4, 5)
    assert "multibyte text" in lab.command("profile", lab.write("payload.json", json.dumps(data))).stdout
