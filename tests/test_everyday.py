"""`files`, `web`, `commands` and `helpers` in `explain`, `who-can`, `tests`, `diff` and rollback."""

import shutil
from pathlib import Path

import pytest

from support import EXAMPLES, agent, amac, amac_json, commit, edit, errors, git, rules, write


@pytest.fixture(autouse=True)
def everyday(scratch):
    shutil.copy(EXAMPLES / "everyday" / "amac.yaml", ".")


def add(lines):
    write("amac.yaml", Path("amac.yaml").read_text() + lines + "\n")


def line_with(text):
    lines = Path("amac.yaml").read_text().splitlines()
    return next(number for number, line in enumerate(lines, 1) if text in line)


@pytest.fixture
def committed():
    git("init", "-b", "main")
    amac("compile")
    commit()


@pytest.mark.parametrize(
    ("who", "does", "target", "verdict", "decided_by"),
    [
        ("coder", "run", "git -C . push", "refused", "deny: [git push"),
        ("coder", "run", "ls && git commit -m x", "asks", "ask: [git commit"),
        ("coder", "run", "pytest -q", "allowed", "trusted:"),
        ("coder", "run", "make", "asks", "commands:"),
        ("coder", "run", "cat .env", "refused", "hidden:"),
        ("coder", "run", "ls | wc -l", "allowed", None),
        ("coder", "read", "~/.ssh/id_rsa", "refused", "hidden:"),
        ("coder", "read", "README.md", "allowed", None),
        ("coder", "write", "README.md", "refused", "write: [src/"),
        ("coder", "write", "src/generated/a.py", "refused", "read_only:"),
        ("coder", "write", "src/a.py", "allowed", None),
        ("coder", "fetch", "https://example.com/", "refused", "web:"),
        ("coder", "fetch", "https://docs.python.org/3/", "allowed", None),
        ("coder/reviewer", "run", "ls", "refused", "deny: [host/shell"),
        ("coder/reviewer", "write", "src/a.py", "refused", "deny: [host/shell"),
        ("coder/reviewer", "read", ".env", "refused", "hidden:"),
    ],
)
def test_explain_and_tests_give_one_verdict(who, does, target, verdict, decided_by):
    report = amac_json("explain", who, f"--{does}", target)
    assert (report["verdict"], report["line"]) == (verdict, decided_by and line_with(decided_by))
    wrong = "allowed" if verdict == "refused" else "refused"
    for expected in (verdict, wrong):
        add(f"  - {{agent: {who}, {does}: '{target}', is: {expected}}}")
    [error] = errors(amac_json("compile", code=1))
    assert f"`{who}` gets `{wrong}`" in error["message"]
    assert f"and it gets `{verdict}`" in error["message"]


def test_a_folder_is_judged_by_what_it_holds():
    write("config/.env", "")
    assert amac("explain", "coder", "--read", "config").startswith("refused: `config/.env`")


def test_a_file_server_counts_as_a_way_to_read():
    shutil.copytree(EXAMPLES / "repository", ".", dirs_exist_ok=True)
    assert amac_json("explain", "reviewer", "--read", "docs/guide.md")["verdict"] == "allowed"
    assert amac_json("explain", "reviewer", "--read", "README.md")["verdict"] == "refused"
    assert amac_json("explain", "researcher", "--read", "docs/guide.md")["verdict"] == "refused"
    assert amac_json("explain", "researcher", "--fetch", "https://a.test/")["verdict"] == "refused"
    assert amac_json("explain", "coder", "--run", "ls")["verdict"] == "asks"


def test_with_no_host_nothing_is_known_of_a_command():
    write("amac.yaml", "version: 1\nroles: {r: {}}\nagents: {a: {role: r, runtime: mcp}}\n")
    assert "has no `host`" in amac("explain", "a", "--run", "ls", code=2)
    add("tests: [{agent: a, run: ls, is: refused}]")
    assert rules(amac_json("compile", code=1)) == {"policy-test"}


@pytest.mark.parametrize(
    ("test", "says"),
    [
        ("agent: coder, run: ls", "needs both `run` and `is`"),
        ("agent: coder, run: ls, read: a, is: allowed", "one `is`"),
        ("agent: coder, run: ls, with: {a: b}, is: allowed", "arguments of a `call`"),
        ("agent: coder/reveiwer, cannot: host/shell", "no such agent"),
    ],
)
def test_a_test_that_is_not_whole(test, says):
    add(f"  - {{{test}}}")
    assert says in amac("compile", code=1)


def test_explain_says_how_each_statement_is_held():
    held = agent(amac_json("explain", "coder"), "coder")["held"]
    how = {each["statement"]: each["how"] for each in held}
    assert (how["files.hidden: .env"], how["files.write: src/, tests/"]) == ("sealed", "checked")
    assert agent(amac_json("explain", "coder/reviewer"), "coder/reviewer")["held"] == held
    edit("amac.yaml", "[pytest, ruff]", "[pytest, npm test]")
    text = amac("explain", "coder")
    assert "programs can also write a temporary folder, the agent's whole folder, `~/.npm/`" in text


def test_a_repository_meets_nothing_of_a_team():
    text = amac("explain") + amac("explain", "coder") + amac("who-can", "host/shell")
    for command in ("explain", "who-can", "diff", "check", "compile"):
        text += amac(command, "--help").partition("Options:")[0]
    assert [word for word in ("Pi", "subagente", "cap", "team", "tokens") if word in text] == []


def test_who_can_names_helpers():
    def names(*arguments):
        return [each["name"] for each in amac_json("who-can", *arguments)["agents"]]

    assert names("host/write") == names("--write", "src/a.py") == ["coder"]
    assert names("web") == names("--read", "README.md") == ["coder", "coder/reviewer"]
    assert names("--run", "git push") == []


def test_a_shell_that_cannot_fetch_is_no_way_to_the_web():
    edit("amac.yaml", "[docs.python.org]", "[]")
    add("  - {agent: coder, cannot: host/web}")
    assert amac("who-can", "host/web").startswith("nobody can reach")


def test_a_rule_exempts_a_helper_by_its_name():
    add("rules: [{name: no web, reach: host/web, only: [coder]}]")
    assert rules(amac_json("compile", code=1)) == {"policy-rule"}
    edit("amac.yaml", "only: [coder]", "only: [coder, coder/reviewer]")
    amac("compile")


@pytest.mark.parametrize(
    ("old", "new", "says"),
    [
        ("git push, curl", "curl", "git push"),
        ("[git commit]", "[git commit --amend]", "git commit"),
        ("mkdir, rm]", "mkdir, rm, mv]", "`mv`"),
        ("[pytest, ruff]", "[pytest, ruff, python]", "`python`"),
        (".env, secrets/", ".env", "secrets/"),
        ("[src/, tests/]", "[src/, tests/, docs/]", "files.write"),
        ("[docs.python.org]", "['*.python.org']", "web"),
        ("[host/shell, host/write]", "[host/shell]", "helper `reviewer`"),
        (", helpers: {reviewer: reviewer}", "", "helper `reviewer`"),
    ],
)
def test_diff_calls_a_wider_statement_weaker_and_new_access(committed, old, new, says):
    edit("amac.yaml", "git -C . push", "curl x")
    commit()
    edit("amac.yaml", old, new)
    amac("compile")
    report = amac_json("diff")
    assert says in " ".join(each["message"] for each in report["weakened"])
    assert report["new_access"]
    assert says in " ".join(agent(report, "coder")["notes"])
    commit()
    git("revert", "--no-commit", "HEAD")
    amac("diff", "--no-weakening", "--no-new-access")


def test_diff_reports_a_dropped_test_and_a_command_that_a_catalog_vouches_for(committed):
    write("more.yaml", "version: 1\ncatalog: more\ncommands: {deploy: {does: reads, style: text}}")
    edit("amac.yaml", "run: git -C . push", "run: git push")
    add("catalogs: [more.yaml]")
    amac("compile")
    assert [each["kind"] for each in amac_json("diff")["weakened"]] == ["tests", "commands"]


def test_a_rollback_keeps_every_statement_of_today(committed):
    edit("amac.yaml", "git push, curl", "git push, wget, curl")
    amac("compile")
    git("checkout", "HEAD", "--", "artifacts/coder")
    assert "`commands.deny: wget`" in errors(amac_json("check", code=1))[0]["message"]


def test_a_narrower_rollback_stays_and_says_how_it_differs(committed):
    edit("amac.yaml", "mkdir, rm]", "mkdir, rm, mv]")
    amac("compile")
    git("checkout", "HEAD", "--", "artifacts/coder")
    assert "rolled back: it no longer has `commands.allow: mv`" in amac("compile")
    assert amac("explain", "coder", "--run", "mv src/a src/b").startswith("asks")


def test_a_hidden_file_is_open_until_it_is_untracked_and_changed(committed):
    write(".env.example", "KEY=example")
    write("secrets/copy", "KEY=example")
    write(".env", "KEY=one")
    git("add", ".env", ".env.example")
    git("commit", "-m", "by mistake")
    assert "git has `.env`" in amac("compile", code=1)
    git("rm", "--cached", ".env")
    git("commit", "-m", "untracked")
    assert "git has `.env`" in amac("compile", code=1)
    write(".env", "KEY=two")
    amac("compile")


def test_letting_more_follow_a_command_is_new_access(committed):
    edit("amac.yaml", "mkdir, rm]", "mkdir $, rm]")
    amac("compile")
    amac("diff", "--no-weakening", "--no-new-access")
    commit()
    edit("amac.yaml", "mkdir $", "mkdir")
    assert "newly allowed: `mkdir`" in amac("diff", "--no-weakening", code=1)
    edit("amac.yaml", "curl", "curl $")
    assert "only a grant can" in amac("compile", code=1)


def test_a_host_with_no_sandbox_is_new_access(committed):
    edit("amac.yaml", "host: claude-code", "host: [claude-code, copilot]")
    amac("compile")
    report = amac_json("diff", "--no-new-access", code=1)
    assert "no longer sealed: `files.hidden: .env`" in " ".join(agent(report, "coder")["notes"])
    commit()
    amac("diff", "HEAD..HEAD~", "--no-new-access")


def test_a_rollback_keeps_the_caches_of_its_own_commands(committed):
    edit("amac.yaml", "[pytest, ruff]", "[pytest, ruff, npm test]")
    amac("compile")
    commit()
    edit("amac.yaml", "npm test]", "npm test, cargo test]")
    amac("compile")
    commit()
    git("checkout", "HEAD~", "--", "artifacts/coder")
    amac("apply")
    assert "warning[rolled-back]" in amac("check")


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ('"denyWrite": [', '"allowRead": [".env"], "denyWrite": ['),
        ('"deny": [', '"allow": ["WebFetch(domain:example.com)"], "deny": ['),
        ('"Bash(git push *)",', ""),
    ],
)
def test_every_way_to_check_proves_the_committed_settings(committed, old, new):
    amac("apply")
    write("../baseline.yaml", "version: 1\nroles: {baseline: {commands: {deny: [curl]}}}")
    commands = [
        ("check",),
        ("check", "."),
        ("check", "--baseline", "../baseline.yaml"),
        ("report", "--output", "../r.html"),
    ]
    for command in commands:
        amac(*command)
    edit(".claude/settings.json", old, new)
    for command in commands:
        amac(*command, code=1)
