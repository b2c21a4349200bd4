"""A gem's variant runs what `bundle exec ruby` would run in that checkout."""

import json
import os
import shutil
import subprocess
from pathlib import Path

import pytest

from projects import TINY, WORK, Project, gemspec, script, sizes
from support import BRIEFLY, FIXTURES, ROOT, RUBY, codes, notes

AGAINST = {"file": "bench.rb"}
C_SOURCE = """#include <ruby.h>
  #include "../../shared/cost.h"
  void Init_native(void) { rb_define_global_const("SIZE", INT2FIX(COST)); }"""


@pytest.fixture
def tiny(lab):
    return Project(lab.folder / "tiny", TINY)


@pytest.fixture
def cache(lab):
    return {"RUBYLAB_CACHE": str(lab.folder / "cache")}


def against(project, ref="main", **options):
    return sizes(project, f"--against={ref}", **AGAINST | options)


def test_a_checkout_is_its_whole_tree_whatever_the_gemspec_or_gitattributes_list(tiny):
    files = {"tiny.gemspec": gemspec("tiny", more='s.files = ["lib/tiny.rb"]'), ".gitattributes": "data export-ignore"}
    files |= {"lib/tiny.rb": f'{WORK}require "tiny/size"', "data/size": "2"}
    tiny.commit(files | {"lib/tiny/size.rb": 'SIZE = File.read("#{__dir__}/../../data/size").to_i'})
    tiny.edit({"data/size": "5"})
    before = tiny.state()
    assert against(tiny) == [2, 5]
    assert tiny.state() == before


def test_a_file_that_the_checkout_lacks_is_never_taken_from_another_copy(lab):
    files = {"json.gemspec": gemspec("json"), "lib/json.rb": 'require "json/version"', "lib/json/version.rb": ""}
    project = Project(lab.folder / "json", files | {"bench.rb": script('require "json"', "[]")})
    project.edit({"lib/json/version.rb": None})
    (row,) = project.measure("--against=main", status=3, **AGAINST)
    assert "file_of_another_copy" in codes(row) and "json/version.rb" in notes(row)


def test_a_dependencys_constraint_holds_where_the_lab_has_a_newer_version(tiny):
    loading = 'require "rainbow/version"; require "rainbow"; SIZE = Rainbow::VERSION.delete(".").to_i'
    files = {"lib/tiny.rb": WORK + loading, "tiny.gemspec": gemspec("tiny", more='s.add_dependency "rainbow", "3.0.0"')}
    tiny.commit(files)
    tiny.edit({"tiny.gemspec": gemspec("tiny", more='s.add_dependency "rainbow", "> 2.0", "< 2.2"')})
    assert against(tiny) == [300, 210]
    assert [check["gems"]["rainbow"]["version"] for check in tiny.records("check")] == ["3.0.0", "2.1.0"]


def test_the_checkouts_own_lock_and_gemfile_choose_among_allowed_versions(tiny):
    loading = 'require "rainbow/version"; SIZE = Rainbow::VERSION.delete(".").to_i'
    gemfile = 'source Gem.sources.first.uri.to_s\ngemspec\ngem "no-such-tool"\n'
    lock = "GEM\n  specs:\n    rainbow (3.0.0)\n\nDEPENDENCIES\n  rainbow\n"
    files = {"lib/tiny.rb": WORK + loading, "tiny.gemspec": gemspec("tiny", more='s.add_dependency "rainbow"')}
    tiny.commit(files | {"Gemfile": gemfile, "Gemfile.lock": lock})
    tiny.edit({"Gemfile.lock": None, "Gemfile": f'{gemfile}gem "rainbow", "2.1.0"'})
    assert against(tiny) == [300, 210]


def test_an_installed_bundle_gives_a_script_its_development_gems(lab, tiny):
    lab.write("peer/peer.gemspec", gemspec("peer"))
    lab.write("peer/lib/peer.rb", "MORE = 10")
    files = {"Gemfile": 'gemspec\ngem "peer", path: "../peer"', ".gitignore": "Gemfile.lock"}
    tiny.commit(files | {"bench.rb": script('require "tiny"; require "peer"', "work(SIZE + MORE)")})
    tiny.bundle("install", "--local")
    tiny.edit({"lib/tiny.rb": f"{WORK}SIZE = 2"})
    assert against(tiny) == [11, 12]


def test_the_users_gem_home_comes_before_the_labs_gems_which_get_no_verdict_unasked(lab):
    lab.write("home/specifications/rainbow-1.0.gemspec", gemspec("rainbow"))
    lab.write("home/gems/rainbow-1.0/lib/rainbow.rb", "")
    lab.study("""s.variant "a"; s.variant "b", flags: "--yjit"
      s.benchmark "x", setup: "require 'rainbow'; require 'json'", code: "[]"
      s.command "y", "ruby -rrainbow -rjson -e 1" """)
    home = {"GEM_HOME": str(lab.folder / "home"), "GEM_PATH": str(lab.folder / "home")}
    assert not any("lab_gem" in codes(row) for row in lab.measure(env=home, rounds=1))
    default_json = next(Path(RUBY).parents[1].glob("lib/ruby/gems/*/specifications/default/json-*")).stem[5:]
    for check in lab.records("check"):
        assert (check["gems"]["rainbow"]["version"], check["gems"]["json"]["version"]) == ("1.0", default_json)
    assert all("lab_gem" in codes(row) and "rainbow 3.1.1" in notes(row) for row in lab.measure(rounds=1, status=3))


def monorepo(lab, top):
    """Rails has a gem at the top that only depends on the others. Sinatra's has code, and its siblings below it."""
    version = 'File.read(File.expand_path("../VERSION", __dir__)).strip'
    files = {
        "VERSION": "8.0.0.alpha\n",
        "support/support.gemspec": gemspec("support", version),
        "support/lib/support.rb": f'{WORK}SIZE = 1; File.read("#{{__dir__}}/../../VERSION")',
        "record/record.gemspec": gemspec("record", version, f's.add_dependency "support", {version}'),
        "record/lib/record.rb": 'require "support"',
        "record/bench.rb": script('require_relative "lib/record"', "work(SIZE)"),
        "bench.rb": script('$: << "#{__dir__}/support/lib"; require "record"', "work(SIZE)"),
    }
    if top:
        files["all.gemspec"] = gemspec("all", '"8.0.0.alpha"', 's.add_dependency "record", "8.0.0.alpha"')
    project = Project(lab.folder / "mono", files)
    project.edit({"support/lib/support.rb": f"{WORK}SIZE = 7"})
    return project


@pytest.mark.parametrize(("top", "file"), [(True, "bench.rb"), (True, "record/bench.rb"), (False, "bench.rb")])
def test_a_monorepos_siblings_come_from_the_checkout(lab, top, file):
    assert against(monorepo(lab, top), file=file) == [1, 7]


def test_a_monorepo_outside_git_still_has_its_siblings_and_its_version_file(lab):
    shutil.rmtree(monorepo(lab, top=True).folder / ".git")
    lab.study(""" %w[a b].each { s.variant _1, path: "mono/record" }
      s.benchmark "x", setup: "require 'record'; gem 'support'", code: "work(SIZE)" """)
    assert sizes(lab) == [7, 7]


def test_a_gem_below_the_top_gets_its_own_dependencies(lab):
    project = monorepo(lab, top=True)
    files = {"extra/extra.gemspec": gemspec("extra", more='s.add_dependency "rainbow", "3.0.0"')}
    files["extra/lib/extra.rb"] = WORK + 'require "rainbow/version"; SIZE = Rainbow::VERSION.delete(".").to_i'
    project.commit(files | {"bench.rb": script('require "extra"', "work(SIZE)")})
    assert against(project) == [300, 300]


def test_a_sibling_whose_constraint_is_broken_is_invalid(lab):
    project = monorepo(lab, top=False)
    files = {"extra/extra.gemspec": gemspec("extra", more='s.add_dependency "rainbow", "3.0.0"')}
    project.commit(files | {"extra/lib/extra.rb": 'require "rainbow"'})
    lab.study(""" %w[a b].each { s.variant _1, path: "mono/record" }
      s.benchmark "x", setup: "require 'extra'", code: "[]" """)
    assert "wrong_dependency" in codes(lab.measure(status=3)[0])


def test_submodules_are_at_the_commit_that_each_side_names_also_in_a_remote(lab, tiny, cache):
    inner = Project(lab.folder / "inner", {"size.rb": "SIZE = 2"})
    tiny.git("submodule", "-q", "add", "../inner", "vendor/inner")
    tiny.commit({"lib/tiny.rb": f'{WORK}require_relative "../vendor/inner/size"'})
    inner.commit({"size.rb": "SIZE = 3"})
    tiny.git("submodule", "-q", "update", "--remote")
    remote = f"--variant=remote:git=file://{tiny.folder},ref=main"
    assert sizes(tiny, "--variant=old:git=.,ref=main", remote, "--variant=new:path=.", env=cache, **AGAINST) == [
        2,
        2,
        3,
    ]


def test_a_remote_is_cloned_once_and_its_branch_is_followed(lab, tiny, cache):
    first = tiny.git("rev-parse", "HEAD")
    lab.study(
        f"""s.variant "first", ref: "{first}"; s.variant "tip", ref: "main"
      s.benchmark "x", setup: "require 'tiny'", code: "work(SIZE)", check: false""",
        f'git: "file://{tiny.folder}"',
    )
    assert lab.command("run", "study.rb", "--rounds=1", BRIEFLY, env=cache).stderr.count("Cloning") == 1
    tiny.commit({"lib/tiny.rb": f"{WORK}SIZE = 4"})
    assert sizes(lab, env=cache) == [1, 4]
    assert len(list((lab.folder / "cache/repositories").glob("*/HEAD"))) == 1
    assert not list((lab.folder / "cache/copies").iterdir())


def test_an_ignored_generated_source_is_made_by_each_commits_rakefile_or_else_refused(tiny):
    files = {".gitignore": "lib/table.rb", "lib/tiny.rb": f'{WORK}require "table"', "table.txt": "2"}
    tiny.commit(files | {"lib/table.rb": "SIZE = 6"})
    tiny.study('s.benchmark "x", setup: "require %(tiny)", code: "work(SIZE)"')
    (row,) = tiny.measure("--against=main", status=3)
    assert "borrowed_sources" in codes(row) and "lib/table.rb" in notes(row)

    tiny.commit(
        {"Rakefile": 'file("lib/table.rb") { |task| File.write(task.name, "SIZE = #{File.read("table.txt")}") }'}
    )
    tiny.edit({"table.txt": "6"})
    assert against(tiny) == [2, 6]
    assert "borrowed_sources" not in codes({"notes": tiny.records("problem")})


@pytest.mark.parametrize(
    ("gemfile", "text"),
    [
        ("tiny/Gemfile", "gemspec"),
        ("app/Gemfile", 'gem "tiny", "~> 1.0", path: "../tiny"'),
        ("app/Gemfile", 'path("../tiny") { gem "tiny" }'),
        ("app/Gemfile", ""),
    ],
)
def test_a_bundle_takes_the_variants_gem_although_its_gemspec_requires_its_version_file(lab, tiny, gemfile, text):
    spec = gemspec("tiny", "TINY", before='require_relative "lib/tiny/version"')
    files = {"tiny.gemspec": spec, "lib/tiny.rb": f'{WORK}require "tiny/version"; SIZE = TINY.to_i'}
    tiny.commit(files | {"lib/tiny/version.rb": 'TINY = "3.0"'})
    tiny.edit({"lib/tiny/version.rb": 'TINY = "1.5"'})
    lab.write(gemfile, text)
    lab.study(
        """s.variant "main", git: "tiny", ref: "main"; s.variant "mine", path: "tiny"
      s.benchmark "x", setup: "require 'tiny'; Bundler", code: "work(SIZE)", check: false""",
        f'bundle: "{gemfile}"',
    )
    assert sizes(lab) == [3, 1]
    assert not (lab.folder / f"{gemfile}.lock").exists()


def test_only_a_change_to_what_the_compiler_reads_compiles_again(tiny, cache):
    files = {"tiny.gemspec": gemspec("tiny", more="s.extensions = `git ls-files`.split.grep(/extconf/)")}
    files |= {
        "ext/native/extconf.rb": 'require "mkmf"; create_makefile("tiny/native")',
        "ext/native/native.c": C_SOURCE,
    }
    tiny.commit(files | {"shared/cost.h": "#define COST 2", "lib/tiny.rb": f'{WORK}require_relative "tiny/native"'})

    def builds():
        flags = ["--against=main", "--rounds=1", BRIEFLY, "-o", "result.json", "--overwrite"]
        return tiny.command("run", "bench.rb", *flags, env=cache).stderr.count("Building")

    tiny.edit({"lib/tiny/version.rb": "", "README.md": "", "lib/tiny.rb": f'{WORK}require "tiny/native"'})
    assert builds() == 1
    tiny.edit({"shared/cost.h": "#define COST 9"})
    assert builds() == 1
    assert against(tiny, env=cache) == [2, 9]


def test_an_extension_whose_build_reads_ruby_code_gets_that_commits(tiny, cache):
    extconf = 'require "mkmf"; require_relative "../../lib/cost"; $defs << "-DCOST=#{COST}"; create_makefile("native")'
    files = {"tiny.gemspec": gemspec("tiny", more='s.extensions = ["ext/native/extconf.rb"]'), "shared/cost.h": ""}
    files |= {"ext/native/extconf.rb": extconf, "ext/native/native.c": C_SOURCE, "lib/cost.rb": "COST = 2"}
    tiny.commit(files | {"lib/tiny.rb": f'{WORK}require "native"'})
    tiny.edit({"lib/cost.rb": "COST = 5"})
    assert against(tiny, env=cache) == [2, 5]


def test_a_builds_key_covers_the_dotfiles_and_the_variables_that_it_asks_for(tiny, cache):
    asking = 'cost = (File.read("../../.cost").to_i rescue 0) + ENV["MORE"].to_i + ENV["ERUS".reverse].to_i'
    extconf = f'require "mkmf"; {asking}; $defs << "-DCOST=#{{cost}}"; create_makefile("native")'
    files = {"tiny.gemspec": gemspec("tiny", more='s.extensions = ["ext/native/extconf.rb"]'), "shared/cost.h": ""}
    files |= {"ext/native/extconf.rb": extconf, "ext/native/native.c": C_SOURCE, ".cost": "2"}
    tiny.commit(files | {"lib/tiny.rb": f'{WORK}require "native"'})
    tiny.edit({".cost": "5"})
    # A variable that the key cannot know of does not reach the build.
    assert against(tiny, env=cache | {"MORE": "10", "SURE": "100"}) == [12, 15]
    assert against(tiny, env=cache) == [2, 5]
    assert [check["reached"] for check in tiny.records("check")] == [{".cost": "built in"}] * 2


def test_a_gem_that_came_with_ruby_stands_in_for_a_locked_one_unless_the_locks_differ(tiny):
    lock = "GEM\n  specs:\n    base64 ({})\n\nDEPENDENCIES\n  base64\n".format
    files = {"tiny.gemspec": gemspec("tiny", more='s.add_dependency "base64"'), "Gemfile.lock": lock("0.1.1")}
    gemfile = 'source Gem.sources.first.uri.to_s\ngemspec\ngem "no-such-tool"\n'
    tiny.commit(files | {"Gemfile": gemfile, "lib/tiny.rb": f'{WORK}require "base64"; SIZE = 1'})
    shipped = next(Path(RUBY).parents[1].glob("lib/ruby/gems/*/specifications/base64-*")).stem[7:]
    for locked, versions in [("0.1.1", [shipped, shipped]), ("0.2.0", ["0.1.1", "0.2.0"])]:
        tiny.edit({"Gemfile.lock": lock(locked)})
        against(tiny)
        assert [check["gems"]["base64"]["version"] for check in tiny.records("check")] == versions


def test_a_precompiled_gem_that_was_made_for_older_rubies_is_built_from_source(lab):
    lab.study(""" %w[a b].each { s.variant _1, gems: { "ffi" => "1.17.0" } }
      s.benchmark "x", setup: "require 'ffi'", code: "[]" """)
    lab.measure(rounds=1)
    assert "ffi_c" in lab.records("check")[0]["gems"]["ffi"]["extensions"]


def test_an_install_is_shown_also_by_commands_that_are_otherwise_silent(lab, cache):
    done = lab.command("time", "require 'rainbow'", "--against=rainbow@3.0.0..3.1.0", "--rounds=2", env=cache)
    assert "Installing rainbow 3.0.0" in done.stderr and "round 1" not in done.stderr
    inline = 'require "bundler/inline"; gemfile { source Gem.sources.first.uri.to_s; gem "rainbow", "3.0.0" }'
    lab.write("inline.rb", script(inline, "[]"))
    done = lab.command("run", "inline.rb", "--rounds=1", BRIEFLY, env=cache)
    assert done.stderr.startswith("Installing the gems of inline.rb")


def test_build_options_reach_a_gem_that_ships_precompiled(lab):
    lab.study("""ffi = { "ffi" => "1.17.4" }
      s.variant "shipped", gems: ffi; s.variant "built", gems: ffi, build: ["--with-cflags=-O0"]
      s.benchmark "x", setup: "require 'ffi'", code: "[]" """)
    lab.measure(rounds=1)
    shipped, built = (check["gems"]["ffi"]["extensions"] for check in lab.records("check"))
    assert shipped == {} and "-O0" in built["ffi_c"].split()


# The newest public_suffix needs Ruby 3.
@pytest.mark.parametrize(
    ("ruby", "needs"), [("2.3.3", '"json"'), ("2.7.2", '"rainbow", "3.0.0"'), ("2.7.2", '"public_suffix"')]
)
def test_a_checkout_with_a_dependency_and_an_extension_works_on_an_old_ruby(tiny, ruby, needs):
    more = f's.extensions = ["ext/native/extconf.rb"]; s.add_dependency {needs}'
    loading = f'require [{needs}].first; require "native"'
    files = {"tiny.gemspec": gemspec("tiny", more=more), "Gemfile": "gemspec", "shared/cost.h": "#define COST 20"}
    files |= {"ext/native/extconf.rb": 'require "mkmf"; create_makefile("native")', "ext/native/native.c": C_SOURCE}
    tiny.commit(files | {"lib/tiny.rb": loading + "; def work(n); Array.new(n) { [] }; end"})
    tiny.edit({"shared/cost.h": "#define COST 40"})
    assert sizes(tiny, "--against=main", f"--variant=both:ruby={ruby}", **AGAINST) == [20, 40]


@pytest.mark.parametrize("ruby", ["2.3.3", "2.7.2"])
def test_an_old_ruby_installs_a_gem_without_reading_the_list_of_all_gems(lab, ruby):
    installing = f"""words = %w[install rainbow --version 3.0.0 --ignore-dependencies --no-document --install-dir gems]
      env = {{ "GEM_SPEC_CACHE" => File.expand_path("specs") }}
      inherited = Rubylab::Toolchain::Shell.environment
      Rubylab::Toolchain::Ruby.find("{ruby}").gem("rainbow will not install", words, env:, inherited:)"""
    subprocess.run([RUBY, "-I", ROOT / "src/ruby/lib", "-rrubylab", "-e", installing], cwd=lab.folder, check=True)
    assert (lab.folder / "gems/gems/rainbow-3.0.0").is_dir()
    assert [path.name for path in (lab.folder / "specs").rglob("*.*") if path.is_file()] == ["rainbow-3.0.0.gemspec"]


def test_a_release_of_ruby_is_never_its_preview(lab):
    for name in ("4.0.6-preview2", "4.0.7-dev", "4.0.6-rc1"):
        lab.write(f".rbenv/versions/{name}/bin/ruby", "#!/bin/sh\nexit 1\n").chmod(0o755)
    lab.study('s.variant "a", ruby: "4.0.6"; s.variant "b", ruby: "4.0"; s.benchmark "x", code: "[]"')
    lab.measure(env={"RBENV_ROOT": str(lab.folder / ".rbenv")}, rounds=1)
    assert [check["ruby"][:11] for check in lab.records("check")] == ["ruby 4.0.6 "] * 2


def test_a_ruby_that_this_platform_lacks_is_named_and_the_notebooks_leave_it_out(lab):
    """conda-forge has no Ruby 3.0 for any platform."""
    lab.study('s.variant "a"; s.variant "b", ruby: "3.0"; s.benchmark "x", code: "[]"')
    done = lab.command("run", "study.rb")
    assert done.returncode == 2 and "Ruby 3.0" in done.stderr and "no build of it for this platform" in done.stderr
    lab.study('Rubylab::Lab.rubies(%w[3.0 4.0]).each { s.variant _1, ruby: _1 }; s.benchmark "x", code: "[]"')
    done = lab.command("run", "study.rb", "--rounds=1", BRIEFLY)
    assert done.returncode == 0 and "There is no Ruby 3.0 for this platform" in done.stderr


def test_missing_git_is_named(lab, tiny):
    for flag in ("--against=main", "--variant=a:git=.,ref=main"):
        done = tiny.command("run", "bench.rb", flag, env={"PATH": str(lab.folder)})
        assert done.returncode == 2 and "git is not installed" in done.stderr


def test_a_result_measures_the_same_code_again_or_says_that_it_cannot(lab, tiny):
    tiny.edit({"lib/tiny.rb": f'{WORK}require "tiny/new"', "lib/tiny/new.rb": "SIZE = 3", ".env": "KEY=hunter2hunter2"})
    assert against(tiny) == [1, 3]
    first = lab.write("first.json", tiny.result.read_text())
    old, new = json.loads(first.read_text())["checkouts"]
    assert old["commit"] == new["commit"] == tiny.git("rev-parse", "HEAD")
    assert "+SIZE = 3" in new["diff"] and "hunter2" not in first.read_text()

    tiny.commit({"lib/tiny/new.rb": "SIZE = 8", "bench.rb": script("", "work(50)")})
    assert "+SIZE = 3" in tiny.command("run", first, stdin="n\n").stderr
    assert sizes(tiny, "--yes", file=first) == [1, 3]

    first.write_text(first.read_text().replace("+SIZE = 3", "+SIZE = 4"))
    done = tiny.command("run", first, "--yes")
    assert done.returncode == 2 and "cannot measure the same code" in done.stderr


def test_a_released_result_says_that_it_cannot_promise_the_same_code(lab):
    released = (FIXTURES / "v1/code.json").read_text().replace('"variants":[{', '"variants":[{"path":".",', 1)
    assert "does not record the code of" in lab.command("run", lab.write("old.json", released), stdin="n\n").stderr


def test_against_names_what_it_cannot_use(lab, tiny):
    assert "no commit or branch called nowhere" in tiny.command("run", "bench.rb", "--against=nowhere").stderr
    tiny.study('s.variant "a"; s.variant "b"; s.benchmark "x", code: "1"')
    assert "keep one at most" in tiny.command("run", "study.rb", "--against=main").stderr
    lab.write("bench.rb", TINY["bench.rb"])
    outside = {"GIT_CEILING_DIRECTORIES": os.fspath(lab.folder.parent)}
    assert "needs a git repository" in lab.command("run", "bench.rb", "--against=main", env=outside).stderr
