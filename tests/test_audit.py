"""`audit` on a team that was clean, with one fault planted at a time."""

import json
import os
import shutil
from pathlib import Path

import pytest

from support import (
    VECTORS,
    agent,
    amac,
    amac_json,
    edit,
    errors,
    read_json,
    rules,
    tree,
    vectors,
    write,
)

MASTER, COPY = "base/boss/.pi/agents/scribe.md", "base/scribe/.pi/agents/scribe.md"
PROMPT = "base/scribe/.pi/APPEND_SYSTEM.md"
HELPER = "---\ndescription: d\nmodel: m\nthinking: low\nenabled: true\ntools: {}\n---\n"


def audit(code=None):
    return amac_json("audit", "--base", "base", code=code)


def helper_cards(tools):
    for body in ("boss", "scribe"):
        write(f"base/{body}/.pi/agents/mini-scribe.md", HELPER.format(tools))


def test_a_clean_team_has_no_findings_and_audit_writes_nothing(deployed):
    before = tree()
    report = audit(0)
    assert report["findings"] == []
    assert {each["state"] for each in report["agents"]} == {"in sync"}
    assert tree() == before


@pytest.mark.parametrize(
    ("plant", "rule", "says"),
    [
        (
            lambda: edit("base/scribe/.pi/cerebro-surface.json", '"ama"', '"AMA"'),
            "ama-inactive",
            "cannot be `AMA`",
        ),
        (lambda: Path("base/scribe/.pi/herramientas.json").unlink(), "ama-inactive", "is missing"),
        (
            lambda: edit("base/scribe/.pi/cerebro-surface.json", "subagente", "lider"),
            "cap",
            "claims",
        ),
        (
            lambda: edit("base/scribe/.pi/herramientas.json", '"vm_turno",', ""),
            "unreachable",
            "gate",
        ),
        (lambda: edit(MASTER, "tools: ", "tools: bash,"), "ungranted-tool", "`bash`"),
        (lambda: edit(COPY, "tools: ", "tools: bash,"), "card-copy", "differ in `bash`"),
        (lambda: edit(MASTER, ",edit,", "\n  ,edit,"), "card", "loses the rest"),
        (lambda: edit(MASTER, "\n---\n", "\nmeta:\n  tools: bash\n---\n"), "card", "nested"),
        (lambda: edit(MASTER, "\n---\n", "\ntools: bash\n---\n"), "card", "several"),
        (lambda: edit(MASTER, ",edit,", ",edit---,"), "card", "ends its header"),
        (lambda: Path(COPY).unlink(), "card", "has no card"),
        (lambda: edit(COPY, "model:", "enabled: false\nmodel:"), "card", "would not open"),
        (lambda: edit("base/scribe/.env", "NAME=scribe", "NAME=clerk"), "env", "would not open"),
        (lambda: edit("base/scribe/.env", "NAME=scribe", 'NAME="scribe"'), "env", "would not open"),
        (lambda: edit("base/scribe/.env", "/scribe/", "/clerk/"), "env", "`SOUL_PATH`"),
        (lambda: edit("base/scribe/.env", "KEY_SCRIBE", "KEY_CLERK"), "env", "`PRESS_KEY_SCRIBE`"),
        (lambda: edit(PROMPT, '"scribe"', '"clerk"'), "body", "its own `office_agent` tag"),
        (lambda: Path(PROMPT).chmod(0o664), "body", "others can write"),
        (lambda: write("base/scribe/.pi/oficina-body", "pi-oficinas-v1"), "body", "marker"),
        (
            lambda: (shutil.move("base/scribe", "base/real"), os.symlink("real", "base/scribe")),
            "body",
            "symbolic link",
        ),
        (lambda: write("base/scribe/.pi/agents/README.md", "# Cards"), "card", "every other"),
        (lambda: Path("base/boss/.pi/start.sh").unlink(), "privileged-route", "no allowlist"),
        (
            lambda: edit("base/boss/.pi/start.sh", ' "$@"\n', " --tools '*'\n"),
            "privileged-route",
            "pattern",
        ),
        (
            lambda: edit("base/scribe/.env", "BODY_ROLE", "export BODY_ROLE"),
            "env",
            "lacks `BODY_ROLE",
        ),
        (
            lambda: edit("base/scribe/.env", "KEY_SCRIBE", "KEY_SCOUT"),
            "env",
            "key variable of `scout`",
        ),
        (
            lambda: edit("base/scribe/.env", "KEY_SCRIBE", "LEADER_KEY"),
            "env",
            "key variable of `boss`",
        ),
        (lambda: edit("base/scribe/.env", "AGENT_NAME", "AGENT_KEY_ENV"), "env", "points"),
        (
            lambda: edit("base/boss/.env", "CEREBRO", "BODY_ROLE='office'\nCEREBRO"),
            "env",
            "makes it an office",
        ),
        (lambda: helper_cards("read"), "ungranted-tool", "does not declare"),
        (lambda: helper_cards("read, cb_skill_remove"), "ungranted-tool", "does not have itself"),
        (
            lambda: write("base/boss/.pi/agents/mini-boss.md", "---\nmodel: m\n---\n"),
            "ungranted-tool",
            "`bash`",
        ),
        (
            lambda: write(
                "base/scout/.pi/settings.json", {"packages": ["npm:@otixe/pi-herramientas@1.0"]}
            ),
            "second-extension",
            "activator",
        ),
        (
            lambda: write("base/scout/.pi-agent/extensions/cerebro-mcp.ts", ""),
            "second-extension",
            "bridge",
        ),
        (lambda: Path("equipo.json").chmod(0o664), "team-file", "mode 664"),
        (lambda: shutil.rmtree("base/scout"), "body", "has no body"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_planted_error(deployed, plant, rule, says):
    plant()
    assert any(each["rule"] == rule and says in each["message"] for each in errors(audit(1)))


@pytest.mark.parametrize(
    ("plant", "rule"),
    [
        (lambda: edit("base/scribe/.env", "CEREBRO_AUTH_HEADER", "# CEREBRO_AUTH_HEADER"), "env"),
        (lambda: edit("base/scribe/.pi/herramientas.json", "Search the", "Look in the"), "drifted"),
    ],
)
def test_planted_warning(deployed, plant, rule):
    plant()
    report = audit(0)
    assert [each["rule"] for each in report["findings"]] == [rule]
    assert agent(report, "scribe")["state"] == ("drifted" if rule == "drifted" else "in sync")


@pytest.mark.parametrize("name", ["boss", "scribe"])
def test_a_member_with_no_env_is_not_proved(deployed, name):
    Path(f"base/{name}/.env").unlink()
    assert [(each["rule"], each["agent"]) for each in errors(audit(1))] == [("env", name)]


@pytest.mark.skipif(os.getuid() != 0, reason="only root can give a file away")
def test_a_team_file_of_another_user(deployed):
    os.chown("equipo.json", 12345, -1)
    assert rules(audit(1)) == {"team-file"}


def test_the_adapter_itself_is_no_rival(deployed):
    sources = ["./packages/pi-cerebro-ama/extensions/cerebro-mcp.ts", "-extensions/cerebro-mcp.ts"]
    write("base/scout/.pi/settings.json", {"extensions": sources, "codemode": {"inlineBudget": 0}})
    assert audit(0)["findings"] == []


@pytest.mark.parametrize("case", [case for case in vectors("cards") if not case.values[0]["ok"]])
def test_every_refused_card_is_reported(deployed, case):
    write(MASTER, case["card"])
    assert any(
        "would refuse" in each["message"] and each["file"] == MASTER for each in errors(audit(1))
    )


@pytest.mark.parametrize("form", ["text", "json", "sarif"])
def test_no_value_from_env_is_printed(deployed, form):
    names = [
        "BODY_ROLE",
        "AGENT_NAME",
        "SOUL_PATH",
        "AGENT_KEY_ENV",
        "PRESS_LEADER_KEY",
        "CEREBRO_AUTH_HEADER",
    ]
    write("base/scribe/.env", "".join(f"{name}=CANARY\n" for name in names) + "CANARY\n")
    assert "CANARY" not in amac("audit", "--base", "base", "--format", form, code=1)


def test_one_body_and_its_cache():
    write("body/.pi/herramientas.json", {"base": ["read"], "grupos": {}})
    write("body/.pi/cerebro-surface.json", {"mode": "ama"})
    write(
        "body/.pi/cache/cerebro-mcp-tools.json",
        {"updated": "", "tools": [{"name": "task_list"}, {"name": "wipe"}]},
    )
    report = amac_json("audit", "body", code=1)
    assert report["agents"][0]["on_demand"] == ["cb_task_list", "cb_wipe"]
    assert [each["tool"] for each in errors(report)] == [None, "cb_wipe"]
    assert (
        errors(amac_json("audit", "body", "--tools", "read,codemode,cb_task_list,mcp__none")) == []
    )
    assert amac_json("audit", "body", "--tools", "", code=1)["agents"][0]["direct"] == []
    amac("audit", "--tools", "read", code=2)


def test_stores(deployed):
    def warnings():
        return " ".join(each["message"] for each in audit()["findings"] if each["rule"] == "store")

    edit("amac.yaml", "extends: lider", "extends: [lider, amm]")
    edit(
        "amac.yaml",
        "agents:\n",
        "  m: {extends: amm, allow: codemode}\nagents:\n  x: {role: m, runtime: pi, body: x}\n",
    )
    Path("x").mkdir()
    amac("compile")
    amac("apply", "--base", "base")
    assert audit(0)["findings"] == []
    store = Path("base/boss/.amac/stores/boss/agentmemory.json")
    store.write_bytes((VECTORS / "agentmemory-store.json").read_bytes())
    assert warnings() == ""
    store.write_text(json.dumps({"mem:memories": dict.fromkeys(map(str, range(2001)))}))
    assert "2,001 entries" in warnings()
    store.write_text("{")
    store.chmod(0o644)
    config = read_json("x/.pi/mcp.json")
    config["mcpServers"]["agentmemory"]["env"]["STANDALONE_PERSIST_PATH"] = str(store.resolve())
    write("x/.pi/mcp.json", config)
    assert all(word in warnings() for word in ("is shared", "is broken", "readable by others"))


@pytest.mark.parametrize(
    ("tool", "says"),
    [
        ("ask_user", "no catalog classifies"),
        ("cerebro_fetch", "no catalog classifies"),
        ("cerebro_x", "carries the leader's key"),
        ("cb_x", "no catalog classifies"),
    ],
)
def test_an_unknown_tool_is_an_error_even_with_no_policy(legacy, tool, says):
    edit("base/boss/.pi/agents/scribe.md", "tools: ", f"tools: {tool}, ")
    found = [each for each in errors(audit(1)) if each["tool"] == tool]
    assert {each["rule"] for each in found} == {"privileged-route"}
    assert all(says in each["message"] for each in found)


@pytest.mark.parametrize("name", ["boss", "scribe"])
def test_a_sound_body_alone_is_read_from_its_card_or_script(deployed, name):
    report = amac_json("audit", f"base/{name}", "--strict")
    in_the_team = agent(audit(0), name)
    for exposure in ("direct", "on_demand", "activatable"):
        assert report["agents"][0][exposure] == in_the_team[exposure]


def test_a_body_alone_is_held_to_its_card_and_script(deployed):
    edit(COPY, "tools: ", "tools: cb_agent_revoke,")
    assert rules(amac_json("audit", "base/scribe", code=1)) == {"privileged-route"}
    edit("base/boss/.pi/start.sh", "\nexec ", '\n[ -n "$1" ] && exec pi\nexec ')
    assert rules(amac_json("audit", "base/boss", code=1)) == {"start-script"}
    Path(COPY).unlink()
    assert "pass that list too" in amac("audit", "base/scribe", code=1)


def test_a_tool_that_cerebro_has_lost_is_named_as_the_cause(deployed):
    served = agent(audit(0), "boss")
    names = [*served["direct"], *served["on_demand"]]
    tools = [
        {"name": name[3:]} for name in names if name.startswith("cb_") and name != "cb_task_block"
    ]
    write("base/scribe/.pi/cache/cerebro-mcp-tools.json", {"updated": "", "tools": tools})
    [error] = errors(audit(1))
    assert error["message"].endswith(
        "`cb_task_block`, but cannot call it: Cerebro no longer lists it"
    )
