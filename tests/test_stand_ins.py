"""The gateway in one server's place: what it serves, the entries that `apply` writes, and `check`."""

import json
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest

from amac.gateway.consent import question_about
from gateway_host import (
    catalog,
    compile_agent,
    gateway,
    imported,
    received,
    stdio_server,
    text,
    tool,
    worked,
)
from support import amac, amac_json, commit, git, policy, read_json, rules, write

ALWAYS_LOADED = {"anthropic/alwaysLoad": True}
ROLE = {"direct": ["t_look", "u_look"], "allow": ["t_change"]}


@pytest.fixture
def servers():
    tools = ["look", "change", "wipe"]
    for name in "tu":
        catalog(name, stdio_server(name, list(map(tool, tools))), tools)


def apply_on(host, *options, **role):
    compile_agent(agent={"host": host, "body": ".", "portable": True}, **(role or ROLE))
    return amac("apply", *options)


def test_it_serves_one_servers_granted_tools_under_their_own_names(servers, monkeypatch):
    compile_agent(**ROLE)
    monkeypatch.setenv("HTTPS_PROXY", "from-the-host")
    with gateway("--server", "t") as host:
        marks = {name: each.get("_meta") for name, each in host.tools().items()}
        assert marks == {"look": ALWAYS_LOADED, "change": None}
        assert "HTTPS_PROXY" in json.loads(text(host.call("change")))["env"]
        for name in ("wipe", "t_look", "u_look", "find_tools"):
            assert not worked(host.call(name))
        assert not worked(host.call("call_tool", name="look"))
    assert [each["params"]["name"] for each in received("t")] == ["change"]
    assert not Path("u/received.jsonl").exists()


def test_the_list_waits_for_no_server_whose_definitions_are_saved():
    write("t/go", "")
    imported("t", stdio_server("t", [tool("look")], "waits"))
    Path("t/go").unlink()
    compile_agent(direct="t_look")
    with gateway("--server", "t") as host:
        assert host.listed() == ["look"]
        write("t/go", "")
        assert worked(host.call("look"))


def test_call_tool_runs_no_tool_that_a_hosts_hook_names(servers):
    hook = {"matcher": "mcp_t_wipe", "hooks": [{"type": "command", "command": "true"}]}
    write(".gemini/settings.json", {"hooks": {"BeforeTool": [hook]}})
    apply_on("gemini", allow=["t/all"])
    assert "cannot call `wipe`" in amac("audit")
    options = read_json(".gemini/settings.json")["mcpServers"]["t"]["args"][2:]
    with gateway(*options) as host:
        assert host.listed() == ["find_tools", "call_tool"]
        assert worked(host.call("call_tool", name="change"))
        assert "hook" in text(host.call("call_tool", name="wipe"))
    assert len(received("t")) == 1


def test_codex_loads_whole_servers_for_as_long_as_they_fit_the_cap(servers):
    apply_on("codex", direct=["t_look", "u_look"], allow=["t/all"], cap=3)
    entries = tomllib.loads(Path(".codex/config.toml").read_text())["mcp_servers"]
    loaded = {name: each.get("omit_tools_from") for name, each in entries.items()}
    assert loaded == {"t": None, "u": ["deferred"]}


def test_a_person_is_asked_once(servers):
    assert "two answers" not in apply_on("claude-code", **ROLE, ask=["t_change"])
    settings = read_json(".claude/settings.json")
    assert settings["permissions"]["allow"] == ["mcp__t__change"]
    write(".claude/settings.local.json", {"permissions": {"ask": ["mcp__t"]}})
    assert "needs two answers for `change`" in amac("apply")
    apply_on("claude-code")
    assert "mcp__t__change" not in Path(".claude/settings.json").read_text()


def test_a_question_has_every_argument_in_three_lines():
    arguments = {"message": "a long\nmessage of some lines", "repo_path": ".", "all": True}
    lines = question_about("a", "commit", arguments)["message"].splitlines()
    assert lines[1:] == [
        '"all": true, "repo_path": "."',
        '"message": "a long\\nmessage of some lines"',
    ]


def test_a_rule_for_the_single_gateway_stops_its_conversion(servers):
    old = {"amac": {"command": "amac", "args": ["serve", "artifacts/a"]}}
    write(".mcp.json", {"mcpServers": old})
    write(".claude/settings.local.json", {"permissions": {"deny": ["mcp__amac__t_look"]}})
    compile_agent(agent={"host": "claude-code", "body": ".", "portable": True}, **ROLE)
    assert "would miss `mcp__t__look`" in amac("apply", code=1)
    assert read_json(".mcp.json")["mcpServers"] == old
    write(".claude/settings.local.json", {"permissions": {"deny": ["mcp__t__look"]}})
    amac("apply")
    assert list(read_json(".mcp.json")["mcpServers"]) == ["t", "u"]


@pytest.mark.parametrize("mistake", ["apply forgotten", "denial deleted", "raw server back"])
def test_check_fails_on_committed_host_files_that_lack_the_policy(servers, mistake):
    git("init")
    apply_on("claude-code", **ROLE, deny=["host/agents"])
    commit()
    amac("check", "--strict", "--tracked")
    if mistake == "apply forgotten":
        agent = {"host": "claude-code", "body": ".", "portable": True}
        compile_agent(agent=agent, **ROLE, deny=["host/agents", "host/shell"])
    elif mistake == "denial deleted":
        settings = read_json(".claude/settings.json")
        settings["permissions"]["deny"].remove("Agent")
        write(".claude/settings.json", settings)
    else:
        config = read_json(".mcp.json")
        config["mcpServers"]["raw"] = stdio_server("t", [])
        write(".mcp.json", config)
    commit()
    expected = "beside-gateway" if mistake == "raw server back" else "drifted"
    assert expected in rules(amac_json("check", "--tracked", code=1))


def test_an_agent_with_no_servers_has_no_gateway_and_needs_no_sdk():
    git("init")
    policy("roles: {r: {deny: [host/agents]}}\nagents: {a: {role: r, host: claude-code}}")
    script = """
import sys
sys.modules.update(dict.fromkeys(["mcp", "mcp_types", "anyio", "httpx2"]))
from amac.cli.main import main
for command in ("compile", "apply", "check", "audit"):
    try:
        main([command])
    except SystemExit as end:
        assert not end.code
"""
    subprocess.run([sys.executable, "-c", script], check=True)
    assert not Path(".mcp.json").exists()
    assert "amac guard" in Path(".claude/settings.json").read_text()
