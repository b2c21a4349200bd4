"""Python loads this as it starts, since the tests put this folder on PYTHONPATH."""

import sys

from handover import hand_over

SERVERS = {"rubylab": "command", "ipykernel_launcher": "kernel"}

# jsonschema would spend a second on a grammar for IRIs, which no notebook has. It does without if this is absent.
sys.modules["rfc3987_syntax"] = None

if sys.argv[0] == "-m":
    module, *arguments = sys.orig_argv[sys.orig_argv.index("-m") + 1 :]
    if module in SERVERS:
        hand_over(SERVERS[module], [module, *arguments])
