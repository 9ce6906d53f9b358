"""`init` keeps what a team has."""

import json
import random
import shutil
from pathlib import Path

import pytest

from amac.catalog.load import built_in_catalogs
from amac.operations.adopting.init import init
from support import amac, amac_json, edit, errors, read_json, rules, tree, upstream, write


def reachable(report):
    return {
        each["name"]: {*each["direct"], *each["on_demand"], *each["activatable"]}
        for each in report["agents"]
    }


def test_the_legacy_team(legacy, snapshot):
    assert amac("init", "--base", "base") == snapshot(name="output")
    assert Path("amac.yaml").read_text() == snapshot(name="policy")
    before = tree()
    assert "never overwritten" in amac("init", "--base", "base", code=2)
    assert tree() == before


def test_agents_with_the_same_tools_share_a_role(legacy):
    amac("init", "--base", "base")
    roles = {each["name"]: each["role"] for each in amac_json("compile")["agents"]}
    assert roles["editor"] == roles["scribe"] != roles["scout"]
    assert (
        read_json("artifacts/scribe/herramientas.json")["grupos"]["search"]["linea"]
        == "Search the drafts"
    )


def test_a_starter_where_there_are_no_bodies(team):
    assert "starter" in amac("init")
    assert [each["role"] for each in amac_json("compile")["agents"]] == [
        "chief",
        "member",
        "member",
    ]


@pytest.mark.parametrize("seed", range(25))
def test_nobody_gains_or_loses_a_tool_that_is_not_listed(legacy, seed):
    chance = random.Random(seed)
    names = sorted(
        name
        for catalog in ("pi", "oficinas", "cerebro")
        for name in built_in_catalogs()[catalog].tools
    )
    names = [name for name in names if name != "tool_search"] + [
        "ask_user",
        "cb_unknown",
        "telegram_send",
        "no",
    ] * 3
    for name in ("boss", "editor", "scout", "scribe"):
        lines = ['Say "hi": #1', "Búsqueda \\ \r\u2028", "on"]
        groups = {
            key: {"linea": chance.choice(lines), "tools": chance.sample(names, 12)}
            for key in ("g", "cerebro")
        }
        base = chance.choice(["*", chance.sample(names, 30)])
        write(f"base/{name}/.pi/herramientas.json", json.dumps({"base": base, "grupos": groups}))
        write(
            f"base/{name}/.pi/cerebro-surface.json",
            chance.choice(['{"mode":"ama"}', '{"mode":"ama","perfil":"lider"}', ""]),
        )
        for card in (name, f"mini-{name}")[: chance.randint(1, 2)]:
            text = f"---\ndescription: d\nmodel: m\nthinking: low\ntools: {', '.join(chance.sample(names, 40))}\n---\n"
            for body in ("boss", name):
                write(f"base/{body}/.pi/agents/{card}.md", text)
    expected = reachable(amac_json("audit", "--base", "base", code=None))
    for each in init(base="base").departures:
        assert each.reason
        expected.get(each.agent, set()).symmetric_difference_update([each.tool])
    assert reachable(amac_json("compile")) == expected


def test_a_team_from_upstreams_own_examples():
    shutil.copyfile(upstream("pi/pi-oficinas/equipo.json"), "equipo.json")
    Path("equipo.json").chmod(0o644)
    for body in ("coordinator", "worker"):
        write(
            f"base/{body}/.pi/agents/worker.md", upstream("pi/pi-oficinas/worker.md").read_bytes()
        )
        for name in ("herramientas.json", "cerebro-surface.json"):
            write(f"base/{body}/.pi/{name}", upstream(f"pi/pi-cerebro-ama/{name}").read_bytes())
    output = amac("audit", "--base", "base", code=1)
    assert "`codemode` is not in its allowlist" in output
    assert "gate, which needs `oficina_preguntar`" in output
    assert "`worker` lists 9 tools in `herramientas.json` that its allowlist leaves out" in output
    assert "`worker` gains `codemode`" in amac("init", "--base", "base")
    amac("compile")
    amac("apply", "--base", "base")
    assert rules(amac_json("audit", "--base", "base", code=1)) == {"card", "body", "env"}
    edit("base/worker/.pi/agents/worker.md", "enabled: false", "enabled: true")
    write("base/worker/.pi/oficina-body", "pi-oficinas-v1\n")
    edit(
        "base/worker/.pi/APPEND_SYSTEM.md", "<!-- amac", '<office_agent name="worker"/>\n<!-- amac'
    )
    report = amac_json("audit", "--base", "base", code=1)
    assert [each["file"] for each in errors(report)] == [
        "base/coordinator/.env",
        "base/worker/.env",
    ]
