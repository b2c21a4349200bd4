"""`rubylab serve`: how the gem starts us, when Ruby came first."""

import os
import socket
from argparse import Namespace
from collections.abc import Callable

from rubylab import link, services
from rubylab.errors import InputError


def main(arguments: Namespace) -> int:  # noqa: ARG001 -- every command takes them
    if link.VARIABLE not in os.environ:
        raise InputError("only the gem starts `rubylab serve`")
    connection = socket.socket(fileno=int(os.environ.pop(link.VARIABLE)))
    served: dict[str, Callable[..., object]] = {}
    to_gem = link.Link(connection, served)
    served.update(services.calling_back(to_gem.call))
    to_gem.serve()
    return 0
