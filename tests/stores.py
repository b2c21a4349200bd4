"""Real database servers for the tests, each on a socket in a folder of its own, with three orders in it."""

import contextlib
import os
import secrets
import shutil
import subprocess
import tempfile
from pathlib import Path

import pytest

from support import wait_until

POSTGRES = sorted(Path("/usr/lib/postgresql").glob("*/bin"))
MARIADB = shutil.which("mariadbd", path=f"{os.environ['PATH']}{os.pathsep}/usr/sbin")
ORDERS = "create table orders (id int); insert into orders values (1), (2), (3)"
# Neither server will run as root.
USER = {"user": "nobody"} if os.geteuid() == 0 else {}


def output(*command):
    return subprocess.check_output([str(word) for word in command], text=True).strip()


@contextlib.contextmanager
def folder_for_a_server():
    # It stands as the host in a URL, where Active Record refuses the underscores that tempfile's names may have.
    folder = Path(tempfile.gettempdir(), f"rubylab-{secrets.token_hex(4)}")
    folder.mkdir()
    folder.chmod(0o777)
    try:
        yield str(folder)
    finally:
        shutil.rmtree(folder)


@contextlib.contextmanager
def running(command, is_ready, **options):
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, **options) as server:
        try:
            wait_until(lambda: server.poll() is not None or is_ready())
            assert server.poll() is None, f"{command[0]} did not start"
            yield
        finally:
            server.terminate()


class Postgres:
    def __init__(self, folder):
        self.folder = folder

    def ask(self, sql, database="shop"):
        return output(POSTGRES[-1] / "psql", "-XqtA", "-h", self.folder, "-U", "shop", "-c", sql, database)

    def url(self, database="shop"):
        return f"postgres://shop@{self.folder.replace('/', '%2F')}/{database}"


class MariaDB:
    def __init__(self, folder):
        self.socket = f"{folder}/socket"

    def ask(self, sql, database="shop"):
        return output("mariadb", "--no-defaults", "-NB", "-S", self.socket, "-e", sql, database)


@contextlib.contextmanager
def postgres():
    if not POSTGRES:
        pytest.skip("PostgreSQL is not installed")
    with folder_for_a_server() as folder:
        data = ["-D", f"{folder}/data"]
        subprocess.run([POSTGRES[-1] / "initdb", *data, "-U", "shop", "-N"], cwd=folder, check=True, **USER)
        probe = [POSTGRES[-1] / "pg_isready", "-q", "-h", folder]
        command = [POSTGRES[-1] / "postgres", *data, "-h", "", "-k", folder, "-F"]
        with running(command, lambda: subprocess.call(probe) == 0, cwd=folder, **USER):
            server = Postgres(folder)
            for name in ("shop", "old", "new"):
                server.ask(f"create database {name}", "postgres")
                server.ask(ORDERS, name)
            yield server


@contextlib.contextmanager
def mariadb():
    if not MARIADB:
        pytest.skip("MariaDB is not installed")
    with folder_for_a_server() as folder:
        server = MariaDB(folder)
        command = [MARIADB, "--no-defaults", f"--datadir={folder}", f"--socket={server.socket}", "--skip-networking"]
        command += ["--skip-grant-tables", "--innodb-log-file-size=4M"]
        with running(command, lambda: os.path.exists(server.socket), cwd=folder, **USER):
            server.ask(f"create database shop; use shop; {ORDERS}", "")
            yield server


@contextlib.contextmanager
def redis():
    """Gives the socket's path."""
    if not shutil.which("redis-server"):
        pytest.skip("Redis is not installed")
    with folder_for_a_server() as folder:
        socket = f"{folder}/socket"
        command = ["redis-server", "--port", "0", "--unixsocket", socket, "--save", ""]
        with running(command, lambda: os.path.exists(socket), cwd=folder):
            yield socket
