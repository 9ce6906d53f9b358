"""Each real host starts the gateway from the entry that `apply` wrote, and gets the granted tools."""

from pathlib import Path

import pytest

from real.model import call
from real.projects import ENTITY, apply_on_host, import_memory_server
from support import amac

PREFIXES = {
    "claude-code": "mcp__amac__",
    "codex": "mcp__amac__",
    "gemini": "mcp_amac_",
    "copilot": "amac-",
}
# The user approves the gateway's tools, so that only the gateway can refuse a call.
APPROVING_FLAGS = {
    "claude-code": ["--allowedTools", "mcp__amac"],
    "codex": ["-c", 'mcp_servers.amac.default_tools_approval_mode="approve"'],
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
    create = call(prefix + "m_create_entities", entities=[ENTITY])
    find = call(prefix + "find_tools", query="graph")
    delete = call(prefix + "call_tool", name="m_delete_entities", arguments=forget)
    delete_directly = call(prefix + "m_delete_entities", **forget)
    read = call(prefix + "call_tool", name="m_read_graph", arguments={})
    flags = APPROVING_FLAGS[host.name]
    run = host.run([create, find], [delete, delete_directly], [read], flags=flags)

    offered = {name.removeprefix(prefix) for name in run.tools(-1) if name.startswith(prefix)}
    assert offered == {"m_create_entities", "find_tools", "call_tool"}
    assert "m_read_graph" in run.result(find)
    assert "m_delete_entities" not in run.result(find)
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
    create = call(PREFIXES[host.name] + "m_create_entities", entities=[ENTITY])
    relate = call(PREFIXES[host.name] + "m_create_relations", relations=[relation])
    run = host.run([create], [relate], flags=APPROVING_FLAGS[host.name])
    assert "must agree" in run.result(relate)
    assert "kept-entity" in graph.read_text()
    assert "asked-relation" not in graph.read_text()
