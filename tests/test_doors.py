"""Doors: other ways to what a limit, an `ask` or a `no_flow` rule protects. Also idle safeguards."""

import os
import re
from datetime import timedelta
from pathlib import Path

import pytest
import yaml

from amac.model.limits import today
from support import agent, amac, amac_json, commit, edit, errors, git, read_json, rules, write

HOSTS_OWN = ["host/shell", "host/read", "host/write", "host/web"]
ON_A_HOST = {"host": "claude-code", "body": "."}
FILES = {
    "read": ("read", ["path"]),
    "read_many": ("read", ["paths"]),
    "search": ("read", ["query"]),
    "mkdir": ("write", ["path"]),
    "write": ("destructive", ["path", "content"]),
    "move": ("destructive", ["source", "destination"]),
}
GIT = {"show": ("read", ["repo_path", "revision"]), "commit": ("write", ["repo_path", "message"])}
NO_SECRETS = {"tools": "fs_read", "arguments": "path", "not_under": "work/secrets"}
ONLY_OUT = {"tools": "fs_write", "arguments": "path", "under": "work/out"}
ALL_IN_OUT = ONLY_OUT | {"tools": "fs/write", "arguments": ["path", "source", "destination"]}


def catalog(name, tools, *args, command=None, **fields):
    entries = {
        tool: {"access": "agent", "effect": effect, "arguments": arguments}
        for tool, (effect, arguments) in tools.items()
    }
    server = {"command": command or name, "args": list(args)}
    fields |= {"catalog": name, "prefix": f"{name}_", "server": server, "tools": entries}
    write(f"catalogs/{name}.yaml", {"version": 1, **fields})


@pytest.fixture(autouse=True)
def project(scratch):
    for file in ("work/secrets/key", "work/docs/a", "work/out/a", "elsewhere/a"):
        write(file, "")
    catalog("fs", FILES, "work")
    catalog("git", GIT, "--repository", "work")
    catalog("web", {"fetch": ("read", ["url"])}, stateless=True)


def write_policy(roles, agents, **more):
    agents = {name: {"runtime": "mcp", **settings} for name, settings in agents.items()}
    catalogs = sorted(map(str, Path("catalogs").glob("*.yaml")))
    write(
        "amac.yaml", {"version": 1, "catalogs": catalogs, "roles": roles, "agents": agents, **more}
    )


def one_agent(role, settings=None, **more):
    write_policy({"r": role}, {"a": {"role": "r", **(settings or {})}}, **more)


def doors(role, settings=None):
    """The tools in the errors' line to add, after showing that this line is enough."""
    one_agent(role, settings)
    found = errors(amac_json("compile", code=None))
    assert {each["rule"] for each in found} <= {"limit-bypass"}, found
    lines = [re.search(r"`(trusted: .*?)`", each["help"])[1] for each in found]
    names = sorted({name for line in lines for name in yaml.safe_load(line)["trusted"]})
    if names:
        one_agent(role | {"trusted": names}, settings)
        amac("compile")
    return names


def limited(allow, *limits, **role):
    return {"allow": allow, "limits": list(limits), **role}


@pytest.mark.parametrize(
    ("role", "expected"),
    [
        (limited("fs_read", NO_SECRETS), []),
        (limited(["fs_read", "fs_read_many"], NO_SECRETS), ["fs_read_many"]),
        (limited(["fs_read", "fs_search"], NO_SECRETS), ["fs_search"]),
        (limited(["fs_read", "fs_move"], NO_SECRETS), ["fs_move"]),
        (limited(["fs_read", "git_show", "web_fetch"], NO_SECRETS), ["git_show"]),
        # The limited tool is not even granted.
        (limited("fs_read_many", NO_SECRETS), ["fs_read_many"]),
        # Reading is no door to a limit on writing, and any change is.
        (limited(["fs/read", "fs_write", "git_show"], ONLY_OUT), []),
        (limited(["fs_write", "fs_mkdir", "git_commit"], ONLY_OUT), ["fs_mkdir", "git_commit"]),
        (
            limited("fs_move", ONLY_OUT | {"tools": "fs_move", "arguments": "destination"}),
            ["fs_move"],
        ),
        (limited(["fs_read", "fs_read_many"], NO_SECRETS, ask="fs_read_many"), []),
        (limited(["fs_read", "fs_read_m*"], NO_SECRETS, deny="fs_read_many"), []),
        ({"allow": "fs/all", "ask": "fs_write"}, ["fs_move"]),
        # A limit that the asked tool has too closes nothing.
        (limited(["fs_write", "fs_move"], ALL_IN_OUT, ask="fs_write"), ["fs_move"]),
        ({"allow": ["fs/all", "git/all"], "ask": "fs/write"}, ["git_commit"]),
        ({"allow": ["fs/all", "git/all"], "ask": "git_commit"}, []),
        ({"allow": "fs/all", "deny": "fs_writ?"}, []),
    ],
)
def test_which_server_tools_are_doors(role, expected):
    assert doors(role) == expected


@pytest.mark.parametrize(
    ("condition", "is_open"),
    [
        ({"not_under": "work/secrets"}, False),
        ({"not_under": ["work/secrets", "work/out"]}, False),
        ({"under": "work/docs"}, False),
        ({"under": "work"}, True),
        ({"not_under": "work/secrets/key"}, True),
        ({"under": "work/link"}, True),
        ({"starts_with": "work/docs"}, True),
    ],
)
def test_only_a_limit_as_tight_closes_a_door(condition, is_open):
    os.symlink("secrets", "work/link")
    other = {"tools": "fs_read_many", "arguments": "paths", **condition}
    one_agent(limited("fs_read_many", NO_SECRETS, other))
    found = errors(amac_json("compile", code=None))
    assert any("limit on `fs_read` with" in each["message"] for each in found) == is_open


@pytest.mark.parametrize(
    ("command", "args", "is_open"),
    [
        ("other", ["elsewhere"], False),
        ("other", ["--root=elsewhere"], False),
        ("npx", ["-y", "some-package", "elsewhere"], False),
        ("other", ["work/docs"], False),
        ("other", ["."], True),
        ("other", ["elsewhere", "work/secrets"], True),
        ("other", [], True),
        ("other", ["not-there"], True),
        ("other", ["${FOLDER}", "elsewhere"], True),
        ("other", ["--cache-dir", "elsewhere"], True),
        ("node", ["elsewhere"], True),
        ("docker", ["run", "image", "elsewhere"], True),
    ],
)
def test_another_file_server_is_a_door_unless_its_folders_are_plainly_others(
    command, args, is_open
):
    catalog("other", {"cat": ("read", ["path"])}, *args, command=command)
    assert doors(limited(["fs_read", "other_cat"], NO_SECRETS)) == ["other_cat"] * is_open


def test_folders_are_found_from_the_policy_and_the_proof_says_that_it_relies_on_them(monkeypatch):
    catalog("other", {"cat": ("read", ["path"])}, "elsewhere")
    one_agent(limited(["fs_read", "other_cat"], NO_SECRETS))
    monkeypatch.chdir("work/docs")
    output = amac("compile", "--policy", "../../amac.yaml")
    assert "a file server keeps to the folders on its command line" in output


def test_git_sees_its_whole_repository_from_any_folder_of_it():
    in_docs = {"tools": "git_show", "arguments": "repo_path", "under": "work/docs"}
    role = limited("git_show", NO_SECRETS, in_docs)
    git("init", "work")
    assert doors(role) == ["git_show"]
    git("init", "work/docs")
    assert doors(role) == []


def test_the_hosts_own_tools_are_doors():
    assert doors(limited("fs_read", NO_SECRETS), ON_A_HOST) == [
        "host/read",
        "host/shell",
        "host/write",
    ]
    assert doors(limited("fs_write", ONLY_OUT, ask="host/shell"), ON_A_HOST) == ["host/write"]
    assert doors({"allow": "fs_write", "ask": "fs_write"}, ON_A_HOST) == [
        "host/shell",
        "host/write",
    ]
    assert doors({"allow": "fs/all", "ask": ["host/shell", "host/write"]}, ON_A_HOST) == [
        "fs_move",
        "fs_write",
    ]
    for key in ("deny", "ask"):
        assert doors(limited("fs_read", NO_SECRETS, **{key: HOSTS_OWN}), ON_A_HOST) == []


def test_the_doors_of_a_limit_by_host():
    catalog("browser", {"go": ("write", ["url"]), "scroll": ("read", ["pixels"])})
    limit = {"tools": "web_fetch", "arguments": "url", "hosts": "docs.python.org"}
    role = limited(["web_fetch", "browser/all", "fs/all"], limit)
    assert doors(role, ON_A_HOST) == ["browser_go", "host/shell", "host/web"]
    limit["tools"] = ["web_fetch", "browser_go"]
    assert doors(role) == []


def test_a_limit_on_a_name_has_the_siblings_that_take_that_name_for_doors():
    tools = {"open": ("read", ["name"]), "drop": ("write", ["name"]), "count": ("read", ["kind"])}
    catalog("notes", tools)
    limit = {"tools": "notes_open", "arguments": "name", "starts_with": "public/"}
    assert doors(limited("notes/all", limit), ON_A_HOST) == ["notes_drop"]


def test_a_tool_that_can_do_the_work_of_a_door_is_one():
    catalog("ci", {"run": ("write", ["script"])})
    edit("catalogs/ci.yaml", '"effect"', '"reaches": ["bash"], "effect"')
    assert doors(limited(["fs_read", "ci_run"], NO_SECRETS)) == ["ci_run"]


def test_trusted_grants_nothing_is_inherited_and_is_shown_everywhere():
    roles = {"base": {"trusted": ["git_show", "host/read"]}}
    roles["r"] = limited(
        "fs_read", NO_SECRETS, extends="base", ask=["host/shell"], trusted="host/write"
    )
    write_policy(roles, {"a": {"role": "r", **ON_A_HOST}})
    line = "trusted: `git_show`, `host/read`, `host/write` can go round the safeguards of `a`"
    for command in ("compile", "check"):
        assert f"holds for 1 agent\n{line}\n" in amac(command)
    described = agent(amac_json("check"), "a")
    assert described["trusted"] == ["git_show", "host/read", "host/write"]
    assert described["on_demand"] == ["fs_read"]
    assert "\ntrusted: git_show, host/read, host/write\n" in amac("explain", "a")
    assert "trusted to go round safeguards by" in amac("explain", "a", "host/read")
    amac("report", "--output", "report.html")
    assert "Trusted tools" in Path("report.html").read_text()


def test_a_trusted_set_is_read_narrowly_and_a_new_entry_is_a_weakening():
    one_agent(limited(["fs_read", "fs_mkdir", "fs_write"], NO_SECRETS, trusted="fs/write"))
    [error] = errors(amac_json("compile", code=1))
    assert error["message"].endswith("with `fs_write` (by `path`)")
    one_agent(limited("fs_read", NO_SECRETS))
    amac("compile")
    git("init")
    commit()
    one_agent(limited("fs_read", NO_SECRETS, trusted="git_show"))
    assert "newly trusted: `git_show`" in amac("diff", "--no-weakening", code=1)


FLOW = {"name": "no steering", "no_flow": {"from": "web_fetch", "to": "git_commit"}}


def flow(reader, coder, code, **more):
    """`reader` has the web, and `coder` can commit. Neither has a host tool that it is not given."""
    roles = {"reader": {"deny": HOSTS_OWN} | reader, "coder": {"deny": HOSTS_OWN} | coder}
    agents = {
        "reader": {"role": "reader", **ON_A_HOST},
        "coder": {"role": "coder", "host": "claude-code", "body": "work"},
    }
    write_policy(roles, agents, rules=[FLOW], **more)
    return amac_json("compile", code=code)


def test_a_flow_through_a_file_that_two_servers_share():
    reader, coder = {"allow": ["web_fetch", "fs_write"]}, {"allow": "git/all"}
    [error] = errors(flow(reader, coder, 1))
    assert error["rule"] == "limit-bypass"
    assert error["path"] == [
        "web_fetch",
        "reader",
        "fs_write",
        "a shared file",
        "git_show",
        "coder",
        "git_commit",
    ]
    assert error["help"].endswith("add `trusted: [fs_write]` to role `reader`")
    flow(reader | {"trusted": "fs_write"}, coder, 0)
    flow(reader, coder | {"ask": "git_commit"}, 0)
    catalog("git", GIT, "--repository", "elsewhere")
    flow(reader, coder, 0)


def test_a_flow_through_the_hosts_own_tools():
    writer = {"allow": "web_fetch", "deny": ["host/shell"]}
    assert rules(flow(writer, {"allow": "git_commit"}, 1)) == {"limit-bypass"}
    flow(writer | {"ask": "host/write"}, {"allow": "git_commit"}, 0)


def test_other_ways_to_either_end_of_a_flow():
    [error] = errors(flow({}, {"allow": "git_commit", "deny": ["host/shell"]}, 1))
    assert error["path"] == ["host/web", "coder", "git_commit"]
    [error] = errors(flow({"allow": "web_fetch", "deny": []}, {}, 1))
    assert error["path"] == ["web_fetch", "reader", "host/shell"]


def test_with_no_host_a_rule_on_the_hosts_tools_is_an_error():
    rule = {"name": "not both", "never_all": ["fs/read", "host/web"]}
    one_agent({"allow": "fs/read"}, rules=[rule])
    assert rules(amac_json("compile", code=1)) == {"unknown-host"}
    one_agent({"allow": "fs/read"}, rules=[rule | {"only": ["a"]}])
    amac("compile")


@pytest.mark.parametrize(
    ("rule", "ending"),
    [
        ({"reach": "fs/write", "only": []}, {"fs_write"}),
        ({"separate": ["fs_write", "web_fetch"]}, {"fs_write", "web_fetch"}),
        ({"no_flow": {"from": "web_fetch", "to": "fs_write"}}, {"fs_write"}),
    ],
)
def test_an_excuse_is_shown_beside_proved_and_its_tools_have_its_last_day(rule, ending):
    day = str(today() + timedelta(days=30))
    excuse = {"agent": "a", "rule": "x", "until": day, "why": "a migration"}
    role = {"allow": ["fs_read", "fs_write", "web_fetch"]}
    one_agent(role, rules=[{"name": "x", **rule}], exceptions=[excuse])
    amac("compile")
    assert f"excused: `a` is excused from rule `x` until {day}: `a migration`" in amac("check")
    [shown] = amac_json("check")["excused"]
    assert shown.items() >= excuse.items()
    tools = read_json("artifacts/a/gateway.json")["tools"]
    assert {name for name, tool in tools.items() if tool.get("until") == day} == ending


@pytest.mark.parametrize(
    ("role", "more"),
    [
        ({"deny": "fs_move"}, {}),
        ({"ask": "fs_mov*"}, {}),
        ({"limits": [ONLY_OUT | {"tools": "fs_move", "arguments": "source"}]}, {}),
        ({}, {"rules": [{"name": "x", "reach": ["fs_move", "fs_write"], "only": []}]}),
        ({}, {"tests": [{"agent": "a", "cannot": "fs_move"}]}),
        ({}, {"tests": [{"agent": "a", "call": "fs_move", "is": "refused"}]}),
        ({"deny": "policy/risky"}, {"sets": {"risky": ["fs_move", "fs_write"]}}),
    ],
)
def test_a_safeguard_on_a_tool_that_is_gone_is_an_error(role, more):
    one_agent(role, **more)
    amac("compile")
    edit("catalogs/fs.yaml", '"move": {', '"move": {"gone": true, ')
    for command in (["compile"], ["validate", "amac.yaml"]):
        assert "binds nothing: the server no longer has `fs_move`" in amac(*command, code=1)


def test_a_limit_on_a_tool_that_it_cannot_bind_is_an_error():
    catalog("notes", {"open": ("read", ["name"]), "dump": ("read", [])})
    limit = {"tools": "notes/read", "arguments": "name", "starts_with": "public/"}
    one_agent(limited("notes/read", limit))
    [error] = errors(amac_json("compile", code=1))
    assert (error["rule"], error["tool"]) == ("unenforceable", "notes_dump")
    for key in ("deny", "ask", "trusted"):
        one_agent(limited("notes/read", limit, **{key: "notes_dump"}))
        amac("compile")
    for tools in ("host/write", ["fs_write", "host/write"]):
        one_agent(limited("fs_write", ONLY_OUT | {"tools": tools}), ON_A_HOST)
        assert "unenforceable" in rules(amac_json("compile", code=1))


@pytest.mark.parametrize(
    ("folder", "help"),
    [
        ("work/secrets/**", "write `work/secrets`"),
        ("work\\secrets", "write `work/secrets`"),
        ("${HOME}/.ssh", "write `~/.ssh`"),
        ("**/secrets", "list each"),
        ("*.pem", "list each"),
        ("work/{secrets,out}", "list each"),
        ("work/secrets, work/out", "list each"),
        ("/work/secrets", "write `work/secrets`"),
        ("secrets", "write `work/secrets`"),
        ("a", "write `elsewhere/a`"),
    ],
)
def test_a_folder_that_plainly_stands_for_another_is_an_error(folder, help):
    one_agent(limited("fs_read", NO_SECRETS | {"not_under": folder}), {"body": "elsewhere"})
    [error] = errors(amac_json("compile", code=1))
    assert error["help"].startswith(help)


def test_a_folder_beside_the_included_file_is_not_taken_for_granted():
    write("team/private/a", "")
    write(
        "team/roles.yaml",
        {"roles": {"r": limited("fs_read", NO_SECRETS | {"not_under": "private"})}},
    )
    write_policy({}, {"a": {"role": "r"}}, include="team/roles.yaml")
    assert "there is no `private`, and there is `team/private`" in amac("compile", code=1)


@pytest.mark.parametrize("folders", ["work/[id]", "work/not-yet", ["secrets", "work/secrets"]])
def test_a_folder_may_have_an_odd_name_or_not_exist_yet(folders):
    write("work/[id]/page", "")
    one_agent(limited("fs_read", NO_SECRETS | {"not_under": folders}))
    amac("compile")


@pytest.mark.parametrize(
    ("allow", "arguments", "passes"),
    [
        ("fs_read", {"path": "work/secrets/key"}, True),
        ("fs_read", {"file": "work/secrets/key"}, False),
        ("fs_read", {}, False),
        ("fs_read", {"path": 7}, False),
        ("fs_read", {"path": "~/.ssh/id"}, False),
        ([], {"path": "work/secrets/key"}, False),
        ([], {}, True),
    ],
)
def test_a_refused_call_must_be_refused_by_what_it_tests(allow, arguments, passes):
    test = {"agent": "a", "call": "fs_read", "with": arguments, "is": "refused"}
    one_agent(limited(allow, NO_SECRETS), tests=[test])
    assert rules(amac_json("compile", code=None)) == (set() if passes else {"policy-test"})


IN_NOTES = "limits: [{tools: cb_vault_write, arguments: path, starts_with: Notes/}]"


@pytest.mark.parametrize(
    ("role", "door"),
    [
        (f"allow: [bash, cb_vault_write], {IN_NOTES}", "`trusted: [bash, bg_run]`"),
        ("allow: [bash, cb_vault_write], ask: [cb_vault_write]", "add `web: []`"),
        ("allow: [write, edit], ask: [write]", "`trusted: [edit]`"),
        ("allow: [write, bash], ask: [write]", "`trusted: [bash, bg_run]`"),
        (f"allow: [bash, cb_vault_write], {IN_NOTES}, web: []", None),
        (f"allow: [bash, cb_vault_write], {IN_NOTES}, ask: [bash]", None),
        (f"allow: [bash, cb_vault_write], {IN_NOTES}, commands: {{}}", None),
        (f"allow: [bash, cb_vault_write], {IN_NOTES}, trusted: [bash, bg_run]", None),
        ("allow: [write, edit], ask: [write, edit]", None),
    ],
)
def test_on_pi_the_agents_own_tools_are_doors(team, role, door):
    roles = f"roles: {{r: {{extends: subagente, {role}}}}}"
    write("amac.yaml", f"version: 1\n{roles}\nagents: {{demo-author: r}}")
    report = amac_json("compile", code=1 if door else 0)
    if door:
        [error] = errors(report)
        assert error["rule"] == "limit-bypass" and door in error["help"]
