"""The wheel, a git URL and the gem, each used from an empty folder; and the set-up script."""

import ast
import importlib.metadata
import os
import re
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

import matplotlib as mpl
import pytest

from projects import gemspec
from support import ROOT, RUBY

STUDY = """Rubylab.study("installed", rounds: 2, budget: 0.01) do |s|
  s.variant "a"; s.variant "b", flags: ["-W0"]
  s.benchmark "x", code: "data.size", setup: "data = Rubylab::Payloads.data('small hash')"
end"""
GIT = ["git", "-c", "user.name=test", "-c", "user.email=test@example.com", "-c", "core.compression=0"]


def call(*command, check=True, **options):
    done = subprocess.run([str(word) for word in command], text=True, capture_output=True, check=False, **options)
    assert not (check and done.returncode), done.stdout + done.stderr
    return done


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    """What git would hand to someone else, with the changes that are not committed yet."""
    folder = tmp_path_factory.mktemp("original")
    for name in call("git", "ls-files", "-co", "--exclude-standard", cwd=ROOT).stdout.splitlines():
        if (ROOT / name).is_file():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, folder / name)
    for step in (["init", "-q"], ["add", "."], ["commit", "-qm", "copy"]):
        call(*GIT, *step, cwd=folder)
    return folder


@pytest.fixture
def clone(original, tmp_path):
    return shutil.copytree(original, tmp_path / "clone", copy_function=os.link)


@pytest.fixture
def bare(tmp_path):
    """An empty folder, and an environment with only a Ruby on PATH: the system's where it has one new enough."""
    system = Path("/usr/bin/ruby")
    usable = system.exists() and call(system, "-e", "exit RUBY_VERSION >= '3.1'", check=False, env={}).returncode == 0
    for name in ("bin", "work"):
        (tmp_path / name).mkdir()
    (tmp_path / "bin/ruby").symlink_to(system if usable else RUBY)
    (tmp_path / "work/study.rb").write_text(STUDY)
    env = {"PATH": str(tmp_path / "bin"), "HOME": str(tmp_path), "LC_ALL": "C", "MPLCONFIGDIR": mpl.get_cachedir()}
    return {"cwd": tmp_path / "work", "env": env}


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_the_package_measures_and_reports(source, clone, bare, tmp_path):
    if source == "wheel":
        call(sys.executable, "-m", "build", "--wheel", "--no-isolation", "--outdir", tmp_path / "dist", clone)
    target = next((tmp_path / "dist").glob("*.whl")) if source == "wheel" else f"git+{clone.as_uri()}"
    python = tmp_path / "venv/bin/python"
    call(sys.executable, "-m", "venv", "--system-site-packages", "--without-pip", tmp_path / "venv")
    call(python, "-m", "pip", "install", "--no-index", "--no-compile", "--no-build-isolation", target)
    shutil.rmtree(clone)

    assert (
        str(tmp_path / "venv") in call(python, "-c", "from rubylab import harness; print(harness.GEM)", **bare).stdout
    )
    assert "verdict" in call(python.with_name("rubylab"), "run", "study.rb", "-o", "result.json", **bare).stdout
    call(python.with_name("rubylab"), "report", "result.json", "-o", "report.html", **bare)
    assert "<img" in (bare["cwd"] / "report.html").read_text()


def test_the_gem_measures_alone_without_python_a_compiler_or_taskset(clone, bare, tmp_path):
    ruby, gem = tmp_path / "bin/ruby", ["-rrubygems/gem_runner", "-e", "Gem::GemRunner.new.run(ARGV)", "--"]
    call(ruby, *gem, "build", "rubylab.gemspec", "-o", tmp_path / "r.gem", cwd=clone / "src/ruby", env=bare["env"])
    call(
        ruby,
        *gem,
        "install",
        "--local",
        "--no-document",
        "--install-dir",
        tmp_path / "gems",
        tmp_path / "r.gem",
        **bare,
    )
    shutil.rmtree(clone)
    # The gem also looks for tools beside its Ruby, which here would find them all.
    (tmp_path / "alone.rb").write_text(
        'require "rbconfig"; RbConfig.ruby.then { |path| RbConfig.define_singleton_method(:ruby) { path } }\n'
        'RbConfig::CONFIG["bindir"] = ENV["PATH"]'
    )
    bare["env"] |= {"GEM_HOME": str(tmp_path / "gems"), "RUBYOPT": f"-r{tmp_path / 'alone.rb'}"}

    done = call(ruby, tmp_path / "gems/bin/rubylab-measure", "study.rb", "-o", "result.json", **bare)
    assert "rubylab compare" in done.stdout and "Python package" in done.stdout
    assert "cannot hold a process to one core" in (bare["cwd"] / "result.json").read_text()
    escaped = call(ruby, "-rrubylab", "-e", r'print Rubylab::Escape.generate("a\n", stage: :vectors)', **bare)
    assert escaped.stdout == r'"a\n"' and "C stages are missing" in escaped.stderr


def test_the_declared_dependencies_cover_the_imports():
    declared = {
        re.split("[<>=]", line)[0]
        for line in tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["dependencies"]
    }
    nodes = [node for path in (ROOT / "src/rubylab").rglob("*.py") for node in ast.walk(ast.parse(path.read_text()))]
    modules = {alias.name for node in nodes if isinstance(node, ast.Import) for alias in node.names}
    modules |= {node.module for node in nodes if isinstance(node, ast.ImportFrom)}
    outside = {module.split(".")[0] for module in modules} - {*sys.stdlib_module_names, "rubylab"}
    owners = importlib.metadata.packages_distributions()
    assert {owners.get(module, [module])[0].lower() for module in outside} <= declared


def test_make_lists_its_targets_and_skips_a_set_up_that_is_current():
    env = {name: value for name, value in os.environ.items() if not name.startswith("MAKE")}
    assert all(f"make {target}" in call("make", cwd=ROOT, env=env).stdout for target in ("run", "test", "lab", "bench"))
    assert call(ROOT / "src/setup/setup.sh").stderr == ""


def test_gem_install_goes_where_the_labs_ruby_looks_or_to_gem_home(tmp_path):
    gem = Path(RUBY).with_name("gem")
    assert call(gem, "env", "home", env={}).stdout == call(RUBY, "-e", "puts Gem.default_dir", env={}).stdout
    (tmp_path / "mine.gemspec").write_text(gemspec("mine", more='s.files = ["mine.gemspec"]'))
    call(gem, "build", "mine.gemspec", cwd=tmp_path, env={})
    call(gem, "install", "--local", "mine-1.0.gem", cwd=tmp_path, env={"GEM_HOME": str(tmp_path / "home")})
    assert (tmp_path / "home/gems/mine-1.0").is_dir()


@pytest.mark.parametrize(("machine", "has_wrk"), [("x86_64", True), ("aarch64", False)])
def test_set_up_asks_for_wrk_only_where_conda_forge_has_it(clone, tmp_path, machine, has_wrk):
    (tmp_path / "bin").mkdir()
    programs = {
        "uname": f'[ "$1" = -s ] && echo Linux || echo Linux {machine}',
        "micromamba": f'echo "$@" > {tmp_path}/asked; exit 1',
    }
    for name, text in programs.items():
        (tmp_path / "bin" / name).write_text(f"#!/bin/sh\n{text}")
        (tmp_path / "bin" / name).chmod(0o755)
    call(clone / "src/setup/setup.sh", check=False, env={"PATH": f"{tmp_path}/bin:/usr/bin:/bin"})
    asked = (tmp_path / "asked").read_text()
    assert "valgrind=" in asked and ("wrk=" in asked) == has_wrk


def test_set_up_says_how_to_get_conda_and_starts_over_after_an_interruption(clone, tmp_path):
    (tmp_path / "bin").mkdir()
    for tool in ("bash", "dirname", "cat", "cksum", "rm", "sed", "uname", "mktemp", "tail", "mkdir"):
        (tmp_path / "bin" / tool).symlink_to(shutil.which(tool))
    options = {"check": False, "env": {"PATH": str(tmp_path / "bin")}}
    missing = call(clone / "src/setup/setup.sh", **options)
    assert missing.returncode == 2 and missing.stderr.count("\n") == 1 and "micromamba" in missing.stderr

    (tmp_path / "bin/conda").write_text(f'#!/bin/sh\nmkdir "$4" "$4/half" && echo "$@" >> {tmp_path}/calls; exit 1')
    (tmp_path / "bin/conda").chmod(0o755)
    assert [call(clone / "src/setup/setup.sh", **options).returncode for _ in range(2)] == [2, 2]
    assert (tmp_path / "calls").read_text().count("--channel conda-forge python=3.12") == 2
    assert call("git", "status", "--porcelain", cwd=clone).stdout == ""
