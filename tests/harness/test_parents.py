"""The workers of a round are forked from one bare Ruby, and each is still what a Ruby that was started would be."""

import pytest

import rubylab
from projects import WORK, Project, gemspec, sizes
from support import RUBY, codes

# Ruby ignores this variable, but a variant that has it is never forked.
STARTED = 'env: { "MALLOC_CONF" => "" }'


def seen(lab, variants, what, **options):
    """For each variant, the value of `what` in each of its processes, of which the pilot is the first."""
    noting = f"File.open(%({lab.folder}/seen-) + who, %(a)) {{ |file| file.puts(({what}).inspect) }}"
    lines = [f's.variant "{name}", setup: "who = %({name})", {given}'.rstrip(", ") for name, given in variants.items()]
    lab.study("\n".join([*lines, f"s.benchmark 'x', code: '[]', stateful: true, setup: %q({noting})"]))
    lab.measure(**options)
    return {name: (lab.folder / f"seen-{name}").read_text().splitlines() for name in variants}


@pytest.mark.parametrize("ruby", ["2.3.3", "4.0"])
def test_variants_that_start_alike_share_a_hash_seed_which_each_round_draws_anew(lab, ruby):
    alike = f'ruby: "{ruby}"'
    hashes = seen(lab, {"a": alike, "b": alike, "other": f'{alike}, env: {{ "B" => "1" }}'}, "%(text).hash")
    assert hashes["a"] == hashes["b"] and len({*hashes["a"], *hashes["other"]}) == 6


def test_a_forked_side_has_the_surroundings_and_the_size_of_a_started_one(lab):
    Project(lab.folder / "tiny", {"tiny.gemspec": gemspec("tiny"), "lib/tiny.rb": ""})
    surroundings = r"""require(%(tiny)) && [
      ENV.to_h.except("MALLOC_CONF", "TMPDIR").sort, $LOAD_PATH, Gem.path, Gem.loaded_specs.keys.sort, Dir.pwd, $0,
      $stderr.class, $stderr.sync, $LOADED_FEATURES.grep_v(/parent.rb|hooks.rubygems/).sort,
      Dir.children("/proc/self/fd").size, Process.getpgrp == $$
    ].inspect.gsub(ENV["GIT_CEILING_DIRECTORIES"], "")"""
    variants = {"started": f'path: "tiny", {STARTED}', "forked": 'path: "tiny"', "twin": 'path: "tiny"'}
    found = seen(lab, variants, f"[%(text).hash, ({surroundings})]", rounds=1)
    (own_seed, started), (seed, forked), (twins_seed, _) = (lines[-1].split(",", 1) for lines in found.values())
    assert own_seed != seed == twins_seed
    assert forked == started
    # Where a process's files are mapped moves its size by a percent or two.
    lab.measure(rounds=3)
    peaks = rubylab.load(lab.result).query("metric == 'peak_memory'").groupby("variant")["value"].median()
    assert peaks["forked"] == pytest.approx(peaks["started"], rel=0.05)


def test_a_checkout_of_a_library_that_ruby_loads_as_it_starts_is_the_one_that_runs(lab):
    files = {"did_you_mean.gemspec": gemspec("did_you_mean", '"99"'), "lib/did_you_mean.rb": f"{WORK}SIZE = 2"}
    project = Project(lab.folder / "gem", files)
    project.edit({"lib/did_you_mean.rb": f"{WORK}SIZE = 7"})
    project.study('s.benchmark "x", code: "work(SIZE)", check: false')
    assert sizes(project, "--against=main") == [2, 7]


def test_a_script_that_wraps_ruby_sets_its_variables_for_every_worker(lab):
    lab.write("bin/ruby", f'#!/bin/sh\nWRAPPED=yes exec {RUBY} "$@"\n').chmod(0o755)
    wrapped = f'ruby: "{lab.folder}/bin/ruby"'
    assert set(seen(lab, {"a": wrapped, "b": wrapped}, "ENV[%(WRAPPED)]", rounds=1)["b"]) == {'"yes"'}


def test_a_parent_that_is_killed_costs_no_variant_its_verdict(lab):
    killing = "Process.kill(:KILL, Process.ppid) if File.read(%(/proc/#{Process.ppid}/cmdline)).include?(%(parent.rb))"
    lab.study(f"""s.variant "a"; s.variant "b"
      %w[x y].each {{ s.benchmark _1, code: "[]", setup: %q({killing}) }}""")
    assert [(row["n"], "killed" in codes(row)) for row in lab.measure()] == [(2, False)] * 2


def test_the_workers_of_a_round_keep_the_same_ballast_and_each_round_another(lab):
    kept = "ObjectSpace.each_object(String).count { |text| text.ascii_only? && text.match?(/\\Ax{8,}\\z/) }"
    counts = seen(lab, {"a": "", "b": ""}, kept, rounds=3)
    assert counts["a"] == counts["b"] and counts["a"][0] == "0" and len(set(counts["a"])) > 2

    study = lab.folder / "study.rb"
    study.write_text(study.read_text().replace("code: '[]'", "code: { a: '[]', b: 'Array.new' }"))
    lab.measure()
    unlike = [int(count) for count in (lab.folder / "seen-a").read_text().splitlines()[len(counts["a"]) :]]
    # The smaller ballast has room for so many.
    assert len(set(unlike)) > 2 and max(unlike) < sum(16_384 // size for size in (40, 80, 160, 320, 640))
