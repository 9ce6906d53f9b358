"""An earlier artifact may differ from today's grants, and from nothing else."""

import hashlib
import shutil
from datetime import date, timedelta
from pathlib import Path

import pytest

from support import amac, amac_json, commit, edit, errors, git, policy, read_json, write

CATALOG = f"""\
version: 1
catalog: f
prefix: f_
server: {{command: files, args: [docs], env: {{MODE: safe}}, timeout: 5}}
tools:
  read: {{access: agent, effect: read, arguments: [path], digest: "sha256:{"1" * 64}"}}
  read_many: {{access: agent, effect: read, arguments: [paths]}}
  count: {{access: agent, effect: read, arguments: []}}
"""
LIMIT = "limits: [{tools: f/read, arguments: path, under: docs}]"


def roll_back(old_role, new_role, catalog_edit=("", ""), more=""):
    def compile_with(role, more=""):
        agents = "agents: {a: {role: r, runtime: mcp}}"
        policy(f"catalogs: f.yaml\nroles: {{r: {{{role}}}}}\n{agents}\n{more}")
        amac("compile")

    write("docs/index.md", "")
    write("f.yaml", CATALOG)
    compile_with(old_role)
    shutil.copytree("artifacts", "old")
    edit("f.yaml", *catalog_edit)
    compile_with(new_role, more)
    shutil.copytree("old", "artifacts", dirs_exist_ok=True)


def test_a_rollback_may_have_other_tools_and_another_timeout():
    roll_back("allow: f_read", "allow: f_count", ("timeout: 5", "timeout: 9"))
    [warning] = amac_json("check")["findings"]
    assert (
        "it has `f_read`, which the policy no longer grants; it lacks `f_count`"
        in warning["message"]
    )


@pytest.mark.parametrize(
    ("old", "new", "says"),
    [
        ("[docs]", "[docs/public]", "otherwise than its catalog says"),
        ("MODE: safe", "MODE: safer", "otherwise than its catalog says"),
        ("1" * 64, "2" * 64, "does not pin `f_read`"),
        ("[path],", "[path], marks: [needs-person],", "as needing a person"),
    ],
)
def test_a_rollback_to_what_todays_catalog_does_not_describe_fails(old, new, says):
    role = "allow: f_read, direct: f_read"
    roll_back(role, role, (old, new))
    assert any(says in each["message"] for each in errors(amac_json("check", code=1)))
    assert "ended the rollback" in amac("compile")


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("allow: f_read", f"allow: f_read, {LIMIT}"),
        ("allow: f_read_many", f"allow: f_read, {LIMIT}"),
        ("allow: f_read", "allow: f_read, ask: f_read"),
        ("allow: f_read", "allow: f_count, ask: f_read"),
        ("allow: f_read", "allow: f_count, deny: f_read"),
    ],
)
def test_a_rollback_is_held_to_todays_safeguards(old, new):
    roll_back(old, new)
    assert {each["agent"] for each in errors(amac_json("check", code=1))} == {"a"}


def test_a_rollback_keeps_no_tool_past_its_exceptions_last_day():
    until = date.today() + timedelta(days=60)
    exception = f"exceptions: [{{agent: a, allow: f_read, until: {until}, why: move}}]"
    roll_back("allow: [f_read, f_count]", "allow: f_count", more=exception)
    assert f"no later than {until}" in amac("check", code=1)


def test_a_rollback_may_not_have_another_key():
    policy("agents: {a: {runtime: mcp}}")
    amac("compile")
    shutil.copytree("artifacts", "old")
    policy("agents: {a: {runtime: mcp, key_env: NEW}}")
    amac("compile")
    shutil.copytree("old", "artifacts", dirs_exist_ok=True)
    assert "a key other than its own" in amac("check", code=1)


@pytest.mark.parametrize(
    ("old", "new"),
    [("h", "mini"), ("mini", "h"), ("mini", None), (None, "mini")],
    ids=lambda role: str(role),
)
def test_a_rollback_may_have_another_helper(team, old, new):
    git("init")
    for helper in (old, new):
        entry = f"{{helper: {helper}}}" if helper else "subagente"
        policy(f"roles: {{h: {{allow: read}}}}\nagents: {{demo-author: {entry}}}")
        amac("compile")
        commit()
    git("checkout", "HEAD~", "--", "artifacts")
    assert [each["rule"] for each in amac_json("check")["findings"]] == ["rolled-back"]


def test_a_rollback_may_lack_a_new_skills_tools_but_not_those_of_its_own_skills():
    git("init")
    for role in ("{allow: memory_next}", "{extends: amm, skills: amm}"):
        policy(f"roles: {{r: {role}}}\nagents: {{a: {{role: r, runtime: mcp}}}}")
        amac("compile")
        commit()
    git("checkout", "HEAD~", "--", "artifacts")
    amac("check")
    manifest = read_json("artifacts/a/manifest.json")
    manifest["files"]["skills.json"] = hashlib.sha256(
        Path("artifacts/a/skills.json").read_bytes()
    ).hexdigest()
    write("artifacts/a/manifest.json", manifest)
    assert {each["tool"] for each in errors(amac_json("check", code=1))} == {
        "memory_recall",
        "memory_save",
    }


def test_a_call_is_judged_by_the_name_that_the_older_artifact_has():
    catalog = "version: 1\ncatalog: {0}\nprefix: {1}\nserver: {{command: s}}\n"
    catalog += "tools: {{look: {{access: agent}}}}"
    agents = "roles: {r: {allow: '*look'}}\nagents: {a: {role: r, runtime: mcp}}"
    write("c.yaml", catalog.format("c", "old_"))
    policy(f"catalogs: c.yaml\n{agents}")
    amac("compile")
    git("init")
    commit()
    write("c.yaml", catalog.format("c", "new_"))
    write("d.yaml", catalog.format("d", "old_"))
    policy(f"catalogs: [c.yaml, d.yaml]\n{agents}")
    amac("compile")
    git("checkout", "HEAD", "--", "artifacts")
    assert amac_json("explain", "a", "old_look", "--with", "x=1")["verdict"] == "allowed"
