"""`rubylab serve`: runs the gem's commands one after another, so that it waits for Python's imports only once.

A request is a line of JSON with a `folder` and `arguments`, in hexadecimal since a path need not be UTF-8. Its reply
is a line with the `status`, `output` and `errors`. An empty reply comes first, when the imports are done.
"""

import contextlib
import io
import json
import os
import sys
from argparse import Namespace

from rubylab import cli


def main(arguments: Namespace) -> int:
    for name in arguments.commands:
        command = cli.import_command(name)
        if hasattr(command, "get_ready"):
            command.get_ready()
    print("{}", flush=True)
    for line in sys.stdin:
        request = json.loads(line)
        folder, *words = (os.fsdecode(bytes.fromhex(word)) for word in [request["folder"], *request["arguments"]])
        print(json.dumps(_reply(folder, words)), flush=True)
    return 0


def _reply(folder: str, words: list[str]) -> dict[str, object]:
    output, errors = io.StringIO(), io.StringIO()
    status: object
    with contextlib.chdir(folder), contextlib.redirect_stdout(output), contextlib.redirect_stderr(errors):
        try:
            status = cli.main(words)
        except SystemExit as refusal:
            status = refusal.code
    texts = {"output": output.getvalue(), "errors": errors.getvalue()}
    return {"status": status} | {name: text.encode(errors="backslashreplace").decode() for name, text in texts.items()}
