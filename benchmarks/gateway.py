"""The gateway beside a direct connection: the size of `tools/list`, the time of a call, and a soak.

python benchmarks/gateway.py FULL_LIST.json [AGENTMEMORY_BIN.mjs]
"""

import json
import os
import socket
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from itertools import pairwise, product
from pathlib import Path
from typing import Any

import anyio
from mcp import Client, StdioServerParameters

from soak import soak
from timing import program, ratio

CALLS = 1000
EIGHT = [
    "memory_recall",
    "memory_save",
    "memory_sessions",
    "memory_smart_search",
    "memory_diagnose",
    "memory_lesson_save",
    "memory_lesson_recall",
    "memory_reflect",
]
PATH = "docs/guide/index.md"
FULL_LIST = "54 tools"
# A gateway reads an artifact again at each call while that, or its record, is this new.
SECONDS_TO_SETTLE = 2


def compile_agent(
    command: list[str], folder: Path, role: dict[str, Any], more_catalogs: Sequence[str] = ()
) -> None:
    server = {"command": command[0], "args": command[1:]}
    catalog = {"version": 1, "catalog": "agentmemory", "server": server}
    policy = {
        "version": 1,
        "catalogs": ["memory.yaml", *more_catalogs],
        "roles": {"r": role},
        "agents": {"a": {"role": "r", "runtime": "mcp"}},
    }
    (folder / "memory.yaml").write_text(json.dumps(catalog))
    (folder / "amac.yaml").write_text(json.dumps(policy))
    subprocess.run([program("amac"), "compile"], cwd=folder, check=True, stdout=subprocess.DEVNULL)


def client(command: list[str], env: dict[str, str], mode: str = "legacy") -> Client:
    return Client(StdioServerParameters(command=command[0], args=command[1:], env=env), mode=mode)


async def list_size(host: Client) -> int:
    return len((await host.list_tools()).model_dump_json(by_alias=True, exclude_none=True))


async def milliseconds(host: Client) -> float:
    start = time.perf_counter()
    if (await host.call_tool("memory_recall", {"query": PATH})).is_error:
        sys.exit("a call failed")
    return (time.perf_counter() - start) * 1000


async def compare(label: str, command: list[str], mode: str, folder: Path, port: int) -> None:
    compile_agent(command, folder, role={"direct": EIGHT, "allow": "agentmemory/all"})
    env = {"HOME": str(folder), "AGENTMEMORY_URL": f"http://127.0.0.1:{port}"}
    serve = [program("amac"), "serve", str(folder / "artifacts" / "a")]
    async with client(command, env) as direct, client(serve, env, mode) as gated:
        full, short = await list_size(direct), await list_size(gated)
        await anyio.sleep(SECONDS_TO_SETTLE)
        times = [(await milliseconds(direct), await milliseconds(gated)) for _ in range(CALLS)]
    alone, behind = map(statistics.median, zip(*times, strict=True))
    print(f"{label}, {mode} host: tools/list {full:,} and {short:,} characters; ", end="")
    print(f"a call {alone:.2f} and {behind:.2f} ms")
    if label == FULL_LIST:
        ratio("tools/list, percent smaller", 100 * (1 - short / full), "at least 75")
    ratio("call through the gateway / direct", behind / alone, "at most 3")


async def with_a_limit(command: list[str], folder: Path) -> None:
    """Two gateways, one of which holds an argument to a folder, which is the dearest kind of limit."""
    limit = {
        "tools": "memory_recall",
        "arguments": "query",
        "under": "docs",
        "not_under": "docs/private",
    }
    others = [name for name in EIGHT if name != "memory_recall"]
    serves = []
    for name, limits in (("plain", []), ("limited", [limit])):
        (folder / name / "docs" / "guide").mkdir(parents=True)
        (folder / name / PATH).touch()
        compile_agent(
            command, folder / name, role={"direct": EIGHT, "limits": limits, "trusted": others}
        )
        serves.append([program("amac"), "serve", str(folder / name / "artifacts" / "a")])
    async with (
        client(serves[0], env={"HOME": str(folder)}) as plain,
        client(serves[1], env={"HOME": str(folder)}) as limited,
    ):
        await anyio.sleep(SECONDS_TO_SETTLE)
        times = [(await milliseconds(plain), await milliseconds(limited)) for _ in range(CALLS)]
    without, within = map(statistics.median, zip(*times, strict=True))
    print(f"a call through the gateway: {without:.2f} ms, and {within:.2f} ms with a limit")
    ratio("milliseconds that the limit adds", within - without, "at most 0.3")


async def with_a_hung_server(command: list[str], folder: Path) -> None:
    """Beside the agent's own server stands one that never answers, with a tool of each kind."""
    hung = {
        "version": 1,
        "catalog": "hung",
        "server": {"command": "sleep", "args": ["600"]},
        "tools": {"listed": {"access": "agent"}, "found": {"access": "agent"}},
    }
    (folder / "hung.yaml").write_text(json.dumps(hung))
    role = {"direct": ["memory_recall", "listed"], "allow": "found"}
    compile_agent(command, folder, role, more_catalogs=["hung.yaml"])
    serve = [program("amac"), "serve", str(folder / "artifacts" / "a")]
    times = [time.perf_counter()]
    async with client(serve, env={"HOME": str(folder)}) as host:
        times.append(time.perf_counter())
        for _ in range(2):
            await host.list_tools()
            times.append(time.perf_counter())
            await host.call_tool("find_tools", {"query": ""})
            times.append(time.perf_counter())
    steps = ["start and greeting", "tools/list", "find_tools", "tools/list", "find_tools"]
    taken = [
        f"{step} {end - start:.3f} s"
        for step, (start, end) in zip(steps, pairwise(times), strict=True)
    ]
    print(f"with a server that hangs: {', '.join(taken)} (target: each request within 5 s)")


if __name__ == "__main__":
    files = [os.path.abspath(path) for path in sys.argv[1:]] or sys.exit(__doc__)
    listing_server = Path(__file__).resolve().with_name("listing_server.py")
    commands = {FULL_LIST: [sys.executable, str(listing_server), files[0]]}
    if files[1:]:
        commands["real agentmemory"] = ["node", files[1]]
    # A loopback port that is ours and refuses connections keeps agentmemory off any real backend.
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        for (name, start), era in product(commands.items(), ["legacy", "2026-07-28"]):
            with tempfile.TemporaryDirectory() as temporary:
                anyio.run(compare, name, start, era, Path(temporary), held.getsockname()[1])
    for part in (with_a_limit, with_a_hung_server):
        with tempfile.TemporaryDirectory() as temporary:
            anyio.run(part, commands[FULL_LIST], Path(temporary))
    soak()
