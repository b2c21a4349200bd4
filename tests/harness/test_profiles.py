"""Flame graphs and heat maps of real processes, and a payload's anatomy."""

import json
import secrets
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest

import rubylab
from projects import Project, gemspec, script
from rubylab import profiles
from rubylab.explaining.explanation import profiles_in
from rubylab.report import for_ruby
from support import BRIEFLY, case_of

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
    stacks = found.stacks_of("old", "native")["stack"]
    # The compiler inlines the escaper, so only the debug information knows its name.
    assert any(stack[-2:] == ("generate_json_string", "convert_UTF8_to_JSON") for stack in stacks)
    assert found.best_lines("old") == "native"
    page = (lab.folder / "out/index.html").read_text()
    assert all(heading in page for heading in ("native frames", "Hottest lines of C", "What changed"))


@pytest.mark.skipif(not perf_works(), reason="perf may not record here")
def test_a_scripts_profile_starts_at_its_block_and_has_the_times_of_its_run(lab):
    lab.write("bench.rb", script("TEXT = 'a' * 90_000", "TEXT.sum"))
    done = lab.command("run", "bench.rb", "--profile", "--seconds=0.3", "--rounds=2", BRIEFLY, "-o", "r.json")
    assert done.returncode == 0, done.stderr
    frame = rubylab.load(lab.folder / "r.json")
    (found,) = profiles_in(frame).values()
    assert found.own_time("ruby").sum().item() == pytest.approx(frame.query("metric == 'time'")["value"].mean())
    heaviest = found.stacks.sort_values("seconds").groupby("frames")["stack"].last().to_dict()
    assert heaviest == {"native": ("rb_str_sum",), "ruby": ("(benchmark)", "String#sum")}
    # No C has lines here, so the heat map that is shown by default must be that of Ruby.
    assert "Hottest lines of Ruby" in for_ruby.profile(lab.folder / "r-profile/profile.speedscope.json", "lines")
    assert lab.command("report", "r-profile", "-o", "r.md").returncode == 0
    assert "![Flame graph of work: ruby frames]" in (lab.folder / "r.md").read_text()


def test_a_profile_builds_nothing_that_a_run_has_built(lab):
    source = "#include <ruby.h>\n/* UNIQUE */\nvoid Init_own(void) {}\n".replace("UNIQUE", secrets.token_hex())
    files = {"ext/own/own.c": source, "ext/own/extconf.rb": 'require "mkmf"; create_makefile("own")', "lib/x.rb": ""}
    project = Project(lab.folder, files | {"own.gemspec": gemspec("own", more='s.extensions = ["ext/own/extconf.rb"]')})
    project.study("""s.variant "a", path: "."; s.benchmark "x", setup: "require 'own'", code: "'a' * 9000" """)
    assert "Building" in project.command("run", "study.rb", "--rounds=1", BRIEFLY).stderr
    done = project.command("profile", "study.rb", "--seconds=0.2")
    assert done.returncode == 0 and "Building" not in done.stderr


def test_without_perf_the_ruby_profile_comes_with_the_remedy(lab):
    forbid = 'def (Rubylab::Toolchain::Shell).which(name, *) = name == "perf" ? "/bin/false" : nil\n'
    found = profile(lab, preamble=forbid)
    assert set(found.stacks["frames"]) == {"ruby"} and "perf_event_paranoid" in found.notes[0]
    assert any("Object#encode" in stack for stack in found.stacks["stack"])

    document = json.loads((lab.folder / "out/profile.speedscope.json").read_text())
    assert [case_of(note) for note in document["rubylab"]["coded_notes"]] == ["no_native_frames"]
    for each in document["profiles"]:
        assert each["type"] == "sampled" and len(each["samples"]) == len(each["weights"])
        assert max(map(max, each["samples"])) < len(document["shared"]["frames"])


@pytest.mark.skipif(not perf_works(), reason="perf may not record here")
def test_without_stackprof_the_native_profile_says_why_it_is_alone(lab):
    found = profile(lab, preamble='Rubylab::Profiling::Profiler.const_set(:STACKPROF_VERSION, "0.0.404")\n')
    document = json.loads((lab.folder / "out/profile.speedscope.json").read_text())
    assert set(found.stacks["frames"]) == {"native"} and "stackprof 0.0.404" in found.notes[0]
    assert {case_of(note) for note in document["rubylab"]["coded_notes"]} == {"no_ruby_frames"}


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
