"""Four real servers as a host starts them: raw, behind an earlier release's one gateway, and each
behind its own. It gives the time until all have listed their tools, the time until all have also
answered a call, and the memory of all the processes. It needs Linux.

python benchmarks/servers.py EARLIER_AMAC [ROUNDS]
"""

import compileall
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any, NamedTuple

import amac
from timing import ROOT, program, ratio

NODE_SERVERS = ROOT / ".ci/node/node_modules/@modelcontextprotocol"
SERVERS = {
    "git": [str(ROOT / ".ci/servers/bin/mcp-server-git")],
    "fetch": [str(ROOT / ".ci/servers/bin/mcp-server-fetch")],
    "memory": ["node", str(NODE_SERVERS / "server-memory/dist/index.js")],
    "files": ["node", str(NODE_SERVERS / "server-filesystem/dist/index.js"), "."],
}
# Each only reads. The servers refuse the first two for want of arguments, so nothing is fetched.
CALLS = {"git": "git_status", "fetch": "fetch", "memory": "read_graph"}
CALLS["files"] = "list_allowed_directories"
HELLO = {
    "protocolVersion": "2025-06-18",
    "capabilities": {},
    "clientInfo": {"name": "benchmark", "version": "1"},
}


class Entry(NamedTuple):
    """One process that a host starts, and the tools to call on it."""

    command: Sequence[str]
    calls: Sequence[str]


class Figures(NamedTuple):
    listed: float
    called: float
    megabytes: float


def compile_project(command: str, folder: Path) -> None:
    """Every tool is direct, so that the list is complete."""

    def run(*words: str) -> None:
        subprocess.run([command, *words], cwd=folder, check=True, capture_output=True)

    folder.mkdir()
    for name, server in SERVERS.items():
        run("catalog", "import", name, "--prefix", f"{name}_", "--", *server)
        run("catalog", "classify", name, "*", "--access", "agent")
    policy = {
        "version": 1,
        "catalogs": [f"catalogs/{name}.yaml" for name in SERVERS],
        "profiles": {"wide": {"cap": 64, "privileged": False}},
        "roles": {"r": {"profile": "wide", "direct": [f"{name}/all" for name in SERVERS]}},
        "agents": {"a": {"role": "r", "runtime": "mcp"}},
    }
    (folder / "amac.yaml").write_text(json.dumps(policy))
    run("compile")


class Session:
    def __init__(self, entry: Entry, folder: Path) -> None:
        self._calls = entry.calls
        pipe, nowhere = subprocess.PIPE, subprocess.DEVNULL
        self.process = subprocess.Popen(
            entry.command, cwd=folder, stdin=pipe, stdout=pipe, stderr=nowhere, text=True
        )

    def list_tools(self) -> set[str]:
        self._ask("initialize", HELLO)
        self._send(method="notifications/initialized")
        return {tool["name"] for tool in self._ask("tools/list", {})["tools"]}

    def call_each(self) -> None:
        for name in self._calls:
            self._ask("tools/call", {"name": name, "arguments": {}})

    def _send(self, **message: Any) -> None:
        print(json.dumps({"jsonrpc": "2.0", **message}), file=self.process.stdin, flush=True)

    def _ask(self, method: str, params: Mapping[str, Any]) -> Any:
        self._send(id=1, method=method, params=params)
        replies = map(json.loads, self.process.stdout or ())
        return next(each for each in replies if "method" not in each)["result"]


def family(pid: int) -> Iterator[int]:
    yield pid
    for children in Path(f"/proc/{pid}/task").glob("*/children"):
        for child in children.read_text().split():
            yield from family(int(child))


def megabytes(pid: int) -> float:
    """The proportional set size, in which a shared page counts once over all processes."""
    lines = Path(f"/proc/{pid}/smaps_rollup").read_text().splitlines()
    return next(int(line.split()[1]) for line in lines if line.startswith("Pss:")) / 1024


def once(entries: Sequence[Entry], folder: Path) -> Figures:
    start = time.perf_counter()
    sessions = [Session(entry, folder) for entry in entries]
    with ThreadPoolExecutor(len(sessions)) as pool:
        tools = list(pool.map(Session.list_tools, sessions))
        listed = time.perf_counter() - start
        list(pool.map(Session.call_each, sessions))
        called = time.perf_counter() - start
    size = sum(megabytes(pid) for each in sessions for pid in family(each.process.pid))
    for each in sessions:
        each.process.communicate("")
    if not all(set(entry.calls) <= names for entry, names in zip(entries, tools, strict=True)):
        # One gateway for all gives up on a server that needs over four seconds.
        print("a server's tools were missing from a list")
    return Figures(listed, called, size)


def main(earlier: str, rounds: int, top: Path) -> None:
    os.environ["HOME"] = str(top)
    os.environ.pop("XDG_STATE_HOME", None)
    compileall.compile_dir(Path(amac.__file__).parent, quiet=1)
    compile_project(earlier, top / "earlier")
    compile_project(program("amac"), top / "now")
    serve = ["serve", "artifacts/a"]
    setups = {
        "raw": ("now", [Entry(SERVERS[name], [tool]) for name, tool in CALLS.items()]),
        "one gateway, earlier release": (
            "earlier",
            [Entry([earlier, *serve], [f"{name}_{tool}" for name, tool in CALLS.items()])],
        ),
        "a gateway for each": (
            "now",
            [Entry([program("amac"), *serve, "--server", n], [tool]) for n, tool in CALLS.items()],
        ),
    }
    runs = [
        [once(entries, top / folder) for folder, entries in setups.values()]
        for _ in range(rounds + 1)
    ]
    medians = []
    for name, figures in zip(setups, zip(*runs[1:], strict=True), strict=True):
        each = Figures(*map(statistics.median, zip(*figures, strict=True)))
        medians.append(each)
        print(f"{name:<30} listed {each.listed:5.2f} s, called {each.called:5.2f} s, ", end="")
        print(f"{each.megabytes:.0f} MB")
    _, then, now = medians
    ratio("time until listed / earlier release", now.listed / then.listed, "at most 1.5")
    ratio("time until called / earlier release", now.called / then.called, "at most 1.5")


if __name__ == "__main__":
    arguments = sys.argv[1:] or sys.exit(__doc__)
    with tempfile.TemporaryDirectory() as temporary:
        main(os.path.abspath(arguments[0]), int([*arguments, "7"][1]), Path(temporary))
