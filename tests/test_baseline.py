"""`amac check --baseline`, and `check` of several folders."""

import json
import shutil
from pathlib import Path

import pytest

from support import EXAMPLES, amac, amac_json, edit, errors, write

EVERYDAY = "files: {hidden: [.env]}, commands: {deny: [git push]}"
CATALOGS = "catalogs: [catalogs/git.yaml, catalogs/files.yaml, catalogs/fetch.yaml]\n"


def baseline(role, more=""):
    shutil.copytree(EXAMPLES / "repository/catalogs", "org/catalogs", dirs_exist_ok=True)
    write("org/baseline.yaml", f"version: 1\n{CATALOGS}roles: {{baseline: {{{role}}}}}\n{more}")


def repository(name, role, host="claude-code", more=""):
    shutil.copytree(EXAMPLES / "repository/catalogs", f"{name}/catalogs", dirs_exist_ok=True)
    runs_on = f"host: {host}" if host else "runtime: mcp"
    agents = f"agents: {{a: {{role: r, {runs_on}}}}}\n"
    write(f"{name}/amac.yaml", f"version: 1\n{CATALOGS}roles: {{r: {{{role}}}}}\n{agents}{more}")
    compile_in(name)


def compile_in(name):
    amac("compile", "--policy", f"{name}/amac.yaml")


def weakened(name="billing"):
    report = amac_json("check", "--baseline", "org/baseline.yaml", name, code=None)
    assert {each["rule"] for each in errors(report)} <= {"baseline"}
    assert report["ok"] == (not report["folders"][0]["weakened"])
    return report["folders"][0]["weakened"]


def test_the_closing_line_names_who_weakens_what():
    baseline(EVERYDAY)
    repository("shop", EVERYDAY)
    repository("docs", "deny: [host/shell], files: {hidden: ['.env*']}")
    repository("billing", EVERYDAY.replace("git push", "git push --force"))
    write("empty/README.md", "")
    command = ("check", "--baseline", "org/baseline.yaml", "shop", "docs")
    assert amac(*command) == "2 hold\n"
    text = amac(*command, "billing", "empty", code=1)
    assert text.endswith("\n2 hold; billing weakens `git push`; empty fails with 1 error\n")
    assert "--> billing/amac.yaml:4" in text
    assert "--> org/baseline.yaml:3" in text
    sarif = json.loads(amac(*command, "billing", "--format", "sarif", code=1))
    assert [each["ruleId"] for each in sarif["runs"][0]["results"]] == ["baseline"]
    assert amac("check", "shop", "billing") == "2 hold\n"


def test_it_checks_the_working_folder_and_its_artifacts(monkeypatch):
    baseline(EVERYDAY)
    repository("billing", "commands: {}")
    monkeypatch.chdir("billing")
    command = ("check", "--baseline", "../org/baseline.yaml")
    assert amac(*command, code=1).endswith("0 hold; billing weakens `.env`, `git push`\n")
    edit("amac.yaml", "commands: {}", EVERYDAY)
    assert "error[stale]" in amac(*command, code=1)
    amac("compile")
    assert amac(*command) == "1 holds\n"


NO_HOST_TOOLS = "deny: [host/shell, host/read, host/write, host/web]"
UNDER = "limits: [{tools: fs_read_text_file, arguments: path, under: %s}]"
READER = f"allow: [fs_read_text_file], {NO_HOST_TOOLS}"


@pytest.mark.parametrize(
    ("safeguard", "role", "expected"),
    [
        ("deny: [git_reset]", "allow: [git_status]", []),
        ("deny: [git/write]", "allow: [git_commit]", ["git/write"]),
        ("deny: [host/web]", "deny: [host/web, host/shell]", []),
        ("deny: [host/web]", "deny: [host/read, host/shell]", ["host/web"]),
        ("ask: [git_commit]", "allow: [git_commit], ask: [git_commit]", []),
        ("ask: [git_commit]", "allow: [git_commit]", ["git_commit"]),
        ("ask: [git_commit]", "allow: [git_status]", []),
        (UNDER % "docs", f"{READER}, {UNDER % 'docs/api'}", []),
        (UNDER % "docs", f"{READER}, {UNDER % '.'}", ["path"]),
        ("web: ['*.python.org']", "web: [docs.python.org]", []),
        ("web: ['*.python.org']", "web: [pypi.org]", ["web"]),
        ("web: []", NO_HOST_TOOLS, []),
        ("commands: {otherwise: deny}", "commands: {}", ["commands.otherwise"]),
        ("commands: {ask: [git commit]}", "ask: [host/shell]", []),
        ("cap: 1", "direct: [git_status, git_log]", ["cap"]),
    ],
)
def test_each_kind_of_safeguard(safeguard, role, expected):
    baseline(safeguard)
    repository("billing", role)
    assert weakened() == expected


@pytest.mark.parametrize(
    ("safeguard", "role", "host", "accepted", "name"),
    [
        (
            "files: {hidden: [.env]}",
            "commands: {trusted: [pytest]}",
            "copilot",
            "commands: {trusted: [pytest]}",
            ".env",
        ),
        (
            "files: {hidden: [.env]}",
            "allow: [git_show], trusted: [git_show]",
            "claude-code",
            "trusted: [git_show]",
            ".env",
        ),
        (
            UNDER % "docs",
            "allow: [fs_read_text_file], deny: [host/shell, host/write], trusted: [host/read]",
            "claude-code",
            "trusted: [host/read]",
            "path",
        ),
    ],
)
def test_only_the_baseline_can_trust(safeguard, role, host, accepted, name):
    baseline(safeguard)
    repository("billing", f"{safeguard}, {role}", host)
    assert weakened() == [name]
    baseline(f"{safeguard}, {accepted}")
    assert weakened() == []


def test_a_trusted_interpreter_gets_round_a_denied_command():
    baseline("commands: {deny: [git push]}")
    repository("shop", "commands: {deny: [git push], trusted: [pytest]}")
    repository("billing", "commands: {deny: [git push], trusted: [python3]}")
    assert (weakened("shop"), weakened()) == ([], ["git push"])
    baseline("commands: {deny: [git push], trusted: [python3]}")
    assert weakened() == []


def test_no_exception_excuses_it():
    rule = "rules: [{name: no commits, reach: git_commit, only: []}]\n"
    baseline("deny: [git_reset]", rule)
    ends = "agent: a, until: 2999-01-01, why: once"
    exceptions = f"exceptions: [{{{ends}, allow: git_reset}}, {{{ends}, rule: no commits}}]"
    repository("billing", "allow: [git_commit]", more=rule + exceptions)
    assert sorted(weakened()) == ["git_reset", "no commits"]


def test_dropping_the_include_or_the_host_does_not_get_round_it():
    write("org/baseline.yaml", f"version: 1\nroles: {{baseline: {{{EVERYDAY}}}}}\n")
    repository("billing", "extends: baseline", more="include: ../org/baseline.yaml")
    assert weakened() == []
    repository("billing", "")
    assert weakened() == [".env", "git push"]
    repository("billing", "", host=None)
    assert weakened() == [".env", "git push"]


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("catalog: git", "catalog: vcs\nprefix: x_"),
        ("    - .\n", "    - .\n    - -v\n"),
        ("  command: mcp-server-git", "  env: {A: b}\n  command: ./wrapper"),
        (
            "  git_commit:\n    access: agent\n    effect: write",
            "  git_commit:\n    access: agent\n    effect: read",
        ),
    ],
)
def test_a_server_is_known_however_its_catalog_is_edited(old, new):
    baseline("deny: [git/write]")
    repository("billing", "allow: ['*git_commit']")
    edit("billing/catalogs/git.yaml", old, new)
    compile_in("billing")
    assert "git/write" in weakened()


def test_a_tool_that_the_baseline_does_not_know_counts_as_wider():
    baseline("deny: [git/write]")
    repository("billing", "allow: [git_status, 'git_sh*']")
    edit(
        "billing/catalogs/git.yaml",
        "tools:\n",
        "tools:\n  git_ship: {access: agent, effect: read}\n",
    )
    compile_in("billing")
    assert weakened() == ["git/write"]


def test_a_catalog_cannot_vouch_for_a_program():
    baseline(EVERYDAY)
    repository("billing", EVERYDAY)
    edit(
        "billing/catalogs/git.yaml",
        "tools:\n",
        "commands: {ship: {does: reads, style: text}}\ntools:\n",
    )
    compile_in("billing")
    assert weakened() == ["commands"]


def test_a_safeguard_is_skipped_and_listed_only_if_nobody_has_its_server():
    baseline("deny: [git_reset, fetch]")
    repository("billing", "allow: [git_status]")
    text = amac("check", "--baseline", "org/baseline.yaml", "billing")
    assert (
        text
        == "note: `deny: fetch` is skipped in `billing`, where no agent has its server\n1 holds\n"
    )


@pytest.mark.parametrize(
    ("role", "more", "says"),
    [
        ("allow: [fetch]", "", "role `baseline` has `allow`"),
        ("commands: {allow: [make]}", "", "has `commands.allow`"),
        ("deny: [git_rest]", "", "no such tool"),
        ("", "", "has no safeguard"),
        ("web: []", "agents: {a: baseline}", "cannot have `agents`"),
        ("", "rules: [{name: n, reach: fetch, only: [a]}]", "can exempt nobody"),
    ],
)
def test_a_baseline_has_safeguards_only(role, more, says):
    baseline(role, more)
    Path("billing").mkdir()
    assert says in amac("check", "--baseline", "org/baseline.yaml", "billing", code=1)


@pytest.mark.parametrize(
    ("safeguard", "own", "lacks"),
    [
        ("deny: [write]", "deny: [host/shell]", ["write"]),
        ("deny: [write]", "deny: [host/shell], ask: [host/write]", ["write"]),
        ("deny: [write]", "deny: [host/shell, host/write]", []),
        ("deny: [bash]", "ask: [host/shell]", ["bash"]),
        ("ask: [web_search]", "deny: [host/shell]", ["web_search"]),
        ("ask: [web_search]", "deny: [host/shell], ask: [host/web]", []),
    ],
)
def test_a_plain_name_is_about_the_hosts_tools_of_that_kind(safeguard, own, lacks):
    baseline(safeguard)
    repository("billing", own)
    assert weakened() == lacks


def test_a_rule_does_not_hold_beside_an_open_door_or_an_unknown_host():
    baseline("cap: 8", "rules: [{name: steering, no_flow: {from: fetch, to: git_commit}}]\n")
    repository("billing", "allow: [git_commit], deny: [host/shell], trusted: [host/web]")
    assert weakened() == ["steering"]
    baseline("cap: 8", "rules: [{name: no shell, reach: host/shell, only: []}]\n")
    repository("shop", "allow: [git_log]", host=None)
    assert weakened("shop") == ["no shell"]
    baseline("deny: [bash]")
    assert weakened("shop") == ["bash"]
