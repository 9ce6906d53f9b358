"""The proof is about what a call reaches: a server, and one of its tools, under whatever name."""

import pytest

from support import (
    agent,
    amac,
    amac_json,
    commit,
    edit,
    errors,
    git,
    policy,
    read_json,
    rules,
    write,
)

AGENT, ADMIN = {"access": "agent"}, {"access": "admin"}
STDIO = {"command": "npx", "args": ["-y", "@acme/tickets@1.2.0", "./data"]}
HTTP = {"url": "https://tickets.example.com/mcp"}


def catalog(name, server, tools, prefix=None):
    prefix = f"{name}_" if prefix is None else prefix
    write(
        f"{name}.yaml",
        {"version": 1, "catalog": name, "prefix": prefix, "server": server, "tools": tools},
    )


def with_role(role, more="", runtime="mcp", catalogs="[tk.yaml, desk.yaml]"):
    agents = f"agents: {{a: {{role: r, runtime: {runtime}}}}}"
    policy(f"catalogs: {catalogs}\nroles: {{r: {role}}}\n{agents}\n{more}")


def granted():
    amac("compile")
    return set(read_json("artifacts/a/gateway.json")["tools"])


def given(**env):
    return STDIO | {"env": env}


def keyed(server, variable):
    return server | {"headers": {"Authorization": f"Bearer ${{{variable}}}"}}


@pytest.mark.parametrize(
    ("one", "other"),
    [
        (STDIO, STDIO),
        (STDIO, {"command": "/usr/bin/npx", "args": ["--yes", "@acme/tickets", "data/"]}),
        (STDIO, given(LOG="${LOG:-}")),
        (given(STAGE="prod"), given(STAGE="${STAGE:-prod}")),
        (given(KEY="${AMAC_AGENT_KEY}"), given(KEY="${KEY}")),
        (given(FILE="${AMAC_STORE}"), given(FILE="${AMAC_STORE}", LOG="${LOG:-}")),
        ({"command": "python3", "args": ["s.py"]}, {"command": "python", "args": ["/srv/s.py"]}),
        (HTTP, {"url": "https://Tickets.Example.com.:443/mcp/"}),
        (HTTP, {"url": "${TICKETS_URL:-https://tickets.example.com/mcp}"}),
        ({"url": "${TICKETS_URL}"}, {"url": "${TICKETS_URL:-http://localhost:1/mcp}"}),
        ({"url": "http://127.0.0.1:1/mcp"}, {"url": "http://localhost:1/mcp"}),
        (keyed(HTTP, "TOKEN"), HTTP | {"headers": {"X-Key": "${TOKEN}"}}),
        (keyed(HTTP, "TOKEN"), HTTP),
        (keyed(HTTP, "TOKEN"), keyed(HTTP, "AMAC_AGENT_KEY")),
    ],
)
def test_two_names_for_a_tool_carry_the_stricter_class_and_one_denial(one, other):
    catalog("tk", one, {"list": AGENT, "show": AGENT, "purge": ADMIN})
    catalog("desk", other, {"list": AGENT, "show": AGENT, "purge": AGENT})
    with_role("{allow: desk/all, deny: tk_show}")
    assert granted() == {"desk_list"}
    assert "another name for `desk_list`" in amac("explain", "a", "tk_list")
    with_role("{allow: desk_purge}")
    assert rules(amac_json("compile", code=1)) == {"privileged-route"}


@pytest.mark.parametrize(
    ("one", "other"),
    [
        (STDIO, STDIO | {"args": ["-y", "@acme/tickets", "other"]}),
        (HTTP, {"url": "https://tickets.example.com/read-only"}),
        (given(STAGE="prod"), given(STAGE="dev")),
        (given(STAGE="${PROD:-}"), given(STAGE="${DEV:-}")),
        (given(STAGE="prod"), STDIO),
        (given(FILE="${AMAC_STORE}"), given(FILE="team.json")),
        (given(KEY="${AMAC_AGENT_KEY}", STAGE="prod"), given(KEY="${AMAC_AGENT_KEY}", STAGE="dev")),
        (HTTP | {"headers": {"X-Stage": "prod"}}, HTTP | {"headers": {"x-stage": "dev"}}),
        (keyed(HTTP, "ADMIN_TOKEN"), keyed(HTTP, "READER_TOKEN")),
    ],
)
def test_other_arguments_or_another_key_are_another_server_and_the_proof_says_so(one, other):
    catalog("tk", one, {"purge": ADMIN})
    catalog("desk", other, {"purge": AGENT})
    with_role("{allow: desk/all}")
    assert granted() == {"desk_purge"}
    assert "`tk` and `desk` are one program" in amac("compile", "--dry-run")
    catalog("tk", one, {"purge": AGENT})
    assert "one program" not in amac("compile", "--dry-run")


def test_data_can_flow_between_two_servers_that_differ_only_in_env():
    tools = {"get": AGENT | {"effect": "read"}, "put": AGENT | {"effect": "write"}}
    catalog("tk", given(STAGE="prod"), tools)
    catalog("desk", given(STAGE="dev"), tools)
    catalog("web", HTTP, tools | {"mail": AGENT})
    policy(
        "catalogs: [tk.yaml, desk.yaml, web.yaml]\n"
        "roles: {one: {allow: [web_get, tk_put]}, other: {allow: [desk_get, web_mail]}}\n"
        "agents: {a: {role: one, runtime: mcp}, b: {role: other, runtime: mcp}}\n"
        "rules: [{name: x, no_flow: {from: web_get, to: web_mail}}]"
    )
    assert "`tk_put`" in amac("compile", code=1)


@pytest.fixture
def twins():
    catalog("tk", STDIO, {"list": AGENT, "sweep": AGENT | {"reaches": ["tk_list"]}})
    catalog("desk", STDIO, {"list": AGENT, "sweep": AGENT, "newer": AGENT})


@pytest.mark.parametrize("runtime", ["mcp", "pi"])
@pytest.mark.parametrize(
    ("role", "more", "rule"),
    [
        ("allow: [desk_list%s]", "rules: [{name: x, reach: tk_list, only: []}]", "policy-rule"),
        ("allow: [desk_newer%s]", "rules: [{name: x, reach: tk/all, only: []}]", "policy-rule"),
        ("allow: [desk_sweep%s], deny: desk_list", "", "denied-tool"),
    ],
)
def test_rules_and_reaches_bind_every_name(twins, runtime, role, more, rule):
    with_role("{" + role % (", codemode" if runtime == "pi" else "") + "}", more, runtime)
    assert rules(amac_json("compile", code=1)) == {rule}


def test_a_changed_tool_still_gives_its_class_to_its_other_names():
    catalog("tk", STDIO, {"purge": ADMIN | {"changed": True}})
    catalog("desk", STDIO, {"purge": AGENT})
    with_role("{allow: desk_purge}")
    assert rules(amac_json("compile", code=1)) == {"privileged-route"}


def test_importing_a_server_again_changes_nothing_until_it_is_reviewed(twins):
    with_role("{allow: tk_list}", catalogs="tk.yaml")
    amac("compile")
    git("init")
    commit()
    catalog("desk", STDIO, {"list": {}, "sweep": {}})
    with_role("{allow: tk_list}")
    amac("check", "--strict")
    assert amac_json("diff", "--no-new-access")["agents"] == []
    with_role("{allow: desk_list}")
    assert "unreviewed" in amac("compile", code=1)


def test_a_second_catalog_of_a_built_in_server_keeps_its_classes(team):
    catalog("desk", {"url": "http://localhost:8766/mcp"}, {"agent_revoke": AGENT})
    with_role("{allow: desk_agent_revoke}", catalogs="desk.yaml")
    assert "access class `leader`" in amac("compile", code=1)


def test_an_old_artifact_is_judged_by_the_server_that_it_starts():
    """The two catalogs swap names, and the tool that the old artifact calls becomes `admin`."""
    catalog("tk", STDIO, {"purge": AGENT})
    catalog("desk", HTTP, {"purge": AGENT})
    with_role("{allow: tk_purge}")
    amac("compile")
    git("init")
    commit()
    catalog("tk", HTTP, {"purge": AGENT})
    catalog("desk", STDIO, {"purge": ADMIN})
    amac("compile")
    git("checkout", "HEAD", "--", "artifacts")
    [found] = errors(amac_json("check", code=1))
    assert (found["rule"], found["tool"]) == ("privileged-route", "desk_purge")
    catalog("desk", STDIO | {"args": []}, {"purge": ADMIN})
    assert errors(amac_json("check", code=1))
    amac("compile")
    assert read_json("artifacts/a/gateway.json")["servers"]["tk"]["url"] == HTTP["url"]


@pytest.mark.parametrize(
    ("tool", "selector"),
    [("memory_save", "write"), ("memory_recall", "read"), ("memory_recall", "write")],
)
def test_a_stricter_effect_lifts_no_denial_and_grants_nothing(tool, selector):
    write("c.yaml", f"version: 1\ncatalog: agentmemory\ntools: {{{tool}: {{effect: destructive}}}}")
    with_role(f"{{allow: agentmemory/all, deny: agentmemory/{selector}}}", catalogs="c.yaml")
    assert tool not in granted()
    with_role("{allow: [agentmemory/destructive, memory_next]}", catalogs="c.yaml")
    assert tool not in granted()
    rule = f"rules: [{{name: x, reach: agentmemory/{selector}, only: []}}]"
    with_role(f"{{allow: {tool}}}", rule, catalogs="c.yaml")
    assert rules(amac_json("compile", code=1)) == {"policy-rule"}


def test_write_covers_destructive_tools_in_a_safeguard_and_not_in_a_grant():
    tools = {effect: AGENT | {"effect": effect} for effect in ("read", "write", "destructive")}
    catalog("tk", STDIO, tools)
    with_role("{allow: tk/all, deny: tk/write}", catalogs="tk.yaml")
    assert granted() == {"tk_read"}
    with_role("{allow: tk/write}", catalogs="tk.yaml")
    assert granted() == {"tk_write"}
    rule = "rules: [{name: x, reach: tk/write, only: []}]"
    with_role("{allow: tk_destructive}", rule, catalogs="tk.yaml")
    assert rules(amac_json("compile", code=1)) == {"policy-rule"}


@pytest.mark.parametrize(
    ("role", "more"),
    [
        ("{allow: files/all, deny: files/write}", ""),
        ("{allow: files/write}", ""),
        ("{allow: put}", "rules: [{name: x, reach: files/write, only: []}]"),
    ],
)
def test_a_tool_named_like_a_set_makes_the_selector_an_error(role, more):
    catalog("files", STDIO, {"put": AGENT | {"effect": "write"}, "files/write": {}}, prefix="")
    with_role(role, more, catalogs="files.yaml")
    [found] = errors(amac_json("compile", code=1))
    assert (found["rule"], found["file"]) == ("ambiguous-name", "amac.yaml")


@pytest.mark.parametrize("runtime", ["mcp", "pi"])
def test_a_denied_host_tool_is_not_reached_through_a_server(runtime):
    catalog("tk", STDIO, {"bash_log": AGENT, "run": AGENT | {"reaches": ["bash"]}}, prefix="")
    allow = "[run, codemode]" if runtime == "pi" else "run"
    with_role(f"{{allow: {allow}, deny: ['bash*']}}", runtime=runtime, catalogs="tk.yaml")
    [found] = errors(amac_json("compile", code=1))
    assert (found["rule"], found["tool"]) == ("denied-tool", "bash")


def test_overlapping_entries_name_the_tool_once(twins):
    with_role("{allow: desk_newer}", "rules: [{name: x, separate: [desk_newer, desk/all]}]")
    assert "can reach `desk_newer`, which is in both entries" in amac("compile", code=1)


@pytest.mark.parametrize("runtime", ["mcp", "pi"])
@pytest.mark.parametrize(
    ("server", "old", "new", "says"),
    [
        ({"command": "fs", "args": ["docs"]}, '"docs"', '"."', "`args` from `[docs]` to `[.]`"),
        (HTTP, "/mcp", "/all", "to `https://tickets.example.com/all`"),
        (keyed(HTTP, "READER"), "READER", "OWNER", "to `Bearer ${OWNER}`"),
        ({"command": "fs", "env": {"ROOT": "docs"}}, "docs", "/", "`env.ROOT` from `docs` to `/`"),
    ],
)
def test_a_changed_server_is_new_access(runtime, server, old, new, says):
    catalog("tk", server, {"list": AGENT})
    allow = "[tk_list, codemode]" if runtime == "pi" else "tk_list"
    with_role(f"{{allow: {allow}}}", runtime=runtime, catalogs="tk.yaml")
    amac("compile")
    git("init")
    commit()
    edit("tk.yaml", old, new)
    assert says in amac("diff", "--no-new-access", code=1)
    assert agent(amac_json("diff"), "a")["new_access"]


def test_a_name_that_comes_to_mean_another_tool_is_new_access():
    catalog("tk", STDIO, {"all_list": AGENT, "list": AGENT})
    with_role("{allow: tk_all_list}", catalogs="tk.yaml")
    amac("compile")
    git("init")
    commit()
    edit("tk.yaml", '"tk_"', '"tk_all_"')
    assert "+ tk_all_list" in amac("diff", "--no-new-access", code=1)
