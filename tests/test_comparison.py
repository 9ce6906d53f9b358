"""`diff` matches by real server, tool and place, and reads each commit as it was."""

import shutil
from pathlib import Path

import pytest
from markdown_it import MarkdownIt

from amac.model.words import quote
from amac.render.markdown import sentence
from support import amac, amac_json, commit, edit, git, policy, write

CATALOG = """\
version: 1
catalog: files
prefix: fs_
server: {command: files, args: [prod]}
tools:
  read: {access: agent, effect: read, arguments: [path, file], paths: [path, file]}
  move: {access: agent, effect: write, arguments: []}
  send: {access: agent, effect: write, arguments: [to], urls: [to]}
  count: {access: agent, effect: read, arguments: [most]}
"""
POLICY = """\
catalogs: [files.yaml]
roles:
  r:
    allow: files/all
    deny: [fs_move]
    ask: [fs_send]
    trusted: [fs_count]
    limits:
      - {tools: fs_read, arguments: [path, file], under: public}
      - {tools: fs_count, arguments: most, at_most: 9, at_least: 3}
  free: {allow: files/all}
agents:
  eva: {role: r, runtime: mcp}
  bob: {role: free, runtime: mcp}
rules: [{name: still, reach: fs_move, only: [bob]}]
tests: [{agent: eva, cannot: fs_move}]
"""
HOSTED = """\
roles: {strict: {deny: [host/shell]}, lax: {}}
agents:
  a: {role: strict, runtime: mcp, host: [claude-code, gemini], body: one}
  z: {role: lax, runtime: mcp, host: claude-code, body: two}
"""
RULES = "rules: [{name: no cancelling, reach: cb_task_cancel, only: []}]"


def start(text=POLICY):
    write("files.yaml", CATALOG)
    write("docs/a/index.md", "")
    Path("public").symlink_to("docs")
    policy(text)
    amac("compile")
    git("init")
    commit()


def rename(*pairs):
    for file in map(Path, ("amac.yaml", "files.yaml")):
        for old, new in pairs:
            write(file, file.read_text().replace(old, new))


def kinds(*args):
    return {each["kind"] for each in amac_json("diff", *args)["weakened"]}


RENAMES = {
    "agents": [("eva", "amy"), ("bob", "ben")],
    "prefix": [("fs_", "file_")],
    "all": [("eva", "amy"), ("fs_", "d_"), ("catalog: files", "catalog: d"), ("files/", "d/")],
}


@pytest.mark.parametrize("names", RENAMES)
def test_renaming_is_no_weakening_and_hides_none(names):
    start()
    rename(*RENAMES[names])
    assert kinds() == set()
    rename(("deny: [", "privileged: [] # "), ("ask: [", "#"), ("public", "."), ("tests:", "#"))
    rename(("rules:", "#"))
    assert kinds() == {"deny", "ask", "limits", "tests", "rules"}


def test_another_prefix_is_no_new_access_and_hides_none():
    start()
    rename(("fs_", "file_"))
    assert "other names now" in amac("diff", "--no-new-access")
    rename(("ask: [", "#"))
    assert "`file_send` no longer needs" in amac("diff", "--no-new-access", code=1)


def test_two_catalogs_that_swap_their_servers_swap_their_safeguards():
    dev = CATALOG.replace("catalog: files", "catalog: dev").replace("fs_", "dev_")
    write("dev.yaml", dev.replace("prod", "dev"))
    start(POLICY.replace("[files.yaml]", "[files.yaml, dev.yaml]"))
    write("dev.yaml", dev)
    edit("files.yaml", "prod", "dev")
    assert "no longer denied: `dev_move`" in amac("diff", "--no-weakening", code=1)


def test_a_denied_tool_that_returns_under_another_name_counts_as_wider():
    start(
        "catalogs: files.yaml\nroles: {r: {deny: [fs_move]}}\nagents: {a: {role: r, runtime: mcp}}"
    )
    rename(("deny: [fs_move]", ""), ("  move:", "  # move:"))
    assert kinds() == set()
    rename(("# move", "rename"))
    assert kinds() == {"unknown"}


@pytest.mark.parametrize(
    ("old", "new", "kind"),
    [
        ("paths: [path, file]", "paths: [path]", "paths"),
        ("paths: [path, file]", "paths: [path], roots: [file]", "paths"),
        ("urls: [to]", "urls: []", "urls"),
        ("at_least: 3", "at_least: 0", "limits"),
    ],
)
def test_a_dropped_mark_or_a_lower_floor_is_a_weakening(old, new, kind):
    start()
    rename((old, new))
    assert kinds() == {kind}


@pytest.mark.parametrize(
    ("edits", "kind"),
    [
        (
            [("host: [claude-code, gemini], body: one", "body: one"), ("deny: [host/shell]", "")],
            "host",
        ),
        ([("[claude-code, gemini]", "claude-code")], "host"),
        ([("  a: ", "  # ")], "host"),
        ([("body: one", "body: three")], "host"),
        ([("a: {role: strict", "b: {role: lax"), ("z: {role: lax", "y: {role: strict")], "deny"),
        ([("body: one", "body: 1"), ("body: two", "body: one"), ("body: 1", "body: two")], "deny"),
    ],
)
def test_a_host_keeps_its_safeguards_whoever_runs_there(edits, kind):
    start(HOSTED)
    rename(*edits)
    assert kind in kinds()


def test_a_moved_policy_counts_as_wider_and_a_second_project_does_not():
    start(HOSTED)
    write("sub/amac.yaml", Path("amac.yaml").read_text())
    assert kinds("--policy", "sub/amac.yaml") == set()
    Path("amac.yaml").unlink()
    assert kinds("--policy", "sub/amac.yaml") == {"unknown"}


def test_a_limits_folder_is_followed_as_each_commit_has_it():
    start()
    edit("amac.yaml", "under: public", "under: docs/a")
    assert kinds() == set()
    git("checkout", "amac.yaml")
    Path("public").unlink()
    Path("public").symlink_to(".")
    assert "no longer needs" in amac("diff", "--no-new-access", code=1)
    commit()
    git("checkout", "HEAD~")
    assert kinds("HEAD..@{-1}") == {"limits"}
    assert kinds("@{-1}..HEAD") == set()


def test_a_symlink_that_git_ignores_counts_on_both_sides():
    write(".gitignore", "public\n")
    start()
    assert "no surface has changed" in amac("diff", "--no-weakening", "--no-new-access")


@pytest.mark.parametrize("entry", ["shared/rules.yaml", "shared/*.yaml", "sh*/**/*.yaml"])
def test_rules_behind_a_symlink_are_read_from_each_commit(entry):
    write("v1/rules.yaml", RULES)
    write("v2/rules.yaml", "rules: []")
    Path("shared").symlink_to("v1")
    start(f"include: {entry}\nagents: {{a: {{role: amm, runtime: mcp}}}}")
    Path("shared").unlink()
    Path("shared").symlink_to("v2")
    assert kinds() == {"rules"}


@pytest.fixture
def with_submodule(scratch):
    write("../org/rules.yaml", RULES)
    git("-C", "../org", "init")
    git("-C", "../org", "add", ".")
    git("-C", "../org", "commit", "-m", "rules")
    git("init")
    git("-c", "protocol.file.allow=always", "submodule", "add", "../org", "p/org")
    write("p/own.yaml", "roles: {}")
    start("include: p/**/*.yaml\nagents: {a: {role: amm, runtime: mcp}}")


def test_rules_in_a_submodule_are_read_from_the_commit_that_each_side_names(with_submodule):
    assert kinds() == set()
    write("p/org/rules.yaml", "rules: []")
    assert "submodule `p/org` has changes" in amac("check", "--tracked", code=1)
    git("-C", "p/org", "commit", "-am", "none")
    commit()
    amac("check", "--tracked")
    assert kinds("HEAD~..HEAD") == {"rules"}


def test_a_removed_submodule_is_read_where_git_keeps_it_or_fails_the_gate(with_submodule):
    git("rm", "p/org")
    assert kinds() == {"rules"}
    shutil.rmtree(".git/modules")
    assert "lacks commit" in amac("diff", "--no-weakening", code=1)


def test_gits_refusal_is_passed_on(monkeypatch):
    start()
    monkeypatch.setenv("GIT_TEST_ASSUME_DIFFERENT_OWNER", "1")
    assert "safe.directory" in amac("diff", code=2)


@pytest.mark.parametrize("left_out", ["files.yaml", "real/more.yaml", "link", "skills/s/SKILL.md"])
def test_tracked_covers_every_file_that_the_policy_reads(left_out):
    write("real/more.yaml", "roles: {skilled: {skills: s}}")
    write("skills/s/SKILL.md", "---\nname: s\ndescription: A skill.\n---\n")
    Path("link").symlink_to("real")
    start(POLICY + "include: link/more.yaml")
    amac("compile", "--tracked")
    git("rm", "--cached", left_out)
    assert f"`{left_out}` is not tracked" in amac("compile", "--tracked", code=1)


def test_a_mistake_that_agents_share_is_one_annotation():
    agents = ", ".join(f"a{n}: {{role: r, runtime: mcp}}" for n in range(12))
    policy(f"roles: {{r: {{allow: bash}}}}\nagents: {{{agents}}}")
    lines = amac("check", "--format", "github", code=1).splitlines()
    [line] = [each for each in lines if "amac unenforceable" in each]
    assert "also: `a1`" in line


@pytest.mark.parametrize(
    "text",
    [
        "_x_",
        "a`b",
        "` @team `",
        "`` **b** ``",
        "<b>",
        "[a](b)",
        "a|b",
        "&amp;",
        ":tada:",
        "#1",
        " x",
    ],
)
def test_no_text_acts_in_markdown(text):
    [line] = MarkdownIt().parseInline(sentence(f"rule {quote(text)} is {text.strip('`')}"))
    code = [each.content for each in line.children if each.type != "html_inline" and each.content]
    assert code[:2] == ["rule ", text]
    is_in_code = False
    for token in line.children:
        assert token.type in ("text", "code_inline", "html_inline")
        if token.type == "html_inline":
            assert token.content in ("<code>", "</code>")
            is_in_code = token.content == "<code>"
        elif token.type == "text" and not is_in_code:
            assert set(token.content) <= set("rule is x")
