"""Each real host starts the gateway from the entry that `apply` wrote, and gets the granted tools."""

import shlex
from pathlib import Path

import pytest

from real.model import call
from real.projects import ENTITY, apply_on_host, import_memory_server, memory_server
from support import amac

PREFIXES = {
    "claude-code": "mcp__memory__",
    "codex": "mcp__memory__",
    "gemini": "mcp_memory_",
    "copilot": "memory-",
}
# The user approves the gateway's tools, so that only the gateway can refuse a call.
APPROVING_FLAGS = {
    "claude-code": ["--allowedTools", "mcp__memory"],
    "codex": ["-c", 'mcp_servers.memory.default_tools_approval_mode="approve"'],
    "gemini": ["--yolo"],
    "copilot": ["--allow-all-tools"],
}


def test_the_gateway_lets_through_only_what_is_granted(host, monkeypatch):
    catalog = import_memory_server(monkeypatch)
    apply_on_host(host, [catalog], direct=["m_create_entities"], allow=["m_read_graph"])
    graph = Path("../graph.jsonl").resolve()
    host.env |= {"MEMORY_FILE_PATH": graph, "ENABLE_TOOL_SEARCH": "false"}

    prefix = PREFIXES[host.name]
    forget = {"entityNames": ["kept-entity"]}
    create = call(prefix + "create_entities", entities=[ENTITY])
    delete = call(prefix + "delete_entities", **forget)
    read = call(prefix + "read_graph")
    expected = {"create_entities", "read_graph"}
    if host.name in ("gemini", "copilot"):
        delete = call(prefix + "call_tool", name="delete_entities", arguments=forget)
        read = call(prefix + "call_tool", name="read_graph", arguments={})
        expected = {"create_entities", "find_tools", "call_tool"}
    run = host.run([create], [delete], [read], flags=APPROVING_FLAGS[host.name])

    offered = {name.removeprefix(prefix) for name in run.tools(-1) if name.startswith(prefix)}
    assert offered == expected
    assert "kept-entity" in run.result(read)
    assert "kept-entity" in graph.read_text(), "the host passes the catalog's variable on"

    amac("apply", "--undo")
    assert not any(name.startswith(prefix) for name in host.run().tools())


@pytest.mark.parametrize("host", ["claude-code", "codex", "copilot"], indirect=True)
def test_a_tool_that_needs_a_person_does_not_run_unattended(host, monkeypatch):
    """Gemini cannot show the gateway's question, so amac refuses such a policy for it."""
    catalog = import_memory_server(monkeypatch)
    tools = ["m_create_entities", "m_create_relations"]
    apply_on_host(host, [catalog], direct=tools, ask=["m_create_relations"])
    graph = Path("../graph.jsonl").resolve()
    host.env |= {"MEMORY_FILE_PATH": graph, "ENABLE_TOOL_SEARCH": "false"}

    relation = {"from": "kept-entity", "to": "kept-entity", "relationType": "asked-relation"}
    create = call(PREFIXES[host.name] + "create_entities", entities=[ENTITY])
    relate = call(PREFIXES[host.name] + "create_relations", relations=[relation])
    run = host.run([create], [relate], flags=APPROVING_FLAGS[host.name])
    assert "must agree" in run.result(relate)
    assert "kept-entity" in graph.read_text()
    assert "asked-relation" not in graph.read_text()


def test_claude_code_gets_the_direct_tools_first_and_searches_for_the_rest(
    claude_code, monkeypatch
):
    catalog = import_memory_server(monkeypatch)
    apply_on_host(claude_code, [catalog], direct=["m_create_entities"], allow=["m_read_graph"])
    claude_code.env |= {"MEMORY_FILE_PATH": "graph.jsonl", "ENABLE_TOOL_SEARCH": "true"}
    search = call("ToolSearch", query="graph entities")
    run = claude_code.run([search])
    assert {name for name in run.tools() if "memory" in name} == {"mcp__memory__create_entities"}
    assert "mcp__memory__read_graph" in run.result(search)
    assert "delete_entities" not in run.result(search)


def test_a_server_that_takes_ten_seconds_to_start_gets_its_tools_listed(host):
    command = shlex.join(memory_server())
    amac("catalog", "import", "memory", "--", "sh", "-c", f"sleep ${{NAP:-0}}; exec {command}")
    amac("catalog", "classify", "memory", "*", "--access", "agent")
    apply_on_host(host, ["catalogs/memory.yaml"], direct=["memory/read"])
    host.env["NAP"] = "10"
    read = call(PREFIXES[host.name] + "read_graph")
    run = host.run([read], flags=APPROVING_FLAGS[host.name])
    assert read.name in run.tools()
    assert "entities" in run.result(read)
