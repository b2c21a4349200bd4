"""Make this checkout visible inside the environment: the package, the gem, the command and the Ruby kernel.

Everything is a link or holds absolute paths, so edits take effect at once and nothing needs activation.
"""

import json
import re
import shlex
import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path

SOURCE = Path(__file__).resolve().parents[1]
PREFIX = Path(sys.prefix)
RUBY = PREFIX / "bin" / "ruby"


def ask_ruby(expression: str) -> str:
    return subprocess.check_output([RUBY, "-e", f"print {expression}"], text=True, env={})


def link(name: Path, target: Path) -> None:
    name.parent.mkdir(parents=True, exist_ok=True)
    name.unlink(missing_ok=True)
    name.symlink_to(target)


def write_command() -> None:
    command = PREFIX / "bin" / "rubylab"
    # -P keeps a folder called rubylab in the user's directory from shadowing the package.
    command.write_text(f'#!/bin/sh\nexec {shlex.quote(str(PREFIX / "bin" / "python"))} -P -m rubylab "$@"\n')
    command.chmod(0o755)


def register_kernel() -> None:
    gem_home = ask_ruby("Gem.default_dir")
    iruby = Path(ask_ruby('Gem.bin_path("iruby", "iruby")'))
    folder = PREFIX / "share" / "jupyter" / "kernels" / "ruby"
    folder.mkdir(parents=True, exist_ok=True)
    # Under a C locale IRuby fails on any cell with a non-ASCII character.
    locale = "en_US.UTF-8" if sys.platform == "darwin" else "C.UTF-8"
    spec = {
        "argv": [str(RUBY), str(SOURCE / "setup" / "kernel.rb"), "kernel", "-f", "{connection_file}"],
        "display_name": "Ruby",
        "language": "ruby",
        "env": {"GEM_HOME": gem_home, "GEM_PATH": gem_home, "RUBYOPT": "", "LC_ALL": locale},
    }
    (folder / "kernel.json").write_text(json.dumps(spec, indent=2))
    for logo in iruby.parents[1].glob("lib/iruby/assets/logo-*.png"):
        shutil.copy(logo, folder)


def list_added_gems() -> None:
    """The gems that the lab brought, as against those that came with Ruby. A variant must not take them for its own."""
    (package,) = (PREFIX / "conda-meta").glob("ruby-[0-9]*.json")
    shipped = {Path(file).name for file in json.loads(package.read_text())["files"]}
    locked = re.findall(r"^    (\S+) \((\S+)\)$", (PREFIX / "bundle" / "Gemfile.lock").read_text(), re.MULTILINE)
    added = [f"{name}-{version}" for name, version in locked if f"{name}-{version}.gemspec" not in shipped]
    listing = PREFIX / "share" / "rubylab" / "added-gems"
    listing.parent.mkdir(parents=True, exist_ok=True)
    listing.write_text("".join(f"{gem}\n" for gem in added))


def set_lab_defaults() -> None:
    """JupyterLab would hide the end of a long line on a laptop's screen, and open the manual as raw Markdown."""
    folder = PREFIX / "share" / "jupyter" / "lab" / "settings"
    folder.mkdir(parents=True, exist_ok=True)
    settings = {
        "@jupyterlab/notebook-extension:tracker": {"codeCellConfig": {"lineWrap": True, "lineNumbers": False}},
        "@jupyterlab/docmanager-extension:plugin": {"defaultViewers": {"markdown": "Markdown Preview"}},
    }
    (folder / "overrides.json").write_text(json.dumps(settings, indent=2))


def put_command_in_terminal() -> None:
    """JupyterLab would start a login shell, whose profile sets PATH anew and so loses the environment."""
    folder = PREFIX / "etc" / "jupyter"
    folder.mkdir(parents=True, exist_ok=True)
    shell = ["/bin/sh", "-c", 'PATH="$0:$PATH" exec "${SHELL:-/bin/bash}"', str(PREFIX / "bin")]
    settings = {"ServerApp": {"terminado_settings": {"shell_command": shell}}}
    (folder / "jupyter_server_config.json").write_text(json.dumps(settings, indent=2))


def let_gem_install_where_ruby_looks() -> None:
    """conda's Ruby has a `gemhome:` setting that outranks GEM_HOME, and names a folder that Ruby does not search."""
    (PREFIX / "etc" / "gemrc").unlink(missing_ok=True)


if __name__ == "__main__":
    link(Path(sysconfig.get_path("purelib")) / "rubylab", SOURCE / "rubylab")
    site_ruby = Path(ask_ruby('RbConfig::CONFIG["sitelibdir"]'))
    for entry in ("rubylab.rb", "rubylab"):
        link(site_ruby / entry, SOURCE / "ruby" / "lib" / entry)
    write_command()
    register_kernel()
    list_added_gems()
    set_lab_defaults()
    put_command_in_terminal()
    let_gem_install_where_ruby_looks()
