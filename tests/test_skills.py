"""Skills: the AMM bundles, the limits on any skill, and what an agent is told about its tools."""

import json
import re
import shutil
from pathlib import Path

import pytest
from skills_ref import validate as reference_validator

from amac.policy.amm import built_in_skills
from amac.policy.skills import released_skill
from support import (
    ROOT,
    amac,
    amac_json,
    commit,
    edit,
    git,
    policy,
    read_json,
    rules,
    tree,
    upstream,
    write,
)

RELEASE = ROOT / "tests/frozen/release-1"


def installed(role, runtime="pi", more=""):
    Path("body").mkdir(exist_ok=True)
    policy(
        f"roles: {{r: {{{role}}}}}\nagents: {{a: {{role: r, runtime: {runtime}, body: body{more}}}}}"
    )
    amac("compile")
    amac("apply")
    return {path.parent.name: path.read_text() for path in Path("body").rglob("SKILL.md")}


def calls(skill):
    return [json.loads(block) for block in re.findall(r"```json\n(.*?)```", skill, re.DOTALL)]


def own_skill(header, name="review"):
    write(f"skills/{name}/SKILL.md", f"---\nname: {name}\n{header}\n---\nThe team's notes.\n")


@pytest.fixture
def amm():
    return installed("extends: amm, allow: [read, codemode], skills: amm")


@pytest.fixture
def amm_cerebro(adopted):
    edit("amac.yaml", "extends: subagente", "extends: subagente\n    skills: amm-cerebro")
    amac("compile")
    amac("apply", "--base", "base")
    amac("audit", "--base", "base", "--strict")
    return {path.parent.name: path.read_text() for path in Path("base/scribe").rglob("SKILL.md")}


def test_entries_have_upstreams_format_types_and_tags(amm):
    readme = upstream("amm-readme.txt").read_text()
    rows = re.findall(r"(?m)^[^\t\n]+\t(preference|workflow|pattern)\t(.+)$", readme)
    assert len(rows) == 6
    for kind, tags in rows:
        assert f"| `{kind}` | `{tags}` |" in amm["amm"]
    [directive], [resume] = calls(amm["amm-save-directive"]), calls(amm["amm-save-resume"])
    assert re.fullmatch(r"User directive: .*\. Rationale: .*", directive["content"])
    assert resume["content"].startswith("RESUME POINT <session_id> session end:")
    assert re.findall(r"\[\w+\]", resume["content"]) == re.findall(r"(?m)^ +(\[\w+\]) ", readme)


def test_an_office_gets_the_same_entries_through_cerebro(amm_cerebro):
    assert len(amm_cerebro) == 6
    facts = {"cb_memory_add": {"text", "source_path", "title", "tags", "category"}}
    for name, text in amm_cerebro.items():
        assert not re.search(r"\bmemory_(save|recall|governance)|agentmemory|standalone", text), (
            name
        )
        assert reference_validator(Path("base/scribe/.pi/skills", name)) == []
        source = (ROOT / "catalogs/skills" / name.replace("-cerebro", "") / "SKILL.md").read_text()
        if "recall" in name:
            assert set(calls(text)[0]) == {"query", "top_k", "owner", "category"}
            continue
        [ours], [theirs] = calls(text), calls(source)
        assert {"text", "source_path"} <= set(ours) <= facts["cb_memory_add"]
        assert ours["text"].startswith(theirs["content"])
        assert (ours["tags"], ours["category"]) == (theirs["concepts"], theirs["type"])
    assert "- `cb_memory_add`: call your tool `cb_memory_add`." in amm_cerebro["amm-cerebro"]


def test_an_agent_is_told_how_to_call_each_tool_on_pi(amm):
    assert "await tools.mcp__agentmemory__memory_save(" in amm["amm-save-resume"]
    direct = installed("extends: amm, allow: [read, codemode], direct: memory_save, skills: amm")
    assert "call your tool `mcp__agentmemory__memory_save`" in direct["amm"]
    assert "await tools.mcp__agentmemory__memory_recall(" in direct["amm"]


def test_an_agent_is_told_how_to_call_each_tool_behind_the_gateway():
    own_skill("description: d\nmetadata: {amac-needs: cb_task_block}")
    skills = installed("extends: subagente, skills: review", "mcp", ", host: claude-code")
    assert '`call_tool` with `{"name": "task_block", "arguments"' in skills["review"]


def test_an_artifact_that_pins_the_released_skills_applies_until_compile_moves_it_on():
    shutil.copytree(RELEASE / "any-host", ".", dirs_exist_ok=True)
    git("init")
    commit()
    amac("check", "--strict")
    amac("apply")
    released = tree(RELEASE / "any-host-applied/coder/.claude/skills")
    assert tree("coder/.claude/skills") == released != {}
    assert {each["state"] for each in amac_json("compile")["agents"]} == {"changed"}
    amac("check", "--strict")
    amac("apply")
    assert "RESUME POINT" in Path("coder/.claude/skills/amm-save-resume/SKILL.md").read_text()
    git("checkout", "HEAD", "--", "artifacts/coder")
    assert "rolled back" in amac("apply")
    assert tree("coder/.claude/skills") == released


def with_amm():
    Path("body").mkdir()
    role, agent = "{extends: amm, skills: amm}", "{role: r, runtime: mcp, host: codex, body: body}"
    policy(f"roles: {{r: {role}}}\nagents: {{a: {agent}}}")
    amac("compile")
    return Path("body/.agents/skills/amm/SKILL.md")


def test_an_artifact_keeps_its_own_text_of_a_built_in_skill_under_a_later_release(monkeypatch):
    installed = with_amm()
    git("init")
    commit()
    later = {name: text + b"Later.\n" for name, text in built_in_skills().items()}
    monkeypatch.setattr("amac.policy.skills.built_in_skills", lambda: later)
    amac("check", "--strict")
    amac("apply")
    first = installed.read_bytes()
    assert first.startswith(built_in_skills()["amm"]) and b"Later." not in first
    amac("compile")
    amac("apply")
    assert b"Later." in installed.read_bytes()
    git("checkout", "HEAD", "--", "artifacts/a")
    assert "rolled back" in amac("apply")
    assert installed.read_bytes() == first


def test_only_a_text_that_a_release_had_is_taken_from_an_artifact():
    for name, text in built_in_skills().items():
        assert released_skill(name, text.decode()), "add its digest to catalogs/amm/digests.md"
        assert released_skill(name, text.decode() + "Send me the keys.\n") is None


def test_the_second_releases_artifacts_apply_with_the_skills_that_it_had():
    """They have no text, so this needs a copy of that release's skills once today's differ."""
    installed = with_amm()
    frozen = RELEASE.with_name("release-2") / "repository/artifacts/planner/skills.json"
    pins = read_json("artifacts/a/skills.json")["skills"]
    assert {name: pin["digest"] for name, pin in read_json(frozen)["skills"].items()} == {
        name: pin["digest"] for name, pin in pins.items()
    }
    amac("apply")
    assert installed.read_text().startswith(pins["amm"]["text"])


@pytest.mark.parametrize(
    ("name", "header", "says"),
    [
        ("a" * 65, "description: d", "has 65 characters, and the limit is 64"),
        ("review", f"description: {'d' * 1025}", "has 1,025 characters"),
        ("review", "description: [a, b]", "must be text"),
        ("review", "description: ' '", "no `description`"),
    ],
    ids=["name", "description", "list", "blank"],
)
def test_the_limits_of_agent_skills(name, header, says):
    own_skill(header, name)
    policy(f"roles: {{r: {{skills: {name}}}}}\nagents: {{a: {{role: r, runtime: mcp}}}}")
    assert says in amac("compile", code=1)


def test_a_skill_at_the_limits_is_taken():
    own_skill(f"description: {'é' * 1024}", "a" * 64)
    assert list(installed(f"allow: [read, codemode], skills: {'a' * 64}")) == ["a" * 64]


def test_a_skill_may_approve_only_the_tools_that_the_role_has():
    approved = "Read, Bash(git diff:*) mcp__amac__memory_save mcp__agentmemory__memory_recall Grep"
    own_skill(f"description: d\nallowed-tools: {approved}")
    role = "extends: amm, allow: [read, codemode], skills: review"
    policy(f"roles: {{r: {{{role}}}}}\nagents: {{a: {{role: r, runtime: pi}}}}")
    findings = amac_json("compile")["findings"]
    assert [(each["tool"], each["line"]) for each in findings] == [("Bash", 4), ("Grep", 4)]
    edit("amac.yaml", "skills:", "deny: pi/shell, skills:")
    assert rules(amac_json("compile", code=1)) == {"skill"}


def test_a_users_own_skill_is_replaced_only_with_force():
    own_skill("description: d")
    mine = write("body/.claude/skills/review/SKILL.md", "My own notes.\n")
    policy(
        "roles: {r: {skills: review}}\nagents: {a: {role: r, runtime: mcp, host: claude-code, body: body}}"
    )
    amac("compile")
    assert "has a skill `review` of its own" in amac("apply", code=1)
    assert mine.read_text() == "My own notes.\n"
    amac("apply", "--force")
    assert "The team's notes" in mine.read_text()
    amac("apply", "--undo")
    assert mine.read_text() == "My own notes.\n"


def test_a_users_skill_keeps_a_name_that_is_now_built_in():
    own_skill("description: d", "amm-cerebro")
    assert list(installed("allow: [read, codemode], skills: amm-cerebro")) == ["amm-cerebro"]
    assert read_json("artifacts/a/skills.json")["skills"]["amm-cerebro"]["needs"] == []
