"""Four commands on an input and on ten times as much, which should cost about ten times the work."""

import json
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

import policies
from speed import AMAC, from_nothing
from timing import Job, interleaved, once, ratio

READING_TOOL = {"access": "agent", "effect": "read", "arguments": ["name"]}


def write_yaml(path: Path, **content: Any) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps({"version": 1, **content}, indent=1))


def usage(folder: Path, agents: int) -> Job:
    """Each agent's log has calls of every fifth tool that it is granted."""
    policies.fleet(folder, agents, roles=10, tools=500)
    once(from_nothing(folder))
    (folder / ".amac/logs").mkdir(parents=True)
    for number, artifact in enumerate(sorted(folder.glob("artifacts/*/gateway.json"))):
        agent, tools = artifact.parent.name, list(json.loads(artifact.read_text())["tools"])
        call = {"type": "gateway", "agent": agent, "route": "direct", "decision": "allowed"}
        lines = [json.dumps(call | {"tool": tool}) + "\n" for tool in tools[number // 10 % 5 :: 5]]
        (folder / f".amac/logs/{agent}.jsonl").write_text("".join(lines))
    return Job([AMAC, "usage"], folder)


def compile_catalogs(folder: Path, catalogs: int) -> Job:
    """Each catalog is a server with ten tools, and an agent that reads from it."""
    names = [f"s{number}" for number in range(catalogs)]
    for name in names:
        write_yaml(
            folder / f"{name}.yaml",
            catalog=name,
            prefix=f"{name}_",
            server={"command": "npx", "args": ["-y", f"server-{name}"]},
            tools={f"t{number}": READING_TOOL for number in range(10)},
        )
    write_yaml(
        folder / "amac.yaml",
        catalogs=[f"{name}.yaml" for name in names],
        roles={name: {"allow": [f"{name}/read"]} for name in names},
        agents={f"{name}-agent": {"role": name, "runtime": "mcp"} for name in names},
    )
    return from_nothing(folder)


def classify(folder: Path, tools: int) -> Job:
    """It reviews every tool of a catalog that has just been imported."""
    listed = [{"name": f"t{number}", "inputSchema": {"type": "object"}} for number in range(tools)]
    folder.mkdir()
    (folder / "tools.json").write_text(json.dumps({"tools": listed}))
    once(Job([AMAC, "catalog", "import", "big", "--from", "tools.json"], folder))
    catalog = folder / "catalogs/big.yaml"
    imported = catalog.read_bytes()

    def restore() -> None:
        catalog.write_bytes(imported)

    return Job([AMAC, "catalog", "classify", "big", "*", "--access", "agent"], folder, restore)


def diff_folders(folder: Path, folders: int) -> Job:
    """Three roles keep ten tools out of these folders, and since the last commit out of one more."""

    def write_policy(count: int) -> None:
        closed = [f"services/s{number}/secrets" for number in range(count)]
        limit = {"tools": "files/all", "arguments": "path", "not_under": closed}
        write_yaml(
            folder / "amac.yaml",
            catalogs=["files.yaml"],
            roles={name: {"allow": ["files/all"], "limits": [limit]} for name in "abc"},
            agents={f"{name}-agent": {"role": name, "runtime": "mcp"} for name in "abc"},
        )

    tools = {f"t{number}": READING_TOOL | {"arguments": ["path"]} for number in range(10)}
    write_yaml(folder / "files.yaml", catalog="files", server={"command": "files"}, tools=tools)
    write_policy(folders)
    once(from_nothing(folder))
    git = ["git", "-c", "user.name=benchmark", "-c", "user.email=benchmark@example.com"]
    for step in (["init"], ["add", "-A"], ["commit", "-m", "start"]):
        subprocess.run([*git, *step], cwd=folder, check=True, capture_output=True)
    write_policy(folders + 1)
    return Job([AMAC, "diff"], folder)


def compare(scratch: Path, job_of: Callable[[Path, int], Job], size: int) -> None:
    """An input of one shows what starting up costs, which is no part of the work."""
    jobs = {}
    for count in (1, size, size * 10):
        name = f"{job_of.__name__}-{count}"
        jobs[name] = job_of(scratch / name, count)
    start, small, large = (timing.seconds for timing in interleaved(jobs, 7).values())
    ratio("ten times the input, whole process", large / small, "about 10 at most")
    print(f"  without start-up: {small - start:.2f} s and {large - start:.2f} s")


if __name__ == "__main__":
    sizes = {usage: 100, compile_catalogs: 20, classify: 300, diff_folders: 30}
    with tempfile.TemporaryDirectory() as temporary:
        for part, size in sizes.items():
            if part.__name__ in sys.argv or len(sys.argv) == 1:
                compare(Path(temporary), part, size)
