"""A rollout in stages, one agent at a time, and the ways back."""

import json
import shutil
import time
from pathlib import Path

import pytest

from support import (
    agent,
    amac,
    amac_json,
    commit,
    edit,
    errors,
    git,
    policy,
    read_json,
    rules,
    tree,
    upstream,
    write,
)

FLAG = Path("base/scribe/.pi/cerebro-surface.json")


def apply(*args, code=0):
    return amac("apply", "--base", "base", *args, code=code)


def audit(*args, code=0):
    return amac_json("audit", "--base", "base", *args, code=code)


def bodies():
    return tree("base", without=[".amac"])


def keep_scribe_traditional():
    edit("amac.yaml", "scribe: like_editor", "scribe: {role: like_editor, mode: traditional}")
    return amac_json("compile")


def test_traditional_mode_lasts(adopted):
    report = keep_scribe_traditional()
    assert "no cap holds in `mode: traditional`, for `scribe`" in report["assumptions"]
    assert not Path("artifacts/scribe/cerebro-surface.json").exists()
    with_codemode = tree("artifacts/editor")["allowlist.txt"]
    assert tree("artifacts/scribe")["allowlist.txt"] == with_codemode.replace(b"codemode,", b"")
    apply()
    assert apply().endswith("nobody must restart\n")
    report = audit("--strict")
    scribe = agent(report, "scribe")
    assert (FLAG.exists(), scribe["mode"], scribe["on_demand"]) == (False, "traditional", [])
    assert len([tool for tool in scribe["direct"] if tool.startswith("cb_")]) == 15
    assert agent(report, "editor")["mode"] == "ama"
    assert "no cap in `mode: traditional`" in amac("explain", "scribe")


def test_in_traditional_mode_the_allowlist_still_binds(adopted):
    keep_scribe_traditional()
    apply()
    for body in ("boss", "scribe"):
        edit(f"base/{body}/.pi/agents/scribe.md", "tools: ", "tools: cb_agent_provision,")
    assert "privileged-route" in rules(audit(code=1))


def test_traditional_mode_needs_no_codemode_and_is_not_for_the_gateway(team):
    roles = "roles: {plain: {extends: subagente, deny: codemode}}\n"
    policy(roles + "agents: {demo-author: {role: plain, mode: traditional}}")
    tokens = agent(amac_json("compile"), "demo-author")["tokens"]
    assert tokens["estimated"] == tokens["traditional"]
    policy("agents: {bot: {runtime: mcp, mode: traditional}}")
    assert "`mode`, which is for runtime `pi` or `oficina`" in amac("compile", code=1)


def test_diff_and_rollback_know_the_mode(deployed):
    git("init")
    commit()
    keep_scribe_traditional()
    assert "its mode goes from `ama` to `traditional`" in amac("diff")
    assert [each["file"] for each in audit()["findings"] if each["rule"] == "drifted"]
    commit()
    git("checkout", "HEAD~", "--", "artifacts/scribe")
    assert "its mode goes from `traditional` to `ama`" in amac("check")
    git("checkout", "HEAD~", "--", ".")
    git("checkout", "HEAD", "--", "artifacts/scribe")
    assert "give it `mode: traditional`" in amac("check", code=1)


def test_one_agent_is_not_stopped_by_anothers_stale_artifact(deployed):
    git("init")
    commit()
    edit("amac.yaml", "cb_vault_write", "ls")
    amac("compile")
    apply()
    git("checkout", "HEAD", "--", "artifacts/scribe")
    edit("amac.yaml", "codemode, read]", "codemode, read, grep]")
    apply(code=1)
    apply("scout", code=1)
    assert "other agents have errors" in apply("scribe")
    assert "cb_vault_write" in Path("base/scribe/.pi/agents/scribe.md").read_text()


def test_an_office_is_stopped_by_what_its_leader_would_reach_through_it(deployed):
    git("init")
    commit()
    edit("amac.yaml", "cb_vault_write, edit, write", "ls")
    edit(
        "amac.yaml",
        "herramientas_activar]",
        "herramientas_activar, subagent]\n    deny: cb_vault_write",
    )
    amac("compile")
    git("checkout", "HEAD", "--", "artifacts/scribe")
    assert "`boss` can reach `cb_vault_write`" in apply("scribe", code=1)


def test_a_rollback_that_a_later_denial_refuses_names_the_way_out(deployed):
    git("init")
    commit()
    edit("amac.yaml", "[cb_vault_write, edit, write]", "[edit, write]\n    deny: cb_vault_write")
    amac("compile")
    apply()
    git("checkout", "HEAD", "--", "artifacts/scribe")
    [error] = errors(amac_json("apply", "--base", "base", "scribe", code=1))
    assert "lift the later `deny` of `cb_vault_write`" in error["help"]
    edit("amac.yaml", "\n    deny: cb_vault_write", "")
    amac("compile")
    assert "rolled back" in apply("scribe")


def test_one_agent_is_undone_and_the_others_stay(adopted):
    start = bodies()
    apply()
    first = bodies()
    edit("amac.yaml", "cb_vault_write", "ls")
    amac("compile")
    apply()
    second = bodies()

    def with_scribe_of(earlier, later):
        others = {name: data for name, data in later.items() if "scribe" not in name}
        return others | {name: data for name, data in earlier.items() if "scribe" in name}

    assert "would undo apply 0002 for `scribe`" in apply("--undo", "scribe", "--dry-run")
    apply("--undo", "scribe")
    assert bodies() == with_scribe_of(first, second)
    apply("--undo", "scribe")
    assert bodies() == with_scribe_of(start, second)
    assert "no `apply` to undo for `scribe`" in apply("--undo", "scribe", code=2)
    assert "did you mean `scribe`" in apply("--undo", "scrib", code=2)
    apply("--undo")
    assert bodies() == with_scribe_of(start, first)
    apply()
    assert bodies() == second


def test_audit_of_one_agent(deployed):
    edit("base/scout/.env", "BODY_ROLE", "# BODY_ROLE")
    report = audit("--agent", "scribe")
    assert ([each["name"] for each in report["agents"]], report["findings"]) == (["scribe"], [])
    assert "holds for 1 agent\n" in amac("audit", "--base", "base", "--agent", "scribe")
    assert rules(audit("--agent", "scout", code=1)) == {"env"}
    audit("--agent", "nobody", code=2)


def test_a_dry_run_of_compile_writes_nothing(compiled):
    edit("amac.yaml", "[edit, write,", "[ls, edit, write,")
    before = tree()
    states = {each["name"]: each["state"] for each in amac_json("compile", "--dry-run")["agents"]}
    assert (states["demo-author"], states["demo-reviewer"]) == ("would change", "unchanged")
    assert "are out of date" in amac("compile", "--dry-run", "--fail-on-change", code=1)
    assert tree() == before


def session(name, tokens, *declared):
    """One request of a session that starts now."""
    time.sleep(0.005)
    now = time.time_ns() // 1_000_000
    usage = {"input": tokens, "output": 1, "cacheRead": 0, "cacheWrite": 0, "cost": {"total": 0.1}}
    messages = [
        {"role": "system", "toolsAdded": ["codemode", *declared]},
        {"role": "assistant", "provider": "p", "model": "m", "usage": usage, "content": []},
    ]
    lines = [{"type": "session", "id": f"s{now}", "timestamp": now}]
    for number, message in enumerate(messages):
        lines.append(
            {"type": "message", "id": f"{now}-{number}", "timestamp": now, "message": message}
        )
    write(f"base/{name}/sessions/{now}.jsonl", "\n".join(map(json.dumps, lines)) + "\n")
    time.sleep(0.005)


def test_usage_since_each_agents_apply(adopted):
    session("scout", 1, "cb_agent_provision")
    assert "no `apply` is recorded" in amac("usage", "--base", "base", "--since", "apply", code=2)
    apply("scout")
    session("scout", 1)
    assert rules(amac_json("usage", "--base", "base", code=1)) == {"outside-surface"}
    report = amac_json("usage", "--base", "base", "--since", "apply")
    assert "nothing was applied to them: `boss`, `editor`, `scribe`" in report["notes"][0]
    session("scout", 1, "bash")
    apply("boss")
    amac("usage", "--base", "base", "--since", "apply", code=1)


def test_measure_takes_before_and_after_from_apply(adopted):
    for name in ("boss", "scribe"):
        session(name, 1000)
    apply()
    for name in ("boss", "scribe"):
        session(name, 800)
    apply("--traditional", "scribe")
    session("scribe", 1000)
    apply("--undo", "scribe")
    session("scribe", 800)
    report = amac_json("measure", "--team", "equipo.json", "--base", "base")
    phases = [each["phase"] for each in report["requests"] if each["body"] == "scribe"]
    assert phases == ["baseline", "ama", "baseline", "ama"]
    changes = {
        each["role"]: each["metrics"]["median_first_request_tokens"]["percent_change"]
        for each in report["comparisons"]
    }
    assert changes == {"leader": -20, "office": -20}


def test_measure_says_why_upstreams_leader_is_not_compared():
    manifest = upstream("pi/pi-cerebro-ama/measurement.json").read_text()
    write("m.json", manifest.replace("/absolute/path/to/your/team", "base"))
    for name in ("demo", "demo-author"):
        session(name, 800)
        [path] = Path(f"base/{name}/sessions").iterdir()
        write(path.with_name("old.jsonl"), path.read_text().replace(path.stem, "1700000000000"))
    output = amac("measure", "m.json")
    assert "demo office subagente" in output
    assert (
        "demo leader with profile `lider` is not compared: it has no `baseline` session" in output
    )
    assert "take `perfil_cutoff` out" in output


def test_the_team_file_comes_from_the_launchers_variable(team, monkeypatch):
    Path("elsewhere").mkdir()
    monkeypatch.setenv("PI_OFICINAS_EQUIPO", shutil.move("equipo.json", "elsewhere"))
    amac("compile")
    assert Path("elsewhere/artifacts/demo-author").is_dir()
    policy("roles: {r: {extends: subagente, allow: ls}}\nagents: {demo-author: r}")
    amac("compile")
    assert "ls" in Path("artifacts/demo-author/allowlist.txt").read_text().split(",")
    monkeypatch.setenv("PI_OFICINAS_EQUIPO", "gone.json")
    assert "`PI_OFICINAS_EQUIPO` names `gone.json`" in amac("check", code=2)


def test_the_variable_gives_no_team_to_a_project_that_has_none(team, monkeypatch):
    Path("equipo.json").rename("theirs.json")
    policy("agents: {bot: {role: amm, runtime: mcp}}")
    amac("compile")
    monkeypatch.setenv("PI_OFICINAS_EQUIPO", "theirs.json")
    assert [each["name"] for each in amac_json("check")["agents"]] == ["bot"]


@pytest.mark.parametrize(
    "other",
    [
        {"lider": "chief", "oficinas": ["clerk"]},
        {"lider": "chief", "oficinas": ["clerk", "demo-author"]},
        {"oficinas": ["clerk"]},
    ],
)
def test_a_second_team_does_not_replace_the_first(team, other):
    amac("compile")
    write("other.json", read_json("equipo.json") | other)
    before = tree()
    assert rules(amac_json("compile", "--team", "other.json", code=1)) == {"other-team"}
    assert tree() == before
    amac("compile", "--team", "other.json", "--out", "others")
    amac("compile", "--team", "other.json", "--force")


@pytest.mark.parametrize("change", [{"lider": "chief"}, {"oficinas": ["clerk"]}])
def test_a_team_with_new_names_is_the_same_team(team, change):
    amac("compile")
    write("equipo.json", read_json("equipo.json") | change)
    assert "removed the artifact of" in amac("compile")


def test_audit_of_one_agent_sees_a_flow_from_another(deployed):
    edit(
        "amac.yaml",
        "# rules:",
        "rules: [{name: quiet, no_flow: {from: oficina_estado, to: web_search}}]\n#",
    )
    report = amac_json("audit", "--base", "base", "--agent", "scribe", code=1)
    assert ("policy-rule", "scribe") in {
        (each["rule"], each["agent"]) for each in report["findings"]
    }
    assert [each["name"] for each in report["agents"]] == ["scribe"]
