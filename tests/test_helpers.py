"""A helper is proved as an agent is, under its own role."""

import pytest

from support import amac, amac_json, edit, errors, policy, write

CATALOG = """
version: 1
catalog: tk
prefix: tk_
server: {command: tickets}
tools: {sweep: {access: agent, reaches: tk_purge}, purge: {access: admin}}
"""


@pytest.fixture
def leader(team):
    write("tk.yaml", CATALOG)
    roles = "  chief: {extends: lider, allow: [subagent, tk_sweep], privileged: tk_purge}\n"
    roles += "  aide: {allow: [read, codemode, tk_sweep]}\n"
    policy(f"catalogs: tk.yaml\nroles:\n{roles}agents: {{demo: {{role: chief, helper: aide}}}}\n")


def test_the_parents_privilege_is_not_the_helpers(leader):
    [found] = errors(amac_json("compile", code=1))
    assert (found["rule"], found["line"]) == ("privileged-route", 5)
    assert found["path"] == ["demo", "chief", "subagent", "aide", "tk_sweep", "tk_purge"]
    edit("amac.yaml", "aide: {", "aide: {profile: lider, privileged: tk_purge, ")
    amac("compile")


@pytest.mark.parametrize(
    "rule",
    ["{name: x, reach: tk_sweep, only: [chief]}", "{name: x, reach: tk_sweep, only: [demo]}"],
)
def test_the_parents_exemption_is_not_the_helpers(leader, rule):
    edit("tk.yaml", ", reaches: tk_purge", "")
    edit("amac.yaml", "agents:", f"rules: [{rule}]\nagents:")
    [found] = errors(amac_json("compile", code=1))
    assert found["message"] == "`demo` has a helper that can reach `tk_sweep`, against rule `x`"
    edit("amac.yaml", "only: [", "only: [aide, ")
    amac("compile")


def test_a_shell_does_the_work_that_a_helper_is_denied(team):
    roles = "  chief: {extends: lider, allow: [subagent, bash]}\n"
    roles += "  aide: {allow: bash, deny: host/web}\n"
    policy(f"roles:\n{roles}agents: {{demo: {{role: chief, helper: aide}}}}\n")
    found = errors(amac_json("compile", code=1))
    assert {each["rule"] for each in found} == {"denied-tool"}
    assert all(each["message"].startswith("`demo` has a helper that can reach") for each in found)
