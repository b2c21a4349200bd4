"""What release 4711f5c offered is still there. These tests fail when a name, an argument, a flag or a field goes."""

import json
import subprocess
from pathlib import Path

import pytest
import surface

from support import FIXTURES, RUBY

OFFERED = json.loads(Path(__file__).with_name("offered.json").read_text())


def breaks(released, current):
    """The ways in which a call that suited the released parameters could now fail, or mean something else."""

    def positional(parameters):
        return [each for each in parameters if each[1].startswith("positional")]

    def named(parameters):
        return [each for each in parameters if not each[1].startswith("positional")]

    found = []
    if positional(current)[: len(positional(released))] != positional(released):
        found.append("the positional parameters changed")
    found += [f"{each} is gone or has changed" for each in named(released) if each not in current]
    added = positional(current)[len(positional(released)) :] + [each for each in named(current) if each not in released]
    found += [f"{name} is now required" for name, kind, default in added if default is None and "var_" not in kind]
    return found


def test_the_check_of_parameters_sees_each_kind_of_break():
    frame, margin = ["frame", "positional_or_keyword", None], ["margin", "positional_or_keyword", "0.02"]
    axes = ["ax", "keyword_only", "None"]
    assert breaks([frame], [frame, margin, axes]) == []
    assert breaks([frame, margin], [margin, frame])
    assert breaks([frame, axes], [frame])
    assert breaks([frame], [frame, ["ax", "keyword_only", None]])
    assert breaks([frame, margin], [frame, ["margin", "positional_or_keyword", "0.05"]])


@pytest.mark.parametrize(("language", "listing"), [("python", surface.python_names), ("ruby", surface.ruby_names)])
def test_every_name_takes_the_arguments_that_it_took(language, listing):
    current = listing()
    assert OFFERED[language].keys() - current.keys() == set()
    faults = {name: breaks(parameters, current[name]) for name, parameters in OFFERED[language].items()}
    assert {name: found for name, found in faults.items() if found} == {}


@pytest.mark.parametrize(
    ("part", "listing"), [("flags", surface.flags), ("tables", surface.tables), ("outputs", surface.outputs)]
)
def test_every_flag_column_and_field_is_there(part, listing):
    current = listing()
    missing = {name: set(entries) - set(current[name]) for name, entries in OFFERED[part].items()}
    assert {name: entries for name, entries in missing.items() if entries} == {}


@pytest.mark.parametrize(
    ("feature", "constant"),
    [(name.lower(), name) for name in ("Boxing", "Escape", "Lab", "Lesson", "Payloads", "Workloads")],
)
def test_a_part_can_be_required_by_its_released_path(feature, constant):
    assert surface.output_of(RUBY, f"-rrubylab/{feature}", "-e", f"print Rubylab::{constant}") == f"Rubylab::{constant}"


def test_every_option_of_a_study_is_taken():
    study = """
      study = Rubylab.study("all", budget: 1, rounds: 2, seeds: 1..2, warmup: 0, schedule: :whole, timeout: 9,
                            shard: "1/2", flags: "-W0") do |s|
        s.variant "a", ruby: "3.3", env: { A: 1 }, gems: { json: "2.7.2" }, build: "-x", path: Pathname("."),
                       bundle: ".", allocator: :jemalloc
        s.variant "b", git: ".", ref: "main", flags: ["--yjit"]
        s.benchmark "code", code: { a: "1", b: "1" }, setup: "size", check: "result", params: { size: 1..2 }
        s.command "command", { a: "true", b: ["true"] }, check: /x/, params: { ruby: "x", jit: true, revision: 1.5 },
                  metric: { name: "m", pattern: /x/, history: /x/, unit: "u", better: :higher }
        s.server "server", "true", scenario: "", ready: "/up", reset: "true", chdir: ".", clients: 1, rate: 1.5,
                 warmup_actions: 1, request_timeout: 1, gauges: "/gauges", pin: true
      end
      Rubylab.study("setup", setup: "1") { |s| s.variant "a"; s.benchmark "x", code: "1" }
      print study.benchmarks.size, study.variants[0].name, study.variants[0][:ruby]"""
    done = subprocess.run([RUBY, "-rrubylab", "-e", study], capture_output=True, text=True, check=False)
    assert done.stdout == "4a3.3", done.stderr


def test_a_new_result_has_every_field_of_a_released_one(lab):
    spec = 's.name = "tiny"; s.version = "1"; s.summary = s.author = "x"; s.files = Dir["lib/*"]'
    lab.write("tiny/tiny.gemspec", f"Gem::Specification.new {{ |s| {spec} }}")
    lab.write("tiny/lib/tiny.rb", "")
    lab.study(f"""
      %w[fast slow].each {{ s.variant _1, path: "tiny", flags: ["-rtiny"], env: {{ "WHO" => _1 }} }}
      s.benchmark "code", code: "rand"
      s.benchmark "fails", code: "raise 'no'"
      s.command "command", "ruby -e 'puts 1'",
                metric: {{ name: "m", pattern: /1/, history: /1/, unit: "u", better: :higher }}
      s.server "server", %w[ruby {FIXTURES}/plain_server.rb], clients: 1, warmup_actions: 1, gauges: "/gauges",
               scenario: 'action("page") {{ get "/page" }}'""")
    lab.write("tiny/fail-in-boot-slow", "3")
    lab.measure(rounds=3, status=3)

    def fields(path):
        document = json.loads(path.read_text())
        # What a study holds, and the names of variants, gems and mitigations, are the user's and the machine's.
        own = (".study.variants.", ".study.benchmarks.options.", ".study.benchmarks.params.", ".settings.")
        own += (".records[check].gems.", ".records[plan].variants.", ".records[start].machine.mitigations.")
        found = {each for each in surface.field_paths(document) if not each.startswith(own)}
        for record in document["records"]:
            found |= surface.field_paths(list(record.get("gems", {}).values())[-1:], "gem")
            found |= surface.field_paths(list(record.get("variants", {}).values()), "plan of a variant")
        return {each for each in found if not each.startswith("gem.extensions.")}

    released = set().union(*map(fields, (FIXTURES / "v1").glob("*.json")))
    # Only a pilot whose code is heavy on malloc has these two.
    optional = {".records[check].prefault_ns", ".records[check].cycle_calls"}
    assert released - optional - fields(lab.result) == set()
