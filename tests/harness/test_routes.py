"""However a benchmark comes to the changed file, a slowdown there is found or refused, and nothing is written."""

import json
import os
import random

import pytest

from projects import WORK, Project, gemspec, script
from support import BOTH_WITHOUT_GEMS, BRIEFLY

# Set more to search further.
CASES = int(os.environ.get("RUBYLAB_ROUTE_CASES", "24"))
KINDS = {
    "gem": {"shop.gemspec": gemspec("shop")},
    "engine": {"shop.gemspec": gemspec("shop"), "app/models/order.rb": "", "config/routes.rb": ""},
    "application": {"config.ru": "", "config/application.rb": ""},
}
# The benchmark may load these itself. Each holds one number.
CODE = ["lib/shop/size.rb", "app/models/size.rb", "exe/size", "lib/tasks/size.rake", "config/initializers/perf.rb"]
DATA = ["data/size.txt", "app/views/size.erb", ".size"]
# Only the project uses these, although they lie where benchmarks do.
LOOKALIKES = ["performance.rb", "perf/tuning.rb", "benchmark/rates.rb", "benchmarks/limit.txt"]
# Ruby that gives the path of the file.
PATHS = {
    "relative": '"./{name}"',
    "beside the benchmark": 'File.expand_path("{up}{name}", __dir__)',
    "absolute": '"{folder}/{name}"',
    "working folder": 'File.join(Dir.pwd, "{name}")',
    "a link from outside": '"{folder}-door/{name}"',
    "put together": '"{backwards}".reverse + "/{name}"',
}
DEVIOUS = ("a link from outside", "put together")
CODE_READERS = [
    "load {}",
    "eval File.read({})",
    "$size = IO.popen(['ruby', '-e', 'load ARGV[0]; p $size', {}]).read.to_i",
]
DATA_READERS = ["$size = File.read({}).to_i", "$size = File.open({}, &:gets).to_i", "$size = IO.readlines({})[0].to_i"]
FORMS = ["script", "text", "block", "command"]


def benchmark(form, loading):
    if form == "script":
        return script(loading, "work($size)")
    if form == "block":
        return f'{loading}\nsize = $size\nRubylab.study("x") {{ |s| s.benchmark("x") {{ work(size) && 1 }} }}'
    if form == "text":
        return (
            f"Rubylab.study('x') do |s|\ns.benchmark 'x', code: 'work($size) && 1', setup: <<'END'\n{loading}\nEND\nend"
        )
    count = "before = GC.stat(:total_allocated_objects); work($size); p GC.stat(:total_allocated_objects) - before"
    metric = '{ name: "allocations", pattern: /\\d+/, unit: "objects", better: :lower }'
    program = loading.replace("__dir__", "File.expand_path(ARGV[0])")
    command = f"['ruby', '-Ilib', '-e', <<'END', __dir__], metric: {metric}\n{program}\n{count}\nEND"
    return f"Rubylab.study('x') do |s|\ns.command 'x', {command}\nend"


@pytest.mark.parametrize("seed", range(CASES))
def test_a_slowdown_is_found_or_refused_and_the_checkout_keeps_its_bytes(tmp_path, seed):
    choose = random.Random(seed).choice
    name, file = choose(CODE + DATA + LOOKALIKES), choose(["bench.rb", "benchmark/run.rb"])
    folder = tmp_path / choose(["shop", "café shop"])
    is_code = name in CODE or name.endswith(".rb")
    content = "$size = {}".format if is_code else str
    reader, path, form = choose(CODE_READERS if is_code else DATA_READERS), choose(list(PATHS)), choose(FORMS)
    by_project = name in LOOKALIKES or choose([True, False])
    up = "../" if by_project or "/" in file else ""
    reading = reader.format(PATHS[path].format(name=name, up=up, folder=folder, backwards=str(folder)[::-1]))
    # A block's file also runs in the user's own folder, where it may not write.
    writing = "" if form == "block" else 'File.write("log/boot.log", "."); File.write("storage/orders", "")'
    library = f"{WORK}{writing}\n{reading if by_project else ''}"
    loading = f'require "./lib/shop"\n{"" if by_project else reading}'
    files = {"lib/shop.rb": library, name: content(20), file: benchmark(form, loading), ".gitignore": "log\nstorage\n"}
    project = Project(folder, KINDS[choose(list(KINDS))] | files | {"log/boot.log": "", "../kept/orders": "3 orders"})
    (folder / "storage").symlink_to(tmp_path / "kept")
    folder.with_name(f"{folder.name}-door").symlink_to(folder)
    project.git("checkout", "-qb", "mine")
    choose([project.commit, project.edit])({name: content(200)})

    before = project.state()
    flags = ["--against=main", "--metric=allocations", "--fail-on=regressed", "--rounds=2", BRIEFLY]
    flags += choose([[], [BOTH_WITHOUT_GEMS], [BOTH_WITHOUT_GEMS]])
    done = project.command("run", file, *flags, "--format=json", "-o", tmp_path / "result.json")
    assert project.state() == before and (tmp_path / "kept/orders").read_text() == "3 orders"
    if path in DEVIOUS:
        assert done.returncode in (2, 3) and "from your checkout" in done.stdout + done.stderr
    else:
        assert done.returncode == 1, done.stdout + done.stderr
        (row,) = json.loads(done.stdout)["comparisons"]
        assert row["verdict"] == "regressed" and row["ratio"] > 5
