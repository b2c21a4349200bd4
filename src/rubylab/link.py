"""The one way between Python and Ruby. docs/contributing.md has the protocol, and the gem's link.rb is the other end.

Whichever language was started first starts the other, and from then on either may call. A side that waits for an
answer serves the calls that come meanwhile, so there is never a third process.
"""

import contextlib
import json
import os
import socket
import traceback
from collections.abc import Callable, Mapping
from typing import Any

from rubylab.errors import FaultError, InputError, UnusableError

# It names the descriptor on which a child finds its link.
VARIABLE = "RUBYLAB_LINK"

Message = dict[str, Any]
Services = Mapping[str, Callable[..., object]]


class ClosedError(Exception):
    """The other side has gone."""


class Link:
    def __init__(self, connection: socket.socket, services: Services) -> None:
        self._connection, self._services = connection, services
        # Ruby makes its sockets non-blocking, and a child inherits that.
        connection.setblocking(True)
        self._lines = connection.makefile("rb")

    def call(self, name: str, **arguments: object) -> Any:
        self._write({"call": name, "arguments": arguments})
        answer = self.serve()
        if answer is None:
            raise ClosedError
        if "error" in answer:
            raise _exception(answer["error"])
        return answer["value"]

    def serve(self) -> Message | None:
        """Serves calls until an answer comes, which it returns, or until the link closes."""
        with contextlib.suppress(ConnectionResetError):
            for line in self._lines:
                message: Message = _from_wire(json.loads(line))
                if "call" not in message:
                    return message
                self._write(self._answer_to(message))
        return None

    def close(self) -> None:
        self._lines.close()
        self._connection.close()

    def _answer_to(self, message: Message) -> Message:
        try:
            with contextlib.chdir(message["folder"]):
                return {"value": self._services[message["call"]](**message["arguments"])}
        except Exception as error:
            return {"error": describe(error)}

    def _write(self, message: Message) -> None:
        try:
            self._connection.sendall(json.dumps(_to_wire(message)).encode() + b"\n")
        except ConnectionError:
            raise ClosedError from None


def describe(error: Exception) -> Message:
    """Any exception as data. Its `kind` decides the exit status, and the class that the gem raises for it."""
    match error:
        case InputError():
            return {"kind": "input", "message": str(error)}
        case OSError():
            return {
                "kind": "input",
                "message": f"cannot use {error.filename or 'the output'}: {error.strerror or error}",
            }
        case MemoryError():
            return {"kind": "input", "message": "there is not enough memory for these inputs"}
    whole = "".join(traceback.format_exception(error))
    return {"kind": "fault", "message": whole if os.environ.get("RUBYLAB_DEBUG") else repr(error)}


def _exception(error: Message) -> BaseException:
    if error["kind"] == "unusable":
        return UnusableError(error["message"], error["variants"], error["reason"])
    kinds: dict[str, type[BaseException]] = {"input": InputError, "interrupted": KeyboardInterrupt, "fault": FaultError}
    return kinds[error["kind"]](error["message"])


def _to_wire(value: Any) -> Any:
    """A path need not be UTF-8, which JSON is."""
    if not isinstance(value, str | os.PathLike):
        return _map_within(value, _to_wire)
    raw = os.fsencode(value)
    try:
        return raw.decode()
    except UnicodeDecodeError:
        return {"$bytes": raw.hex()}


def _from_wire(value: Any) -> Any:
    if isinstance(value, dict) and "$bytes" in value:
        return os.fsdecode(bytes.fromhex(value["$bytes"]))
    return os.fsdecode(value.encode()) if isinstance(value, str) else _map_within(value, _from_wire)


def _map_within(value: Any, change: Callable[[Any], Any]) -> Any:
    if isinstance(value, dict):
        return {key: change(item) for key, item in value.items()}
    return [change(item) for item in value] if isinstance(value, list | tuple) else value
