"""The runtime models against what upstream's own code answered."""

import json

import jsonschema
import pytest

from amac.hosts.pi.card import CardRefused, card_text, parse_card, tools_flag
from support import amac, amac_json, vectors, write

REFUSED_ON_PURPOSE = {"secretaria_constructor_key", "secretaria_proto_key", "body_same_as_office"}
# JSON Schema counts characters, not UTF-16 units, and has no notion of blank. Python's `$` lets a line feed by.
BEYOND_JSON_SCHEMA = ("linea_only", "trailing_newline", "trailing_lf")


@pytest.mark.parametrize("case", vectors("surface"))
def test_surface(case):
    given, observed = case["given"], case["observed"]
    write("body/.pi/keep", "")
    for key, name in (("herramientas", "herramientas.json"), ("surface", "cerebro-surface.json")):
        if given[key] is not None:
            write(f"body/.pi/{name}", given[key])
    write("tools.json", {"tools": [{"name": name} for name in given["server_tools"]]})
    tools = [] if given["allowlist"] is None else ["--tools", ",".join(given["allowlist"])]
    host = ",".join(given["host_tools"])
    [found] = amac_json(
        "audit", "body", "--inventory", "tools.json", "--host-tools", host, *tools, code=None
    )["agents"]
    assert (found["mode"], found["profile"]) == (observed["mode"], observed["perfil"])
    for ours, theirs in (
        ("direct", "direct"),
        ("on_demand", "codemode"),
        ("activatable",) * 2,
        ("hidden",) * 2,
    ):
        assert set(found[ours]) == set(observed[theirs]), ours


@pytest.mark.parametrize("case", vectors("catalog-validity"))
def test_herramientas_validity(case):
    output = amac(
        "validate", write("herramientas.json", case["text"]), code=int(not case["accepted"])
    )
    assert ("falls back to traditional mode" in output) != case["accepted"]


@pytest.mark.parametrize("case", vectors("catalog-validity"))
def test_published_schema_agrees(case):
    try:
        value = json.loads(case["text"])
    except ValueError:
        assert not case["accepted"]
        return
    valid = jsonschema.Draft202012Validator(json.loads(amac("schema", "herramientas"))).is_valid(
        value
    )
    assert valid == case["accepted"] or (
        valid and any(part in case["name"] for part in BEYOND_JSON_SCHEMA)
    )


@pytest.mark.parametrize("case", vectors("flag-validity"))
def test_flag_validity(case):
    write("body/.pi/herramientas.json", '{"base": ["read"], "grupos": {}}')
    amac(
        "validate",
        write("body/.pi/cerebro-surface.json", case["text"]),
        code=int(case["mode"] != "ama"),
    )
    [found] = amac_json("audit", "body", code=None)["agents"]
    assert (found["mode"], found["profile"]) == (case["mode"], case["perfil"])


@pytest.mark.parametrize("case", vectors("team-validity"))
def test_team_validity(case):
    accepted = case["accepted"] and case["name"] not in REFUSED_ON_PURPOSE
    assert (
        amac_json("validate", write("equipo.json", case["text"]), code=int(not accepted))["ok"]
        == accepted
    )


@pytest.mark.parametrize("case", vectors("cards"))
def test_cards(case):
    text = card_text(case["card"].encode())
    if case["ok"]:
        tools = parse_card(text).tools
        assert (sorted(tools), ",".join(tools_flag(tools))) == (
            case["card_tools"],
            case["tools_flag"],
        )
    else:
        with pytest.raises(CardRefused) as refusal:
            parse_card(text)
        assert refusal.value.code == case["error"]
