"""The policy language, one behaviour a case."""

import pytest

from amac.catalog.load import built_in_catalogs, load_catalog
from amac.catalog.toolbox import build_toolbox
from support import (
    agent,
    allowlist,
    amac,
    amac_json,
    edit,
    errors,
    policy,
    read_json,
    rules,
    write,
)

TICKETS = """
version: 1
catalog: tickets
prefix: tk_
server: {command: tickets, env: {PLAIN: "!pay $5", TOKEN: "${TK_TOKEN}"}}
tools:
  list: {access: agent, effect: read}
  Close.All: {access: agent, effect: write}
  sweep: {access: agent, effect: write, reaches: [cb_agent_provision]}
  spawn: {access: agent, effect: write, reaches: [subagent]}
  purge: {access: admin, effect: destructive, reaches: [cb_agent_revoke]}
  fresh: {effect: read}
  old: {access: agent, gone: true}
  vague: {access: agent}
"""


def compile_role(role, who="demo-author", more="", code=None, runtime=None):
    write("tickets.yaml", TICKETS)
    entry = f"{{role: r, runtime: {runtime}}}" if runtime else "r"
    policy(f"catalogs: tickets.yaml\nroles:\n  r: {{{role}}}\n{more}\nagents:\n  {who}: {entry}\n")
    return amac_json("compile", code=code)


@pytest.mark.parametrize(
    ("who", "role", "rule", "says"),
    [
        (
            "demo-author",
            "extends: subagente, allow: cb_agent_list",
            "privileged-route",
            "cannot grant",
        ),
        ("demo", "extends: lider, allow: cb_agent_list", "privileged-route", "cannot grant"),
        ("demo", "extends: lider, direct: tk_purge", "privileged-route", "cannot grant"),
        (
            "demo-author",
            "extends: subagente, privileged: cb_agent_list",
            "privileged-route",
            "permits no",
        ),
        ("demo", "extends: lider, privileged: cb_agent_*", "privileged-route", "exact names"),
        ("demo", "extends: lider, allow: tk_fresh", "privileged-route", "unreviewed"),
        ("demo", "extends: lider, privileged: tk_fresh", "privileged-route", "unreviewed"),
        ("demo", "extends: lider, allow: tk_old", "unknown-name", "no longer has"),
        ("demo", "extends: lider, privileged: tk_old", "unknown-name", "no longer has"),
        ("demo", "extends: lider, allow: tk_sweep", "privileged-route", "`cb_agent_provision`"),
        ("demo", "extends: lider, privileged: tk_purge", "privileged-route", "`cb_agent_revoke`"),
        ("demo", "extends: lider, direct: tk_list", "cap", "15 direct"),
        (
            "demo",
            "extends: lider, direct: tk_Close.All, deny: cb_memory_add",
            "unenforceable",
            "lower-case",
        ),
        ("demo", "extends: lider, deny: cb_task_cancel", "denied-tool", "cb_task_cancel"),
        ("demo", "extends: lider, allow: subagent, deny: pi/shell", "denied-tool", "bash"),
        ("demo", "extends: lider, allow: tk_spawn, deny: web_search", "denied-tool", "web_search"),
        ("demo", "extends: lider, allow: oficina_preguntar", "unreachable", "offices only"),
        (
            "demo",
            "extends: lider, groups: {g: {line: x, tools: ls}}, deny: herramientas_*",
            "unreachable",
            "switch",
        ),
        ("demo", "extends: [lider, subagente]", "policy", "different profiles"),
        ("demo-author", "extends: lider", "policy", "is an office"),
        ("demo-author", "extends: r", "policy", "extends itself"),
        ("demo-author", "extends: subagent", "unknown-name", "did you mean `subagente`"),
        ("demo-author", "profile: leader", "unknown-name", "no such profile"),
        ("demo-author", "allow: read", "ama-inactive", "allow `codemode`"),
        ("demo-author", "extends: subagente, deny: codemode", "ama-inactive", "codemode"),
        ("demo-author", "extends: subagente, cap: 9", "cap", "at most 8"),
        ("demo-author", "extends: subagente, cap: 7", "cap", "its cap is 7"),
        (
            "demo-author",
            "extends: subagente, direct: cb_task_list",
            "unenforceable",
            "adapter fixes",
        ),
        ("demo-author", "extends: [subagente, amm]", "unenforceable", "--no-mcp"),
        (
            "demo-author",
            "extends: subagente, deny: web_search",
            "denied-tool",
            "the launcher gives",
        ),
        (
            "demo-author",
            "extends: subagente, deny: cb_task_block",
            "denied-tool",
            "oficina_preguntar",
        ),
        (
            "demo-author",
            "extends: subagente, allow: bash, deny: bg_kill",
            "denied-tool",
            "that has `bash`",
        ),
        (
            "demo-author",
            "extends: subagente, allow: powershell, deny: bash",
            "denied-tool",
            "powershell",
        ),
        ("demo-author", "extends: subagente, allow: bg_run", "unreachable", "without `bash`"),
        (
            "demo-author",
            "extends: subagente, allow: oficina_asignar",
            "unreachable",
            "the leader only",
        ),
        ("demo-author", "extends: subagente, skills: amm", "unreachable", "which skill"),
        ("demo-author", "groups: {cerebro: {line: x, tools: ls}}", "policy", "reserved"),
        ("demo-author", "groups: {oficina: {line: x, tools: ls}}", "policy", "reserved"),
        ("demo-author", "groups: {g: {line: x, tools: cb_task_list}}", "policy", "host tools only"),
        ("demo-author", f"groups: {{g: {{line: {'😀' * 61}, tools: ls}}}}", "policy", "122 UTF-16"),
        ("stranger", "extends: subagente", "unknown-name", "names no runtime"),
    ],
)
def test_refused(team, who, role, rule, says):
    found = [each for each in errors(compile_role(role, who, code=1)) if each["rule"] == rule]
    assert any(says in f"{each['message']} {each['help']}" for each in found)
    assert all(each["file"] == "amac.yaml" and each["line"] for each in found)


@pytest.mark.parametrize(
    ("runtime", "role", "says"),
    [
        ("pi", "extends: subagente", "no identity"),
        ("oficina", "extends: subagente", "not an office"),
        ("mcp", "extends: subagente, allow: read", "cannot grant `read`"),
        ("mcp", "extends: subagente, allow: cb_whoami", "cannot grant `cb_whoami`"),
        ("mcp", "deny: pi/shell", "cannot deny"),
        ("mcp", "groups: {g: {line: x, tools: ls}}", "no groups"),
    ],
)
def test_refused_outside_the_team(team, runtime, role, says):
    assert any(
        says in each["message"] for each in errors(compile_role(role, "x", code=1, runtime=runtime))
    )


@pytest.mark.parametrize(
    ("text", "says"),
    [
        ("roles: {lider: {}}", "is built in"),
        ("profiles: {subagente: {cap: 9}}", "only be lowered"),
        ("profiles: {subagente: {privileged: true}}", "cannot be made privileged"),
        (
            "profiles: {lider: {privileged: false}}\nroles: {r: {extends: lider, privileged: cb_agent_list}}",
            "permits no",
        ),
        ("profiles: {lider: {cap: 13}}", "its cap is 13"),
        ("profiles: {big: {privileged: true}}", "has no cap"),
        (
            "profiles: {big: {cap: 20}}\nroles: {r: {profile: big}}\nagents: {demo: r}",
            "adapter does not know",
        ),
        ("agents: {demo-author: {runtime: mcp}}", "the launcher starts it"),
        ("agents: {demo-author: {body: x}}", "from the team file"),
        ("agents: {demo-author: {host: codex}}", "for runtime `mcp`"),
        ("agents: {demo-author: {key_env: K}}", "for runtime `mcp`"),
        ("agents: {x: {runtime: mcp, host: codex}}", "no body"),
        ("agents: {x: {runtime: mcp, host: codx, body: x}}", "did you mean `codex`"),
        ("agents: {x: {runtime: mcp, helper: mini}}", "which is for runtime `pi` or `oficina`"),
        ("agents: {x: {runtime: mcp, key_env: DEMO_LEADER_KEY}}", "would share the key"),
        ("agents: {demo_author: {runtime: mcp}}", "would share the key"),
        ("agents: {demo-author: {helper: mni}}", "did you mean `mini`"),
        ("roles: {h: {allow: grep}}\nagents: {demo-author: {helper: h}}", "does not have itself"),
        (
            "roles: {h: {allow: cb_task_claim}}\nagents: {demo-author: {helper: h}}",
            "refuses a helper card",
        ),
        (
            "roles: {h: {extends: mini, cap: 2}}\nagents: {demo-author: {helper: h}}",
            "helper that has 3 direct",
        ),
        ("roles: {h: {}}\nagents: {demo-author: {helper: h}}", "a name is empty"),
        (
            "roles: {h: {allow: cb_task_update, deny: cb_task_review}}\nagents: {demo: {helper: h}}",
            "helper that can reach",
        ),
        (
            "rules: [{name: n, reach: cb_task_cancel, only: []}]",
            "`demo` can reach `cb_task_cancel`",
        ),
        ("rules: [{name: n, reach: read, only: [demo, nobody]}]", "no such agent or role"),
        ("roles: {demo: {}}\nrules: [{name: n, reach: bash, only: demo}]", "two readings differ"),
        ("rules: [{name: n, reach: read, only: subagente}]", "`demo` can reach `read`"),
        (
            "rules: [{name: n, separate: [bash, cb_task_cancel, read]}]",
            "both `cb_task_cancel` and `read`",
        ),
    ],
)
def test_refused_elsewhere(team, text, says):
    policy(text)
    assert says in amac("compile", code=1)


@pytest.mark.parametrize(
    "text",
    [
        "rules: [{name: n, reach: cb_task_cancel, only: lider}]",
        "rules: [{name: n, reach: read, only: [demo, subagente]}]",
        "rules: [{name: n, separate: [cb_task_*, bash]}]",
        "roles: {demo: {extends: lider}}\nagents: {demo: demo}\nrules: [{name: n, reach: cb_task_review, only: demo}]",
        "profiles: {lider: {cap: 14}, subagente: {cap: 8, privileged: false}}",
        "profiles: {lider: {cap: 14}}\nroles: {r: {extends: lider, privileged: cb_agent_list}}",
        "roles: {r: {extends: [lider, subagente], profile: lider, cap: 14}}\nagents: {demo: r}",
        "agents: {a-b: {runtime: mcp, role: amm}, a_b: {runtime: mcp, role: amm}}",
    ],
)
def test_accepted(team, text):
    policy(text)
    assert amac_json("compile")["findings"] == []


def test_globs_and_sets_skip_privileged_unreviewed_and_gone_tools(team):
    compile_role("extends: lider, allow: [cerebro/all, tickets/all], deny: tk_s*", "demo", code=0)
    assert len([name for name in allowlist("demo") if name.startswith("cb_")]) == 59
    native = {name.removeprefix("mcp__") for name in allowlist("demo") if name.startswith("mcp__")}
    assert native == {"none", "tickets__list", "tickets__Close_All", "tickets__vague"}
    assert [
        each["rule"] for each in compile_role("extends: subagente, allow: cb_bus_*")["findings"]
    ] == ["empty-grant"]


def test_deny_is_inherited_and_cannot_be_lifted(team):
    parent = "  p: {extends: lider, deny: [edit, cb_agent_list, tickets/destructive], cap: 14}"
    compile_role(
        "extends: p, allow: [edit, write, tk_vague], privileged: cb_agent_list",
        "demo",
        parent,
        code=0,
    )
    assert allowlist("demo") & {"edit", "write", "cb_agent_list", "mcp__tickets__vague"} == {
        "write"
    }


def test_cap_is_the_least_inherited(team):
    parents = "  p: {cap: 6}\n  q: {cap: 7}"
    report = compile_role(
        "extends: [q, p, subagente], cap: 8, deny: cb_memory_*", more=parents, code=0
    )
    assert agent(report, "demo-author")["cap"] == 6


def test_groups_join_across_parents_in_any_order(team):
    parents = (
        "  p: {groups: {g: {line: B, tools: ls}}}\n"
        "  q: {groups: {g: {line: A, tools: [grep, find]}, h: {line: H, tools: edit}}}"
    )
    for order in ("p, q", "q, p"):
        compile_role(f"extends: [lider, {order}], deny: [find, edit]", "demo", parents, code=0)
        groups = read_json("artifacts/demo/herramientas.json")["grupos"]
        assert (groups["g"], "h" in groups) == ({"linea": "A", "tools": ["grep", "ls"]}, False)
    compile_role(
        "extends: [lider, q], groups: {g: {line: Own, tools: ls}}", "demo", parents, code=0
    )
    assert read_json("artifacts/demo/herramientas.json")["grupos"]["g"]["linea"] == "Own"


def test_pi_gets_the_activator_only_with_groups(team):
    amac("compile")
    assert allowlist("demo") & {"herramientas_activar", "mcp__none"} == {"mcp__none"}
    report = compile_role("extends: lider, groups: {g: {line: x, tools: ls}}", "demo", code=0)
    assert {"ls", "cb_task_claim"} <= set(agent(report, "demo")["activatable"])


def test_native_servers_on_pi():
    report = compile_role(
        "extends: amm, allow: [codemode, tk_Close.All], direct: tk_list", "x", code=0, runtime="pi"
    )
    assert agent(report, "x")["direct"] == ["codemode", "mcp__tickets__list"]
    servers = read_json("artifacts/x/mcp.json")["mcpServers"]
    assert servers["tickets"] == {
        "command": "tickets",
        "env": {"PLAIN": "$!pay $$5", "TOKEN": "${TK_TOKEN}"},
        "exposure": "hidden",
        "toolExposure": {"Close.All": "codemode", "list": "direct"},
    }
    assert servers["agentmemory"]["env"] == {
        "STANDALONE_PERSIST_PATH": ".amac/stores/x/agentmemory.json"
    }


def test_gateway_drops_inherited_host_tools_and_gives_each_agent_its_own_key(team):
    policy(
        "roles: {r: {extends: [subagente, amm], allow: cb_w*, direct: cb_task_list, deny: '*_add'}}\nagents:\n"
        "  a: {role: r, runtime: mcp}\n  b: {role: r, runtime: mcp, key_env: B}\n"
    )
    assert "cannot grant `cb_whoami`" in amac("compile", code=1)
    edit("amac.yaml", "allow: cb_w*, ", "")
    found = agent(amac_json("compile"), "a")
    assert (
        len(found["direct"]),
        "cb_task_list" in found["direct"],
        "read" in found["on_demand"],
    ) == (7, True, False)
    a, b = (read_json(f"artifacts/{name}/gateway.json")["servers"] for name in "ab")
    assert [each["cerebro"]["headers"]["X-Merlin-Key"] for each in (a, b)] == [
        "${DEMO_OFFICE_KEY_A}",
        "${B}",
    ]
    assert a["agentmemory"]["store"] != b["agentmemory"]["store"]


def test_a_spawning_leader_reaches_the_offices_tools(team):
    policy(
        "roles:\n  w: {extends: subagente, allow: cb_vault_write}\n"
        "  c: {extends: lider, allow: subagent, deny: cb_vault_write}\nagents: {demo: c, demo-author: w}"
    )
    [found] = errors(amac_json("compile", code=1))
    assert found["path"] == [
        "demo",
        "c",
        "subagent",
        "demo-author",
        "w",
        "codemode",
        "cb_vault_write",
    ]


def test_the_proof_runs_even_on_what_a_runtime_cannot_enforce(team):
    assert rules(compile_role("extends: subagente, allow: tk_sweep", code=1)) == {
        "unenforceable",
        "privileged-route",
    }


@pytest.mark.parametrize(
    ("catalog", "says"),
    [
        ("catalog: cerebro\ntools: {agent_list: {access: agent}}", "cannot be loosened"),
        ("catalog: cerebro\ntools: {vault_write: {effect: read}}", "cannot be loosened"),
        ("catalog: cerebro\nprefix: x_", "cannot be changed"),
        ("catalog: pi\nkind: server", "cannot be changed"),
        ("catalog: x\ntools: {read: {}}", "in both `pi` and `x`"),
        ("catalog: x\ntools: {a.b: {}, a-b: {}}", "`a.b` and `a-b` into one"),
        (
            f"catalog: x\ntools: {{{'a' * 30}1{'z' * 30}: , {'a' * 30}2{'z' * 30}: }}",
            "into one name",
        ),
        ("catalog: x\nprefix: cb_\ntools: {new: {}}", "reserved"),
        ("catalog: x\nkind: host\ntools: {mcp__x__y: {}}", "reserved"),
        ("catalog: x\ntools: {call_tool: {}}", "reserved"),
        ("catalog: x\nkind: host\ntools: {askUser: {}}", "cannot list"),
        ("catalog: x\nkind: host\nserver: {command: x}", "has no server"),
        ("catalog: x\ntools: {a: {reaches: bahs}}", "did you mean `bash`"),
        ("catalog: x\ntools: {a: {access: admn}}", "did you mean `admin`"),
        ("catalog: x\ntools: {a: {}}\nsets: {all: a}", "always exists"),
        ("catalog: x\nsets: {s: bash}", "no such tool"),
        ("catalog: x\nserver: {args: [a]}", "neither"),
        ("catalog: x\nserver: {command: a, url: 'http://localhost'}", "mixes"),
        ("catalog: x\nserver: {command: a, env: {A: '${B'}}", "malformed"),
        ("tools: {}", "`catalog` is missing"),
    ],
)
def test_bad_catalog(team, catalog, says):
    write("c.yaml", f"version: 1\n{catalog}\n")
    policy("catalogs: c.yaml")
    assert says in amac("compile", code=1)
    assert says in amac("validate", "--strict", "--kind", "catalog", "c.yaml", code=1)


def test_two_catalogs_of_one_name(team):
    write("a.yaml", "version: 1\ncatalog: a-b\n")
    write("b.yaml", "version: 1\ncatalog: a_b\n")
    policy("catalogs: [a.yaml, ./a.yaml, b.yaml]")
    assert [each["file"] for each in errors(amac_json("compile", code=1))] == ["b.yaml"]


def test_tightening_keeps_the_built_in_facts_and_takes_the_tool_from_built_in_roles(team):
    write(
        "c.yaml",
        "version: 1\ncatalog: cerebro\ntools: {memory_add: {access: admin}, task_update: {reaches: bash}, new: {}}\n"
        "sets: {mine: cb_new}",
    )
    policy(
        "catalogs: c.yaml\nrules: [{name: n, reach: [cerebro/mine, cerebro/destructive, bash], only: demo}]"
    )
    assert agent(amac_json("compile"), "demo")["indirect"] == ["bash", "cb_task_cancel"]
    assert "cb_memory_add" not in allowlist("demo-author")


@pytest.mark.parametrize(
    "server",
    [
        "{url: 'https://example.com', headers: {Authorization: Bearer hunter2hunter2}}",
        "{url: 'https://example.com', headers: {X-Api-Key: hunter2}}",
        "{url: 'https://me:hunter2@example.com'}",
        "{url: 'https://example.com/?api_key=hunter2'}",
        "{command: x, env: {DB_PASSWORD: hunter2}}",
        "{command: x, env: {GH_TOKEN: '${GH_TOKEN:-hunter2}'}}",
        "{command: x, env: {ANY: ghp_hunter2hunter2hunter2}}",
        "{command: x, args: [--token, hunter2]}",
        "{command: x, args: [--api-key=hunter2], typo: 1}",
    ],
)
def test_a_literal_secret_is_an_error_and_is_not_printed(server):
    output = amac(
        "validate", write("c.yaml", f"version: 1\ncatalog: x\nserver: {server}\n"), code=1
    )
    assert "literal-secret" in output
    assert "hunter2" not in output


@pytest.mark.parametrize(
    ("server", "runtime", "says"),
    [
        ("", "pi", "how its server starts"),
        ("", "mcp", "how its server starts"),
        ("server: {url: '${URL}'}", "pi", "cannot fill in"),
        ("server: {command: x, env: {A: '${A:-b}'}}", "pi", "cannot fill in"),
    ],
)
def test_a_server_must_be_startable(server, runtime, says):
    write("c.yaml", f"version: 1\ncatalog: c\n{server}\ntools: {{go: {{access: agent}}}}")
    policy(
        f"catalogs: c.yaml\nroles: {{r: {{allow: [go, 'c*e']}}}}\nagents: {{a: {{role: r, runtime: {runtime}}}}}"
    )
    assert says in amac("compile", code=1)


def test_own_skills_are_pinned_and_their_needs_proved(team):
    skill = "---\nname: notes\ndescription: Takes notes\nmetadata:\n  amac-needs: cb_vault_write\n---\nText\n"
    write("skills/notes/SKILL.md", skill)
    assert rules(compile_role("extends: subagente, skills: skills/notes", code=1)) == {
        "unreachable"
    }
    compile_role("extends: subagente, allow: cb_vault_write, skills: notes", code=0)
    write("skills/notes/SKILL.md", skill.replace("\n", "\r\n"))
    amac("check")
    write("skills/notes/more.md", "More")
    assert rules(amac_json("check", code=1)) == {"stale"}
    write("skills/notes/SKILL.md", skill.replace("amac-needs", "amac-need"))
    assert "did you mean `amac-needs`" in amac("check", code=1)


def test_long_chains_and_stacked_diamonds():
    chain = "".join(f"  c{n}: {{extends: {f'c{n - 1}' if n else 'amm'}}}\n" for n in range(1000))
    diamonds = "".join(
        f"  l{n}: {{extends: {top}}}\n  r{n}: {{extends: {top}}}\n  d{n}: {{extends: [l{n}, r{n}]}}\n"
        for n, top in enumerate(["c999", *(f"d{n}" for n in range(29))])
    )
    policy(f"roles:\n{chain}{diamonds}agents: {{a: {{role: d29, runtime: mcp}}}}")
    assert amac_json("compile")["agents"][0]["on_demand"] == ["memory_recall", "memory_save"]


def test_an_addition_keeps_the_built_in_pins_and_server():
    own = b"version: 1\ncatalog: agentmemory\nprefix: ''\ntools: {memory_save: {access: agent}, memory_next: {size: 7}}"
    findings = []
    merged = build_toolbox([load_catalog(own, "x", findings)], findings).catalogs["agentmemory"]
    before = built_in_catalogs()["agentmemory"]
    assert (findings, merged.server, merged.tools["memory_next"].size) == ([], before.server, 7)
    for field in ("digest", "size", "summary", "effect"):
        assert getattr(merged.tools["memory_save"], field) == getattr(
            before.tools["memory_save"], field
        )


def test_a_set_of_only_host_tools_cannot_be_denied_behind_the_gateway():
    policy(
        "roles: {r: {extends: amm, deny: [pi/all, oficinas/all, cb_whoami]}}\nagents: {a: {role: r, runtime: mcp}}"
    )
    assert len(errors(amac_json("compile", code=1))) == 3


def test_variables_among_other_text_reach_pi_whole():
    server = "server: {command: x, env: {A: 'a$${B}b${C}c'}}"
    write("c.yaml", f"version: 1\ncatalog: c\n{server}\ntools: {{go: {{access: agent}}}}")
    policy(
        "catalogs: c.yaml\nroles: {r: {allow: [go, codemode]}}\nagents: {a: {role: r, runtime: pi}}"
    )
    amac("compile")
    assert read_json("artifacts/a/mcp.json")["mcpServers"]["c"]["env"] == {"A": "a$$${B}b${C}c"}


@pytest.mark.parametrize(
    ("text", "line"),
    [
        ("roles:\n  h:\n    allow: cb_task_claim\nagents: {demo-author: {helper: h}}", 4),
        ("roles:\n  r:\n    extends: subagente\n    deny: codemode\nagents: {demo-author: r}", 5),
    ],
)
def test_what_a_runtime_would_refuse_points_at_the_policy(team, text, line):
    policy(text)
    assert {(each["file"], each["line"]) for each in errors(amac_json("compile", code=1))} == {
        ("amac.yaml", line)
    }


@pytest.mark.parametrize("parents", ["[subagente, mine]", "[mine, subagente]"])
def test_the_users_own_word_is_not_lost_behind_a_built_in_role_or_a_glob(parents):
    roles = f"roles: {{mine: {{allow: [read, 'r*d', 'cb_task_g*']}}, r: {{extends: {parents}, allow: '*ead'}}}}"
    policy(roles + "\nagents: {a: {role: r, runtime: mcp}}")
    [found] = errors(amac_json("compile", code=1))
    assert (found["tool"], found["column"]) == ("read", 24)


def test_an_addition_can_replace_the_command_and_keeps_each_agents_store():
    write("c.yaml", "version: 1\ncatalog: agentmemory\nserver: {command: mine}")
    policy("catalogs: c.yaml\nagents: {a: {role: amm, runtime: mcp}}")
    report = amac_json("compile")
    server = read_json("artifacts/a/gateway.json")["servers"]["agentmemory"]
    assert (server["command"], "args" in server, server["store"]) == (
        "mine",
        False,
        ".amac/stores/a/agentmemory.json",
    )
    assert 0 < report["agents"][0]["tokens"]["estimated"] < 200


def test_a_catalog_that_the_policy_does_not_list_is_named():
    tools = {"list": {"access": "agent"}}
    catalog = {
        "version": 1,
        "catalog": "tickets",
        "kind": "server",
        "prefix": "tk_",
        "tools": tools,
    }
    write("catalogs/tickets.yaml", catalog)
    policy(
        "roles: {r: {allow: [tk_list, tickets/all, nothing]}}\nagents: {a: {role: r, runtime: mcp}}"
    )
    helps = [each["help"] for each in errors(amac_json("compile", code=1))]
    assert ["`catalogs/tickets.yaml`" in help for help in helps] == [True, True, False]
