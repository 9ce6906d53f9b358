"""`sets`, `never_all` and `no_flow`: what may not meet in one agent, or get from one to another."""

import pytest
import yaml

from support import ROOT, amac, amac_json, edit, errors, policy, read_json, rules, write

NO_FLOW = {"name": "pages never steer a commit", "no_flow": {"from": "fetch", "to": "git_commit"}}
PATH = ["fetch", "researcher", "mem_create", "memory", "mem_read", "coder", "git_commit"]


def catalog(name, prefix, effects, **fields):
    tools = {tool: {"access": "agent", "effect": effect} for tool, effect in effects.items()}
    fields = {"server": {"command": name}} | fields
    write(
        f"{name}.yaml", {"version": 1, "catalog": name, "prefix": prefix, "tools": tools, **fields}
    )


def memory(name="memory", prefix="mem_", **fields):
    catalog(name, prefix, {"create": "write", "read": "read"}, **fields)


@pytest.fixture(autouse=True)
def catalogs(scratch):
    catalog("web", "", {"fetch": "read"}, stateless=True)
    catalog("git", "git_", {"commit": "write", "log": "read"})
    memory()
    memory("notes", "note_")


def compiled(rule, code, **roles):
    """Each role has one agent of its name."""
    roles = {
        name: {"allow": role} if isinstance(role, list) else role for name, role in roles.items()
    }
    fields = {
        "catalogs": ["web.yaml", "git.yaml", "memory.yaml", "notes.yaml"],
        "sets": {"untrusted": ["fetch"], "outbound": ["policy/untrusted", "git/write"]},
        "roles": roles,
        "agents": {name: {"role": name, "runtime": "mcp"} for name in roles},
        "rules": [rule],
    }
    write("amac.yaml", {"version": 1, **fields})
    return amac_json("compile", code=code)


def two_agents(code, rule=NO_FLOW, **coder):
    coder = {"allow": ["mem_read", "git_commit"]} | coder
    return compiled(rule, code, researcher=["fetch", "mem_create"], coder=coder)


def test_a_flow_through_a_shared_server_has_its_whole_path_and_each_line():
    [error] = errors(two_agents(1))
    assert (error["rule"], error["agent"], error["path"]) == ("policy-rule", "coder", PATH)
    assert error["help"].startswith(
        "the smallest change is to remove `fetch` from role `researcher`"
    )
    output = amac("compile", code=1)
    for role, tool in (
        ("researcher", "fetch"),
        ("researcher", "mem_create"),
        ("coder", "mem_read"),
        ("coder", "git_commit"),
    ):
        assert f"role `{role}` gets `{tool}` here" in output


def test_each_cut_closes_it():
    assert "the rules rely on the person" in " ".join(
        two_agents(0, ask="git_commit")["assumptions"]
    )
    two_agents(0, deny="mem_read")
    two_agents(0, NO_FLOW | {"only": "coder"})
    two_agents(1, NO_FLOW | {"only": "researcher"})
    two_agents(1, ask="mem_read")
    memory(server={"url": "http://memory.test/", "headers": {"Store": "${AMAC_STORE}"}})
    two_agents(1)
    memory(stateless=True)
    two_agents(0)
    memory(server={"command": "memory", "env": {"FILE": "${AMAC_STORE}"}})
    two_agents(0)


def test_the_help_offers_only_cuts_that_close_every_way():
    both = ["mem_create", "note_create"]
    report = compiled(
        NO_FLOW,
        1,
        a=["fetch", *both],
        b=["fetch", *both],
        coder=["mem_read", "note_read", "git_commit"],
    )
    [error] = errors(report)
    assert error["help"] == (
        "the smallest change is to put `git_commit` under `ask` in role `coder`; "
        "or remove `git_commit` from role `coder`"
    )


def test_in_one_agent_and_over_two_servers():
    [error] = errors(compiled(NO_FLOW, 1, solo=["fetch", "git_commit"]))
    assert error["path"] == ["fetch", "solo", "git_commit"]
    report = compiled(
        NO_FLOW,
        1,
        a=["fetch", "mem_create"],
        b=["mem_read", "note_create"],
        c=["note_read", "git_commit"],
    )
    assert errors(report)[0]["path"][3::4] == ["memory", "notes"]
    compiled(NO_FLOW, 0, a=["fetch", "mem_read", "git_log"], c=["mem_create", "git_commit"])


def test_a_server_carries_to_all_its_tools_under_any_name_or_key():
    compiled(NO_FLOW, 1, a=["fetch", "mem_create"], c=["mem_create", "git_commit"])
    memory(server={"command": "memory", "env": {"TOKEN": "${ONE_TOKEN}"}})
    memory(
        "notes",
        "note_",
        server={"command": "memory", "env": {"TOKEN": "${OTHER_TOKEN}"}},
        stateless=True,
    )
    compiled(NO_FLOW, 1, a=["fetch", "mem_create"], c=["note_read", "git_commit"])


def test_a_tool_that_reaches_an_asked_one_still_counts():
    git = read_json("git.yaml")
    git["tools"]["log"]["reaches"] = ["git_commit"]
    write("git.yaml", git)
    report = compiled(NO_FLOW, 1, solo={"allow": ["fetch", "git/all"], "ask": "git_commit"})
    assert rules(report) == {"policy-rule", "limit-bypass"}


def test_never_all():
    rule = {
        "name": "no leak",
        "never_all": [["mem_read", "note_read"], "policy/untrusted", "git_commit"],
    }
    compiled(rule, 0, a=["fetch", "git_commit"], b=["fetch", "mem_read", "note_read"])
    everything = ["fetch", "git_commit", "mem_read", "note_read"]
    [error] = errors(compiled(rule, 1, a=everything))
    assert "`mem_read` and `fetch` and `git_commit`" in error["message"]
    assert error["help"].startswith("the smallest change is to put `fetch` under `ask`")
    compiled(rule, 0, a={"allow": everything, "ask": "policy/outbound"})
    compiled(rule | {"only": "a"}, 0, a=everything)


def test_an_entry_of_separate_may_be_a_list():
    rule = {"name": "apart", "separate": [["mem_read", "note_read"], "fetch"]}
    compiled(rule, 0, a=["mem_read", "note_read"])
    compiled(rule, 1, a={"allow": ["note_read", "fetch"], "ask": "fetch"})


def test_in_a_team_cerebro_is_the_shared_server(team):
    rule = "rules: [{name: n, no_flow: {from: host/web, to: cb_task_review}}]"
    policy(rule)
    [error] = errors(amac_json("compile", code=1))
    assert error["agent"] == "demo"
    assert error["path"][:2] + error["path"][3::2] == [
        "fetch_content",
        "demo-author",
        "cerebro",
        "demo",
    ]
    assert "under `ask` in role `lider`" in error["help"]


def test_a_helper_hears_what_its_parent_has_seen(team):
    roles = "roles: {boss: {extends: lider, allow: [web_search, subagent, write]}, aide: {allow: write}}\n"
    agents = "agents: {demo: {role: boss, helper: aide}}\n"
    policy(
        roles + agents + "rules: [{name: n, no_flow: {from: web_search, to: write}, only: [boss]}]"
    )
    assert "`demo` has a helper that can call `write`" in amac("compile", code=1)
    edit("amac.yaml", "[boss]", "[boss, aide]")
    amac("compile")


def test_on_pi_a_shell_does_the_work_of_the_other_kinds(team):
    policy("roles: {r: {extends: lider, allow: bash, deny: host/web}}\nagents: {demo: r}")
    assert "`bash`, which does the work of `host/web`" in amac("compile", code=1)
    policy(
        "roles: {r: {extends: lider, allow: bash}}\nagents: {demo: r}\nrules: [{name: n, reach: host/write, only: []}]"
    )
    assert [each["tool"] for each in errors(amac_json("compile", code=1))] == ["bash"]


@pytest.mark.parametrize(
    ("sets", "says"),
    [
        ("{a: [policy/b], b: [policy/a]}", "holds itself"),
        ("{a: [nothing]}", "no such tool `nothing`"),
        ("{a: []}", "give it at least 1"),
    ],
)
def test_a_faulty_set(team, sets, says):
    policy(f"sets: {sets}")
    assert says in amac("compile", code=1)


def test_a_set_grants_only_ordinary_tools_and_a_users_catalog_keeps_its_name():
    catalog("host", "h_", {"look": "read"})
    sets = "sets: {mixed: [cb_agent_*, host/read]}\ncatalogs: [host.yaml]\n"
    policy(sets + "roles: {r: {allow: policy/mixed}}\nagents: {a: {role: r, runtime: mcp}}")
    assert amac_json("compile")["agents"][0]["on_demand"] == ["cb_agent_liveness", "h_look"]


def test_agentmemory_carries_data_unless_no_address_can_be_handed_to_it():
    def compile_with(*catalogs, code):
        roles = {
            "a": {"allow": ["fetch", "memory_save"]},
            "b": {"allow": ["memory_recall", "git_commit"]},
        }
        agents = {name: {"role": name, "runtime": "mcp"} for name in roles}
        fields = {"catalogs": ["web.yaml", "git.yaml", *catalogs], "roles": roles, "agents": agents}
        write("amac.yaml", {"version": 1, **fields, "rules": [NO_FLOW]})
        return amac_json("compile", code=code)

    [error] = errors(compile_with(code=1))
    assert "set `AGENTMEMORY_URL: 'off'`" in error["help"]
    server = yaml.safe_load((ROOT / "catalogs/agentmemory.yaml").read_text())["server"]
    server["env"] = {"AGENTMEMORY_URL": "off"}
    write("own.yaml", {"version": 1, "catalog": "agentmemory", "server": server})
    compile_with("own.yaml", code=0)
    env = read_json("artifacts/a/gateway.json")["servers"]["agentmemory"]["env"]
    assert env["AGENTMEMORY_URL"] == "off"
