"""Unchanged benchmark-ips scripts under our schedule."""

import json
import subprocess

import pytest

import rubylab
from support import BRIEFLY, RUBY, codes, notes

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
    rows = lab.measure("--metric=allocations", file="script.rb", rounds=1)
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
    assert "different_value" in codes(version) and version["verdict"] != "invalid"


def test_a_broken_script_or_flag_is_named(lab):
    lab.write("script.rb", 'require "benchmark/ips"\nrequire "no_such_gem"')
    for flags, words in [([], "no_such_gem"), (["--variant=a:gem=json"], "gem=json@2.7.2")]:
        done = lab.command("run", "script.rb", *flags)
        assert done.returncode == 2 and words in done.stderr


def test_reports_are_matched_by_label_where_a_variant_has_more(lab):
    script = """Benchmark.ips { |x| x.report("extra") { [[], []] } if ENV["MORE"]; x.report("common") { [] } }"""
    lab.write("script.rb", script)
    (row,) = lab.measure("--variant=a", "--variant=b:env=MORE=1", "--metric=allocations", file="script.rb", rounds=1)
    assert (row["benchmark"], row["ratio"]) == ("common", 1)


def by_candidate(lab, text, *flags, **options):
    """The allocations of each report, by benchmark."""
    lab.write("script.rb", text)
    rows = lab.measure("--metric=allocations", *flags, file="script.rb", rounds=1, **options)
    found = {}
    for row in rows:
        values = {row["baseline"]: round(row["baseline_value"]), row["candidate"]: round(row["candidate_value"])}
        found.setdefault(row["benchmark"], {}).update(values)
    return found


def test_we_stand_in_for_the_real_gems_public_interface(lab):
    listing = """require "benchmark/ips"; require "json"
      def own(object) = (object.public_methods - Object.new.public_methods - Module.new.public_methods).map(&:to_s)
      found = { "Benchmark" => own(Benchmark), "IPS" => own(Benchmark::IPS), "Helpers" => own(Benchmark::IPS::Helpers) }
      report = Benchmark.ips(time: 0.01, warmup: 0, quiet: true) do |x|
        x.report("a") { [] }.report("b") { [] }
        found.update("job" => own(x), "item" => own(x.list.first))
      end
      entry = report.entries.first
      found.update("report" => own(report), "entry" => own(entry), "stats" => own(entry.stats),
                   "data" => report.data.first.keys, "version" => [Benchmark::IPS::VERSION],
                   "scaled" => [1, 1234, 5e6].map { Benchmark::IPS::Helpers.scale(_1) },
                   "durations" => [5.0, 1234.0, 5e9].map { Benchmark::IPS::Helpers.humanize_duration(_1) })
      File.write("found.json", JSON.generate(found))"""
    subprocess.run([RUBY, lab.write("script.rb", listing)], cwd=lab.folder, check=True)
    real = json.loads((lab.folder / "found.json").read_text())
    (lab.folder / "found.json").unlink()
    lab.measure(file="script.rb", rounds=1)
    ours = json.loads((lab.folder / "found.json").read_text())
    missing = {name for part in real for name in real[part] if name not in ours[part]}
    # These are the gem's own machinery for timing, which ours replaces.
    assert missing == {"cycles_per_100ms", "time_us", "iterations_per_sec", "create_stats", "create_report"} | {
        "add_entry",
        "compile_block",
        "compile_block_with_manual_loop",
        "compile_string",
    }


def test_a_suites_hooks_are_called_as_the_real_gem_calls_them(lab):
    text = """require "benchmark/ips"
      class Hooks
        def method_missing(hook, first = nil, *)
          label = first.respond_to?(:label) ? first.label : first
          ($calls ||= []) << [hook, (label if label.is_a?(String))]
        end
        def respond_to_missing?(name, *) = !name.start_with?("to_")
      end
      Benchmark.ips(time: 0.01, warmup: 0.01) do |x|
        x.suite = Hooks.new
        %w[a b].each { |name| x.report(name) { Array.new($calls.size) { [] } } }
      end
      File.write("calls", $calls.inspect)"""
    subprocess.run([RUBY, lab.write("script.rb", text)], cwd=lab.folder, check=True, capture_output=True)
    real = (lab.folder / "calls").read_text()
    (lab.folder / "calls").unlink()
    # Before "a" is timed: start_warming, two hooks for each report, start_running and running.
    assert by_candidate(lab, text) == {"script": {"a": 8, "b": 10}}
    assert (lab.folder / "calls").read_text() == real


def test_a_script_gets_its_arguments_its_data_and_its_variables(lab):
    text = """sizes = { "data" => DATA.read, "argument" => ARGV.fetch(1), "given" => ENV["A"], "passed" => ENV["B"] }
      Benchmark.ips { |x| sizes.each { |name, size| x.report(name) { Array.new(size.to_i) { [] } } } }\n__END__\n1"""
    lab.write("script.rb", text)
    flags = ["-o", "result.json", "--rounds=1", BRIEFLY, "--env=A=3", "--env", "B", "--", "--rounds", "2"]
    assert lab.command("run", "script.rb", *flags, env={"B": "4"}).returncode == 0
    allocations = rubylab.load(lab.result).query("metric == 'allocations'").set_index("variant")["value"].round()
    assert allocations.to_dict() == {"data": 2, "argument": 3, "given": 4, "passed": 5}
    lab.command("report", "result.json", "-o", "report.md")
    assert "rubylab run script.rb --env=A=3 --env=B=4 -- --rounds 2" in (lab.folder / "report.md").read_text()


def test_code_that_would_read_a_withheld_variable_has_no_verdict(lab):
    lab.write("script.rb", 'ENV.fetch("SIZE", 1); Benchmark.ips { |x| x.report("a") { ENV["MODE"] }.report("b") {} }')
    (row,) = lab.measure(file="script.rb", env={"SIZE": "5", "MODE": "x", "OTHER": "1"}, status=3)
    assert "variable_withheld" in codes(row) and "--env SIZE --env MODE" in notes(row) and "OTHER" not in notes(row)
    assert "variable_withheld" not in codes(lab.measure("--env=SIZE", file="script.rb", env={"SIZE": "5"}, rounds=1)[0])
    lab.write("script.rb", 'Integer(ENV["SIZE"]); Benchmark.ips {}')
    assert "--env SIZE" in lab.command("run", "script.rb", env={"SIZE": "5"}).stderr


def test_held_reports_are_refused_until_each_has_a_variant_of_its_name(lab):
    text = """size = ENV["PATCH"] ? 1 : 4
      Benchmark.ips { |x| %w[old new].each { x.report(_1) { Array.new(size) { [] } } }; x.hold!("h"); x.json!("j") }"""
    lab.write("script.rb", text)
    done = lab.command("run", "script.rb")
    assert done.returncode == 2 and '--variant "old" --variant "new:env=NAME=1"' in done.stderr
    assert by_candidate(lab, text, "--variant=old", "--variant=new:env=PATCH=1") == {"script": {"old": 5, "new": 2}}
    assert "not_honoured" in {problem["code"] for problem in lab.records("problem")}


@pytest.mark.parametrize(("second", "status"), [("[1].map { _1 }", 2), ("[1].each { _1 }", 0)])
def test_a_hold_that_only_keeps_unlike_reports_apart_needs_no_variants(lab, second, status):
    reports = f'x.report("a") {{ [1].map {{ _1 }} }}\nx.report("b") do\n{second}\nend'
    lab.write("script.rb", f'Benchmark.ips {{ |x| {reports}; x.hold!("h") }}')
    assert lab.command("run", "script.rb", "--rounds=1", BRIEFLY).returncode == status


def test_a_variable_that_ruby_reads_must_be_passed_on_unless_a_variant_chooses_it(lab):
    lab.write("script.rb", 'Benchmark.ips { |x| x.report("a") { 1 } }')
    options = {"file": "script.rb", "env": {"RUBY_YJIT_ENABLE": "1", "CI": "true"}}
    assert "variable_withheld" in codes(lab.measure("--variant=a", "--variant=b:flags=-W0", status=3, **options)[0])
    lab.measure("--variant=a", "--variant=b:flags=--yjit", rounds=1, **options)
    assert [check["jit"] for check in lab.records("check")] == [None, "yjit"]


@pytest.mark.parametrize(
    "joining",
    [
        'time.("old", 4) { _1.save!("f") }; time.("new", 1) { _1.save!("f") }',
        '{ "old" => 4, "new" => 1 }.each { |*a| Process.wait(fork { time.(*a.flatten) { _1.save!("f") } }) }',
        'fork ? Process.wait : (time.("old", 4) { _1.save!("f") }; exit); time.("new", 1) { _1.save!("f") }',
        'Benchmark.compare(*time.("old", 4) {}.entries, *time.("new", 1) {}.entries)',
    ],
)
def test_blocks_that_the_script_joins_are_one_comparison(lab, joining):
    time = "->(name, n, &more) { $n = n; Benchmark.ips { |x| x.report(name) { Array.new($n) { [] } }; more.(x) } }"
    assert by_candidate(lab, f"time = {time}\n{joining}") == {"script": {"old": 5, "new": 2}}


def test_printed_titles_name_the_benchmarks(lab):
    text = """{ "small" => 1, "large (2 KB)" => 3 }.each do |title, size|
        puts "", "== #{title} ==", "oj is not installed. Skipping"
        Benchmark.ips { |x| x.report("a") { [] }; x.report("b") { Array.new(size) { [] } } }
      end"""
    assert by_candidate(lab, text) == {"small": {"a": 1, "b": 2}, "large (2 KB)": {"a": 1, "b": 4}}
    names = list(by_candidate(lab, text, "--variant=x", "--variant=y"))
    assert names == ["small: a", "small: b", "large (2 KB): a", "large (2 KB): b"]


def test_the_quick_form_runs(lab):
    text = "class Maker; def one = []; def two = [[]]; end; Benchmark.ips_quick(:one, :two, on: Maker.new, time: 0.1)"
    assert by_candidate(lab, text) == {"script": {"one": 1, "two": 2}}


def test_an_inline_bundle_is_resolved_once_for_each_variant_and_takes_the_variants_gem(lab):
    text = """require "bundler/inline"
      Bundler::Resolver.prepend(Module.new { def start(*) = File.write("resolved", ".", mode: "a") && super })
      gemfile(true) { source Gem.sources.first.uri.to_s; gem "benchmark-ips"; gem "rainbow", "3.0.0" }
      require "rainbow/version"; size = Rainbow::VERSION.delete(".").to_i
      Benchmark.ips { |x| x.report("work") { Array.new(size) { [] } } }"""
    found = by_candidate(lab, text, "--variant=own", "--variant=other:gem=rainbow@2.1.0")
    assert found == {"work": {"own": 301, "other": 211}}
    assert (lab.folder / "resolved").read_text() == ".."
