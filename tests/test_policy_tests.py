"""The policy's own `tests`, and its `exceptions`."""

from datetime import timedelta
from pathlib import Path

import pytest

from amac.enforce import arguments as limits
from amac.model.limits import today
from amac.operations import project
from gateway_host import catalog, gateway, received, stdio_server, text, tool, worked
from support import amac, amac_json, commit, edit, errors, policy, rules, tree, write


def add(lines):
    write("amac.yaml", Path("amac.yaml").read_text().rstrip() + "\n" + lines + "\n")


def in_days(days):
    return today() + timedelta(days=days)


def test_passing_tests_change_no_byte(compiled):
    before = tree("artifacts")
    add(
        "tests:\n- {agent: demo-author, role: author, can: [host/write, cb_checkpoint_*], cannot: [host/shell]}"
    )
    add("- {agent: demo-reviewer, call: cb_vault_write, is: refused}")
    amac("check", "--strict")
    amac("compile")
    assert tree("artifacts") == before


@pytest.mark.parametrize(
    ("test", "says", "path"),
    [
        ("agent: demo, cannot: cb_task_cancel", "it reaches `cb_task_cancel`", "cb_task_update"),
        ("agent: demo-reviewer, cannot: host/web", "it reaches `fetch_content`", "launcher"),
        (
            "agent: demo-author, can: host/read",
            "it lacks `find`, `grep`, `ls`: never granted",
            None,
        ),
        ("agent: demo-reviewer, can: bash", "denied by `deny: pi/shell`", None),
        ("agent: demo-author, role: reviewer", "has role `reviewer`, and it has `author`", None),
        ("agent: demo, call: bash, is: allowed", "and it gets `refused`", None),
    ],
)
def test_a_failure_shows_the_expectation_and_the_path(compiled, test, says, path):
    add(f"tests:\n- {{{test}}}")
    for command in ("compile", "check"):
        [error] = errors(amac_json(command, code=1))
        assert (error["rule"], error["file"]) == ("policy-test", "amac.yaml")
        assert says in error["message"]
        assert path is None or path in error["path"]


@pytest.mark.parametrize(
    ("test", "says"),
    [
        ("agent: demo", "asserts nothing"),
        ("agent: demo, can: [], cannot: ", "asserts nothing"),
        ("can: read", "key `agent` is missing"),
        ("agent: dmo, can: read", "no such agent `dmo`"),
        ("agent: demo, cannot: bsh", "no such tool `bsh`"),
        ("agent: demo, cannot: 'nothing*'", "no tool matches"),
        ("agent: demo, role: chef", "no such role"),
        ("agent: demo, call: read", "needs both `call` and `is`"),
        ("agent: demo, call: 'cb_*', is: refused", "one tool's name"),
    ],
)
def test_a_test_that_names_or_asserts_nothing_is_an_error(compiled, test, says):
    add(f"tests:\n- {{{test}}}")
    assert says in amac("compile", code=1)


def test_a_call_is_judged_by_the_gateways_own_code():
    limit = "{tools: cb_memory_search, arguments: top_k, at_most: 5}"
    policy(f"roles: {{r: {{allow: cb_memory_*, ask: cb_memory_add, limits: [{limit}]}}}}")
    add("agents: {a: {role: r, runtime: mcp}}\ntests:")
    for arguments, verdict in (("5", "allowed"), ("6", "refused"), ("0", "refused")):
        add(f"- {{agent: a, call: cb_memory_search, with: {{top_k: {arguments}}}, is: {verdict}}}")
    add("- {agent: a, call: cb_memory_add, is: asks}")
    amac("compile")
    add("- {agent: a, cannot: host/shell}")
    assert "with no `host` that is not known" in amac("compile", code=1)


def test_the_tests_that_init_writes_notice_a_lost_line(adopted):
    edit("amac.yaml", "  editor: like_editor\n", "")
    assert "has role `like_editor`, and it has `subagente`" in amac("compile", code=1)


def excepting(what, days=30, name="demo-reviewer"):
    add(f"exceptions:\n- {{agent: {name}, {what}, until: {in_days(days)}, why: release week}}")


def test_an_exception_grants_one_agent_a_tool_and_shows_everywhere(repository):
    excepting("allow: ls")
    report = amac_json("compile")
    assert [each["name"] for each in report["agents"] if "ls" in each["direct"]] == [
        "demo-reviewer"
    ]
    assert report["findings"] == []
    assert f"granted by an exception until {in_days(30)}: `release week`" in amac(
        "explain", "demo-reviewer", "ls"
    )
    assert "a new exception gives `demo-reviewer` `ls` until" in amac(
        "diff", "--no-weakening", code=1
    )
    commit()
    edit("amac.yaml", str(in_days(30)), str(in_days(20)))
    amac("diff", "--no-weakening")
    edit("amac.yaml", str(in_days(20)), str(in_days(40)))
    assert "a longer exception" in amac("diff", "--no-weakening", code=1)


@pytest.mark.parametrize(
    ("days", "found"), [(7, []), (6, ["expiring"]), (0, ["expiring"]), (-1, ["expired"])]
)
def test_its_last_seven_days_warn_and_the_bytes_do_not_depend_on_the_clock(
    compiled, monkeypatch, days, found
):
    excepting("allow: ls")
    amac("compile")
    before = tree()
    monkeypatch.setattr(project, "today", lambda: in_days(30 - days))
    for command in ("check", "compile"):
        assert [
            each["rule"] for each in amac_json(command, code=int(days < 0))["findings"]
        ] == found
    assert tree() == before


def test_an_exception_excuses_one_agent_from_one_rule(compiled):
    edit("amac.yaml", "[edit, write,", "[cb_task_review, write,")
    excepting("rule: writers do not review", name="demo-author")
    [error] = errors(amac_json("compile", code=1))
    assert "only reviewers and the leader review" in error["message"]
    edit("amac.yaml", "[reviewer, chief]", "[reviewer, chief, author]")
    amac("compile")
    assert "is excused from rule `writers do not review`" in amac("explain", "demo-author")


@pytest.mark.parametrize(
    ("what", "rule", "says"),
    [
        ("allow: bash", "exception", "cannot lift the denial"),
        ("allow: cb_agent_list", "privileged-route", "access class `leader`"),
        ("allow: read", "exception", "changes nothing"),
        ("rule: writers do not review", "exception", "it does not break rule"),
        ("rule: no such", "unknown-name", "no such rule"),
        ("allow: ls, rule: x", "schema", "either `allow` or `rule`"),
        ("allow: cb_task_update", "denied-tool", "`cb_task_cancel`"),
    ],
)
def test_what_an_exception_cannot_do(compiled, what, rule, says):
    excepting(what)
    assert any(
        each["rule"] == rule and says in each["message"]
        for each in errors(amac_json("compile", code=1))
    )


@pytest.mark.parametrize(
    ("fields", "says"),
    [
        ("until: 2099-01-01", "`why` is missing"),
        ("until: 2099-02-30, why: x", "no such day"),
        ("until: soon, why: x", "YYYY"),
    ],
)
def test_it_needs_a_day_and_a_reason(compiled, fields, says):
    add(f"exceptions:\n- {{agent: demo, allow: ls, {fields}}}")
    assert says in amac("compile", code=1)


def test_it_does_not_lift_a_cap():
    policy("roles: {r: {allow: cb_task_get, cap: 1}}\nagents: {a: {role: r, runtime: mcp}}")
    excepting("allow: cb_vault_read", name="a")
    assert rules(amac_json("compile", code=1)) == {"cap"}


def test_the_gateway_refuses_an_expired_grant_by_itself(monkeypatch):
    catalog("t", stdio_server("t", [tool("old"), tool("new")]), ["old", "new"])
    policy("catalogs: catalogs/t.yaml\nroles: {r: {}}\nagents: {a: {role: r, runtime: mcp}}")
    excepting("allow: t_old", days=-1, name="a")
    add(f"- {{agent: a, allow: t_new, until: {in_days(1)}, why: x}}")
    monkeypatch.setattr(project, "today", lambda: in_days(-9))
    amac("compile")
    with gateway() as host:
        assert f"ended on {in_days(-1)}" in text(host.call("call_tool", name="t_old"))
        assert worked(host.call("call_tool", name="t_new"))
    assert len(received("t")) == 1
    monkeypatch.setattr(limits, "today", lambda: in_days(1))
    assert amac_json("explain", "a", "t_new", "--with", "a=1")["verdict"] == "allowed"


def test_on_pi_audit_says_if_an_expired_grant_stays(adopted, monkeypatch):
    def says_so():
        found = errors(amac_json("audit", "--base", "base", code=1))
        return any("still has `ls` until the next `apply`" in each["message"] for each in found)

    excepting("allow: ls", name="scout")
    amac("compile")
    amac("apply", "--base", "base")
    monkeypatch.setattr(project, "today", lambda: in_days(31))
    assert not says_so()
    Path("base/scout/.pi/extensions/amac.js").unlink()
    assert says_so()


def test_a_call_of_a_tool_that_the_guard_judges_is_asked_about_by_its_act(team):
    role = "{extends: subagente, allow: [write], files: {write: [notes/]}}"
    test = "{agent: demo-author, call: write, with: {path: x}, is: allowed}"
    policy(f"roles: {{r: {role}}}\nagents: {{demo-author: r}}\ntests: [{test}]")
    [error] = errors(amac_json("compile", code=1))
    assert error["help"] == "write `write:` in place of `call` and `with`"
    assert "use `--write`" in amac("explain", "demo-author", "write", "--with", "path=x", code=2)


def test_a_command_is_not_refused_for_an_agent_that_can_spawn_a_shell(team):
    test = "{agent: demo, run: git push, is: refused}"
    text = "roles: {r: {extends: lider, allow: [%s]}}\nagents: {demo: r}\ntests: [%s]"
    policy(text % ("ls", test))
    amac("compile")
    policy(text % ("subagent", test))
    assert rules(amac_json("compile", code=1)) == {"policy-test"}
