"""Small git repositories in the shapes of real projects. Their code allocates a known number of objects."""

import functools
import json
import os
import re
import subprocess
from pathlib import Path

from support import RUBY, Lab

SETTINGS = ["user.name=t", "user.email=t@example.com", "protocol.file.allow=always", "maintenance.auto=false"]
GIT = ["git", *(word for setting in SETTINGS for word in ("-c", setting))]
# It allocates one object more than its argument.
WORK = "def work(size) = Array.new(size) { [] }\n"


class Project(Lab):
    def __init__(self, folder, files=None):
        super().__init__(folder)
        folder.mkdir(parents=True, exist_ok=True)
        self.git("init", "-qb", "main")
        if files:
            self.commit(files)

    def git(self, *arguments):
        return subprocess.check_output([*GIT, *map(str, arguments)], cwd=self.folder, text=True).strip()

    def edit(self, files):
        for name, content in files.items():
            (self.folder / name).unlink() if content is None else self.write(name, content)

    def commit(self, files):
        self.edit(files)
        self.git("add", "-A")
        self.git("commit", "-qm", "change")
        return self.git("rev-parse", "HEAD")

    def bundle(self, *arguments, folder="."):
        path = f"{Path(RUBY).parent}{os.pathsep}{os.environ['PATH']}"
        command = [Path(RUBY).with_name("bundle"), *arguments]
        subprocess.run(command, cwd=self.folder / folder, env=os.environ | {"PATH": path}, check=True)

    def state(self):
        """Every file but the result, with its bytes and the time at which it was last written."""
        files = (path for path in self.folder.rglob("*") if path != self.result)
        return {path: (path.lstat().st_mtime_ns, path.is_file() and path.read_bytes()) for path in files}


@functools.cache
def forum_gemfile():
    command = [RUBY, "-rrubylab", "-e", "print Rubylab::Workloads.forum_variant[:bundle]"]
    return Path(subprocess.check_output(command, text=True))


@functools.cache
def quick_boot():
    """Variables that halve the time in which Rails boots."""
    command = [RUBY, "-rrubylab", "-rjson", "-e", "print Rubylab::Lab::QUICK_BOOT.to_json"]
    return json.loads(subprocess.check_output(command))


def passing_on(variables):
    return [f"--env={name}={value}" for name, value in variables.items()]


def forum_gems():
    """The version of each gem in the forum's bundle."""
    return dict(re.findall(r"^    (\S+) \(([\d.]+)", forum_gemfile().with_suffix(".lock").read_text(), re.MULTILINE))


def with_rails(project):
    """The forum's installed bundle, in the place of the project's own `bundle install`."""
    installed = forum_gemfile().parent
    files = {name: (installed / name).read_text() for name in ("Gemfile", "Gemfile.lock")}
    project.commit(files | {".bundle/config": f'---\nBUNDLE_PATH: "{installed / "gems"}"\n'})


def gemspec(name, version='"1.0"', more="", before=""):
    fields = f's.name = "{name}"; s.version = {version}; s.summary = s.author = "x"; {more}'
    return f"{before}\nGem::Specification.new {{ |s| {fields} }}\n"


def script(loading, work):
    return f'require "benchmark/ips"\n{loading}\nBenchmark.ips {{ |x| x.report("work") {{ {work} }} }}\n'


def as_study(loading, work):
    """For a test that is not about scripts, whose reports must first be listed in one more copy of the project."""
    return f'Rubylab.study("t") {{ |s| s.benchmark "work", setup: %q[{loading}], code: %q[{work}], check: false }}\n'


TINY = {
    "tiny.gemspec": gemspec("tiny"),
    "lib/tiny.rb": f"{WORK}SIZE = 1",
    "bench.rb": as_study('require "tiny"', "work(SIZE)"),
}


def sizes(lab, *flags, **options):
    """The size that `work` was given under the baseline, and under each other variant."""
    rows = lab.measure("--metric=allocations", *flags, rounds=1, **options)
    return [round(value) - 1 for value in (rows[0]["baseline_value"], *(row["candidate_value"] for row in rows))]
