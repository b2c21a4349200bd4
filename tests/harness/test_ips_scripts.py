"""Unchanged benchmark-ips scripts under our schedule."""

import subprocess

from support import RUBY, notes

SCRIPT = """
require "benchmark/ips"
require "tempfile"

if __FILE__ == $0
  Tempfile.create do |file|
    Benchmark.ips do |x|
      x.config(time: 0.01, warmup: 0.01)
      x.stats = :sd
      x.report("block") { File.size(file.path); [Object.new] }
      x.report("counted") { |times| i = 0; (Object.new; Object.new; Object.new; i += 1) while i < times }
      x.report("string", "Object.new")
      x.save! "saved.json"
      x.json! "out.json"
      x.compare!(order: :baseline)
    end
  end
  Benchmark.ips(0.01, 0.01) do |x|
    x.time = 0.01
    x.report("other") { Object.new }
    x.item("block") { Object.new; Object.new }
  end
end
"""


def test_alone_the_reports_are_the_variants(lab):
    lab.write("script.rb", SCRIPT.replace("x.save!", "x.hold! 'held.json'; x.save!"))
    rows = lab.measure("--metric=allocations", file="script.rb")
    found = {(row["benchmark"], row["candidate"]): row["candidate_value"] for row in rows}
    assert found == {
        ("script, block 1", "counted"): 3,
        ("script, block 1", "string"): 1,
        ("script, block 2", "other"): 1,
    }
    assert "returns another value" in notes(rows[0]) and rows[0]["verdict"] != "invalid"
    assert {path.name for path in lab.folder.iterdir()} == {"script.rb", "result.json"}


def test_the_script_of_these_tests_is_one_that_the_real_gem_runs(lab):
    done = subprocess.run(
        [RUBY, lab.write("script.rb", SCRIPT)], cwd=lab.folder, capture_output=True, text=True, check=True
    )
    assert "Comparison:" in done.stdout


def test_with_variants_each_report_is_a_benchmark(lab):
    lab.write(
        "script.rb",
        """require "json"; require "benchmark/ips"
      Benchmark.ips { |x| x.report("dump") { JSON.generate([1]) }; x.report("version") { JSON::VERSION } }""",
    )
    dump, version = lab.measure(
        "--variant=old:gem=json@2.7.2", "--variant=new:gem=json@2.7.3,flags=--yjit", file="script.rb"
    )
    assert (dump["benchmark"], dump["baseline"], dump["candidate"], dump["n"]) == ("dump", "old", "new", 2)
    assert '"2.7.3"' in notes(version) and version["verdict"] != "invalid"


def test_a_broken_script_or_flag_is_named(lab):
    lab.write("script.rb", 'require "benchmark/ips"\nrequire "no_such_gem"')
    for flags, words in [([], "no_such_gem"), (["--variant=a:gem=json"], "gem=json@2.7.2")]:
        done = lab.command("run", "script.rb", *flags)
        assert done.returncode == 2 and words in done.stderr


def test_reports_are_matched_by_label_where_a_variant_has_more(lab):
    script = """Benchmark.ips { |x| x.report("extra") { [[], []] } if ENV["MORE"]; x.report("common") { [] } }"""
    lab.write("script.rb", script)
    (row,) = lab.measure("--variant=a", "--variant=b:env=MORE=1", "--metric=allocations", file="script.rb")
    assert (row["benchmark"], row["ratio"]) == ("common", 1)
