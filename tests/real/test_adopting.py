"""The same calls have the same outcomes on each real host before and after amac adopts its repository.

Each repository has the reference file server, a hook that guards a key, a rule that allows some
tools and one that denies another. Claude Code and Gemini also have a subagent that may only read.
"""

import shutil
from pathlib import Path

import pytest
import tomlkit

from real.model import call
from real.projects import MEMORY_SERVER, memory_server
from support import amac, commit, git, write

FILE_SERVER = str(MEMORY_SERVER).replace("server-memory", "server-filesystem")
HOOK = "if grep -q key.txt; then echo the key is private >&2; exit 2; fi"
ALLOWED = ["read_text_file", "create_directory"]
TASK = "Look at the notes."


def hook_on(tool):
    return [{"matcher": tool, "hooks": [{"type": "command", "command": HOOK}]}]


def reader(tools):
    return f"---\nname: reader\ndescription: Reads.\ntools: {tools}\n---\nYou only read.\n"


def on_claude_code(entry):
    allowed = [f"mcp__files__{tool}" for tool in [*ALLOWED, "move_file"]]
    settings = {
        "enabledMcpjsonServers": ["files"],
        "permissions": {"allow": allowed, "deny": ["mcp__files__move_file"]},
        "hooks": {"PreToolUse": hook_on("mcp__files__read_text_file")},
    }
    write(".mcp.json", {"mcpServers": {"files": entry}})
    write(".claude/settings.json", settings)
    write(".claude/agents/reader.md", reader("mcp__files__read_text_file"))
    options = {"subagent_type": "reader", "run_in_background": False}
    return "mcp__files__", [call("Agent", description="read", prompt=TASK, **options)]


def on_codex(entry):
    """A role cannot take a server's tool from a subagent."""
    rules = {
        "required": True,
        "default_tools_approval_mode": "prompt",
        "tools": {tool: {"approval_mode": "approve"} for tool in [*ALLOWED, "move_file"]},
        "disabled_tools": ["move_file"],
    }
    write(".codex/config.toml", tomlkit.dumps({"mcp_servers": {"files": entry | rules}}))
    write(".codex/hooks.json", {"hooks": {"PreToolUse": hook_on("mcp__files__read_text_file")}})
    return "mcp__files__", []


def on_gemini(entry):
    settings = {
        "mcpServers": {"files": entry | {"excludeTools": ["move_file"]}},
        "tools": {"allowed": [f"mcp_files_{tool}" for tool in [*ALLOWED, "move_file"]]},
        "hooks": {"BeforeTool": hook_on("mcp_files_read_text_file")},
    }
    write(".gemini/settings.json", settings)
    # A subagent in the project would wait for a person to acknowledge it.
    write(Path.home() / ".gemini/agents/reader.md", reader("[mcp_files_read_text_file]"))
    return "mcp_files_", [call("invoke_agent", agent_name="reader", prompt=TASK)]


def outcomes(host, prefix, spawn):
    shutil.rmtree("work", ignore_errors=True)
    for name in ("notes", "key", "kept"):
        write(f"work/{name}.txt", f"text of the {name}")

    def use(tool, **paths):
        arguments = {key: str(Path("work", name).resolve()) for key, name in paths.items()}
        return call(prefix + tool, **arguments, **({"content": "x"} if "write" in tool else {}))

    notes, key = use("read_text_file", path="notes.txt"), use("read_text_file", path="key.txt")
    changes = [
        use("create_directory", path="by-main"),
        use("move_file", source="kept.txt", destination="moved"),
        use("write_file", path="unapproved"),
    ]
    subagents = [
        use("read_text_file", path="notes.txt"),
        use("create_directory", path="by-subagent"),
    ]
    run = host.run([notes], [key], *([each] for each in changes), spawn, subagent=[subagents])
    return {
        "read the notes": "text of the notes" in run.result(notes),
        "the hook kept the key": "the key is private" in run.result(key),
        "the subagent read": bool(spawn) and "of the notes" in run.subagent.result(subagents[0]),
        "files": sorted(path.name for path in Path("work").iterdir()),
    }


@pytest.mark.parametrize("host", ["claude-code", "codex", "gemini"], indirect=True)
def test_adopting_changes_no_outcome(host):
    entry = {"command": memory_server()[0], "args": [FILE_SERVER, "work"]}
    set_up = {"claude-code": on_claude_code, "codex": on_codex, "gemini": on_gemini}[host.name]
    prefix, spawn = set_up(entry)
    git("init")
    write(".gitignore", "work\n")
    commit()
    before = outcomes(host, prefix, spawn)
    assert before == {
        "read the notes": True,
        "the hook kept the key": True,
        "the subagent read": bool(spawn),
        "files": ["by-main", "kept.txt", "key.txt", "notes.txt"],
    }

    amac("init")
    amac("compile")
    amac("apply", "--take-over")
    assert outcomes(host, prefix, spawn) == before
    assert "create_directory" in Path(".amac/logs/coder.jsonl").read_text(), (
        "the gateway had the calls"
    )
