"""The manual's examples run, and its figures are those of the recorded data."""

import importlib
import inspect
import json
import os
import re
import shlex
import sqlite3
import subprocess
from pathlib import Path

import pytest
import yaml

import rubylab
from projects import Project, forum_gemfile, gemspec, passing_on, quick_boot, script, with_rails
from rubylab.report.markup import as_markdown
from support import FIXTURES, MOMENT, RECORDED, ROOT, RUBY, RUBYLAB, Lab, codes, notes

PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").glob("*.md"))]
WORKFLOW = ROOT / "docs/examples/benchmark.yml"
NIGHTLY = ROOT / "docs/examples/nightly.yml"
# The examples as they stand, with less measuring.
BRIEF = f"""rubylab() {{
  case "$*" in why* | profile* | *--profile*) set -- "$@" --seconds 0.1 ;; esac
  case "$1 $2" in run* | why* | "time "* | "hunt JSON"* | "bisect "*.rb | "history "*.rb)
    set -- "$1" --rounds "${{ROUNDS:-2}}" --budget {MOMENT} "${{@:2}}" ;;
  esac
  {RUBYLAB} "$@"
}}
"""


def blocks(page):
    return re.findall(r"^```(\w+)\n(.*?)^```", page.read_text(), re.MULTILINE | re.DOTALL)


def shell(lab, script, **env):
    command = ["bash", "-ec", BRIEF + script]
    return subprocess.run(command, cwd=lab.folder, env=os.environ | env, capture_output=True, text=True, check=False)


def for_a_moment(code):
    """A run that Ruby starts gets no flags from BRIEF."""
    code = code.replace("Workloads.forum_variant\n", "Workloads.forum_variant(env: Rubylab::Lab::QUICK_BOOT)\n")
    briefly = f"budget: {MOMENT}, rounds: 2"
    code = code.replace("Rubylab.compare(sum:", f"Rubylab.compare({briefly}, sum:")
    code = code.replace("max_time: 1)", f"max_time: 0.1, {briefly})")
    return code.replace("tries: 1)", f"tries: 1, {briefly})")


def with_less_input(script):
    """Each size takes processes of its own, and a hunt goes on for as long as it may."""
    return script.replace("size=1..1000", "size=1..10").replace("--max-time 1", "--max-time 0.1")


def write_files(lab, page):
    for language, text in blocks(page):
        named = re.match(r"# (\S+)\n", text)
        assert named or language != "ruby", f"{page.name} has a Ruby example that nothing runs"
        if named:
            lab.write(named[1], for_a_moment(text))


WITH_EXAMPLES = (
    *("blocks", "studies", "scripts", "servers", "verdicts", "formats", "command", "why", "teaching", "history"),
    *("memory", "recipes", "sizes", "hunting"),
)


@pytest.mark.parametrize("name", WITH_EXAMPLES)
def test_a_pages_examples_run(lab, name, monkeypatch, capsys):
    page = ROOT / "docs" / f"{name}.md"
    write_files(lab, page)
    (lab.folder / "data").symlink_to(ROOT / "data")
    for gemfile in lab.folder.glob("*/Gemfile"):
        lab.write(gemfile.with_name(".bundle") / "config", f"---\nBUNDLE_PATH: {forum_gemfile().parent}/gems\n")
        # The forum has Puma compiled already.
        install = [Path(RUBY).with_name("bundle"), "install", "--local"]
        path = f"{Path(RUBY).parent}{os.pathsep}{os.environ['PATH']}"
        subprocess.run(install, cwd=gemfile.parent, env=os.environ | {"PATH": path}, check=True, capture_output=True)
    runnable = [(language, text) for language, text in blocks(page) if language in ("sh", "python")]
    assert runnable
    monkeypatch.chdir(lab.folder)
    for language, text in runnable:
        if language == "python":
            exec(text, {})
            assert capsys.readouterr().out, text
        else:
            # Shards and searches need a second round.
            done = shell(lab, with_less_input(text), ROUNDS="2" if name in ("command", "history") else "1")
            assert done.returncode == 0 and done.stdout, text + done.stdout + done.stderr


def test_the_manuals_example_finds_an_n_plus_one_query_in_the_forum(lab, monkeypatch):
    monkeypatch.syspath_prepend(ROOT / "src")
    forum = Lab(importlib.import_module("bench.projects").forum_with_a_mended_branch(lab.folder))
    page = ROOT / "docs/projects.md"
    write_files(forum, page)
    (command,) = (text for language, text in blocks(page) if language == "sh")
    flags = shlex.join(["--metric=allocations", "--format=json", *passing_on(quick_boot())])
    done = shell(forum, f"{command.strip()} {flags}", ROUNDS="1")
    (row,) = json.loads(done.stdout)["comparisons"]
    assert (row["baseline"], row["candidate"]) == ("main", "working copy") and row["ratio"] < 0.7


def test_the_manuals_rails_recipe_times_a_page_of_a_newly_generated_application(lab):
    generating = "require 'rails/command'; Rails::Command.invoke(:application, ARGV)"
    options = ["--minimal", "--skip-bundle", "--skip-git", "--skip-test", "--skip-asset-pipeline", "--quiet"]
    options.append("--no-skip-bootsnap")
    env = os.environ | {"BUNDLE_GEMFILE": str(forum_gemfile())}
    command = [RUBY, "-rbundler/setup", "-e", generating, "new", lab.folder / "blog", *options]
    subprocess.run(command, env=env, check=True)
    listing = "class PostsController < ApplicationController; def index = @posts = Post.limit({}); end".format
    files = {
        "app/models/post.rb": "class Post < ApplicationRecord; end",
        "app/controllers/posts_controller.rb": listing(10),
        "app/views/posts/index.html.erb": "<% @posts.each do |post| %><%= link_to post.title, posts_path %><% end %>",
        "config/routes.rb": "Rails.application.routes.draw { resources :posts, only: :index }",
        ".gitignore": "log\nstorage\ntmp\n",
    }
    blog = Project(lab.folder / "blog", files)
    with_rails(blog)
    with sqlite3.connect(blog.folder / "storage/development.sqlite3") as database:
        database.execute("create table posts (id integer primary key, title text)")
        database.executemany("insert into posts (title) values (?)", [("Hello",)] * 100)
    blog.edit({"app/controllers/posts_controller.rb": listing(100)})
    write_files(blog, ROOT / "docs/projects.md")
    before = blog.state()
    flags = ["--against=main", *passing_on(quick_boot() | {"BOOTSNAP_CACHE_DIR": quick_boot()["FORUM_BOOTSNAP"]})]
    (row,) = blog.measure(*flags, "--metric=allocations", file="benchmark/page.rb", rounds=1)
    assert row["ratio"] > 2 and blog.state() == before
    assert blog.records("check")[0]["reached"] == {"app/controllers/posts_controller.rb": "loaded"}

    # In development, Rails answers a request without a host with its "Blocked hosts" page.
    requesting = 'require "./config/environment"; client = Rack::MockRequest.new(Rails.application)'
    blog.write("plain.rb", script(requesting, 'client.get("/posts").body'))
    (row,) = blog.measure(*flags, file="plain.rb", status=3)
    assert "request_not_served" in codes(row) and "status 403" in notes(row)


def test_no_other_page_has_an_example_that_is_not_run():
    others = [page for page in PAGES if page.stem not in (*WITH_EXAMPLES, "projects", "tests")]
    assert not [text for page in others for language, text in blocks(page) if language in ("sh", "python")]


def test_an_example_that_is_run_has_each_flag_option_and_function_that_the_manual_names():
    pages = [page for page in PAGES if page.stem not in ("CHANGELOG", "contributing", "figures", "teaching")]
    examples = [text for page in PAGES for language, text in blocks(page) if language in ("sh", "python", "ruby")]
    shown = "".join([*examples, WORKFLOW.read_text(), NIGHTLY.read_text()])
    prose = "".join(re.sub(r"^```.*?^```", "", page.read_text(), flags=re.M | re.S) for page in pages)
    code = " ".join(re.findall(r"`([^`\n]+)`", prose))
    named = set(re.findall(r"(?<![\w-])--[a-z-]+|(?<![\w:/=])[a-z_]+:(?![\w/:])|\b[Rr]ubylab(?:::\w+)?\.\w+", code))
    named |= {f"{module}.{name}" for module in ("stats", "plots") for name in getattr(rubylab, module).__all__}
    not_ours = {"--disable-yjit", "--template", "--with-cppflags", "--yjit-stats", "--yjit-trace-exits", "suite:"}
    no_calls = {
        "rubylab.coded_notes",
        "rubylab.gemspec",
        "rubylab.plots",
        "rubylab.stats",
        "rubylab.profiles",
        "--help",
    }
    # These need an installed application or many nights, and have tests of their own.
    elsewhere = {"app:", "reset:", "history:", "--bundle", "--retired", "--steps"}
    assert {name for name in named if name not in shown} == not_ours | no_calls | elsewhere


def test_the_workflow_is_valid_and_its_gate_fails_a_slower_pull_request(lab):
    subprocess.run([Path(RUBY).with_name("actionlint"), WORKFLOW], check=True)
    write_files(lab, ROOT / "docs/ci.md")
    spec = 's.name = "my_gem"; s.version = "1"; s.summary = s.author = "x"; s.files = Dir["lib/*"]'
    lab.write("my_gem.gemspec", f"Gem::Specification.new {{ |s| {spec} }}")
    # The fake clock must be in place before the worker starts, which a flag does.
    gate = lab.folder / "benchmark/gate.rb"
    gate.write_text(gate.read_text().replace('"this change"', f'"this change", flags: ["-r{FIXTURES}/fake_clock.rb"]'))
    step = yaml.safe_load(WORKFLOW.read_text())["jobs"]["compare"]["steps"][-1]["run"]

    work = "module MyGem; def self.work = spend({}); end".format
    project = Project(
        lab.folder, {"lib/my_gem.rb": "require 'others'; " + work("OTHERS"), "lib/others.rb": "OTHERS = 1"}
    )
    branched = project.git("rev-parse", "HEAD")
    # Since the pull request branched off, others have made the base much slower.
    base = project.commit({"lib/others.rb": "OTHERS = 100_000"})
    for cost, status, verdict in [("1_000", 0, "equivalent"), ("10_000", 1, "regressed")]:
        project.git("checkout", "-q", branched)
        change = project.commit({"lib/my_gem.rb": "require 'others'; " + work(f"OTHERS + {cost}")})
        project.git("checkout", "-q", base)
        project.git("merge", "-qm", "merge", change)
        summary = lab.write(f".git/{cost}/summary.md", "")
        done = shell(lab, step, RUNNER_TEMP=str(summary.parent), GITHUB_STEP_SUMMARY=str(summary))
        assert done.returncode == status and f"| {verdict}" in summary.read_text(), done.stderr


def test_the_nightly_workflow_is_valid_and_its_gate_fails_once_a_slowdown_has_lasted(lab):
    subprocess.run([Path(RUBY).with_name("actionlint"), NIGHTLY], check=True)
    write_files(lab, ROOT / "docs/ci.md")
    gate = lab.folder / "benchmark/gate.rb"
    gate.write_text(gate.read_text().replace('"this change"', f'"this change", flags: ["-r{FIXTURES}/fake_clock.rb"]'))
    work = "module MyGem; def self.work = spend({}); end".format
    project = Project(lab.folder, {"my_gem.gemspec": gemspec("my_gem"), "lib/my_gem.rb": work(1000)})
    job = yaml.safe_load(NIGHTLY.read_text())["jobs"]["measure"]
    project.git("tag", job["env"]["ANCHOR"])
    scripts = {step.get("name"): step.get("run") for step in job["steps"]}
    env = job["env"] | {
        "RUNNER_TEMP": str(lab.folder / ".git"),
        "GITHUB_STEP_SUMMARY": str(lab.folder / ".git/summary"),
    }
    statuses = []
    for night, cost in enumerate([1000] * 4 + [1300] * 2):
        commit = project.commit({"lib/my_gem.rb": f"{work(cost)} # {night}"})
        assert shell(lab, scripts["Measure beside the anchor"], GITHUB_RUN_ID=str(night), **env).returncode == 0
        if night in (0, 3, 5):
            statuses.append(shell(lab, scripts["Look for a new step"], **env).returncode)
    summary = (lab.folder / ".git/summary").read_text()
    # A single night is no evidence yet.
    assert statuses == [3, 0, 1] and "1.30x slower" in summary
    assert project.git("rev-parse", f"{commit}^")[:8] in summary


@pytest.mark.parametrize("part", [path.stem.removeprefix("bench-") for path in sorted(RECORDED.glob("bench-*.json"))])
def test_the_figures_are_those_that_were_recorded(part, monkeypatch):
    monkeypatch.syspath_prepend(ROOT / "src")
    grids = importlib.import_module(f"bench.{part}").tables(json.loads((RECORDED / f"bench-{part}.json").read_text()))
    assert grids and all(as_markdown(grid) in (ROOT / "docs/figures.md").read_text() for grid in grids)


def test_the_readmes_headline_figures_stand_in_the_recorded_tables():
    section = (ROOT / "README.md").read_text().partition("## Figures and limits")[2]
    figures = re.findall(r"\d+\.\d+%|\d+ of \d+", section.replace(" times in ", " of "))
    rows = [line for line in (ROOT / "docs/figures.md").read_text().splitlines() if line.startswith("|")]
    assert figures and [figure for figure in figures if figure not in "".join(rows)] == []


def test_the_manual_lists_the_options_of_each_plot():
    table = (ROOT / "docs/verdicts.md").read_text().partition("| `rubylab.plots` |")[2].partition("\n\n")[0]
    listed = {name: re.findall(r"\w+", options) for name, options in re.findall(r"\| `(\w+)` \|.*\|(.*)\|", table)}
    # The forest plot hands its options on to `compare`.
    functions = {name: getattr(rubylab.plots, name) for name in rubylab.plots.__all__} | {"forest": rubylab.compare}
    parameters = {name: list(inspect.signature(function).parameters)[1:] for name, function in functions.items()}
    assert listed == {name: [each for each in own if each != "ax"] for name, own in parameters.items()}


def test_the_readmes_verdict_is_a_real_one(lab):
    (verdict,) = (text for language, text in blocks(ROOT / "README.md") if language == "text")
    real = lab.command("compare", RECORDED / "json-releases.json.gz").stdout
    assert all(" ".join(line.split()) in " ".join(real.split()) for line in verdict.splitlines()[2:])


def test_the_readmes_cell_is_the_one_that_the_tour_runs():
    (cell,) = (text for language, text in blocks(ROOT / "README.md") if language == "ruby")
    tour = json.loads((ROOT / "notebooks/00-start-here.ipynb").read_text())["cells"]
    assert set(cell.splitlines()) <= {line.rstrip("\n") for each in tour for line in each["source"]}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    links = re.findall(r"\]\(([^):#]+)[)#]", page.read_text())
    assert [link for link in links if not (page.parent / link).exists()] == []
