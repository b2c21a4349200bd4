"""`rubylab tests` on real frameworks, with a clock that only the code moves."""

import json
import re
import subprocess

import nbformat
import pytest

import rubylab
from projects import Project, forum_gemfile, gemspec, passing_on, quick_boot
from support import FAKE_CLOCK_FLAG, ROOT, RUBY, Lab, codes

FAKE = f"--variant=both:flags={FAKE_CLOCK_FLAG}"
# Its slow path also does real work, for the sampler to find.
SHOP = """module Shop
  def self.price(size) = spend_steps(size) || true
  def self.search(size)
    spend_steps(size) || true
  end
end
"""
SLOWER = SHOP.replace("    spend_steps(size) || true", "    spend_steps(2 * size) || 100_000.times { nil }")
MINITEST = """require "minitest/autorun"; require "shop"
class ShopTest < Minitest::Test
  parallelize_me!
  12.times { |i| define_method("test_price_#{i}") { assert Shop.price(100 + i) } }
  def test_search = assert(Shop.search(100))
  def test_edited = assert(Shop.price(1))
  def test_broken = flunk
  def test_later = skip
end
describe "Shop" do
  # more
  it("searches") { assert Shop.search(300) }
end
"""
TEST_UNIT = """require "test/unit"; require "shop"
class ShopTest < Test::Unit::TestCase
  self.test_order = :random
  data((0...12).to_h { |i| [i.to_s, i] })
  def test_price(i) = assert(Shop.price(100 + i))
  def test_search = assert(Shop.search(100))
  def test_edited = assert(Shop.price(1))
  def test_broken = flunk
  def test_later = omit
  sub_test_case "Shop" do
    # more
    test("searches") { assert Shop.search(300) }
  end
end
"""
RSPEC = """require "shop"
RSpec.configure { |config| config.order = :random; config.fail_fast = true }
RSpec.describe "ShopTest" do
  it("broken") { raise }
  12.times { |i| it("price #{i}") { expect(Shop.price(100 + i)).to be_truthy } }
  it("search") { expect(Shop.search(100)).to be_truthy }
  it("edited") { expect(Shop.price(1)).to be_truthy }
  it "later"
  context "Shop" do
    before(:context) { @size = 300 }
    # more
    it("searches") { expect(Shop.search(@size)).to be_truthy }
  end
end
"""
RAKEFILE = 'require "rake/testtask"; Rake::TestTask.new { |task| task.pattern = "test/*_test.rb" }'


def gemfile(*gems):
    return "source Gem.sources.first.uri.to_s\ngemspec\n" + "".join(f"gem {gem}\n" for gem in gems)


def shop(lab, files):
    return Project(lab.folder, {"shop.gemspec": gemspec("shop"), "lib/shop.rb": SHOP} | files)


def compare(project, *words, status=0, clock=(FAKE,)):
    # The look for causes takes a share of this time, by the real clock.
    brief = ["--rounds=2", "--max-time=10"]
    flags = ["--against=main", *clock, *brief, "--format=json", "-o", "result.json", "--overwrite"]
    done = project.command("tests", *flags, *words)
    assert done.returncode == status, done.stderr
    return json.loads(done.stdout) if done.stdout else done.stderr


def moved(answer):
    rows = (row for row in answer["comparisons"] if row["verdict"] in ("regressed", "improved"))
    return {(row["benchmark"], row["metric"]): pytest.approx(row["ratio"]) for row in rows}


def last_words(names):
    return sorted(re.split(r"[ _#]", name)[-1] for name in names)


@pytest.mark.parametrize(
    ("file", "text", "more"),
    [
        ("test/shop_test.rb", MINITEST, {"Rakefile": RAKEFILE}),
        ("test/shop_test.rb", MINITEST, {"Gemfile": gemfile('"minitest", "5.27.0"')}),
        ("test/test_shop.rb", TEST_UNIT, {}),
        ("spec/shop_spec.rb", RSPEC, {"Gemfile": gemfile('"rspec", "3.13.2"')}),
    ],
    ids=["minitest 6 under rake", "minitest 5", "test-unit", "rspec"],
)
def test_the_slower_tests_are_found_with_their_line_and_the_others_are_listed(lab, file, text, more):
    project = shop(lab, {file: text} | more)
    added = "test" if text is TEST_UNIT else "it"
    edited = text.replace("price(1))", "price(1000))").replace("# more", f'{added}("added") {{ Shop.search(5) }}')
    project.edit({"lib/shop.rb": SLOWER, file: edited})
    before = project.state()
    answer = compare(project, "--fail-on=regressed", status=1)
    assert last_words(name for name, _ in moved(answer)) == ["search", "searches"]
    assert list(moved(answer).values()) == [2, 2] and answer["compared"] == 14
    listed = [last_words(answer[status]) for status in ("new", "changed", "failing", "skipped", "removed")]
    assert listed == [["added"], ["edited"], ["broken"], ["later"], []]
    (cause,) = answer["causes"]
    assert (cause["method"], cause["file"], cause["line"], len(cause["tests"])) == ("Shop.search", "lib/shop.rb", 4, 2)
    assert project.state() == before and str(lab.folder) not in project.result.read_text()


def minitest(body):
    return f'require "minitest/autorun"; require "shop"\nclass ShopTest < Minitest::Test\n{body}\nend\n'


def test_loading_a_file_is_not_charged_to_a_test_but_other_work_of_its_first_run_is(lab):
    library = """module Shop
      autoload :Tax, "tax"
      def self.index = @index ||= spend_steps({}) || true
      def self.rate = {}
      def self.once = (@ran ? raise : @ran = true) && !spend_steps({})
    end""".format
    tests = """def test_a_tax = assert(Shop::Tax && !spend_steps(100))
      def test_index = assert(require("ostruct") | Shop.index && !spend_steps(100))
      def test_rate = assert(Shop.rate)
      def test_once = assert(Shop.once)"""
    files = {"lib/shop.rb": library(9900, "!spend_steps(5000)", 100), "lib/tax.rb": "module Shop::Tax; end"}
    project = shop(lab, files | {"test/shop_test.rb": minitest(tests)})
    project.edit(
        {
            "lib/shop.rb": library(29900, "@rate ||= !spend_steps(10_000)", 400),
            "lib/tax.rb": "module Shop::Tax; spend_steps(90_000); end",
        }
    )
    assert moved(compare(project)) == {
        ("ShopTest#test_index", "first_time"): 3,
        ("ShopTest#test_rate", "first_time"): 2,
        ("ShopTest#test_once", "first_time"): 4,
    }
    tax = rubylab.tests(project.result).tests.set_index("test").loc["ShopTest#test_a_tax"]
    assert tax["candidate_time"] == tax["baseline_time"] == pytest.approx(100e-6)


def test_a_change_to_the_tests_own_data_is_neither_blamed_on_the_code_nor_hides_its_slowdown(lab):
    tests = """SIZE = 100
      def test_price = assert(Shop.price(SIZE))
      def test_search = assert(Shop.search(File.read("test/fixtures/size").to_i))"""
    project = shop(lab, {"test/shop_test.rb": minitest(tests), "test/fixtures/size": "200"})
    project.edit({"test/shop_test.rb": minitest(tests.replace("100", "900")), "test/fixtures/size": "100"})
    project.edit({"lib/shop.rb": SLOWER})
    answer = compare(project)
    assert moved(answer) == {("ShopTest#test_search", "time"): 2} and "both sides ran that of" in answer["warnings"][0]
    assert moved(compare(project, "--common=!test/fixtures/size")) == {}


def test_a_moved_file_blames_nothing_and_a_gate_names_what_it_could_not_measure(lab):
    spec = 'require "minitest/autorun"\ndescribe "User" do\nlet(:n) {{ {} }}\nit("works") {{ spend(n) }}\nend'.format
    # The second test passes only after the whole suite's first runs.
    tests = """def helper = Shop.old
      def test_a_counts = assert($runs = $runs.to_i + 1)
      def test_b_reads = assert($runs == 1 && Shop.search(100))
      def test_own = assert(helper)"""
    files = {"test/b_test.rb": spec(100_000), "test/c_test.rb": spec(400_000), "test/shop_test.rb": minitest(tests)}
    project = shop(lab, files | {"lib/shop.rb": SHOP + "def Shop.old = 1"})
    project.edit({"test/c_test.rb": None, "test/a_test.rb": spec(400_000), "lib/shop.rb": SLOWER + "def Shop.new = 1"})
    project.edit({"test/shop_test.rb": minitest(tests.replace("Shop.old", "Shop.new"))})
    answer = compare(project, "--fail-on=regressed", status=3)
    assert moved(answer) == {} and answer["changed"] == ["ShopTest#test_own"]
    assert "ShopTest#test_own cannot run with the test code of main" in answer["warnings"][0]
    assert "ShopTest#test_b_reads looked slower, but failed when run again" in answer["warnings"][1]


def test_a_gate_does_not_pass_a_test_that_now_hangs_or_fails_but_passes_a_harmless_change(lab):
    tests = "def test_price = assert(Shop.price(100))\ndef test_search = assert(Shop.search(100))"
    project = shop(lab, {"test/shop_test.rb": minitest(tests)})
    project.edit({"lib/shop.rb": SHOP.replace("    spend_steps(size) || true", "    sleep rescue retry")})
    answer = compare(project, "--fail-on=regressed", "--timeout=3", status=3)
    assert answer["failing"] == ["ShopTest#test_search"] and answer["compared"] == 1
    project.edit({"lib/shop.rb": SHOP.replace("|| true", "|| 1")})
    command = ["--", "sh", "-c", "ruby -Ilib test/shop_test.rb -n test_price; ruby -Ilib test/shop_test.rb"]
    answer = compare(project, "--fail-on=regressed", *command)
    assert answer["compared"] == 3 and moved(answer) == {} and answer["smallest_visible"] == pytest.approx(1.05)


def test_sides_that_need_the_same_lock_are_measured_one_after_the_other(lab, tmp_path_factory):
    lock = f'LOCK = File.new("{tmp_path_factory.mktemp("lock")}/lock", "w"); LOCK.flock(6) or abort("taken")'
    project = shop(lab, {"test/shop_test.rb": minitest(f"{lock}\ndef test_search = assert(Shop.search(100))")})
    project.edit({"lib/shop.rb": SLOWER})
    assert moved(compare(project)) == {("ShopTest#test_search", "time"): 2}


@pytest.mark.parametrize(
    ("files", "words", "complaint"),
    [
        ({}, [], "there are no tests in test/ or spec/"),
        ({"test/a_test.rb": 'raise "no database"'}, [], "no database"),
        (
            {"test/a_test.rb": minitest("def test_a = exit!")},
            [],
            "ended in the middle of its tests, at ShopTest#test_a",
        ),
        ({"test/a_test.rb": minitest("def test_a = flunk")}, [], "none was compared: 1 failing"),
        ({"test/a_test.rb": minitest("def test_a = flunk('no key')")}, [], "In main, ShopTest#test_a fails: no key"),
        ({"test/a_test.rb": ""}, ["--metric=instructions"], "no metric 'instructions'"),
    ],
    ids=["no command", "no_tests", "ended_early", "all fail", "the failure is shown", "another metric"],
)
def test_a_suite_that_cannot_be_compared_is_refused_with_the_cause(lab, files, words, complaint):
    project = shop(lab, files)
    assert complaint in compare(project, *words, status=2) and not project.result.exists()


def test_a_test_cannot_write_to_the_users_checkout(lab):
    writing = f'def test_a = File.write({str(lab.folder)[::-1]!r}.reverse + "/lib/shop.rb", "")'
    project = shop(lab, {"test/a_test.rb": minitest(writing)})
    assert "lib/shop.rb" in compare(project, status=2) and (lab.folder / "lib/shop.rb").read_text() == SHOP


def test_queries_are_counted_without_active_record_and_a_database_keeps_its_rows(lab):
    library = """require "sqlite3"; DB = SQLite3::Database.new("shop.sqlite3")
    module Shop
      def self.add(count) = {}.times {{ DB.execute("INSERT INTO items VALUES (42)") }} && !spend(9)
    end""".format
    creating = 'require "sqlite3"; SQLite3::Database.new("shop.sqlite3").execute("CREATE TABLE items (price)")'
    env = {"BUNDLE_GEMFILE": str(forum_gemfile()), "PATH": "/usr/bin:/bin"}
    subprocess.run([RUBY, "-rbundler/setup", "-e", creating], cwd=lab.folder, env=env, check=True)
    project = shop(lab, {"lib/shop.rb": library(1), "test/a_test.rb": minitest("def test_add = assert(Shop.add(5))")})
    project.edit({"lib/shop.rb": library("count")})
    before = project.state()
    answer = compare(project, f"--bundle={forum_gemfile()}")
    assert moved(answer) == {("ShopTest#test_add", "queries"): 5} and project.state() == before
    assert answer["causes"][0]["sql"] == "INSERT INTO items VALUES (?)"


def test_the_manuals_example_finds_an_n_plus_one_query_and_every_view_tells_of_it(lab, monkeypatch, capsys):
    subprocess.run(
        [RUBY, "-rrubylab", "-e", 'Rubylab::Workloads.forum_repository("forum")'], cwd=lab.folder, check=True
    )
    forum = Lab(lab.folder / "forum")
    controllers = forum.folder / "controllers.rb"
    controllers.write_text(controllers.read_text().replace("Topic.includes(:user)", "Topic"))
    manual = (ROOT / "docs/tests.md").read_text()
    measuring, *reading = re.findall(r"^rubylab (.*)", manual, re.MULTILINE)
    done = forum.command(*measuring.split(), "--rounds=2", "--max-time=1", *passing_on(quick_boot()))
    assert done.returncode == 1 and 'FROM "users" WHERE "users"."id" = ? LIMIT ?` is sent 20 times' in done.stdout
    for words in reading:
        assert forum.command(*words.split()).returncode == 0
    page = (forum.folder / "tests.html").read_text()
    assert "is sent 20 times" in page and re.search(r"could have seen a slowdown of \S+", done.stdout)[0] in page
    assert forum.command("report", "tests.json", "-o", "tests.ipynb").returncode == 0
    assert "Is any test slower" in nbformat.read(forum.folder / "tests.ipynb", 4).cells[0].source
    assert "use `rubylab tests`" in forum.command("run", "tests.json", "--yes").stderr
    rows = rubylab.compare(rubylab.load(forum.folder / "tests.json"), metric="queries").to_dict("records")
    assert sorted(row["candidate_value"] for row in rows if row["verdict"] == "regressed") == [21, 22]
    assert "suspect" not in codes(rows[0])
    python, ruby = re.findall(r"^```(?:python|ruby)\n(.*?)^```", manual, re.MULTILINE | re.DOTALL)
    monkeypatch.chdir(forum.folder)
    exec(python, {})
    assert "test_the_list_is_a_page" in capsys.readouterr().out
    assert "is sent 20 times" in subprocess.check_output([RUBY, "-e", ruby], text=True)
