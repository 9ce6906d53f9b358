"""What each runtime does with bytes that no observed vector has. The answers follow Pi's source."""

import fnmatch
import itertools
import json
from dataclasses import astuple
from math import ceil

import jsonschema
import pytest

from amac.catalog.load import load_catalog
from amac.catalog.toolbox import build_toolbox
from amac.enforce.plan import load_gateway
from amac.formats.schema import schema
from amac.hosts.mcp import read_back as gateway
from amac.hosts.oficina import read_back as oficina
from amac.hosts.pi import read_back as pi
from amac.hosts.pi.allowlist import matches, split
from amac.hosts.pi.card import CardRefused, parse_card
from amac.hosts.pi.names import native_name
from amac.hosts.pi.tokens import estimate
from amac.hosts.tokens import declaration
from amac.model.findings import BadInput
from support import EXAMPLES

CATALOG = b"""
version: 1
catalog: my-db
server: {command: db}
tools: {get: {access: agent, size: 400}, get_all: {access: agent}, put: {access: admin}, old: {gone: true}}
"""
TOOLBOX = build_toolbox([load_catalog(CATALOG, "db.yaml", [])], [])
HOST = frozenset(["read", "bash", "grep", "ask", "codemode", "tool_search"])
CEREBRO = frozenset(["cb_task_get", "cb_task_list", "cb_agent_list"])
GET, GET_ALL, PUT = (f"mcp__my_db__{name}" for name in ("get", "get_all", "put"))


def surface(tools=None, base=("read",), group=(), servers=None, model=pi, **more):
    files = {"cerebro-surface.json": '{"mode": "ama"}', **more}
    if base:
        groups = {"g": {"linea": "x", "tools": group}} if group else {}
        files["herramientas.json"] = json.dumps({"base": base, "grupos": groups})
    if tools is not None:
        files["allowlist.txt"] = tools
    if servers is not None:
        files["mcp.json"] = json.dumps({"mcpServers": servers})
    return model.read_back(
        {name: text.encode() for name, text in files.items()},
        TOOLBOX,
        pi.Seen(host=HOST, cerebro=CEREBRO),
    )


def admitted(found):
    return found.policy_names.keys()


def db(**entry):
    return {"my_db": {"command": "db", **entry}}


def test_patterns_agree_with_fnmatch():
    words = [
        "".join(letters) for size in range(5) for letters in itertools.product("ab", repeat=size)
    ]
    patterns = [
        "".join(letters)
        for size in range(1, 6)
        for letters in itertools.product("ab*", repeat=size)
    ]
    for pattern, word in itertools.product(patterns, words):
        assert matches(pattern, word) == fnmatch.fnmatchcase(word, pattern), (pattern, word)


def test_names_are_trimmed_as_javascript_trims():
    assert split("\ufeffread , ,\x1cbash\n") == ("read", "\x1cbash")


def test_long_native_names_end_in_a_hash():
    assert native_name("s", "t" * 56) == "mcp__s__" + "t" * 56
    long = native_name("s", "t" * 57)
    assert (len(long), long[:56]) == (64, "mcp__s__" + "t" * 47 + "_")
    assert long != native_name("s", "t" * 58)


@pytest.mark.parametrize(
    ("tools", "active"),
    [
        ("+grep", {"read", "bash", "ask", "grep"}),
        ("-bash", {"read", "ask"}),
        ("-ask", {"read", "bash", "ask"}),
        ("+grep,-grep,-read,-bash", {"ask"}),
        ("-bash,+bash", {"read", "bash", "ask"}),
    ],
)
def test_plus_and_minus_edit_the_default_tools(tools, active):
    found = surface(tools, base=None)
    assert found.direct & HOST == active
    assert admitted(found) >= HOST | CEREBRO
    assert not any("does not start" in defect.message for defect in found.findings)


@pytest.mark.parametrize("tools", ["+gr*", "+grep,read"])
def test_lists_that_pi_refuses(tools):
    assert any("does not start" in defect.message for defect in surface(tools).findings)


@pytest.mark.parametrize(
    ("base", "group", "searchable"),
    [
        (["read"], (), set()),
        (["tool_search"], (), {"cb_task_list"}),
        (["read"], ["tool_search"], {"cb_task_list"}),
    ],
)
def test_tool_search_calls_optional_tools_without_codemode(base, group, searchable):
    found = surface("read,tool_search,herramientas_activar,cb_task_list,cb_agent_list", base, group)
    assert (found.on_demand, found.searchable) == (set(), searchable)
    assert ("cb_task_list" in found.callable) == bool(searchable)


@pytest.mark.parametrize(
    ("servers", "on_demand", "hidden"),
    [
        (db(), {GET, GET_ALL, PUT}, set()),
        (db(exposure="deferred"), {GET, GET_ALL, PUT}, set()),
        (db(exposure="codemode-deferred", toolExposure=[]), {GET, GET_ALL, PUT}, set()),
        (db(exposure="direct"), set(), set()),
        (
            db(exposure="hidden", toolExposure={"get*": "codemode", "g*": "hidden"}),
            {GET, GET_ALL},
            {PUT},
        ),
        (db(toolExposure={"*": "hidden", "put": "codemode"}), {PUT}, {GET, GET_ALL}),
        (db(enabled=False), set(), set()),
        ({"off": {"exposure": "direct"}, **db()}, {GET, GET_ALL, PUT}, set()),
        ([], set(), set()),
    ],
)
def test_native_exposure(servers, on_demand, hidden):
    found = surface("read,codemode", servers=servers)
    assert (found.on_demand, found.hidden) == (on_demand, hidden)
    assert on_demand <= admitted(found)
    assert admitted(found).isdisjoint(hidden)
    assert surface("read,codemode,mcp__none", servers=servers).served == set()


def test_a_tool_that_slipped_past_the_allowlist_is_direct_only_with_tool_search():
    assert GET not in surface("read", [GET, "read"], servers=db()).direct
    assert GET in surface("read,tool_search", [GET, "read"], servers=db()).direct
    assert (
        GET not in surface("read,tool_search", [GET, "read"], servers=db(exposure="direct")).direct
    )


@pytest.mark.parametrize(
    ("entry", "tools", "open_to"),
    [
        ({}, None, True),
        ({"exposure": "hidden", "toolExposure": {"a*": "direct"}}, "read", True),
        ({"exposure": "hidden", "toolExposure": {"a": "codemode"}}, "read", False),
        ({}, "read,mcp__none", False),
    ],
)
def test_an_uncatalogued_server(entry, tools, open_to):
    found = surface(tools, servers={"other": {"url": "x", **entry}, **db()})
    assert [each.rule for each in found.findings if "of server `" in each.message] == [
        "privileged-route"
    ] * open_to
    assert ("mcp__other__a" in admitted(found)) == ("a" in entry.get("toolExposure", ()))


def test_a_native_server_is_known_by_its_catalogs_name():
    [server] = surface(f"{GET},codemode", servers=db(timeout=5)).servers
    assert (server.catalog, server.written) == ("my-db", {"command": "db"})
    assert surface("read", **{"mcp.json": "[]"}).served == set()


def test_an_office_has_only_what_is_installed():
    found = surface("codemode,edit,read,cb_task_list,cb_task_deps", ["read", "edit"], model=oficina)
    assert ("edit" in found.direct, found.on_demand) == (False, {"cb_task_list"})
    assert {"edit", "cb_task_deps"} <= admitted(found)


@pytest.mark.parametrize("line", [None, "read,\x0bbash", "read\nbash", "read,cb_*"])
def test_an_allowlist_that_no_card_can_hold(line):
    assert any("refuses its card" in each.message for each in surface(line, model=oficina).findings)


@pytest.mark.parametrize("text", ["prose\n---\n{}---\n", "---\n{}"])
def test_a_card_needs_a_whole_header_at_its_top(text):
    with pytest.raises(CardRefused, match="no header"):
        parse_card(text.format("description: d\nmodel: m\nthinking: low\ntools: read\n"))


def test_gateway_entries_are_the_tools_that_they_call():
    routes = {"a": ("elsewhere", "get"), "b": ("pi", "bash"), "get": ("my-db", "put")}
    plan = {
        "format_version": 1,
        "servers": {server: {"command": "x"} for server, _ in routes.values()},
        "direct": [],
        "on_demand": list(routes),
        "tools": {
            alias: {"server": server, "name": name, "digest": None}
            for alias, (server, name) in routes.items()
        },
    }
    found = gateway.read_back({"gateway.json": json.dumps(plan).encode()}, TOOLBOX)
    assert found.held == {"elsewhere:get (uncatalogued)", "pi:bash (uncatalogued)", "put"}
    assert "its file is missing" in gateway.read_back({}, TOOLBOX).findings[0].message


def test_token_arithmetic():
    declared = declaration({"name": "é", "title": "x", "inputSchema": {}})
    assert declared == '{"name":"é","inputSchema":{}}'
    tools = f"read,codemode,{GET},{GET_ALL}"
    found = surface(tools, ["read", GET], servers=db(toolExposure={"get": "direct"}))
    get, unsized = ceil((400 + 31) / 4), ceil((500 + 31) / 4)
    codemode = ceil((1293 + 80 + 167 + 31 + 187 + 123 + 48 + len("read") + 48 + len(GET)) / 4)
    assert astuple(estimate(found, TOOLBOX))[:3] == (get + codemode, get + unsized, 1)


def test_what_the_adapter_hides_is_still_admitted():
    found = surface("cb_*,codemode")
    assert found.hidden == {"cb_agent_list"}
    assert "cb_agent_list" in admitted(found)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("", ""),
        ('\n  "tools": {', '\n  "servers": {"agentmemory": {"command": "other"}},\n  "tools": {'),
        ('"env": {', '"env": {\n  "direct": "x",'),
        ('"env": {', '"headers": null, "env": {'),
        ('"format_version": 1', '"format_version": true'),
        ('"format_version": 1', '"format_version": 2'),
        ('"command": "npx"', '"command": ""'),
        ('"command": "npx"', '"cwd": "npx"'),
        ('"AGENTMEMORY_URL":', '"A-B":'),
        ('"--yes"', "1"),
        ('"name": "memory_save"', '"name": 1'),
        ('"name": "memory_save"', '"name": "memory_save", "more": 1'),
    ],
)
def test_a_gateway_file_is_accepted_where_its_published_schema_accepts_it(old, new):
    text = (EXAMPLES / "any-host/artifacts/planner/gateway.json").read_text()
    assert old in text
    edited = text.replace(old, new, 1)
    if jsonschema.Draft202012Validator(schema("gateway")).is_valid(json.loads(edited)):
        assert (
            load_gateway(edited.encode(), "").servers.keys() == json.loads(edited)["servers"].keys()
        )
    else:
        with pytest.raises(BadInput) as refusal:
            load_gateway(edited.encode(), "gateway.json")
        assert refusal.value.findings[0].line
