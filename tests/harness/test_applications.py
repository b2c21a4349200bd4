"""`app:` gives each variant its own copy of an application, and leaves the user's checkout as it was."""

import shutil
import sqlite3

import pytest

import rubylab
from projects import WORK, Project, as_study, gemspec, script, sizes, with_rails
from support import FIXTURES, ROOT, codes, notes

SHOP = {
    "config.ru": "",
    ".gitignore": ".env\nlog/\n*.sqlite3\n",
    "config/environment.rb": 'File.read(".env"); File.write("log/boot", "."); require_relative "../app/shop"',
    "app/shop.rb": f"{WORK}SIZE = 1",
    ".env": "",
    "log/old": "",
}


@pytest.fixture
def shop(lab):
    project = Project(lab.folder / "shop", SHOP)
    project.edit({"app/shop.rb": f"{WORK}SIZE = 6"})
    return project


@pytest.mark.parametrize(
    "loading",
    [
        'require_relative "../config/environment"',
        'require "./config/environment"',
        'require File.expand_path("../config/environment", __dir__); require_relative "helper"',
    ],
)
def test_a_new_script_loads_each_variants_code_and_the_checkout_is_untouched(shop, loading):
    shop.edit({"script/speed.rb": script(loading, "work(SIZE)"), "script/helper.rb": ""})
    before = shop.state()
    assert sizes(shop, "--against=main", file="script/speed.rb") == [1, 6]
    assert shop.state() == before
    commit = shop.git("rev-parse", "HEAD")
    assert list(rubylab.load(shop.result)["revision"].unique()) == [commit, f"{commit}-dirty"]


@pytest.mark.parametrize(
    "setup", ["""'require_relative "config/environment"'""", """ "require '#{__dir__}/config/environment'" """]
)
def test_a_studys_setup_loads_each_variants_code(shop, setup):
    shop.study(f's.benchmark "x", setup: {setup}, code: "work(SIZE)", check: false')
    assert sizes(shop, "--against=main") == [1, 6]


def test_code_that_reaches_the_users_checkout_all_the_same_is_invalid(lab, shop):
    (lab.folder / "door").symlink_to(shop.folder / "app")
    lab.study(f"""s.variant "main", app: "shop", ref: "main"; s.variant "mine", app: "shop"
      s.benchmark "x", setup: "$: << '{lab.folder}/door'; require 'shop'", code: "work(SIZE)" """)
    row = lab.measure(status=3)[0]
    assert "file_of_working_copy" in codes(row) and "app/shop.rb" in notes(row)


def test_each_variant_has_its_own_lock_and_a_missing_gem_is_installed_elsewhere(shop):
    gemfile = 'source Gem.sources.first.uri.to_s\ngem "rainbow", "{}"\ngem "near", path: "../near"\n'
    shop.edit({"../near/near.gemspec": gemspec("near"), "../near/lib/near.rb": "", "Gemfile": gemfile.format("3.0.0")})
    shop.bundle("lock")
    loading = 'require "near"; require "rainbow/version"; SIZE = Rainbow::VERSION.delete(".").to_i'
    shop.commit({"app/shop.rb": WORK + loading, ".gitignore": SHOP[".gitignore"] + ".bundle\nvendor\n"})
    shop.edit({"Gemfile": gemfile.format("2.1.0"), ".bundle/config": "---\nBUNDLE_PATH: vendor/bundle\n"})
    shop.bundle("install")
    shop.edit({".bundle/config": '---\nBUNDLE_PATH: "vendor/bundle"\nBUNDLE_FROZEN: "true"\n'})
    shop.write("bench.rb", as_study('require "./config/environment"', "work(SIZE)"))
    before = shop.state()
    assert sizes(shop, "--against=main", file="bench.rb") == [300, 210]
    assert shop.state() == before


def test_an_application_runs_on_the_ruby_that_it_names(shop):
    shop.commit({".ruby-version": "ruby-3.3.6\n"})
    shop.edit({".ruby-version": "3.4.8\n", "bench.rb": script("", "[]")})
    shop.measure("--against=main", file="bench.rb", rounds=1)
    assert [check["ruby"][:10] for check in shop.records("check")] == ["ruby 3.3.6", "ruby 3.4.8"]


def test_commands_and_servers_run_in_the_variants_own_folder(lab, shop):
    shutil.copy(FIXTURES / "plain_server.rb", shop.folder)
    shop.git("add", "plain_server.rb")
    shop.git("commit", "-qm", "server")
    lab.study(
        """s.variant "main", ref: "main"; s.variant "mine"
      s.command "size", "ruby -r./config/environment -e 'print SIZE'",
                metric: { name: "size", pattern: /\\d+/, unit: "", better: :lower }
      s.server "pages", "set -C; mkdir -p tmp/pids; echo $$ > tmp/pids/server.pid && exec ruby plain_server.rb",
               chdir: "shop", warmup_actions: 3, scenario: 'action("x") { get "/" }'
    """,
        'app: "shop"',
    )
    before = shop.state()
    command, server = lab.measure(rounds=1)
    assert (command["baseline_value"], command["candidate_value"]) == (1, 6) and server["metric"] == "throughput"
    assert shop.state() == before


def test_every_process_gets_the_database_as_the_user_left_it(shop):
    with_rails(shop)
    with sqlite3.connect(shop.folder / "shop.sqlite3") as database:
        database.executescript("create table orders (id); insert into orders values (1)")
    writing = "db = SQLite3::Database.new(File.read('.env')); db.execute('insert into orders values (2)')"
    shop.edit({".env": str(shop.folder / "shop.sqlite3")})
    shop.study(f"""s.benchmark "x", code: "Array.new(count) {{ [] }}",
      setup: "require 'sqlite3'; {writing}; count = db.get_first_value('select count(*) from orders')" """)
    before = shop.state()
    shop.measure("--against=main", rounds=3)
    assert set(rubylab.load(shop.result).query("metric == 'allocations'")["value"].round()) == {3}
    assert shop.state() == before


def test_a_commit_with_another_schema_has_no_verdict_on_the_working_copys_database(lab, shop):
    with_rails(shop)
    shop.commit({"db/schema.rb": "# no index"})
    connecting = f'require "sqlite3"; SQLite3::Database.new("{lab.folder}/all.sqlite3").execute("select 1")'
    shop.edit({"db/schema.rb": "# an index", "bench.rb": as_study(connecting, "[]")})
    flags, options = ["--against=main", "--share=sqlite"], {"file": "bench.rb", "rounds": 1}
    assert "schema_differs" in codes(shop.measure(*flags, status=3, **options)[0])
    record = f"ActiveRecord::Base.establish_connection('sqlite3:{lab.folder}/all.sqlite3').with_connection(&:tables)"
    # A script first runs on one side alone. A study's two pilots would race to set up the new database.
    shop.edit({"bench.rb": script(f'require "active_record"; {record}', "[]")})
    assert "shared_database" in codes(shop.measure(*flags, "--common=db/schema.rb", **options)[0])
    shop.edit({"bench.rb": as_study(f'{connecting}; load "db/schema.rb"', "[]")})
    assert shop.measure(*flags, **options)[0]["verdict"] != "invalid"


@pytest.mark.parametrize("benchmark", ['s.server "x", "ruby boot.rb"', 's.command "x", "ruby boot.rb"'])
def test_a_boot_error_shows_its_message_above_a_long_backtrace(shop, benchmark):
    shop.edit(
        {"boot.rb": 'def boot(n) = n.zero? ? raise("secret_key_base is missing") : [1].each { boot(n - 1) }\nboot(40)'}
    )
    shop.commit({})
    shop.study(benchmark)
    shop.measure("--against=main", status=3)
    assert "boot.rb:1:in 'Object#boot': secret_key_base is missing" in shop.screen


def test_under_force_ssl_a_rails_application_is_invalid_until_the_scenario_says_https(lab):
    forum = Project(lab.folder / "forum")
    shutil.copytree(ROOT / "src/workloads/forum", forum.folder, dirs_exist_ok=True)
    application = forum.folder / "application.rb"
    application.write_text(application.read_text().replace("config.yjit = false", "config.force_ssl = true"))
    with_rails(forum)
    forum.study("""s.variant "only", app: ".", env: Rubylab::Lab::QUICK_BOOT
      forum = Rubylab::Workloads.forum(run: %w[ruby server.rb 1 1], warmup_actions: 1)
      s.server "plain", **forum, scenario: 'action("x") { get "/up" }'
      s.server "https", **forum, scenario: 'headers "X-Forwarded-Proto" => "https"; action("x") { get "/up" }' """)
    forum.measure(rounds=1, status=3)
    (problem,) = (problem for problem in forum.records("problem") if problem["invalid"])
    assert (problem["benchmark"], problem["code"]) == ("plain", "no_work_done") and "force_ssl" in problem["message"]
    assert set(forum.records("round")[0]["processes"][0]["requests"]["status"]) == {200}


def test_a_variable_that_would_have_changed_a_command_is_named(lab):
    lab.study('s.variant "a"; s.variant "b"; s.command "x", "ruby -e 1"')
    env = {"RAILS_ENV": "production", "RUBY_YJIT_ENABLE": "1", "GLIBC_TUNABLES": "glibc.malloc.arena_max=2"}
    row = lab.measure(rounds=1, status=3, env=env)[0]
    assert "variable_withheld" in codes(row)
    assert "--env GLIBC_TUNABLES --env RUBY_YJIT_ENABLE --env RAILS_ENV" in notes(row)
