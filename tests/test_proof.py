"""The proof can fail: faults are planted in the bytes, behind the emitter's back."""

import json
import random
from pathlib import Path

import pytest

from amac.hosts.compiler import Compiler
from amac.hosts.pi.runtime import Pi
from amac.model.surface import Surface
from amac.operations.project import open_project
from amac.proof.prove import prove
from amac.proof.subjects import Subject
from support import (
    agent,
    amac,
    amac_json,
    edit,
    errors,
    policy,
    read_json,
    rules,
    use_example,
    write,
)

A, H, F, G = "allowlist.txt", "herramientas.json", "cerebro-surface.json", "gateway.json"


@pytest.fixture
def plant(monkeypatch):
    def planted(who, file, old, new):
        emit = Compiler.emit

        def faulty(self, each):
            files = dict(emit(self, each))
            if each.name == who:
                text = files.get(file, b"").decode()
                assert old in text
                files[file] = text.replace(old, new or "", 1).encode()
                if new is None:
                    del files[file]
            return files

        monkeypatch.setattr(Compiler, "emit", faulty)

    return planted


@pytest.mark.parametrize(
    ("rule", "who", "file", "old", "new", "tool"),
    [
        ("cap", "demo-author", F, "subagente", "lider", None),
        ("ama-inactive", "demo-author", F, "{", '{"$schema": "x",', None),
        ("ama-inactive", "demo-author", H, "{", "\ufeff{", None),
        ("ama-inactive", "demo", F, "", None, None),
        ("ama-inactive", "demo", A, "codemode,", "", "codemode"),
        ("ama-inactive", "demo", A, "read", "read,+bash", None),
        ("unreachable", "demo-author", A, "cb_vault_write,", "", "cb_vault_write"),
        ("unreachable", "demo-author", H, '"edit",', "", "edit"),
        ("unreachable", "demo-author", H, '"oficina_preguntar",', "", "oficina_preguntar"),
        ("unreachable", "demo-author", A, "read,", "read,,", None),
        ("unreachable", "demo-author", "helper.txt", ",read", "", "read"),
        ("unreachable", "demo-author", "helper.txt", "read", "read,edit", "edit"),
        ("unreachable", "demo", F, "lider", "subagente", "cb_agent_list"),
        ("ungranted-tool", "demo-author", A, "edit,", "edit,grep,", "grep"),
        ("ungranted-tool", "demo", A, "mcp__none,", "", "mcp__none"),
        (
            "ungranted-tool",
            "demo-author",
            "helper.txt",
            "read",
            "read,cb_skill_remove",
            "cb_skill_remove",
        ),
        (
            "ungranted-tool",
            "demo-author",
            "helper.txt",
            "read",
            "read,cb_vault_write",
            "cb_vault_write",
        ),
        ("ungranted-tool", "demo-reviewer", "helper.txt", "", "read", None),
        # The adapter hides this one in AMA mode, and a fall to traditional mode would not.
        (
            "privileged-route",
            "demo-author",
            A,
            "edit,",
            "edit,cb_agent_provision,",
            "cb_agent_provision",
        ),
        ("privileged-route", "demo-author", A, "edit,", "edit,cb_bus_inbox,", "cb_bus_inbox"),
        (
            "privileged-route",
            "demo-author",
            A,
            "edit,",
            "edit,cb_not_there_yet,",
            "cb_not_there_yet",
        ),
        ("privileged-route", "demo-author", A, "edit,", "edit,cerebro_admin,", "cerebro_admin"),
        (
            "privileged-route",
            "demo-author",
            "helper.txt",
            "read",
            "read,cb_agent_revoke",
            "cb_agent_revoke",
        ),
        ("privileged-route", "demo", A, "cb_whoami", "cb_who*", "cb_who*"),
        ("privileged-route", "demo", A, "read", "read,mcp__x__y", "mcp__x__y"),
        ("privileged-route", "demo", A, "", None, "cb_agent_revoke"),
        ("denied-tool", "demo-reviewer", A, "read,", "read,bash,", "bash"),
        ("denied-tool", "demo-reviewer", A, "read,", "read,cb_task_update,", "cb_task_cancel"),
        ("policy-rule", "demo-author", A, "edit,", "edit,plan_submit,", "cb_task_review"),
    ],
)
def test_planted_fault(compiled, plant, rule, who, file, old, new, tool):
    plant(who, file, old, new)
    found = errors(amac_json("compile", "--out", "fresh", code=1))
    matching = [
        each for each in found if (each["rule"], each["agent"], each["tool"]) == (rule, who, tool)
    ]
    assert matching, found
    assert all(each["path"][0] == who and each["file"] for each in matching)
    assert {each["agent"] for each in found} == {who}
    assert not Path("fresh").exists()


@pytest.mark.parametrize(
    ("example", "rule", "who", "file", "old", "new"),
    [
        (
            "any-host",
            "privileged-route",
            "coder",
            G,
            '"name": "memory_save"',
            '"name": "memory_export"',
        ),
        (
            "any-host",
            "privileged-route",
            "coder",
            G,
            '"name": "memory_save"',
            '"name": "memory_new"',
        ),
        ("any-host", "ungranted-tool", "coder", G, '"digest": "sha256:', '"digest": "sha256:0'),
        ("any-host", "ungranted-tool", "coder", G, '"command": "npx"', '"command": "other"'),
        ("any-host", "ungranted-tool", "coder", G, "stores/coder", "stores/planner"),
        ("any-host", "ama-inactive", "coder", G, '"direct"', '"directs"'),
        ("any-host", "ama-inactive", "coder", G, '"memory_recall",', ""),
        ("any-host", "ama-inactive", "coder", G, '"server": "agentmemory"', '"server": "other"'),
        ("any-host", "unreachable", "coder", "skills.json", '"memory_save"', '"memory_next"'),
        ("any-host", "unreachable", "coder", "skills.json", "{", "["),
        ("large-team", "cap", "studio", H, '"base": [', '"base": ["mcp__tickets__sweep",'),
        (
            "large-team",
            "unreachable",
            "studio",
            "mcp.json",
            '"sweep": "codemode"',
            '"sweep": "hidden"',
        ),
        (
            "large-team",
            "unreachable",
            "studio",
            "mcp.json",
            '"command"',
            '"enabled": false, "command"',
        ),
        ("large-team", "unreachable", "studio", H, '"mcp__tickets__list",', ""),
        ("large-team", "ungranted-tool", "studio", "mcp.json", "tickets.example", "other.example"),
        ("large-team", "privileged-route", "studio", A, "read,", "read,mcp__tickets__purge,"),
    ],
)
def test_planted_fault_with_servers(plant, example, rule, who, file, old, new):
    use_example(example)
    plant(who, file, old, new)
    assert rule in rules(amac_json("compile", code=1))


def test_another_agents_key_is_privileged(compiled, plant):
    edit("amac.yaml", "agents:\n", "agents:\n  outsider: {runtime: mcp}\n")
    plant("outsider", G, "DEMO_OFFICE_KEY_OUTSIDER", "DEMO_LEADER_KEY")
    assert rules(amac_json("compile", code=1)) == {"privileged-route"}


def test_a_failure_has_the_shortest_path_and_the_policy_line(compiled):
    edit("amac.yaml", "[edit, write,", "[plan_submit, cb_task_up*, edit, write,")
    found = errors(amac_json("compile", code=1))[0]
    assert found["path"] == [
        "demo-author",
        "author",
        "cb_task_up*",
        "codemode",
        "cb_task_update",
        "cb_task_review",
    ]
    assert (found["rule"], found["file"], found["line"], found["column"]) == (
        "policy-rule",
        "amac.yaml",
        7,
        26,
    )


def test_the_proof_says_what_it_assumes(compiled):
    text = "\n".join(amac_json("check")["assumptions"])
    assert "`--tools`, in a trusted project, for `demo`\n" in text
    assert "to 20 for `demo-author`" in text
    assert "has `files` or `web`: `demo-author`\n" in text
    assert "helper card for `demo-reviewer` (" in text
    assert "security boundary" in text
    assert "`amac compile --dry-run`" in amac("check")


@pytest.mark.parametrize("seed", range(5))
def test_an_exact_allowlist_holds_in_every_state(compiled, seed):
    """Whatever becomes of the two JSON files, nothing outside what was proved can be called."""
    chance, project = random.Random(seed), open_project()
    names = sorted(project.toolbox.tools)
    for each in project.agents.values():
        files = project.compiler.emit(each)
        proved = project.compiler.surface(files, each).held
        for _ in range(20):
            base = chance.choice(["*", chance.sample(names, 20)])
            catalog = json.dumps(
                {"base": base, "grupos": {"g": {"linea": "x", "tools": chance.sample(names, 40)}}}
            )
            flag = chance.choice(["", '{"mode": "ama"}', '{"mode": "ama", "perfil": "lider"}'])
            broken = {**files, H: chance.choice([catalog, catalog, "{"]).encode(), F: flag.encode()}
            surface = project.compiler.surface(broken, each)
            assert surface.callable_tools <= surface.held == proved


def test_every_agent_is_named_in_the_assumptions(team):
    roles = "roles: {a: {allow: [codemode, subagent]}, b: {allow: [codemode, subagent, read]}}\n"
    policy(roles + "agents: {x: {role: a, runtime: pi}, y: {role: b, runtime: pi}}")
    text = "\n".join(amac_json("compile")["assumptions"])
    assert "project, for `demo`, `x`, `y`\n" in text
    assert "spawned by `x`, `y`\n" in text
    assert "0 for" not in text


def test_an_exemption_or_a_rule_that_holds_does_not_hide_the_next(team):
    rules = ["{name: a, reach: bash, only: []}", "{name: b, reach: read, only: [lider, subagente]}"]
    policy(f"rules: [{', '.join(rules)}, {{name: c, reach: cb_task_review, only: []}}]")
    [found] = errors(amac_json("compile", code=1))
    assert (found["message"], found["line"]) == (
        "`demo` can reach `cb_task_review`, against rule `c`",
        2,
    )


def test_agents_whose_gateways_use_one_name_for_different_tools_are_proved_apart():
    server = "server: {command: x}\ntools: {go: {access: agent}, wipe: {access: admin}}"
    write("c.yaml", f"version: 1\ncatalog: c\n{server}")
    policy(
        "catalogs: c.yaml\nroles: {r: {allow: go}}\nagents: {a: &both {role: r, runtime: mcp}, b: *both}"
    )
    amac("compile")
    assert read_json("artifacts/a/gateway.json")["servers"] == {"c": {"command": "x"}}
    edit("artifacts/b/gateway.json", '"name": "go"', '"name": "wipe"')
    found = errors(amac_json("check", code=1))
    assert [
        (each["agent"], each["tool"]) for each in found if each["rule"] == "privileged-route"
    ] == [("b", "wipe")]


def test_a_spawning_leader_reaches_its_helper_and_the_team_but_no_outsider(team):
    roles = "roles: {c: {extends: lider, allow: subagent}, h: {allow: plan_check}, o: {allow: [codemode, plan_mode]}}"
    policy(f"{roles}\nagents: {{demo: {{role: c, helper: h}}, x: {{role: o, runtime: pi}}}}")
    indirect = set(agent(amac_json("compile", code=1), "demo")["indirect"])
    assert indirect & {"plan_check", "plan_mode", "web_search"} == {"plan_check", "web_search"}


def test_ama_inactive_does_not_depend_on_the_runtime_naming_a_cause(compiled):
    project = open_project()
    subject = Subject(
        agent=project.agent("demo"), runtime=Pi().facts, surface=Surface(starts=False)
    )
    assert "ama-inactive" in {each.rule for each in prove(project.claim, [subject]).findings}
