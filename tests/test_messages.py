"""What the terminal shows of many findings: each fault once, and its cause first."""

import json
import os
import re
import shutil
from pathlib import Path

import pytest

from amac.model import ids
from amac.model.findings import Finding, Location
from amac.model.words import natural
from amac.render.faults import faults
from support import amac, amac_json, edit, policy, use_example, write

AGENTS = [f"a{number}" for number in range(1, 21)]


@pytest.fixture
def twenty():
    """One role of twenty agents, compiled."""
    tools = {name: {"access": "agent"} for name in ("look", "note", "merge")}
    write("x.yaml", {"version": 1, "catalog": "x", "server": {"command": "x"}, "tools": tools})
    agents = "".join(f"  {name}: {{role: r, runtime: mcp}}\n" for name in AGENTS)
    policy(
        "catalogs: x.yaml\nroles: {r: {allow: [look, note]}}\n"
        f"rules: [{{name: no merging, reach: merge, only: []}}]\nagents:\n{agents}"
    )
    amac("compile")


def headings(text):
    return re.findall(r"(?m)^(?:error|warning)\[(.*?)\]", text)


def test_the_broken_rule_comes_first_and_each_fault_once(twenty):
    edit("amac.yaml", "[look, note]", "[look, merge]")
    text = amac("check", code=1)
    assert headings(text)[:2] == ["policy-rule", "stale"]
    assert sorted(headings(text)[2:]) == ["ungranted-tool", "unreachable"]
    assert text.endswith("failed: 4 errors\n")
    for block in text.split("\n\n")[:-1]:
        assert re.findall(r"`(a\d+)`", block) == AGENTS


def test_programs_still_get_one_finding_for_each_agent(twenty):
    edit("amac.yaml", "[look, note]", "[look, note, merge]")
    expected = ["stale"] * 20 + ["unreachable"] * 20 + ["policy-rule"] * 20
    assert [each["rule"] for each in amac_json("check", code=1)["findings"]] == expected
    [run] = json.loads(amac("check", "--format", "sarif", code=1))["runs"]
    assert [each["ruleId"] for each in run["results"]] == expected


def test_an_edit_comes_before_what_it_breaks_and_each_edited_file_is_named(twenty):
    for name in ("a1", "a2"):
        edit(f"artifacts/{name}/gateway.json", '"note"', '"merge"')
    text = amac("check", code=1)
    assert headings(text)[:2] == ["edited", "edited"]
    assert "--force --agent a2" in text
    assert text.endswith(f"failed: {len(headings(text))} errors\n")


def test_a_fault_that_points_at_each_agent_is_still_one(team):
    policy("profiles: {subagente: {cap: 8}}\nroles: {r: {extends: subagente, deny: codemode}}\n")
    edit("amac.yaml", "roles:", "agents: {demo-author: r, demo-reviewer: r}\nroles:")
    text = amac("compile", code=1)
    assert text.count("also: `demo-reviewer`") == len(headings(text)) > 0


def test_no_agent_is_listed_under_a_tool_that_it_lacks():
    def reaches(agent, tool):
        finding = Finding(
            rule=ids.DENIED_TOOL, message=f"has `{tool}`", at=Location("f"), tool=tool
        )
        return finding.about(agent)

    found = faults([*(reaches("a", tool) for tool in "pqrs"), reaches("b", "t")])
    assert [(each.agents, each.tools) for each in found] == [(["a"], list("pqrs")), (["b"], ["t"])]


def test_numbers_in_names_sort_by_value():
    names = ["1", "a", "a02", "a2", "a2b", "a10", "a" + "9" * 5000, "b"]
    backwards = names[::-1]
    assert sorted(backwards, key=natural) == names


def test_a_passing_check_says_where_the_assumptions_are():
    use_example("large-team")
    verdict, pointer = amac("check").splitlines()
    assert verdict == "proved: every rule holds for 21 agents"
    [command] = re.findall(r"`amac (.*)`", pointer)
    listed = re.findall(r"(?m)^  - (.*)", amac(*command.split()))
    assert listed == amac_json("check")["assumptions"] != []


def test_a_quoted_version_is_one_error():
    write("amac.yaml", 'version: "1"\n')
    (finding,) = amac_json("compile", code=1)["findings"]
    assert finding["help"] == "remove the quotes"


def test_before_the_first_compile_check_says_only_to_compile():
    use_example("everyday")
    shutil.rmtree("artifacts")
    os.remove("artifacts.lock")
    assert {each["rule"] for each in amac_json("check", code=1)["findings"]} == {"stale"}


@pytest.mark.parametrize(("text", "code"), [(None, 2), ("roles: {r: {}}", 1)])
def test_only_a_user_of_pi_is_told_of_a_team_file(text, code):
    if text:
        policy(text)
    assert "team" not in amac("compile", code=code)
    (Path.home() / ".pi").mkdir()
    assert "name its `equipo.json` with `--team`" in amac("compile", code=code)


def test_only_an_agent_with_a_teams_role_is_taken_for_a_member():
    policy("roles: {r: {}}\nagents: {a: r}")
    assert "team" not in amac("compile", code=1)
    policy("roles: {r: {extends: subagente}}\nagents: {a: r}")
    assert "pass `--team`" in amac("compile", code=1)
