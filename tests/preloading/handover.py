"""Has a server that has loaded our libraries run this process's command, in a fork of itself.

The tests start the command, the gem and kernels again and again, and each would spend most of its life on
loading. This process stays as the fork's stand-in: it passes on signals, and ends with its status.
Every Python of the tests loads this file, so it imports little.
"""

import _signal
import _socket
import os
import resource
import sys

FOLDER = "RUBYLAB_TEST_SERVERS"
LINK = "RUBYLAB_LINK"
# Ruby reads these once, as it starts.
READ_BY_RUBY = ("HOME", "LANG", "LC_", "GEM_", "BUNDLE", "RUBYOPT", "RUBYLIB", "RUBY_", "MALLOC_", "LD_")


def surroundings(server):
    """What a fork cannot take over from the process that it stands in for."""
    variables = sorted(item for item in os.environ.items() if server == "gem" and item[0].startswith(READ_BY_RUBY))
    python = (
        sys.prefix,
        sys.getfilesystemencoding(),
        os.environ.get("LC_ALL") == "C",
        "PYTHONIOENCODING" in os.environ,
    )
    file_limit = server == "gem" and resource.getrlimit(resource.RLIMIT_FSIZE)
    return repr([variables, python, file_limit, os.sched_getaffinity(0), os.getuid()])


def can_stand_in(server):
    if FOLDER not in os.environ:
        return False
    with open(f"{os.environ[FOLDER]}/{server}.surroundings") as file:
        return file.read() == surroundings(server)


def start_fork(server, arguments, folder, descriptors):
    """Returns its process id, and the connection on which it will send its status."""
    connection = _socket.socket(_socket.AF_UNIX, _socket.SOCK_SEQPACKET)
    connection.connect(f"{os.environ[FOLDER]}/{server}")
    rights = b"".join(number.to_bytes(4, sys.byteorder) for number in descriptors)
    variables = [f"{name}={value}" for name, value in os.environ.items()]
    words = [folder, str(len(arguments)), *arguments, *variables]
    connection.sendmsg([os.fsencode("\0".join(words))], [(_socket.SOL_SOCKET, _socket.SCM_RIGHTS, rights)])
    return int(connection.recv(16)), connection


def hand_over(server, arguments):
    """Returns only if the command must start for itself."""
    has_plain_streams = all(stream and not stream.isatty() for stream in (sys.stdin, sys.stdout, sys.stderr))
    if not has_plain_streams or not can_stand_in(server):
        return
    descriptors = [0, 1, 2, *([int(os.environ[LINK])] if LINK in os.environ else [])]
    pid, connection = start_fork(server, arguments, os.getcwd(), descriptors)
    for number in (_signal.SIGINT, _signal.SIGTERM, _signal.SIGHUP):
        _signal.signal(number, lambda number, _: os.kill(pid, number))
    for number in descriptors:
        os.close(number)
    status = connection.recv(16)
    if not status:
        os.kill(os.getpid(), _signal.SIGKILL)
    os._exit(int(status))
