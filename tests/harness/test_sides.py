"""What is each side's own, what is common to both, and what a result says of that."""

import json
import shutil
import subprocess
import tempfile
from pathlib import Path

import pytest

from projects import TINY, WORK, Project, gemspec, script, sizes
from support import BOTH_WITHOUT_GEMS, BRIEFLY, RUBY, Lab, codes, needs, notes

BRIEF = ("--against=main", BOTH_WITHOUT_GEMS, "--rounds=1", BRIEFLY, "-o", "result.json", "--overwrite")
READ_SIZE = f'{WORK}SIZE = File.read("#{{__dir__}}/../size.bin").to_i'


@pytest.fixture
def tiny(lab):
    return Project(lab.folder / "tiny", TINY)


def against(project, *flags, file="bench.rb"):
    return sizes(project, "--against=main", BOTH_WITHOUT_GEMS, *flags, file=file)


def refusal(project, *flags, file="bench.rb"):
    done = project.command("run", file, *BRIEF, *flags)
    assert done.returncode in (2, 3), done.stdout + done.stderr
    return " ".join((done.stdout + done.stderr).split())


def fields(project, code):
    return [problem["fields"] for problem in project.records("problem") if problem["code"] == code]


def test_the_benchmarks_helpers_and_fixtures_are_common_and_listed(tiny):
    loading = 'require "tiny"; require_relative "helper"'
    helper = 'MORE = Dir[File.join(__dir__, "fixtures", "*.txt")].sum { File.read(_1).to_i } + {}'
    files = {"benchmark/run.rb": script(loading, "work(SIZE + MORE)"), "benchmark/helper.rb": helper.replace("{}", "0")}
    tiny.commit(files | {"benchmark/fixtures/a.txt": "10", "benchmark/fixtures/gone.txt": "500"})
    tiny.edit({"benchmark/helper.rb": helper.replace("{}", "100"), "lib/tiny.rb": f"{WORK}SIZE = 2"})
    tiny.edit({"benchmark/fixtures/a.txt": "20", "benchmark/fixtures/gone.txt": None, "benchmark/fixtures/b.txt": "3"})
    assert against(tiny, file="benchmark/run.rb") == [124, 125]
    (laid,) = fields(tiny, "laid_over")
    assert sorted(laid["files"]) == [
        f"benchmark/{name}" for name in (*(f"fixtures/{x}.txt" for x in ("a", "b", "gone")), "helper.rb")
    ]
    assert [check["reached"] for check in tiny.records("check")] == [{"lib/tiny.rb": "loaded"}] * 2


def test_a_file_that_could_be_either_needs_a_word_from_the_user(tiny):
    loading = 'require "tiny"; require_relative "importer"'
    tiny.commit({"script/speed.rb": script(loading, "work(ROWS)"), "script/importer.rb": "ROWS = 2"})
    tiny.edit({"script/importer.rb": "ROWS = 7"})
    (row,) = tiny.measure("--against=main", file="script/speed.rb", status=3)
    assert "whose_file" in codes(row) and "--common script/importer.rb" in notes(row)
    assert against(tiny, "--common=script/importer.rb", file="script/speed.rb") == [7, 7]
    assert against(tiny, "--common=!script/importer.rb", file="script/speed.rb") == [2, 7]


def test_a_fixture_that_is_put_together_from_parts_is_common_or_else_asked_about(tiny):
    reading = 'require "tiny"; MORE = File.read(__dir__ + {}).to_i'.format
    tiny.commit({"benchmark/data/more.txt": "10"})
    tiny.edit({"benchmark/data/more.txt": "20", "benchmark/run.rb": script(reading('"/data/more.txt"'), "work(MORE)")})
    assert against(tiny, file="benchmark/run.rb") == [20, 20]
    tiny.edit({"benchmark/run.rb": script(reading('"txt.erom/atad/".reverse'), "work(MORE)")})
    assert "--common benchmark/data/more.txt" in refusal(tiny, file="benchmark/run.rb")


@pytest.mark.parametrize("name", ["spec/fixtures/more.rb", "helper.rb", "benchmark_index.rb"])
def test_a_changed_file_that_looks_like_a_helper_is_not_blamed_on_the_project(tiny, name):
    tiny.commit({name: "MORE = 2", "bench.rb": script(f'require "tiny"; require_relative "{name}"', "work(MORE)")})
    tiny.edit({name: "MORE = 7"})
    assert f"--common {name}" in refusal(tiny)


def test_an_application_whose_folder_is_named_like_a_benchmarks_keeps_its_own_code(lab):
    files = {"config.ru": "", "size.rb": f"{WORK}SIZE = 2", "bench.rb": script('require_relative "size"', "work(SIZE)")}
    project = Project(lab.folder / "mono", {f"services/performance/{name}": text for name, text in files.items()})
    project.edit({"services/performance/size.rb": f"{WORK}SIZE = 7"})
    assert against(project, file="services/performance/bench.rb") == [2, 7]


def test_code_that_the_study_works_out_from_a_changed_file_is_refused(tiny):
    study = (
        'require_relative "lib/tiny"; Rubylab.study("x") {{ _1.benchmark "x", setup: "require %(tiny)", {} }}'.format
    )
    tiny.edit({"lib/tiny.rb": f"{WORK}SIZE = 7", "study.rb": study('code: "work(#{SIZE})"')})
    assert "uses the working copy's lib/tiny.rb" in refusal(tiny, file="study.rb")
    tiny.edit({"study.rb": study('code: "work(SIZE)", check: false')})
    assert against(tiny, file="study.rb") == [1, 7]


def test_snippets_and_a_gems_own_executable_run_against_a_commit(tiny):
    files = {"tiny.gemspec": gemspec("tiny", more='s.bindir = "exe"; s.executables = ["tiny"]')}
    tiny.write("exe/tiny", "#!/usr/bin/env ruby\np 2").chmod(0o755)
    tiny.commit(files)
    tiny.edit({"exe/tiny": "#!/usr/bin/env ruby\np 7", "lib/tiny.rb": f"{WORK}SIZE = 3"})
    tiny.study('s.command "x", "tiny", metric: { name: "size", pattern: /\\d+/, unit: "", better: :lower }')
    assert tiny.measure("--against=main", rounds=1)[0]["ratio"] == pytest.approx(3.5)
    flags = ["--against=main", "--rounds=2", "--metric=allocations", "--format=json"]
    done = tiny.command("time", "-s", "require 'tiny'", "work(SIZE)", *flags)
    assert json.loads(done.stdout)["comparisons"][0]["ratio"] == pytest.approx(2)


def test_new_code_in_a_folder_called_log_is_part_of_the_change(tiny):
    tiny.commit({"lib/tiny.rb": f'{WORK}SIZE = 1 + Dir["#{{__dir__}}/../services/**/*.rb"].size'})
    tiny.edit({"services/log/writer.rb": ""})
    assert against(tiny) == [1, 2]


def test_ignored_data_that_a_script_made_of_the_change_is_not_lent(tiny):
    tiny.commit({"size.txt": "2", "size.bin": "2", ".gitignore": "*.bin", "lib/tiny.rb": READ_SIZE})
    tiny.edit({"size.txt": "7", "size.bin": "7"})
    assert "needs size.bin, which a build left" in refusal(tiny)


def test_a_shell_does_not_write_into_another_repository_in_the_checkout(tiny):
    corpus = Project(tiny.folder / "corpus", {"a.txt": "1"})
    tiny.study('s.command "x", "cp corpus/a.txt corpus/b.txt"')
    tiny.measure("--against=main", rounds=1)
    assert not (corpus.folder / "b.txt").exists()


def test_a_helper_that_the_project_loads_too_is_not_taken_for_the_benchmarks(tiny):
    files = {"lib/tiny.rb": f'{WORK}require_relative "../benchmark/rates"', "benchmark/rates.rb": "SIZE = 2"}
    tiny.commit(files | {"benchmark/run.rb": script('require_relative "rates"; require "tiny"', "work(SIZE)")})
    tiny.edit({"benchmark/rates.rb": "SIZE = 7"})
    assert "could be the benchmark's or the project's" in refusal(tiny, file="benchmark/run.rb")
    assert against(tiny, "--common=!benchmark/rates.rb", file="benchmark/run.rb") == [2, 7]


def test_an_untracked_file_is_part_of_the_change_and_an_ignored_one_is_lent_and_listed(tiny):
    summing = f'{WORK}SIZE = Dir["#{{__dir__}}/../rules/*"].sum {{ File.read(_1).to_i }}'
    tiny.commit({"lib/tiny.rb": summing, "rules/a.yml": "1", ".gitignore": "local.yml"})
    tiny.edit({"rules/local.yml": "10", "rules/new.yml": "100"})
    assert against(tiny) == [11, 111]
    assert [each["files"] for each in fields(tiny, "laid_over")] == [["rules/local.yml"]]


def test_the_first_line_names_a_change_that_was_not_reached(tiny):
    tiny.edit({"lib/tiny/unused.rb": "", "README.md": ""})
    done = tiny.command("run", "bench.rb", *BRIEF)
    first = "None of the changed code was reached by work. What changed: README.md, lib/tiny/unused.rb."
    assert done.returncode == 0 and done.stdout.splitlines()[0] == first
    assert fields(tiny, "change_not_reached")[0]["count"] == 2
    tiny.command("report", "result.json", "-o", "../report.md")
    assert first in (tiny.folder.parent / "report.md").read_text()


def test_a_file_that_only_a_shell_reads_is_the_sides_own_and_counts_as_reached(tiny):
    tiny.commit({"bin/size": f"cat {tiny.folder}/size.txt", "size.txt": "2"})
    tiny.edit({"size.txt": "7"})
    tiny.study('s.command "x", "sh bin/size", metric: { name: "size", pattern: /\\d+/, unit: "", better: :lower }')
    (row,) = tiny.measure("--against=main", rounds=1)
    assert (row["baseline_value"], row["candidate_value"]) == (2, 7) and "change_not_reached" not in codes(row)


def test_another_checkout_of_the_gem_runs_its_own_files_for_a_script_in_this_one(lab, tiny):
    tiny.commit(
        {"app/size.rb": "MORE = 2", "bench.rb": script('require "tiny"; require_relative "app/size"', "work(MORE)")}
    )
    tiny.git("worktree", "add", "-q", "../other")
    lab.write("other/app/size.rb", "MORE = 7")
    assert sizes(tiny, "--variant=here:path=.", "--variant=there:path=../other", file="bench.rb") == [2, 7]


def test_a_value_that_names_the_sides_own_folders_is_the_same_on_both(tiny):
    tiny.study("""s.benchmark "x", setup: "require 'tiny'", code: "[Dir.pwd, ENV['TMPDIR']]"
      s.command "y", "pwd" """)
    assert not any("different_value" in codes(row) for row in tiny.measure("--against=main", rounds=1))


def test_relative_paths_still_start_at_the_users_working_folder(lab, tiny):
    tiny.commit({"bench.rb": script('require "tiny"', 'work(SIZE + File.read("../more.txt").to_i)')})
    tiny.edit({"lib/tiny.rb": f"{WORK}SIZE = 2", "../more.txt": "10", "../inputs/a.txt": "20"})
    before, after = against(tiny)
    assert after == before + 1 > 11
    lab.study("""s.benchmark "x", code: "work(SIZE + more)", check: false,
      setup: "require './tiny/lib/tiny'; more = Dir['inputs/*'].sum { File.read(_1).to_i }" """)
    assert sizes(lab, "--against=main", "--repo=tiny") == [21, 22]


def test_a_study_above_the_project_does_not_take_its_files_for_helpers(lab, tiny):
    tiny.commit({"size.rb": f"{WORK}SIZE = 2"})
    tiny.edit({"size.rb": f"{WORK}SIZE = 7"})
    lab.study("""s.benchmark "x", setup: "require './tiny/size'", code: "work(SIZE)", check: false""")
    assert sizes(lab, "--against=main", "--repo=tiny") == [2, 7]


def test_an_object_for_a_block_is_made_by_each_sides_own_code(tiny):
    basket = f"{WORK}class Basket; def initialize = @size = {{}}; def total = work(@size) && 1; end"
    study = 'require "rubylab"; require_relative "lib/tiny"; basket = Basket.new\n'
    study += 'study = Rubylab.study("x"{}) {{ |s| {}s.benchmark("x") {{ basket.total }} }}\nstudy.run'
    tiny.commit({"lib/tiny.rb": basket.replace("{}", "2"), "study.rb": study.format("", "")})
    tiny.edit({"lib/tiny.rb": basket.replace("{}", "7")})
    assert against(tiny, file="study.rb") == [2, 7]
    # A notebook, like a file that runs itself, cannot be run again on each side.
    tiny.write("itself.rb", study.format("", 's.variant "a", git: "."; s.variant "b", path: "."; '))
    done = subprocess.run([RUBY, "itself.rb"], cwd=tiny.folder, text=True, capture_output=True, check=False)
    assert done.returncode and "an object of Basket, from lib/tiny.rb, of which each side has its own" in done.stderr


def test_a_branch_is_compared_from_where_the_working_copy_left_it_and_a_tag_stays_exact(tiny):
    tiny.git("branch", "mine")
    tiny.commit({"lib/tiny.rb": f"{WORK}SIZE = 40"})
    tiny.git("tag", "v2")
    tiny.git("checkout", "-q", "mine")
    tiny.commit({"lib/tiny.rb": f"{WORK}SIZE = 2"})
    assert against(tiny) == [1, 2]
    assert [(each["branch"], each["commits"]) for each in fields(tiny, "branch_moved_on")] == [("main", 1)]
    assert (
        sizes(tiny, "--against=v2", file="bench.rb") == sizes(tiny, "--against=main..mine", file="bench.rb") == [40, 2]
    )
    tiny.git("checkout", "-q", "--orphan", "alone")
    tiny.commit({})
    assert "share no history" in refusal(tiny)


@pytest.mark.parametrize(
    ("name", "rule"),
    [
        ("Makefile", "%.bin: %.txt\n\tcp $< $@\n"),
        ("Rakefile", 'file("size.bin" => "size.txt") { cp "size.txt", "size.bin" }'),
    ],
)
def test_each_side_makes_its_own_ignored_data_even_where_the_users_is_stale(tiny, name, rule):
    tiny.commit({name: rule, "size.txt": "2", "size.bin": "40", ".gitignore": "*.bin", "lib/tiny.rb": READ_SIZE})
    tiny.edit({"size.txt": "7"})
    assert against(tiny) == [2, 7]
    assert [check["reached"] for check in tiny.records("check")] == [{"size.txt": "built in"}] * 2


def test_a_binary_without_a_rule_is_refused_although_the_code_would_do_without_it(tiny):
    optional = 'SIZE = system("#{__dir__}/../tool") ? 2 : 1'
    tiny.commit({".gitignore": "tool", "lib/tiny.rb": f'{WORK}File.binread("tool", 4) rescue nil\n{optional}'})
    shutil.copy(shutil.which("true"), tiny.folder / "tool")
    assert "needs tool, which a build left in the working copy" in refusal(tiny)
    assert against(tiny, "--common=tool") == [2, 2]


@needs("git-lfs")
def test_lfs_files_are_on_both_sides_or_refused_and_the_users_repository_is_not_written(lab, tiny):
    tiny.git("lfs", "install", "--local", "--skip-repo")
    tiny.commit({".gitattributes": "*.bin filter=lfs -text", "size.bin": "20", "lib/tiny.rb": READ_SIZE})
    tiny.git("checkout", "-qb", "mine")
    tiny.commit({"size.bin": "70"})
    # As actions/checkout leaves it: with pointers, and with a filter that would fetch the rest.
    clone = Project(lab.folder / "clone")
    clone.git("remote", "add", "origin", f"file://{tiny.folder}")
    clone.git("-c", "core.hooksPath=none", "fetch", "-q", "--update-head-ok", "origin", "main:main", "mine:mine")
    clone.git(
        "-c",
        "filter.lfs.process=",
        "-c",
        "filter.lfs.smudge=",
        "-c",
        "filter.lfs.required=false",
        "checkout",
        "-qf",
        "mine",
    )
    clone.git("lfs", "install", "--local", "--skip-repo")
    clone.study("s.benchmark 'x', setup: 'require %(tiny)', code: 'work(SIZE)', check: false")
    before = clone.state()
    (row,) = clone.measure("--against=main", status=3)
    assert "lfs_pointer" in codes(row) and "size.bin" in notes(row) and clone.state() == before
    clone.git("lfs", "fetch", "origin", "main", "mine")
    before = clone.state()
    assert against(clone) == [20, 70] and clone.state() == before


def test_what_the_working_copy_was_checked_out_without_is_on_both_sides(lab, tiny):
    Project(lab.folder / "inner", {"a.txt": "10"})
    tiny.git("submodule", "-q", "add", "../inner", "data/inner")
    summing = f'{WORK}SIZE = Dir["#{{__dir__}}/../data/**/*.txt"].sum {{ File.read(_1).to_i }}'
    tiny.commit({"lib/tiny.rb": summing, "data/sparse/b.txt": "100"})
    tiny.git("submodule", "-q", "deinit", "--all")
    tiny.git("sparse-checkout", "set", "lib")
    tiny.edit({"lib/tiny.rb": f"{summing} + 1"})
    assert against(tiny) == [110, 111]


@pytest.mark.parametrize("tracked", [True, False])
def test_no_link_is_written_through(lab, tiny, tracked):
    kept = Project(lab.folder / "kept", {"storage/orders": "3", "pids/puma.pid": "1", "one": "4"})
    (kept.folder / "storage/further").symlink_to(kept.folder / "one")
    (tiny.folder / "tmp").mkdir()
    links = {"storage": "../kept/storage", "tmp/pids": kept.folder / "pids", "new": kept.folder / "new"}
    for name, target in links.items():
        (tiny.folder / name).symlink_to(target)
    tiny.commit({".gitignore": "" if tracked else "\n".join(links)})
    tiny.study("""s.command "x", "cat storage/orders storage/further > new && echo > storage/further; rm -f tmp/pids/*"
      s.benchmark "y", setup: "require 'tiny'", code: "File.write('storage/orders', File.read('storage/orders'))" """)
    before = kept.state()
    assert all(row["verdict"] != "invalid" for row in tiny.measure("--against=main", rounds=1))
    assert kept.state() == before
    tiny.measure("--against=main", "--share=new", rounds=1)
    assert (kept.folder / "new").exists()


def test_a_write_to_the_checkout_by_a_path_that_we_cannot_see_is_stopped(tiny):
    path = f'"{str(tiny.folder)[::-1]}".reverse + "/lib/tiny.rb"'
    tiny.study(f"""s.benchmark "x", code: "[]", setup: <<~'END'\nrequire "tiny"; File.delete({path}) rescue nil\nEND""")
    (row,) = tiny.measure("--against=main", status=3)
    assert "write_refused" in codes(row) and (tiny.folder / "lib/tiny.rb").exists()
    tiny.write("study.rb", 'require "rubylab"; File.write("lib/tiny.rb", "")')
    assert "stopped from writing to lib/tiny.rb as it loaded" in refusal(tiny, file="study.rb")
    assert (tiny.folder / "lib/tiny.rb").read_text()


def test_a_rack_refusal_gets_no_verdict_unless_it_is_expected(lab):
    lab.study("""s.benchmark "x", setup: "app = ->(env) { [404, {}, []] }", code: { a: "app.({})", b: "app[{}]" }""")
    assert "request_not_served" in codes(lab.measure(status=3)[0])
    assert lab.measure("--expect-status=404", rounds=1)[0]["verdict"] != "invalid"


@pytest.fixture
def lab_in_memory(lab):
    """People keep a benchmark's files there to leave the disk out of it."""
    with tempfile.TemporaryDirectory(dir="/dev/shm") as folder:
        yield Lab(Path(folder), lab.options)


@pytest.mark.parametrize("place", ["lab", "lab_in_memory"])
def test_code_that_writes_a_file_gets_one_round_at_a_time(place, request):
    lab = request.getfixturevalue(place)
    lab.study("""s.benchmark "writes", setup: "File.write('out', '')", code: { a: "[1].sum", b: "[1].first" }""")
    assert lab.command("run", "study.rb", "-o", "result.json", "--budget=1").returncode == 0
    assert lab.records("plan")[0]["lanes"] == 1


@pytest.mark.parametrize("place", ["lab", "lab_in_memory"])
def test_resuming_refuses_once_a_loaded_file_has_changed(place, request):
    lab = request.getfixturevalue(place)
    lab.write("impl.rb", "def work = 1")
    lab.study("""s.benchmark "x", setup: "load 'impl.rb'", code: { a: "work", b: "work.itself" }""")
    lab.measure(rounds=1)
    assert "impl" not in json.dumps(lab.records("check"))
    assert lab.command("run", "study.rb", "-o", "result.json", "--resume").returncode == 0
    lab.write("impl.rb", "def work = 2 - 1")
    done = lab.command("run", "study.rb", "-o", "result.json", "--resume")
    assert done.returncode == 2 and "the study has changed (impl.rb)" in done.stderr


def test_a_history_notices_a_changed_helper_but_not_a_working_copy_that_has_moved_on(lab, tiny):
    loading = 'require "tiny"; require_relative "bench_helper"'
    tiny.commit({"bench.rb": script(loading, "work(SIZE + MORE)"), "bench_helper.rb": "MORE = 1"})
    command = ["history", "bench.rb", "HEAD^..HEAD", "--metric=allocations", "--rounds=2", BRIEFLY, BOTH_WITHOUT_GEMS]
    env = {"RUBYLAB_CACHE": str(lab.folder / "cache")}
    assert tiny.command(*command, "-o", "../kept.json").returncode == tiny.command(*command, env=env).returncode == 0
    tiny.edit({"lib/tiny.rb": "uncommitted ("})
    assert "Going on from" in tiny.command(*command, "-o", "../kept.json").stderr
    tiny.edit({"bench_helper.rb": "MORE = 50"})
    done = tiny.command(*command, "-o", "../kept.json")
    assert done.returncode == 2 and "bench_helper.rb has changed" in done.stderr
    done = tiny.command(*command, env=env)
    assert done.returncode == 0 and "Starting afresh, since bench_helper.rb has changed" in done.stderr


def test_a_history_watches_a_payload_without_naming_its_folder(lab, tiny):
    tiny.commit({"bench.rb": script('require "tiny"; Rubylab::Payloads.text("a.json")', "work(SIZE)")})
    env = {"RUBYLAB_PAYLOADS": str(lab.write("private/a.json", "[1]").parent)}
    command = ["history", "bench.rb", "HEAD^..HEAD", "--rounds=2", BRIEFLY, BOTH_WITHOUT_GEMS, "-o", "../kept.json"]
    assert tiny.command(*command, env=env).returncode == 0
    assert "private" not in (lab.folder / "kept.json").read_text()
    assert "Going on from" in tiny.command(*command, env=env).stderr
    lab.write("private/a.json", "[2]")
    assert "a.json has changed" in tiny.command(*command, env=env).stderr


@pytest.mark.parametrize("command", [("run", "bench.rb", "--against=main"), ("bisect", "bench.rb", "HEAD^..HEAD")])
def test_a_repository_of_another_user_is_named_as_that(tiny, command):
    # Only root could give the folder away, so git has this variable for its own tests.
    done = tiny.command(*command, env={"GIT_TEST_ASSUME_DIFFERENT_OWNER": "1"})
    assert done.returncode == 2 and "another user owns it" in done.stderr and "safe.directory" in done.stderr
