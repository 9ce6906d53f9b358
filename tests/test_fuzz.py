"""Every parser that we wrote, on damaged copies of good files: an error, never a traceback."""

import json
import random
import re
import shutil
from pathlib import Path

import pytest
from click.testing import CliRunner

from amac.cli.main import main
from support import VECTORS, amac, tree, use_example, write

ROUNDS = 12
PIECES = [
    *(character.encode() for character in "{}[],:-*&!#'\"\\?|>%@`~$é😀\n\r\t \0\ufeff\u2028"),
    *rb"--- null true NaN 1e999 -1 <<: *a &a ${ \ud800 \u0000".split(),
    *(b"\xff", b"9" * 5000, b"[" * 300),
]
VALUES = [
    b"null",
    b"[]",
    b"{}",
    b"0",
    b'""',
    b"[[1]]",
    b'{"a": {}}',
    b"true",
    b"[null]",
    b'"\\ud800"',
    b'"\\u0000"',
    b'"*"',
    b"1e999",
]
TOKEN = re.compile(rb'"[^"\n]*"|\[[^\[\]]*\]|\{[^{}]*\}|[\w./*$-]+')
APPLY = ("apply", "--base", "base", "--dry-run")


def damaged(data, chance):
    for _ in range(chance.randint(1, 2)):
        start, way = chance.randint(0, len(data)), chance.randrange(6)
        if way >= 3 and (token := TOKEN.search(data, start)):
            data = data[: token.start()] + chance.choice(VALUES) + data[token.end() :]
        elif way == 2:
            data = data[:start] + data[chance.randint(0, len(data)) :]
        else:
            data = data[:start] + chance.choice(PIECES) + data[start + way * chance.randint(0, 9) :]
    return data


def fuzz(file, *commands):
    """A command that fails says why, and changes no file. Some damage must make one fail."""
    good, chance = Path(file).read_bytes(), random.Random(file)
    failures = 0
    for data in [
        good[: len(good) // 2] + b"\0\xff",
        *(damaged(good, chance) for _ in range(ROUNDS)),
    ]:
        write(file, data)
        for command in commands:
            before = tree()
            result = CliRunner().invoke(main, list(command), catch_exceptions=False)
            assert result.exit_code in (0, 1, 2)
            if result.exit_code:
                failures += 1
                assert re.search(r"\berror\b", result.output), data
                assert tree() == before
    assert failures or file.endswith(".jsonl"), "a session's broken lines are only counted"


@pytest.mark.parametrize(
    "file",
    [
        *(
            "amac.yaml",
            "equipo.json",
            "catalogs/tickets.yaml",
            "skills/triage/SKILL.md",
            "artifacts.lock",
        ),
        *(
            f"artifacts/studio/{name}.json"
            for name in ("manifest", "herramientas", "cerebro-surface", "mcp", "skills")
        ),
        *("artifacts/studio/allowlist.txt", "artifacts/dev-1/helper.txt"),
    ],
)
def test_project_files(file):
    use_example("large-team")
    fuzz(file, ["check"])


@pytest.mark.parametrize(
    "file", ["artifacts/coder/gateway.json", "coder/.mcp.json", "planner/.codex/config.toml"]
)
def test_gateway_files(file):
    use_example("any-host")
    amac("apply")
    fuzz(file, ["audit"], ["apply", "--dry-run", "--force"])


@pytest.mark.parametrize(
    "file",
    [
        "boss/.pi/agents/scribe.md",
        "boss/.pi/start.sh",
        "boss/.pi/mcp.json",
        "boss/.pi/settings.json",
        "scribe/.env",
        ".amac/applied.json",
        ".amac/backups/0001/journal.json",
    ],
)
def test_live_files(deployed, file):
    entry = {
        "command": "x",
        "env": {"STANDALONE_PERSIST_PATH": "s"},
        "exposure": "direct",
        "toolExposure": {"*": "hidden"},
    }
    write("base/boss/.pi/mcp.json", {"mcpServers": {"agentmemory": entry}})
    write("base/boss/.pi/settings.json", {"packages": ["a", {"source": "b"}], "extensions": ["c"]})
    fuzz(
        f"base/{file}",
        ["audit", "--base", "base"],
        [*APPLY, "--undo"] if "journal" in file else APPLY,
    )


@pytest.mark.parametrize("file", ["measurement.json", "sessions/a-old.jsonl"])
def test_session_files(compiled, file):
    shutil.copytree(VECTORS / "measure" / "baseline-vs-ama", ".", dirs_exist_ok=True)
    calls = {"calls": [{"name": "read", "status": "ok"}], "complete": True}
    messages = [
        {"role": "system", "toolsAdded": [{"name": "read"}]},
        {"role": "toolResult", "toolName": "cb_whoami", "nestedCalls": calls},
    ]
    with open("sessions/a-old.jsonl", "a") as stream:
        stream.writelines(
            json.dumps({"type": "message", "id": "x", "parentId": "y", "message": each}) + "\n"
            for each in messages
        )
    fuzz(
        file,
        ["measure", "measurement.json", "--format", "json"],
        ["usage", "--sessions", "demo=sessions/*"],
    )


@pytest.mark.parametrize("file", ["tools.json", "catalogs/tickets.yaml"])
def test_import(file):
    use_example("large-team")
    tool = {
        "name": "list",
        "description": "d",
        "inputSchema": {"type": "object"},
        "annotations": {"readOnlyHint": True},
    }
    write("tools.json", {"tools": [tool, tool | {"name": "other"}]})
    fuzz(file, ["catalog", "import", "tickets", "--from", "tools.json"])
