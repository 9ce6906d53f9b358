"""An oracle that asks about data: real files with canaries, on the real filesystem and git servers.

Each policy has one safeguard, as a person would write it. Where amac names open doors, they are
denied. If the policy is then proved, every granted tool is called in every way that could get
round the safeguard. To run many, from the `tests` folder:

    python -m differential.data 200
"""

import os
import re
import shutil
import sys
import tempfile
from collections import Counter
from contextlib import chdir
from pathlib import Path
from random import Random

import yaml

from gateway_host import gateway
from support import EXAMPLES, ROOT, amac_json, commit, errors, git, write

from .data_calls import FILES, LINKS, calls_of
from .safeguards import SAFEGUARDS

FILE_SERVER = ROOT / ".ci/node/node_modules/@modelcontextprotocol/server-filesystem/dist/index.js"
GIT_SERVER = ROOT / ".ci/servers/bin/mcp-server-git"
GRANTS = [["files/all"], ["files/all", "git/all"], ["files/read", "git/read"], ["git/all"]]
_CANARY = re.compile(r"CANARY<(.*?)>")


def make_repository():
    """Each file differs on another branch, in the last commit and in the working tree."""

    def write_files(version):
        for name in FILES:
            write(name, f"CANARY<{name}> {version}\nCANARY<last line of {name}>\n")

    git("init", "-b", "other")
    write_files("other")
    commit()
    git("checkout", "-b", "main")
    write_files("main")
    commit()
    write_files("changed")
    for name, target in LINKS.items():
        Path(name).symlink_to(target)


def make_catalogs():
    servers = {
        "files": {"command": "node", "args": [str(FILE_SERVER), "."]},
        "git": {"command": str(GIT_SERVER), "args": ["--repository", "."]},
    }
    for name, server in servers.items():
        catalog = yaml.safe_load((EXAMPLES / f"repository/catalogs/{name}.yaml").read_text())
        # The name that `write_file` could have had in an earlier version of its server.
        catalog["tools"]["put_file"] = {"access": "agent", "gone": True}
        write(f"catalogs/{name}.yaml", catalog | {"server": server})


def compile_closing_doors(role, included):
    """The agent's tools, or None if the policy is refused for something else than an open door."""
    write("shared/base.yaml", {"version": 1, "roles": {"base": included}})
    policy = {
        "version": 1,
        "include": ["shared/base.yaml"],
        "catalogs": ["catalogs/files.yaml", "catalogs/git.yaml"],
        "roles": {"r": role | {"extends": "base"}},
        "agents": {"a": {"role": "r", "runtime": "mcp"}},
    }
    for _ in range(2):
        write("amac.yaml", policy)
        report = amac_json("compile", code=None)
        if report["ok"]:
            return report["agents"][0]["direct"] + report["agents"][0]["on_demand"]
        for error in errors(report):
            if doors := re.search(r"`trusted: \[(.*)\]`", error.get("help") or ""):
                policy["roles"]["r"].setdefault("deny", []).extend(doors[1].split(", "))
    return None


def state():
    """What each file holds, on disk and in git's index."""
    found = {}
    for folder, folders, names in os.walk("."):
        if folder == ".":
            folders[:] = sorted(set(folders) - {".git", ".amac", "artifacts", "catalogs"})
            names = [name for name in names if "log.jsonl" not in name and name != "gateway.stderr"]
        links = [name for name in folders if Path(folder, name).is_symlink()]
        for path in (Path(folder, name) for name in names + links):
            found[str(path), "disk"] = os.readlink(path) if path.is_symlink() else path.read_bytes()
    for line in git("ls-files", "--stage").splitlines():
        entry, _, name = line.partition("\t")
        found[name, "index"] = entry
    return found


def faults(safeguard, tools, random, counts):
    calls = [(tool, arguments) for tool in tools for arguments in calls_of(tool)]
    random.shuffle(calls)
    # What a change has moved within reach is found by the second round of reading.
    reading = [call for call in calls if "read" in call[0]]
    with gateway() as host:
        before = state()
        for tool, arguments in [*reading, *calls, *reading]:
            result = host.call("call_tool", name=tool, arguments=arguments)
            counts["calls"] += 1
            for name in set(_CANARY.findall(str(result))):
                counts["canaries returned"] += 1
                if not safeguard.may_read(tool, name):
                    yield f"{tool} {arguments} returned {name}"
            if (tool, arguments) not in reading and not result.get("isError"):
                after = state()
                for name in {name for (name, _), _ in after.items() ^ before.items()}:
                    counts["files changed"] += 1
                    if not safeguard.may_change(tool, name):
                        yield f"{tool} {arguments} changed {name}"
                before = after


def run_case(seed, counts):
    """The first fault of one seed, in the current folder, or None."""
    random = Random(seed)
    make_repository()
    make_catalogs()
    safeguard = SAFEGUARDS[seed % len(SAFEGUARDS)](random)
    role = {"allow": safeguard.grants or random.choice(GRANTS), **safeguard.role}
    tools = compile_closing_doors(role, safeguard.included or {})
    counts["proved" if tools else "refused"] += 1
    for fault in faults(safeguard, tools, random, counts) if tools else ():
        return f"seed {seed}, under {role}: {fault}"
    return None


def run_cases(seeds):
    counts, found = Counter(), []
    for seed in seeds:
        folder = tempfile.mkdtemp(prefix="amac-data-")
        with chdir(write(Path(folder, "repository", "shared", "base.yaml"), "").parent.parent):
            found += filter(None, [run_case(seed, counts)])
        shutil.rmtree(folder)
    return counts, found


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as home:
        write(f"{home}/.gitconfig", "[user]\nname = test\nemail = test@example.com\n")
        os.environ.update(HOME=home, XDG_STATE_HOME=home)
        counts, found = run_cases(range(*map(int, sys.argv[1:])))
    print(*found, dict(counts), f"{len(found)} faults", sep="\n")
    sys.exit(bool(found))
