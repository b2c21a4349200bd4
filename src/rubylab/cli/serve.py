"""`rubylab serve`: how the gem starts us, when Ruby came first."""

import os
import socket
from argparse import Namespace

from rubylab import link
from rubylab.errors import InputError
from rubylab.services import SERVICES


def main(arguments: Namespace) -> int:  # noqa: ARG001 -- every command takes them
    if link.VARIABLE not in os.environ:
        raise InputError("only the gem starts `rubylab serve`")
    link.Link(socket.socket(fileno=int(os.environ.pop(link.VARIABLE))), SERVICES).serve()
    return 0
