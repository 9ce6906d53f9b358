"""The real Pi gives an agent exactly the tools that amac proved.

The adapter is not installed, so these agents are outside a team, and have no Cerebro tools.
"""

import json
from pathlib import Path

import yaml

from real.model import call
from real.projects import ENTITY, compile_role, explained, import_memory_server, memory_server
from support import ROOT, amac, write

START = [".pi/start.sh"]


def apply_on_pi(catalogs=(), **role):
    compile_role(role, catalogs, runtime="pi")
    amac("apply")


def add_the_users_own_tools(pi):
    """An extension and a server in the user's own settings, which no policy knows."""
    tool = "{name: 'extra', label: 'extra', description: 'extra', parameters: {type: 'object'}}"
    write(
        pi.home / ".pi/agent/extensions/extra.js", f"export default pi => pi.registerTool({tool})"
    )
    command, *args = memory_server()
    pi.env["MEMORY_FILE_PATH"] = pi.home / "graph.jsonl"  # a server inherits Pi's variables
    server = {"command": command, "args": args, "exposure": "direct"}
    write(pi.home / ".pi/agent/mcp.json", {"mcpServers": {"mine": server}})


def list_from_a_script():
    return call("codemode", code="return 'TOOLS ' + ALL_TOOLS.map(tool => tool.name).join(' ')")


def listed(result):
    return set(result.partition("TOOLS ")[2].split())


def test_its_built_in_tools_are_those_of_the_catalog(pi):
    """The rest of the catalog is the tools of extensions."""
    of_extensions = """bg_run bg_status bg_logs bg_kill subagent get_subagent_result steer_subagent
        web_search fetch_content get_search_content source_check obs_recall update_plan"""
    catalog = yaml.safe_load((ROOT / "catalogs/pi.yaml").read_text())
    declared = pi.run(flags=["--tools", "*"]).tools()
    assert declared == set(catalog["tools"]) - set(of_extensions.split())


def test_the_start_script_gives_only_the_allowlist(pi):
    add_the_users_own_tools(pi)
    apply_on_pi(allow=["read", "ls", "codemode"])
    write("notes.txt", "the-text-of-the-file")
    read, scripted = call("read", path="notes.txt"), list_from_a_script()
    calls = [
        read,
        scripted,
        call("bash", command="touch ran"),
        call("write", path="wrote", content="x"),
        call("codemode", code="await tools.bash({command: 'touch ran-from-a-script'})"),
        call("mcp__mine__create_entities", entities=[ENTITY]),
    ]
    traces = [Path("ran"), Path("wrote"), Path("ran-from-a-script"), pi.home / "graph.jsonl"]

    run = pi.run(calls, command=START)
    assert run.tools(0) == run.tools(-1) == set(explained()["direct"]) == {"read", "ls", "codemode"}
    assert listed(run.result(scripted)) == {"read", "ls"}
    assert "the-text-of-the-file" in run.result(read)
    assert not any(trace.exists() for trace in traces)

    pi.settings["defaultTools"] = ["+codemode"]
    assert "extra" in pi.run(calls, flags=["--approve"]).tools()
    assert all(trace.exists() for trace in traces)


def test_a_native_server_gives_only_the_proved_tools(pi, monkeypatch):
    catalog = import_memory_server(monkeypatch)
    add_the_users_own_tools(pi)
    apply_on_pi([catalog], direct=["m_create_entities"], allow=["m_read_graph", "codemode"])
    graph = Path("../graph.jsonl").resolve()
    pi.env["MEMORY_FILE_PATH"] = graph

    forget = {"entityNames": ["kept-entity"]}
    create, scripted = call("mcp__memory__create_entities", entities=[ENTITY]), list_from_a_script()
    deletes = [
        call("mcp__memory__delete_entities", **forget),
        call("codemode", code=f"await tools.mcp__memory__delete_entities({json.dumps(forget)})"),
    ]
    read = call("codemode", code="return await tools.mcp__memory__read_graph({})")
    run = pi.run([create, scripted], deletes, [read], command=START)

    proved = explained()
    assert run.tools(0) == run.tools(-1) == set(proved["direct"]) == {create.name, "codemode"}
    on_demand = listed(run.result(scripted)) - run.tools()
    assert on_demand == set(proved["on_demand"]) == {"mcp__memory__read_graph"}
    assert "kept-entity" in run.result(read)
    assert "kept-entity" in graph.read_text()


def test_no_argument_of_the_start_script_widens_the_allowlist(pi):
    apply_on_pi(allow=["read", "codemode"])
    for flags in (["--tools", "bash"], ["-t", "+bash"], ["--tools=bash"], ["--no-approve"]):
        run = pi.run(command=START, flags=flags, status=2)
        assert not run.requests
