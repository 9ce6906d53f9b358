"""`files`, `web`, `commands` and `helpers` on the hosts: what holds them, their doors, and the rules."""

import json
from pathlib import Path

import jsonschema
import pytest

from amac.hosts import guard_emit
from support import ROOT, agent, amac, amac_json, commit, edit, errors, git, read_json, rules, write
from test_doors import FILES, GIT, catalog

GUARDED = ["claude-code", "codex", "copilot", "gemini"]
HIDDEN = {"files": {"hidden": [".env"]}}
LISTED = {"commands": {"allow": ["git add"]}}
GUARD = "artifacts/a/guard.json"
CLAUDE = ".claude/settings.json"
READS = {"deny": ["host/shell", "host/write"]}


@pytest.fixture(autouse=True)
def repository(scratch):
    git("init")


def on(host, role, code=0, helper=None, **more):
    """Compiles agent `a`, and gives the report. With a role for it, `a` has helper `h`."""
    settings = {"role": "r", "host": host} if host else {"role": "r", "runtime": "mcp"}
    if helper is not None:
        settings["helpers"] = {"h": "of-h"}
    catalogs = sorted(map(str, Path("catalogs").glob("*.yaml")))
    roles = {"r": role, "of-h": helper or {}}
    fields = {"catalogs": catalogs, "roles": roles, "agents": {"a": settings}, **more}
    write("amac.yaml", {"version": 1, **fields})
    return amac_json("compile", code=code)


def message(report, rule="limit-bypass"):
    (error,) = errors(report)
    assert error["rule"] == rule
    return error["message"]


def held(report):
    return {(each["statement"], each["host"]): each["how"] for each in agent(report, "a")["held"]}


@pytest.mark.parametrize("host", GUARDED)
def test_an_agent_that_can_write_gets_the_guard_under_any_policy(host):
    on(host, {})
    stored = read_json("artifacts/a/hosts.json")
    assert stored["guarded"] == [host]
    jsonschema.validate(stored, read_json(ROOT / "schemas/hosts.schema.json"))
    assert "has no guard" in message(amac_json("audit", code=1))
    amac("apply")
    amac("audit", "--strict")


@pytest.mark.parametrize("host", ["claude-code", "codex", "gemini"])
def test_an_agent_that_cannot_write_needs_none(host):
    on(host, READS)
    assert not Path(GUARD).exists()


@pytest.mark.parametrize("host", ["cursor", "antigravity", None])
@pytest.mark.parametrize("role", [HIDDEN, LISTED, {"web": []}])
def test_where_no_guard_runs_the_keys_are_unenforceable(host, role):
    assert f"`{next(iter(role))}`" in message(on(host, role, code=1), "unenforceable")


def test_each_statement_is_sealed_or_checked_on_each_host():
    role = {"files": {"hidden": [".env"], "write": ["src/"]}, "commands": {"deny": ["git push"]}}
    found = held(on(["claude-code", "gemini"], role))
    assert {key for key, how in found.items() if how == "sealed"} == {
        ("files.hidden: .env", "claude-code")
    }
    assert found["files.hidden: .env", "gemini"] == "checked"
    assert found["files.write: src/", "claude-code"] == "checked"
    assert found["commands.deny: git push", "claude-code"] == "checked"


@pytest.mark.parametrize("path", ["src/fixed.txt", "src/generated/"])
def test_codex_seals_a_read_only_path_once_it_exists(path):
    role = {"files": {"read_only": [path, "~/.absent"]}, "commands": {"allow": ["pytest"]}}
    assert held(on("claude-code", role))[f"files.read_only: {path}", "claude-code"] == "sealed"
    report = on("codex", role, code=1)
    assert f"only checked on codex, until you create `{path}`" in message(report)
    found = held(on("codex", role | {"commands": {"trusted": ["pytest"]}}))
    assert found[f"files.read_only: {path}", "codex"] == "checked"
    assert found["files.read_only: ~/.absent", "codex"] == "sealed"
    write(f"{path}a" if path.endswith("/") else path, "")
    assert held(on("codex", role))[f"files.read_only: {path}", "codex"] == "sealed"


def test_a_stand_in_that_codex_left_seals_nothing():
    role = {"files": {"read_only": ["src/fixed.txt"]}, "commands": {"allow": ["pytest"]}}
    write("src/fixed.txt", "").chmod(0o444)
    assert "only checked on codex" in message(on("codex", role, code=1))
    Path("src/fixed.txt").unlink()
    write("src/fixed.txt", "mine").chmod(0o444)
    assert held(on("codex", role))["files.read_only: src/fixed.txt", "codex"] == "sealed"


@pytest.mark.parametrize(
    ("files", "is_said"),
    [({"hidden": ["/key"]}, True), ({"hidden": ["/key"], "write": ["src/"]}, False)],
)
def test_codex_is_said_to_let_a_program_create_a_hidden_file(files, is_said):
    cases = agent(on("codex", {"files": files} | LISTED), "a")["lets_through"]
    assert any("create a new file under a hidden name" in each for each in cases) == is_said


def test_a_shell_with_no_commands_is_a_door_to_what_is_only_checked():
    on("claude-code", HIDDEN)
    assert "with any command" in message(on("copilot", HIDDEN, code=1))
    for closed in (LISTED, {"ask": ["host/shell"]}, {"trusted": ["host/shell"]}):
        on("copilot", HIDDEN | closed)


@pytest.mark.parametrize("entry", ["pytest", "git", "*", "made-up", "python -m pytest"])
def test_an_allowed_program_is_a_door_to_what_is_only_checked(entry):
    on("claude-code", HIDDEN | {"commands": {"allow": [entry]}})
    report = on("gemini", HIDDEN | {"commands": {"allow": [entry]}}, code=1)
    assert f"with `{entry}`: that is only checked on gemini" in message(report)
    on("gemini", HIDDEN | {"commands": {"ask": [entry]}})
    report = on("gemini", HIDDEN | {"commands": {"trusted": [entry]}})
    assert agent(report, "a")["trusted_commands"] == [entry]
    assert f"trusted: `{entry}` can go round" in amac("compile")


@pytest.mark.parametrize("file", [".env", "app/.env", ".env/key"])
def test_a_hidden_file_that_git_tracks_is_a_door_and_is_not_sealed(file):
    write(file, "secret")
    commit()
    assert f"git has `{file}`" in message(on("claude-code", HIDDEN | LISTED, code=1))
    on("claude-code", HIDDEN | {"deny": ["host/shell"]})
    report = on("claude-code", HIDDEN | {"trusted": ["host/shell"]})
    assert held(report) == {("files.hidden: .env", "claude-code"): "checked"}


@pytest.mark.parametrize("host", ["claude-code", None])
def test_a_file_servers_tool_with_no_path_to_judge_is_a_door(host):
    catalog("fs", FILES, ".")
    catalog("git", GIT, "--repository", ".")
    report = on(host, HIDDEN | {"allow": ["fs_read", "fs_move"]})
    assert ("files.hidden: .env", host) in held(report)
    for door in ("fs_search", "git_show"):
        role = HIDDEN | {"allow": ["fs_read", door]}
        assert f"with `{door}`" in message(on(host, role, code=1))
        on(host, role | {"ask": [door]})
        on(host, role | {"trusted": [door]})


@pytest.mark.parametrize("role", [HIDDEN, {"web": ["docs.test"]}])
def test_a_tool_whose_arguments_are_not_known_is_a_door(role):
    catalog("t", {"get": ("read", ["query"])})
    on("claude-code", role | {"allow": ["t_get"]})
    described = read_json("catalogs/t.yaml")
    del described["tools"]["get"]["arguments"]
    write("catalogs/t.yaml", described)
    assert "with `t_get`" in message(on("claude-code", role | {"allow": ["t_get"]}, code=1))


def test_a_server_is_outside_the_sandbox():
    catalog("fs", FILES, ".")
    catalog("run", {"it": ("write", ["line"])})
    edit("catalogs/run.yaml", '"effect"', '"reaches": ["bash"], "effect"')
    report = on("claude-code", HIDDEN | LISTED | {"allow": ["run_it"]}, code=1)
    assert "with `run_it`" in message(report)


APART = [{"name": "n", "never_all": ["host/read", "host/web"]}]
NO_LEAK = [{"name": "n", "no_flow": {"from": "host/read", "to": "host/web"}}]


@pytest.mark.parametrize("rule", [APART, NO_LEAK])
@pytest.mark.parametrize(
    ("host", "role", "holds"),
    [
        ("copilot", LISTED, False),
        ("copilot", LISTED | {"web": ["docs.test"]}, False),
        ("copilot", LISTED | {"web": []}, True),
        ("copilot", LISTED | {"deny": ["host/web"]}, True),
        ("copilot", {"web": [], "commands": {"trusted": ["pytest"]}}, False),
        ("copilot", {"web": [], "trusted": ["host/shell"]}, False),
        ("claude-code", {"web": [], "commands": {"trusted": ["pytest"]}}, True),
    ],
)
def test_a_rule_counts_what_the_keys_leave(rule, host, role, holds):
    report = on(host, role, code=int(not holds), rules=rule)
    assert rules(report) == (set() if holds else {"policy-rule"})


def test_what_a_host_lets_through_stands_beside_the_verdict():
    report = on("codex", LISTED)
    assert "trust its hook" in agent(report, "a")["lets_through"][0]
    amac("apply")
    for command in ("compile", "check", "audit"):
        assert "\nnot held for `a`: " in amac(command).partition("proved: ")[2]


def test_a_repositorys_user_meets_only_what_applies():
    on("claude-code", HIDDEN | LISTED)
    said = "".join(map(amac, ("compile", "apply", "check", "audit")))
    for word in ("Pi", "subagente", "cap", "on demand", "no program"):
        assert word not in said
    on("claude-code", HIDDEN | {"commands": {"trusted": ["pytest"]}})
    assert "no program that `a` runs rewrites" in amac("compile")


ROLE = {
    "files": {"hidden": [".env"], "read_only": ["lock/"], "write": ["src/"]},
    "web": ["docs.test"],
    "commands": {"allow": ["git add"], "deny": ["git push"], "otherwise": "deny"},
}
MISTAKES = {
    "no hidden": lambda guard: guard["rules"]["files"].pop("hidden"),
    "no read_only": lambda guard: guard["rules"]["files"].pop("read_only"),
    "no write": lambda guard: guard["rules"]["files"].pop("write"),
    "no own settings": lambda guard: guard["rules"]["files"].update(
        own=[each for each in guard["rules"]["files"]["own"] if ".mcp.json" not in each["text"]]
    ),
    "no own files": lambda guard: guard["rules"]["files"]["own"].clear(),
    "another regex": lambda guard: guard["rules"]["files"]["hidden"][0].update(regex="^x$"),
    "another root": lambda guard: guard["rules"]["files"]["hidden"][0].update(root="~"),
    "another host": lambda guard: guard["rules"]["web"][0].append("other.test"),
    "no denial": lambda guard: guard["rules"]["commands"].pop("deny"),
    "another name": lambda guard: guard["rules"]["commands"]["deny"][0].update(names=[["x"]]),
    "asks otherwise": lambda guard: guard["rules"]["commands"].update(otherwise="ask"),
    "trusts": lambda guard: guard["rules"]["commands"].update(
        trusted=guard["rules"]["commands"]["allow"]
    ),
    "another catalog": lambda guard: guard["catalog"]["commands"].pop("git push"),
    "another body": lambda guard: guard.update(body="elsewhere"),
    "no helper": lambda guard: guard["helpers"].clear(),
    "a helper starts another": lambda guard: guard["helpers"]["h"]["tools"].pop("host/agents"),
}


@pytest.mark.parametrize("mistake", MISTAKES)
def test_a_mistake_in_the_guards_rules_fails_the_proof(monkeypatch, mistake):
    right = guard_emit.guard_of

    def wrong(*args):
        guard = json.loads(json.dumps(right(*args)))
        MISTAKES[mistake](guard)
        return guard

    monkeypatch.setattr(guard_emit, "guard_of", wrong)
    assert rules(on("copilot", ROLE, code=1, helper=READS)) & {"limit-bypass", "denied-tool"}


@pytest.mark.parametrize("content", ["", "[]", "{}", '{"format_version": 2}', "[" * 5000])
def test_a_broken_guard_file_is_a_finding(content):
    on("claude-code", ROLE)
    write(GUARD, content)
    assert "cannot be used" in amac("check", code=1)


@pytest.mark.parametrize(
    ("old", "new", "lost"),
    [
        ("guard artifacts/a", "guard artifacts/b", "no guard"),
        ("--host claude-code", "--host codex", "no guard"),
        ('"onFailure": "block"', '"onFailure": "allow"', "no guard"),
        ('"enabled": true', '"enabled": false', "no sandbox"),
        ("Read(/**/.env", "Read(/**/.other", "no sandbox"),
    ],
)
def test_audit_proves_the_hook_and_the_sandbox_on_disk(old, new, lost):
    on("claude-code", ROLE | {"trusted": ["host/shell"]})
    amac("apply")
    edit(CLAUDE, old, new)
    assert f"has {lost} on claude-code" in amac("audit", code=1)


def test_an_older_artifact_without_a_statement_is_no_rollback():
    on("claude-code", LISTED)
    commit()
    on("claude-code", LISTED | HIDDEN)
    git("checkout", "HEAD", "--", "artifacts/a")
    assert "holds `files.hidden: .env`" in amac("check", code=1)


@pytest.mark.parametrize("host", ["claude-code", "copilot"])
def test_a_helper_has_what_both_roles_leave(host):
    catalog("web", {"fetch": ("read", ["url"]), "post": ("write", ["url"]), "more": ("read", [])})
    parent = LISTED | {"allow": ["web_fetch", "web_post"], "deny": ["host/web"]}
    report = on(host, parent, helper=READS | HIDDEN | {"allow": ["web_fetch", "web_more"]})
    helper = agent(report, "a")["helpers"]["h"]
    assert helper["tools"] == ["host/read", "web_fetch"]
    assert helper["held"] == [{"statement": "files.hidden: .env", "host": host, "how": "checked"}]


def test_a_helpers_statements_have_its_parents_programs_as_doors():
    on("claude-code", LISTED, helper=HIDDEN)
    report = on("claude-code", {"commands": {"allow": ["pytest"]}}, code=1, helper=HIDDEN)
    assert "has a helper, `h`, that can get round `files.hidden: .env`" in message(report)


@pytest.mark.parametrize(("only", "holds"), [(["a"], False), (["a", "of-h"], True)])
def test_a_helper_is_exempt_from_a_rule_only_as_itself(only, holds):
    rule = {"name": "n", "reach": "host/web", "only": only}
    on("claude-code", {}, code=int(not holds), helper=READS, rules=[rule])


@pytest.mark.parametrize(
    ("host", "helper"), [("codex", READS), ("cursor", READS), ("gemini", HIDDEN), (None, {})]
)
def test_a_helper_that_its_host_cannot_tell_apart_is_unenforceable(host, helper):
    assert rules(on(host, {}, code=1, helper=helper)) == {"unenforceable"}
