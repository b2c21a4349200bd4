"""The C stages under AddressSanitizer and UBSan. tests/ruby compares their bytes with the json gem's."""

import os
import subprocess
import sys
from pathlib import Path

from support import FIXTURES, ROOT


def test_fuzzing_finds_no_fault(tmp_path):
    flags = ["-O1", "-g", "-fsanitize=address,undefined", "-fno-sanitize-recover=all", f"-Wl,-rpath,{sys.prefix}/lib"]
    sources = ["-I", ROOT / "src/ruby/ext/escape", FIXTURES / "fuzz_escape.c"]
    subprocess.run([Path(sys.prefix, "bin", "cc"), *flags, *sources, "-o", tmp_path / "fuzz"], check=True)
    env = os.environ | {"ASAN_OPTIONS": "detect_leaks=0"}
    done = subprocess.run([tmp_path / "fuzz"], capture_output=True, text=True, env=env, check=False)
    assert done.returncode == 0 and int(done.stdout.split()[0]) >= 150_000, done.stdout + done.stderr
