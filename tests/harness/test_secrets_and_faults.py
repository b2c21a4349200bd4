"""A result is published, so no secret may be in it. And no fault may end in a traceback, status 1 or a lost file."""

import os
import resource
import signal
import subprocess

import pytest

from support import BRIEFLY, FIXTURES, RUBYLAB, wait_until

pytestmark = pytest.mark.without_rubygems
TWO = 's.variant "a"; s.variant "b"\n'
QUICK = ["study.rb", "-o", "result.json", "--rounds=1", BRIEFLY]
LONG = "zQ7" + "xW9kLm2p" * 12


def everything_shown(lab, *flags, env=None):
    done = lab.command("run", *QUICK, *flags, env=env)
    return done.stdout + done.stderr + (lab.result.read_text() if lab.result.exists() else "")


def test_no_part_of_a_secret_is_in_an_excerpt(lab):
    lab.study(
        """s.variant "a", env: { "API_TOKEN" => ENV["A_TOKEN"] }; s.variant "b", env: { "API_TOKEN" => ENV["B_TOKEN"] }
      s.benchmark "differs", code: "ENV['API_TOKEN'] + '.' * 9"
      s.benchmark "changes", setup: "n = 0", code: "['.' * 40, ENV['API_TOKEN'], n += 1]"
      s.benchmark "raises", code: "raise '.' * 1450 + ENV['API_TOKEN']"
      s.command "logs", "printf '%0380d' 0; echo $API_TOKEN; exit 1" """
    )
    shown = everything_shown(lab, env={"A_TOKEN": f"{LONG}a", "B_TOKEN": f"{LONG}b"})
    assert "returns another value" in shown and "{{redacted}}" in shown and "zQ7" not in shown and "xW9k" not in shown


@pytest.mark.parametrize(
    ("name", "value", "secret"),
    [
        ("MYSQL_PWD", "tiger", "tiger"),
        ("DB_PASS_RO", "s3cr3t", "s3cr3t"),
        ("GITHUB_PAT", "ghp_aaaabbbbcccc", "aaaabbbb"),
        ("BUNDLE_GEMS__EXAMPLE__COM", "me:opensesame", "opensesame"),
        ("DATABASE_URL", "postgres://me:p@ss/w0rd@localhost/shop", "w0rd"),
        ("CACHE_URL", "redis://:up/0n@localhost:6379/0", "up/0n"),
        ("FEED", "http://localhost/feed?page=2&access_token=t0k3nn&x=1", "t0k3nn"),
        ("CONNECTION", "host=localhost password=walrus dbname=shop", "walrus"),
    ],
)
def test_a_secret_is_in_neither_the_study_nor_a_message(lab, name, value, secret):
    lab.study(TWO + f"""s.benchmark "x", code: "raise 'refused: ' + ENV['{name}'].inspect" """)
    shown = everything_shown(lab, f"--env={name}", env={name: value})
    assert "refused: " in shown and "{{redacted}}" in shown and secret not in shown


def test_a_password_that_is_an_ordinary_word_spoils_neither_code_nor_records(lab):
    lab.study(TWO + """s.benchmark "x", code: "[1.5.round, 'http://localhost:3000/@me?token=$T']" """)
    assert lab.measure(env={"DB_PASSWORD": "round"})[0]["n"] == 2
    assert "{{redacted}}" not in lab.result.read_text()


def test_an_error_before_the_run_and_another_tools_command_hide_their_passwords(lab):
    lab.study('raise "no way in with #{ENV["DB_PASS"]}"')
    assert "with {{redacted}}" in everything_shown(lab, env={"DB_PASS": "otter"})
    command = "psql postgres://me:p@ss/w0rd@localhost/shop"
    lab.write(
        "times.json", f'{{"results": [{{"command": "{command}", "times": [1]}}, {{"command": "b", "times": [1]}}]}}'
    )
    assert "postgres://{{redacted}}@localhost/shop" in lab.command("compare", "times.json").stdout


@pytest.mark.parametrize("locale", ["C", "C.UTF-8"])
def test_a_home_folder_may_have_any_letter(lab, locale, tmp_path_factory):
    # Not inside the study's folder, where a message would give the path relative to that.
    home = tmp_path_factory.mktemp("users") / "José"
    lab.write(home / "tiny/lib/tiny.rb", "")
    lab.write(home / "tiny/tiny.gemspec", 'Gem::Specification.new("tiny", "1")')
    lab.study("""s.variant "a"; s.variant "b", path: "~/tiny", setup: "require 'tiny'; raise LoadError, Dir.home + ' é'"
      s.benchmark "x", code: "1" """)
    row = lab.measure(env={"HOME": str(home), "LC_ALL": locale, "XDG_CACHE_HOME": f"{home}/.cache"}, status=3)[0]
    assert "{{home}}" in row["warnings"][-1] and "José" not in lab.result.read_text()


def test_a_cache_that_cannot_be_written_names_its_variable(lab):
    lab.study(TWO + 's.benchmark "x", code: "1"')
    done = lab.command("run", *QUICK, env={"XDG_CACHE_HOME": str(lab.write("a file", ""))})
    assert done.returncode == 2 and "RUBYLAB_CACHE" in done.stderr and done.stderr.count("\n") <= 3


@pytest.mark.parametrize("name", ["report.html", "report.md"])
def test_a_report_that_cannot_be_written_leaves_the_one_before(lab, name):
    assert lab.command("report", FIXTURES / "v1/command.json", "-o", name).returncode == 0
    before = {path: path.read_bytes() for path in lab.folder.iterdir()}
    # The margin makes it another report than the one that is there.
    command = [RUBYLAB, "report", FIXTURES / "v1/command.json", "--margin=9%", "-o", name, "--overwrite"]

    def limit_file_size():
        resource.setrlimit(resource.RLIMIT_FSIZE, (9000, 9000))

    done = subprocess.run(
        command, cwd=lab.folder, capture_output=True, text=True, preexec_fn=limit_file_size, check=False
    )
    assert done.returncode == 2 and "cannot write" in done.stderr and "Traceback" not in done.stderr
    assert {path: path.read_bytes() for path in lab.folder.iterdir()} == before


def test_a_full_disk_or_a_closed_pipe_is_no_failed_gate():
    command = [RUBYLAB, "compare", FIXTURES / "v1/script.json"]
    with open("/dev/full", "w") as full:
        done = subprocess.run(command, stdout=full, stderr=subprocess.PIPE, text=True, check=False)
        assert (done.returncode, done.stderr) == (2, "rubylab: cannot use the output: No space left on device\n")
        assert subprocess.run(command, stdout=full, stderr=full, check=False).returncode == 2
    reader, writer = os.pipe()
    os.close(reader)
    done = subprocess.run(command, stdout=writer, stderr=subprocess.PIPE, text=True, check=False)
    assert (done.returncode, done.stderr) == (141, "")


@pytest.mark.parametrize("flag", ["--budget=1e308", f"--rounds={10**30}", "--warmup=1e300", "--timeout=1e99"])
def test_a_huge_setting_is_refused(lab, flag):
    lab.study(TWO + 's.benchmark "x", code: "1"')
    done = lab.command("run", "study.rb", flag)
    assert done.returncode == 2 and "1000000" in done.stderr


def test_huge_values_are_named_and_large_ones_are_drawn(lab):
    for size, status in [(300, 2), (29, 0)]:
        rows = "".join(f"a,{digit}e-{size}\nb,{digit}e{size}\n" for digit in (1, 2, 3))
        done = lab.command("report", lab.write("runs.csv", f"variant,value\n{rows}"), "-o", "report.html")
        assert done.returncode == status and ("not between" in done.stderr) == bool(status), done.stderr


@pytest.mark.parametrize("name", ["SIGINT", "SIGTERM"])
def test_an_interrupt_leaves_no_temporary_file_and_no_copy(lab, name):
    lab.write("tiny/tiny.gemspec", 'Gem::Specification.new("tiny", "1") { _1.extensions = ["ext/extconf.rb"] }')
    lab.write("tiny/ext/extconf.rb", f'require "tmpdir"; Dir.mktmpdir; File.write("{lab.folder}/building", ""); sleep')
    lab.study('s.variant "a", path: "tiny"; s.benchmark "x", code: "1"')
    (temporary := lab.folder / "temporary").mkdir()
    run = lab.start("run", *QUICK, env=os.environ | {"TMPDIR": str(temporary), "RUBYLAB_CACHE": f"{lab.folder}/cache"})
    wait_until((lab.folder / "building").exists)
    run.send_signal(getattr(signal, name))
    run.communicate()
    assert run.returncode == 130 and not [*temporary.iterdir(), *(lab.folder / "cache/copies").iterdir()]
