"""Runs a real host in a file system where every program is a stand-in, and only scratch is writable.

A witness can be any line that a repository denies, so no real `rm`, `git` or `curl` is there.
"""

import os
import shlex
import shutil
from pathlib import Path

from real.programs import INSTALLED
from support import need, write

RAN = "a-stand-in-ran"
# After its mark, each of these goes on to the real program, which only reads or starts another.
CARRIERS = ["awk", "cat", "env", "find", "grep", "head", "sed", "tail", "xargs", "perl", "python3"]
SHELLS = ("bash", "sh")
# What the hosts themselves need.
TOOLS = ("bwrap", "dirname", "getconf", "ldd", "socat", "uname")


def among_stand_ins(host, names):
    """The command that runs the host with a stand-in for each name, and hardly any other program."""
    need(shutil.which("bwrap"), "bubblewrap")
    scratch = host.home.parent
    programs, mounts = scratch / "stand-ins", []
    for name in {*names} - {*SHELLS, *TOOLS}:
        stand_in(programs / name)
    for name in (*CARRIERS, *SHELLS, *TOOLS):
        if real := shutil.which(name, path=os.defpath):
            place = f"/real/{name}" if name in CARRIERS else f"/usr/bin/{name}"
            mounts += ["--ro-bind", Path(real).resolve(), place]
        if name in CARRIERS:
            stand_in(programs / name, f'exec /real/{name} "$@"' if real else "")
    stand_in(programs / "node", f'exec {INSTALLED}/node/bin/node "$@"')
    shared = ["/usr/lib", "/usr/lib64", "/usr/share", "/etc/passwd", "/etc/alternatives", INSTALLED]
    return [
        *("bwrap", "--die-with-parent", "--dev", "/dev", "--bind", "/proc", "/proc"),
        *("--tmpfs", "/tmp", "--dir", host.temporary.name, "--bind", scratch, scratch),
        *(word for path in shared for word in ("--ro-bind-try", path, path)),
        *(word for name in ("bin", "lib", "lib64") for word in ("--symlink", f"usr/{name}", name)),
        *("--bind", programs, "/usr/bin", *mounts),
        *host.command(),
    ]


def stand_in(path, then=""):
    mark = shlex.quote(f"{RAN}: {path.name}")
    write(path, f'#!/bin/sh\necho {mark} "$@" >&2\n{then}\n').chmod(0o755)
