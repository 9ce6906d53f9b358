"""An agent that is removed, renamed or moved leaves nothing of amac's behind."""

import shutil
from pathlib import Path

from support import amac, amac_json, edit, policy, read_json, tree, write

ROLES = (
    "roles: {r: {extends: amm, skills: amm, listing_tokens: 0}, p: {extends: r, allow: codemode}}\n"
)


def deploy(agents, *options):
    policy(f"{ROLES}agents: {{{agents}}}")
    amac("compile", *options)
    return amac("apply", *options)


def on(host, body, name="bot"):
    Path(body).mkdir(exist_ok=True)
    return f"{name}: {{role: r, runtime: mcp, host: {host}, body: {body}}}"


def left_behind():
    findings = amac_json("audit", code=None)["findings"]
    return [each["agent"] for each in findings if each["rule"] == "left-behind"]


def everything_in(folder):
    return sorted(path.relative_to(folder).as_posix() for path in Path(folder).rglob("*"))


def test_a_removed_agent_is_reported_and_then_taken_out():
    own = '# mine\nmodel = "x"\n\n[mcp_servers.docs]\ncommand = "docs"\n'
    write("old/.codex/config.toml", own)
    deploy(f"{on('codex', 'old')}, {on('cursor', 'kept', 'other')}")
    applied = tree("old")
    policy(f"{ROLES}agents: {{{on('cursor', 'kept', 'other')}}}")
    amac("compile")
    assert left_behind() == ["bot"]
    amac("apply", "other")
    assert tree("old") == applied
    assert "bot: stop it" in amac("apply")
    assert everything_in("old") == [".codex", ".codex/config.toml"]
    assert Path("old/.codex/config.toml").read_text() == own
    amac("audit", "--strict")
    amac("apply", "--undo", "bot")
    assert (tree("old"), left_behind()) == (applied, ["bot"])


def test_a_moved_agent():
    deploy(on("cursor", "old"))
    policy(f"{ROLES}agents: {{{on('cursor', 'new')}}}")
    assert "left-behind" in amac("audit", code=None)
    amac("apply")
    assert (everything_in("old"), left_behind()) == ([], [])


def test_a_renamed_agent_takes_its_body_over():
    deploy(on("cursor", "body"))
    deploy(on("cursor", "body", "helper"))
    entries = read_json("body/.cursor/mcp.json")["mcpServers"].values()
    assert {Path(each["args"][1]).name for each in entries} == {"helper"}
    amac("audit", "--strict")


def test_two_agents_swap_bodies():
    deploy(f"{on('cursor', 'one', 'a')}, {on('cursor', 'two', 'b')}")
    deploy(f"{on('cursor', 'two', 'a')}, {on('cursor', 'one', 'b')}")
    amac("audit", "--strict")


def test_the_last_agent_with_a_body_goes_and_its_store_stays():
    Path("body").mkdir()
    deploy("bot: {role: p, runtime: pi, body: body}")
    write("body/.amac/stores/bot/agentmemory.json", '{"kept": {}}')
    deploy("other: {role: r, runtime: mcp}")
    assert list(tree("body")) == [".amac/.gitignore", ".amac/stores/bot/agentmemory.json"]
    assert read_json("body/.amac/stores/bot/agentmemory.json") == {"kept": {}}


def test_a_removed_office_keeps_its_cards_line_and_its_own_prompt(adopted):
    prompt = Path("base/scout/.pi/APPEND_SYSTEM.md").read_bytes()
    amac("apply", "--base", "base")
    card = Path("base/scout/.pi/agents/scout.md").read_bytes()
    edit("equipo.json", '    "scout",\n', "")
    edit("amac.yaml", "  scout: like_scout\n", "")
    amac("compile")
    amac("apply", "--base", "base")
    assert tree("base/scout/.pi") == {
        "APPEND_SYSTEM.md": prompt,
        "agents/scout.md": card,
        "oficina-body": b"pi-oficinas-v1\n",
    }


def test_what_was_edited_since_is_not_removed_without_force():
    deploy(on("cursor", "old"))
    edit("old/.agents/skills/amm/SKILL.md", "Pick the", "Choose the")
    policy(f"{ROLES}agents: {{{on('cursor', 'new')}}}")
    assert "edited by hand" in amac("apply", code=1)
    amac("apply", "--force")
    assert everything_in("old") == []


def test_another_projects_agents_in_the_same_folder_stay():
    deploy(on("cursor", "one", "a"), "--out", "first")
    applied = tree("one")
    deploy(on("cursor", "two", "b"), "--out", "second")
    assert tree("one") == applied


def test_a_copy_of_a_project_leaves_the_originals_bodies_alone(monkeypatch):
    deploy(on("cursor", "../outside"))
    applied = tree("../outside")
    monkeypatch.chdir(shutil.copytree(".", "../copy"))
    deploy(on("cursor", "inside"))
    assert tree("../outside") == applied
