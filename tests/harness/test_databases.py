"""No side changes the user's database, however it connects. Each test asks a real server afterwards."""

import sqlite3
import subprocess

import pytest

import stores
from projects import Project, forum_gems, script
from support import codes, notes

COUNT = "select count(*) from orders"
PURGE = "delete from orders"
GEMS = {"pg": "1.7.0", "sequel": "5.97.0", "trilogy": "2.9.0", "redis-client": "0.26.1"}
# For the study's own process.
LOAD_GEM = (
    "release = Rubylab::Toolchain::Release.new(Rubylab::Toolchain::Ruby.find(nil), '{0}', '{1}'); "
    "$:.unshift(*release.install(Rubylab::Support::Progress.new).load_path); require '{0}'"
)
DEBIANS_RUBY = "/usr/bin/ruby"


@pytest.fixture(scope="module")
def postgres():
    with stores.postgres() as server:
        yield server


@pytest.fixture(scope="module")
def mariadb():
    with stores.mariadb() as server:
        yield server


@pytest.fixture
def shop(lab):
    return Project(lab.folder / "shop", {"config.ru": ""})


def gems(*names):
    wanted = {name: GEMS.get(name) or forum_gems()[name] for name in names}
    return "gems: { " + ", ".join(f'"{name}" => "{version}"' for name, version in wanted.items()) + " }"


def outcomes(shop, ways, options, *flags, env=None):
    """Each way is a setup that defines `run`, and the statements to give it. Returns the row for each."""
    lines = [
        f"s.benchmark {name!r}, check: false, code: {f'run(%q({sql}))'!r}, setup: <<'END'\n{setup}\nEND"
        for name, (setup, sql) in ways.items()
    ]
    shop.study("\n".join(lines), options)
    return {row["benchmark"]: row for row in shop.measure("--against=main", *flags, rounds=1, status=3, env=env)}


def check(rows):
    """Those that are named for reading are measured, and all others are refused."""
    for name, row in rows.items():
        assert ("store_read_only" in codes(row)) != name.startswith("read"), f"{name}: {notes(row)}"
        assert (row["verdict"] == "invalid") != name.startswith("read"), f"{name}: {notes(row)}"


def active_record(settings):
    connecting = f"require 'active_record'; ActiveRecord::Base.establish_connection({settings})"
    return f"{connecting}; def run(sql) = ActiveRecord::Base.lease_connection.execute(sql).to_a"


def test_postgres_is_read_only_for_every_way_to_connect(shop, postgres):
    def pg(arguments, then=""):
        return f"require 'pg'; $db = PG.connect({arguments}); {then}; def run(sql) = $db.exec(sql).to_a"

    url, place = repr(postgres.url()), f"host: '{postgres.folder}', user: 'shop'"
    writable = "options: '-c statement_timeout=5s -c default_transaction_read_only=off'"
    record = f"adapter: 'postgresql', {place}, database: 'shop'"
    child = f"PG.connect({url}, {writable}).exec(ARGV[0])"
    ways = {
        "read": (pg(f"{url}, {writable}", "$db.exec('show statement_timeout').values == [['5s']] or raise"), COUNT),
        "read in Active Record": (active_record(f"{record}, {writable}"), COUNT),
        "from --env": (pg("ENV['DATABASE_URL']"), PURGE),
        "own options": (pg(f"{place}, dbname: 'shop', {writable}"), PURGE),
        "PGOPTIONS cleared": (f"ENV.delete('PGOPTIONS'); {pg(url, '$db.reset; $db.exec(%(discard all))')}", PURGE),
        "a block": (f"require 'pg'; def run(sql) = PG.connect({url}) {{ _1.exec(sql).to_a }}", PURGE),
        "unlocked": (pg(url), f"begin read write; {PURGE}; commit"),
        "rescued": (f"{pg(url)} rescue nil", PURGE),
        "Sequel": (f"require 'sequel'; $db = Sequel.postgres('shop', {place}); def run(sql) = $db.run(sql)", PURGE),
        "Active Record": (active_record(f"{record}, {writable}"), PURGE),
        "its variables": (active_record(f"{record}, variables: {{ default_transaction_read_only: 'off' }}"), PURGE),
        "a child": (f"require 'pg'; def run(sql) = system('ruby', '-rpg', '-e', %({child}), sql)", PURGE),
    }
    options = gems("pg", "sequel", "activerecord")
    check(outcomes(shop, ways, options, "--env=DATABASE_URL", env={"DATABASE_URL": postgres.url()}))
    shop.study(f's.command "psql", ["{stores.POSTGRES[-1]}/psql", {url}, "-c", "{PURGE}"]')
    shop.measure("--against=main", status=3)
    assert "read-only transaction" in shop.screen
    assert postgres.ask(COUNT) == "3"


def test_the_studys_own_file_cannot_write_either(shop, postgres):
    loading = LOAD_GEM.format("pg", GEMS["pg"])
    shop.write("study.rb", f"{loading}; PG.connect('{postgres.url()}').exec('{PURGE}')")
    done = shop.command("run", "study.rb", "--against=main")
    assert done.returncode == 2 and "stopped from writing to postgres" in done.stderr and postgres.ask(COUNT) == "3"


def test_a_study_of_an_application_cannot_empty_its_sqlite_file_as_it_loads(shop):
    with sqlite3.connect(shop.folder / "shop.sqlite3") as database:
        database.executescript(stores.ORDERS)
    before = shop.state()[shop.folder / "shop.sqlite3"]
    loading = f"{LOAD_GEM.format('sqlite3', forum_gems()['sqlite3'])}; SQLite3::Database.new('shop.sqlite3')"
    shop.write("study.rb", f"{loading}.execute('{PURGE}'); Rubylab.study('x', app: '.') {{ }}")
    done = shop.command("run", "study.rb")
    assert done.returncode == 2 and "stopped from writing to shop.sqlite3" in done.stderr
    assert shop.state()[shop.folder / "shop.sqlite3"] == before


def test_a_database_of_each_variants_own_is_writable_and_a_shared_one_takes_an_option(shop, postgres):
    setup = "require 'pg'; db = PG.connect(ENV['DATABASE_URL'])"
    benchmark = f's.benchmark "x", setup: "{setup}", code: "db.exec(%(update orders set id = 9)).cmd_tuples"'
    variants = [f's.variant "{name}", env: {{ DATABASE_URL: "{postgres.url(name)}" }}' for name in ("old", "new")]
    shop.study("\n".join([*variants, benchmark]), f'app: ".", {gems("pg")}')
    shop.measure(rounds=1)
    assert [postgres.ask("select max(id) from orders", name) for name in ("shop", "old", "new")] == ["3", "9", "9"]

    shop.study(benchmark.replace("= 9", "= 5"), gems("pg"))
    flags = ["--against=main", f"--env=DATABASE_URL={postgres.url('old')}"]
    shop.measure(*flags, rounds=1, status=3)
    assert postgres.ask("select max(id) from orders", "old") == "9"
    shop.measure(*flags, "--share=postgres", rounds=1)
    assert postgres.ask("select max(id) from orders", "old") == "5"


def test_releases_that_are_compared_keep_off_the_database_too(lab, postgres):
    connecting = f"require 'sequel'; db = Sequel.postgres('shop', host: '{postgres.folder}', user: 'shop')"
    lab.study(f's.benchmark "x", setup: "{connecting}", code: "db[:orders].delete"', gems("pg"))
    assert "store_read_only" in codes(lab.measure("--against=sequel@5.96.0..5.97.0", status=3)[0])
    assert postgres.ask(COUNT) == "3"


def test_mariadb_is_read_only_for_trilogy_and_active_record(shop, mariadb):
    place = f"socket: '{mariadb.socket}', database: 'shop'"
    trilogy = f"require 'trilogy'; $db = Trilogy.new({place}); def run(sql) = $db.query(sql).to_a"
    record = active_record(f"adapter: 'trilogy', {place}")
    ways = {"read": (trilogy, COUNT), "read in Active Record": (record, COUNT), "Active Record": (record, PURGE)}
    ways |= {sql: (trilogy, sql) for sql in (PURGE, "drop table orders", "set session transaction read write")}
    check(outcomes(shop, ways, gems("trilogy", "activerecord")))
    shop.study(f's.command "client", ["mariadb", "-S", "{mariadb.socket}", "-e", "{PURGE}", "shop"]')
    shop.measure("--against=main", status=3)
    assert "READ ONLY transaction" in shop.screen
    assert mariadb.ask(COUNT) == "3"


def test_mariadb_is_read_only_for_mysql2_from_its_first_statement_and_after_it_reconnects(shop, mariadb):
    if subprocess.run(["env", "-i", DEBIANS_RUBY, "-rmysql2", "-e", "1"], check=False).returncode:
        pytest.skip("Debian's ruby-mysql2 is not installed")

    def mysql2(more="", then=""):
        client = f"Mysql2::Client.new(socket: '{mariadb.socket}', database: 'shop', {more})"
        return f"require 'mysql2'; $db = {client}; {then}; def run(sql) = $db.query(sql).to_a"

    reconnecting = "2.times { $db.query('kill connection_id()') rescue $db.ping }"
    ways = {
        "read": (mysql2("init_command: 'set @a = 1', symbolize_keys: true"), COUNT),
        "plain": (mysql2(), PURGE),
        "reconnected": (mysql2("reconnect: true", reconnecting), PURGE),
        "unlocked at once": (mysql2("init_command: 'set session tx_read_only = 0'"), PURGE),
    }
    check(outcomes(shop, ways, f'ruby: "{DEBIANS_RUBY}"'))
    rows = outcomes(shop, {"first": (mysql2(f"init_command: '{PURGE}'"), COUNT)}, f'ruby: "{DEBIANS_RUBY}"')
    assert (
        rows["first"]["verdict"] == "invalid" and "READ ONLY transaction" in shop.screen and mariadb.ask(COUNT) == "3"
    )


def test_every_process_gets_its_own_copy_of_an_sqlite_file_elsewhere(lab, shop):
    path = lab.folder / "all.sqlite3"
    with sqlite3.connect(path) as database:
        database.executescript(stores.ORDERS)
    before = path.read_bytes()
    for opening in (f"'{path}'", f"'file:{path}?mode=rw'"):
        loading = f"require 'sqlite3'; db = SQLite3::Database.new({opening}, flags: 66)"
        shop.write("bench.rb", script(f"{loading}; db.execute('{PURGE}'); db.changes == 3 or raise", "[]"))
        shop.measure(
            "--against=main", f"--variant=both:gem=sqlite3@{forum_gems()['sqlite3']}", file="bench.rb", rounds=1
        )
    attaching = f"require 'sqlite3'; SQLite3::Database.new('').execute_batch(%q(attach '{path}' as a; {PURGE}))"
    shop.study(f's.benchmark "x", setup: "{attaching}", code: "[]"', gems("sqlite3"))
    assert "store_unprotected" in codes(shop.measure("--against=main", status=3)[0])
    assert path.read_bytes() == before


def test_redis_is_refused_until_it_is_shared(shop):
    with stores.redis() as socket:
        setup = f"require 'redis-client'; redis = RedisClient.config(path: '{socket}').new_client"
        shop.study(f"""s.benchmark "x", setup: "{setup}", code: "redis.call('set', 'a', 1)" """, gems("redis-client"))
        (row,) = shop.measure("--against=main", status=3)
        assert "store_unprotected" in codes(row) and "--share redis" in notes(row)
        assert stores.output("redis-cli", "-s", socket, "dbsize") == "0"
        shop.measure("--against=main", "--share=redis", rounds=1)
        assert stores.output("redis-cli", "-s", socket, "dbsize") == "1"
