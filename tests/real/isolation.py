"""Runs a program in namespaces of its own, where it can reach nothing but the test's servers.

The servers run in the test's process, on sockets that were opened inside the namespace. Each run
has its own loopback, so ports are fixed and never collide. Whatever the program started ends with it.
"""

import json
import os
import socket
import subprocess
import sys
import threading
from contextlib import ExitStack, contextmanager
from http.server import ThreadingHTTPServer
from pathlib import Path

INSIDE = [sys.executable, "-I", "-S", str(Path(__file__).with_name("inside.py"))]
# Only root can bring loopback up, so the namespace starts as root and the program gets its user back.
UNSHARE = ["unshare", "--map-root-user", "--net", "--pid", "--mount-proc", "--kill-child"]
AS_THIS_USER = ["unshare", f"--map-user={os.getuid()}", f"--map-group={os.getgid()}"]
TIMEOUT_SECONDS = 300


class NotIsolated(Exception):
    """The namespace could not be made, so the program was not started."""


def run_isolated(command, env, cwd, servers):
    """Runs `command` with only the variables in `env`, and returns its exit status and output.

    `servers` maps each loopback port, of at least one, to the `http.server` handler that answers there.
    """
    ours, theirs = socket.socketpair()
    with ours, ExitStack() as cleanup:
        job = {
            "command": [*AS_THIS_USER, *map(str, command)],
            "env": {name: str(value) for name, value in env.items()},
            "ports": list(servers),
            "channel": theirs.fileno(),
        }
        with theirs:
            process = subprocess.Popen(
                [*UNSHARE, *INSIDE, json.dumps(job)],
                cwd=cwd,
                env={"PATH": os.defpath},
                pass_fds=[theirs.fileno()],
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                text=True,
                errors="replace",
            )
        cleanup.enter_context(process)
        cleanup.callback(process.kill)

        _, listeners, _, _ = socket.recv_fds(ours, 64, len(servers))
        if not listeners:
            raise NotIsolated(process.communicate()[0])
        for listener, handler in zip(listeners, servers.values(), strict=True):
            cleanup.enter_context(serving(socket.socket(fileno=listener), handler))
        output, _ = process.communicate(timeout=TIMEOUT_SECONDS)
    return process.returncode, output


@contextmanager
def serving(listener, handler):
    with ThreadingHTTPServer(listener.getsockname(), handler, bind_and_activate=False) as server:
        server.socket.close()
        server.socket = listener
        threading.Thread(target=server.serve_forever, args=[0.05], daemon=True).start()
        try:
            yield
        finally:
            server.shutdown()
