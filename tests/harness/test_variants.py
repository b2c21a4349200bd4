"""Real Rubies, JITs, allocators, gem releases and checkouts, and the worker's proof of each."""

import os
import subprocess

import pytest

import rubylab
from support import BRIEFLY, NO_GEMS, RUBY, Lab, codes, needs, notes

JSON = """s.benchmark "x", setup: "require 'json'", code: "JSON.generate([1])" """


def proven(lab, key):
    return {check["variant"]: check.get(key) for check in lab.records("check")}


def test_every_cruby_works_as_a_worker_and_gets_the_same_payload(lab):
    versions = ["2.3.3", "2.4.3", "2.5.7", "2.6.6", "2.7.2", "3.1.2", "3.2.2", "3.3.6", "3.4.8", "4.0"]
    lab.study(f"""{versions}.each {{ s.variant _1, ruby: _1 }}
      s.benchmark "x", setup: "data = Rubylab::Payloads.data('tweets', seed: seed)", code: "data['statuses'].last" """)
    assert all(row["n"] == 1 for row in lab.measure(rounds=1))
    assert all(text.startswith(f"ruby {version}") for version, text in proven(lab, "ruby").items())
    assert len(set(proven(lab, "input").values())) == 1


@needs("jruby")
def test_jruby_works_and_lacks_the_counters_it_cannot_give(lab):
    lab.study('s.variant "c"; s.variant "j", ruby: "jruby", env: { "JRUBY_OPTS" => "--dev" }\n' + JSON, NO_GEMS)
    # With these, Java starts in half the time.
    env = {"JAVA_OPTS": "-XX:+UseSerialGC -XX:TieredStopAtLevel=1 -Xshare:auto"}
    assert lab.measure("--warmup=0.2", "--timeout=120", "--env=JAVA_OPTS", rounds=1, env=env)[0]["ratio"] > 0
    metrics = set(rubylab.load(lab.result).query("variant == 'j'")["metric"])
    assert "time" in metrics and not metrics & {"allocations", "cpu_time"}


@pytest.mark.parametrize(
    "place",
    [
        ".rbenv/versions/4.0.9",
        ".asdf/installs/ruby/4.0.9",
        ".local/share/mise/installs/ruby/4.0.9",
        ".rubies/ruby-4.0.9",
    ],
)
def test_a_version_manager_is_asked_first_and_its_ruby_is_checked(lab, place):
    lab.write(f"{place}/bin/ruby", f'#!/bin/sh\nexec {RUBY} "$@"\n').chmod(0o755)
    lab.study('s.variant "a"; s.variant "b", ruby: "4.0.9"\n' + JSON)
    env = {"HOME": str(lab.folder), "XDG_DATA_HOME": str(lab.folder / ".local/share")}
    env |= {"RBENV_ROOT": str(lab.folder / ".rbenv"), "ASDF_DATA_DIR": str(lab.folder / ".asdf")}
    row = lab.measure(status=3, env=env)[0]
    assert {"wrong_treatment", "wrong_ruby"} <= codes(row)
    assert "asked for Ruby 4.0.9, but the process is ruby 4.0.6" in notes(row)


def test_jits_are_proved(lab):
    lab.study(
        """
      s.variant "none"; s.variant "yjit", flags: ["--yjit"]; s.variant "zjit", flags: "--zjit"
      s.variant "not built", ruby: "3.2.2", flags: ["--yjit"]
      s.variant "no compiler", ruby: "2.6.6", flags: ["--jit"]
    """
        + JSON
    )
    verdicts = {row["candidate"]: row for row in lab.measure(status=3)}
    assert proven(lab, "jit") == {"none": None, "yjit": "yjit", "zjit": "zjit"}
    for name in ("not built", "no compiler"):
        assert "wrong_jit" in codes(verdicts[name]) and "ran the interpreter" in notes(verdicts[name])


def test_allocators_are_proved_for_code_and_for_commands(lab):
    lab.study(
        """
      %w[malloc jemalloc tcmalloc mimalloc].each { s.variant _1, allocator: _1 }
      s.variant "ignored", env: { "LD_PRELOAD" => "/no/libjemalloc.so" }
      s.command "y", "ruby -e 1"
    """
        + JSON
    )
    invalid = [row for row in lab.measure(status=3) if row["verdict"] == "invalid"]
    assert [row["candidate"] for row in invalid] == ["ignored"] * 2
    assert "wrong_allocator" in codes(invalid[0]) and "only the system's malloc" in notes(invalid[0])
    assert proven(lab, "allocator") == {"malloc": None} | {name: name for name in ("jemalloc", "tcmalloc", "mimalloc")}


def test_gem_releases_are_kept_apart_with_their_own_build_flags(lab):
    lab.study("""
      s.variant "old", gems: { "json" => "2.7.2" }
      s.variant "slip", gems: { "json" => "2.12.1" }
      s.benchmark "version", setup: "require 'json'", code: "JSON::VERSION"
    """)
    lab.measure(status=3)
    assert '"2.7.2"' in lab.screen and '"2.12.1"' in lab.screen
    levels = {
        name: [flag for flag in gems["json"]["extensions"]["generator"].split() if flag.startswith("-O")][-1]
        for name, gems in proven(lab, "gems").items()
    }
    assert levels == {"old": "-O3", "slip": "-O0"}


def test_another_versions_files_or_an_unused_gem_are_invalid(lab):
    lab.study("""
      json = { "json" => "2.7.2" }
      s.variant "right", gems: json, setup: "require 'json'"
      s.variant "unused", gems: json
      s.variant "mixed", gems: json, setup: <<~RUBY
        require "json/version"
        $:.unshift(File.join(RbConfig::CONFIG["archdir"]))
        require "json/common"
        require "json/ext/parser"
      RUBY
      s.benchmark "x", code: "1" """)
    unused, mixed = lab.measure(status=3)
    assert "no_gem_loaded" in codes(unused) and "never loaded json 2.7.2" in notes(unused)
    assert "file_of_another_copy" in codes(mixed) and "parser.so" in notes(mixed)


def c_gem(lab):
    source = """#include <ruby.h>
      static VALUE cost(VALUE self) { return INT2FIX(1); }
      void Init_tiny(void) { rb_define_global_function("cost", cost, 0); }"""
    lab.write("tiny/ext/tiny.c", source)
    lab.write("tiny/ext/extconf.rb", 'require "mkmf"; create_makefile("tiny")')
    spec = 's.name = "tiny"; s.version = "1.0"; s.summary = s.author = "x"; s.files = `git ls-files`.split'
    lab.write("tiny/tiny.gemspec", f'Gem::Specification.new {{ |s| {spec}; s.extensions = ["ext/extconf.rb"] }}')
    script = "git init -qb main && git add . && git -c user.name=t -c user.email=t@example.com commit -qm first"
    subprocess.run(script, shell=True, cwd=lab.folder / "tiny", check=True)
    lab.study("""
      s.variant "main", git: "tiny", ref: "main"; s.variant "mine", path: "tiny"
      s.benchmark "x", setup: "require 'tiny'", code: "Array.new(cost) { [] }", check: false""")
    return source


def test_a_working_copy_is_built_by_content_and_never_touched(lab):
    source, env = c_gem(lab), {"RUBYLAB_CACHE": str(lab.folder / "cache")}
    assert "is the same as" in notes(lab.measure(env=env, rounds=1)[0])
    path = lab.folder / "tiny/ext/tiny.c"
    before = path.stat()
    path.write_text(source.replace("INT2FIX(1)", "INT2FIX(5)"))
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))
    lab.write("tiny/ext/tiny.o", "left over from an old build")
    tree = {file: file.stat().st_mtime_ns for file in (lab.folder / "tiny").rglob("*")}

    row = lab.measure("--metric=allocations", env=env, rounds=1)[0]
    assert (row["baseline_value"], row["candidate_value"]) == (2, 6)
    assert tree == {file: file.stat().st_mtime_ns for file in (lab.folder / "tiny").rglob("*")}
    path.write_text("this is not C")
    done = lab.command("run", "study.rb", env=env)
    assert done.returncode == 2 and "tiny.c:1" in done.stderr


@pytest.mark.parametrize(
    "loading",
    [
        'require_relative "../lib/work"',
        '$LOAD_PATH.unshift File.expand_path("../lib", __dir__); require "work"',
        '$: << "lib" << "ext"; require "./lib/work.rb"',
    ],
)
def test_a_gems_own_script_gets_each_variants_build(lab, loading):
    lab.write("tiny/lib/work.rb", 'require_relative "work/size"; require "tiny"; def work = Array.new(SIZE) { [] }')
    lab.write("tiny/lib/work/size.rb", "SIZE = 1")
    lab.write("tiny/bench/ips.rb", f'{loading}\nBenchmark.ips {{ |x| x.report("work") {{ work }} }}')
    c_gem(lab)
    lab.write("tiny/lib/work/size.rb", "SIZE = 3")
    lab.write("tiny/lib/tiny.so", "left over from another Ruby")
    inside = Lab(lab.folder / "tiny")
    variants = ["--variant=main:git=.,ref=main", "--variant=mine:path=."]
    (row,) = inside.measure(*variants, "--metric=allocations", file="bench/ips.rb", rounds=1)
    assert (row["baseline_value"], row["candidate_value"]) == (2, 4)

    # The result now lies in the checkout, and is no change to it.
    again = inside.command("run", "bench/ips.rb", *variants, "-o", "result.json", "--resume")
    assert again.returncode == 0 and "Building" not in again.stderr

    assert "Take care: on work" in inside.command("report", "result.json", "-o", "../report.md").stdout
    report = (lab.folder / "report.md").read_text()
    commit = subprocess.check_output(["git", "rev-parse", "HEAD"], cwd=inside.folder, text=True).strip()
    assert list(rubylab.load(inside.result)["revision"].unique()) == [commit, f"{commit}-dirty"]
    assert loading in report and f"rubylab run bench/ips.rb --variant=main:git=.,ref={commit} {variants[1]}" in report
    commit = commit[:12]
    assert f"1.0, commit {commit} |" in report and f"1.0, commit {commit} with uncommitted changes" in report


def test_a_study_that_loads_the_working_copy_by_its_path_gets_each_sides_own(lab):
    lab.write("tiny/lib/work.rb", 'require "tiny"; __dir__.include?("/copies/") or raise')
    c_gem(lab)
    lab.write("study.rb", (lab.folder / "study.rb").read_text().replace("require 'tiny'", "require './tiny/lib/work'"))
    assert lab.measure()[0]["verdict"] != "invalid"


def test_two_runs_at_once_share_one_build(lab):
    c_gem(lab)
    env = os.environ | {"RUBYLAB_CACHE": str(lab.folder / "cache")}
    runs = [lab.start("run", "study.rb", "-o", f"{name}.json", "--rounds=2", BRIEFLY, env=env) for name in "ab"]
    logs = [run.communicate()[1] for run in runs]
    assert [run.returncode for run in runs] == [0, 0], logs
    assert "".join(logs).count("Building") == 1


def test_a_study_runs_in_the_users_bundle(lab):
    lab.write(
        "app/own/own.gemspec",
        'Gem::Specification.new { |s| s.name = "own"; s.version = "3.2.1"; s.summary = s.author = "x" }',
    )
    lab.write("app/own/lib/own.rb", "OWN = 1")
    lab.write("app/Gemfile", 'gem "own", path: "own"')
    lab.study(
        """s.variant "a"; s.variant "b", flags: ["--yjit"]; s.benchmark "x", setup: "require 'own'", code: "OWN" """,
        'bundle: "app"',
    )
    lab.measure(rounds=1)
    assert proven(lab, "gems")["b"]["own"]["version"] == "3.2.1"
