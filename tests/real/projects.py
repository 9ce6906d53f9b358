"""Small projects for the real programs, made through amac's own commands."""

import json
import re

from real.programs import INSTALLED
from support import ROOT, agent, amac, amac_json, need, policy

MEMORY_SERVER = ROOT / ".ci/node/node_modules/@modelcontextprotocol/server-memory/dist/index.js"
ENTITY = {"name": "kept-entity", "entityType": "note", "observations": []}


def compile_role(role, catalogs=(), **agent_keys):
    """Compiles a policy whose one agent, `a`, has this role and works in the current folder."""
    agents = {"a": {"role": "r", "body": ".", **agent_keys}}
    sections = {"catalogs": list(catalogs), "roles": {"r": role}, "agents": agents}
    policy("".join(f"{key}: {json.dumps(value)}\n" for key, value in sections.items()))
    amac("compile")


def apply_on_host(host, catalogs=(), **role):
    compile_role(role, catalogs, runtime="mcp", host=host.name, portable=True)
    amac("apply")


def explained():
    return agent(amac_json("explain", "a"), "a")


def tools_by_kind(host):
    """The host's own tools as amac knows them, from what `explain` says of an agent with them all."""
    compile_role({}, runtime="mcp", host=host.name)
    return {
        tool["tool"].removeprefix("host/"): set(names.split(", "))
        for tool in explained()["tools"]
        for names in re.findall(rf"\({host.name}: (.*)\)", tool["reason"])
    }


def as_amac_names_it(tool):
    """amac names Codex's tools without their namespace, unless the name would then say nothing."""
    return tool if tool == "web__run" else tool.rpartition("__")[2]


def memory_server():
    """The command of the reference memory server, which keeps its graph in `$MEMORY_FILE_PATH`."""
    need(MEMORY_SERVER.exists(), "@modelcontextprotocol/server-memory")
    return [str(INSTALLED / "node/bin/node"), str(MEMORY_SERVER)]


def import_memory_server(monkeypatch):
    """Writes and reviews `catalogs/memory.yaml`, whose tools have the prefix `m_`."""
    monkeypatch.setenv("MEMORY_FILE_PATH", "unused.jsonl")
    options = ["--prefix", "m_", "--env", "MEMORY_FILE_PATH"]
    amac("catalog", "import", "memory", *options, "--", *memory_server())
    amac("catalog", "classify", "memory", "*", "--access", "agent")
    return "catalogs/memory.yaml"
