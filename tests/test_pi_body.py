"""What a deployed Pi agent gets from its start script, its helper card and the way back."""

import os
import subprocess
from pathlib import Path

import pytest

from support import agent, amac, amac_json, edit, errors, policy, read_json, rules, write

SCRIPT = Path("desk/.pi/start.sh")
DEFAULT = 'export AGENTMEMORY_URL="${AGENTMEMORY_URL:-off}"\n'


def deploy_by_hand(role):
    Path("desk").mkdir()
    policy(f"roles: {{r: {role}}}\nagents: {{a: {{role: r, runtime: pi, body: desk}}}}")
    amac("compile")
    amac("apply")


@pytest.mark.parametrize(
    ("given", "seen"), [(None, "off"), ("", "off"), ("http://mine.test", "http://mine.test")]
)
def test_agentmemory_gets_no_address_but_the_users_own(given, seen):
    deploy_by_hand("{extends: amm, allow: [read, codemode]}")
    write("bin/pi", '#!/bin/sh\necho "$AGENTMEMORY_URL"\n').chmod(0o755)
    env = {"PATH": f"{Path('bin').resolve()}{os.pathsep}{os.defpath}"}
    if given is not None:
        env["AGENTMEMORY_URL"] = given
    assert subprocess.check_output([SCRIPT], env=env, text=True) == f"{seen}\n"


def test_a_script_that_leaves_the_address_unset_fails_the_audit():
    deploy_by_hand("{extends: amm, allow: [read, codemode]}")
    amac("audit", "--strict")
    edit(SCRIPT, DEFAULT, "")
    [error] = errors(amac_json("audit", code=1))
    assert "leaves `AGENTMEMORY_URL` unset" in error["message"]
    edit(SCRIPT, "exec ", DEFAULT.replace("off", "$(other)") + "exec ")
    assert "a start script that amac did not write" in amac("audit", code=1)


def test_a_script_sets_no_variable_for_an_agent_without_agentmemory():
    deploy_by_hand("{allow: [read, codemode]}")
    assert "export" not in SCRIPT.read_text()


@pytest.mark.parametrize(
    ("tool", "lacking"), [("cb_vault_write", "codemode"), ("web_search", "herramientas_activar")]
)
def test_a_helper_must_be_able_to_call_what_it_is_granted(team, tool, lacking):
    roles = (
        "roles: {r: {extends: subagente, allow: cb_vault_write}, h: {extends: mini, allow: [%s]}}\n"
    )
    agents = "agents: {demo-author: {role: r, helper: h}}"
    policy(roles % tool + agents)
    [error] = errors(amac_json("compile", code=1))
    assert (error["rule"], error["tool"], error["file"]) == ("unreachable", tool, "amac.yaml")
    assert f"allow `{lacking}` in role `h`" in error["help"]
    policy(roles % f"{tool}, {lacking}" + agents)
    amac("compile")


def test_init_gives_a_helper_what_it_needs_to_keep_its_tools(legacy):
    card = "---\ndescription: d\nmodel: m\nthinking: low\nenabled: true\ntools: {}\n---\n"
    for body in ("boss", "scribe"):
        write(f"base/{body}/.pi/agents/mini-scribe.md", card.format("cb_tasks_inbox, web_search"))
    assert "`mini-scribe` gains `codemode`" in amac("init", "--base", "base")
    amac("compile")
    tools = Path("artifacts/scribe/helper.txt").read_text()
    assert tools == "cb_tasks_inbox,codemode,herramientas_activar,web_search\n"


def test_the_way_back_makes_optional_tools_direct(deployed):
    before = agent(amac_json("audit", "--base", "base"), "scribe")
    amac("apply", "--traditional", "scribe", "--base", "base")
    after = agent(amac_json("audit", "--base", "base", code=1), "scribe")
    assert before["on_demand"]
    assert after["direct"] == sorted(before["direct"] + before["on_demand"])
    assert "cerebro" not in read_json("base/scribe/.pi/herramientas.json")["grupos"]
    prompt = Path("base/scribe/.pi/APPEND_SYSTEM.md").read_text()
    assert "codemode" not in prompt
    assert "<office_agent" in prompt


@pytest.mark.parametrize("folder", ["~/.pi/agent", "base/boss/.pi-agent"])
def test_the_leader_is_audited_in_each_folder_that_pi_may_use(deployed, folder):
    assert read_json("equipo.json")["pi_coding_agent_dir"] == ".pi-agent"
    write(Path(folder).expanduser() / "extensions/cerebro-mcp.ts", "")
    found = errors(amac_json("audit", "--base", "base", code=1))
    assert [(each["rule"], each["agent"]) for each in found] == [("second-extension", "boss")]


def test_a_folder_with_no_pi_is_not_taken_for_a_pi_agents():
    write(".claude/settings.json", {})
    said = amac("audit", ".")
    assert "claude-code" in said
    assert "cb_" not in said


def test_a_list_that_lets_native_tools_by_is_an_error():
    Path("desk/.pi").mkdir(parents=True)
    assert "ungranted-tool" in rules(amac_json("audit", "desk", "--tools", "read", code=1))
    stopped = amac_json("audit", "desk", "--tools", "read,mcp__none", code=1)
    assert "ungranted-tool" not in rules(stopped)


def deploy_with_a_hidden_file():
    deploy_by_hand("{allow: [read, codemode], files: {hidden: [.env]}}")
    amac("audit", "--strict")


@pytest.mark.parametrize(
    "entry", ["-extensions/amac.js", "!**/*.js", "!extensions/{amac,other}.js", "-./extensions/a*"]
)
def test_an_extension_that_the_settings_switch_off_fails_the_audit(entry):
    deploy_with_a_hidden_file()
    settings = read_json("desk/.pi/settings.json")
    write("desk/.pi/settings.json", settings | {"extensions": ["-extensions/other.js"]})
    amac("audit", "--strict")
    write("desk/.pi/settings.json", settings | {"extensions": [entry]})
    report = amac_json("audit", code=1)
    assert "limit-bypass" in rules(report)
    assert any("switched off under `extensions`" in each["message"] for each in errors(report))


def test_an_edited_or_deleted_extension_fails_the_audit():
    deploy_with_a_hidden_file()
    extension = write("desk/.pi/extensions/amac.js", "export default () => {};\n")
    assert "is not the one that this release writes" in amac("audit", code=1)
    extension.unlink()
    assert "amac's extension is missing" in amac("audit", code=1)
    amac("apply", "--force")
    amac("audit", "--strict")
