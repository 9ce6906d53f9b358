"""Whatever happens around `apply` and `--undo`, nothing of the user's is lost or laid open."""

import errno
import os
import shutil
from pathlib import Path

import pytest

from amac.deploy import install, ledger
from support import amac, commit, edit, git, read_json, tree, write

SETTINGS = ".claude/settings.json"
SKILL = ".agents/skills/triage/SKILL.md"
SKILL_TEXT = (
    "---\nname: triage\ndescription: Sorts issues\nmetadata: {amac-needs: note}\n---\nSort.\n"
)
KEY = "made-up-value"


def compile_agents(**agents):
    """Each agent is given as its host, its role, and any other fields."""
    server = {"command": "mock", "env": {"API_TOKEN": "${API_TOKEN}"}}
    tools = {"note": {"access": "agent", "effect": "read"}}
    write("m.yaml", {"version": 1, "catalog": "m", "server": server, "tools": tools})
    roles, listed = {}, {}
    for name, (host, role, *more) in agents.items():
        roles[name] = {"direct": ["note"], **role}
        listed[name] = {"role": name, "runtime": "mcp", "host": host, "body": ".", **dict(*more)}
    write("amac.yaml", {"version": 1, "catalogs": ["m.yaml"], "roles": roles, "agents": listed})
    amac("compile")


def deny(*rules):
    write(SETTINGS, {"permissions": {"deny": rules}})


def denied():
    return read_json(SETTINGS)["permissions"]["deny"]


@pytest.mark.parametrize("name", ["a", "only-on-the-branch"])
@pytest.mark.parametrize("own", [["WebFetch"], ["WebFetch", "WebSearch"]])
def test_a_rule_of_the_users_outlives_a_branch_on_which_it_was_amacs(name, own):
    portable = {"portable": True}
    git("init", "-b", "main")
    deny("Read(.env)")
    compile_agents(a=("claude-code" if name == "a" else "codex", {}, portable))
    amac("apply")
    commit()
    git("checkout", "-b", "experiment")
    compile_agents(**{name: ("claude-code", {"deny": ["host/shell", "host/web"]}, portable)})
    amac("apply")
    commit()
    git("checkout", "main")
    deny("Read(.env)", *own)
    amac("apply")
    assert denied() == ["Read(.env)", *own]


def test_with_no_receipt_an_item_in_a_changed_list_stays_and_is_named():
    compile_agents(a=("claude-code", {"deny": ["host/shell", "host/web"]}))
    amac("apply")
    deny("WebFetch")
    compile_agents(a=("claude-code", {}))
    assert "keeps `WebFetch`" in amac("apply")
    assert "keeps" not in amac("apply")
    assert denied() == ["WebFetch"]


def test_with_no_receipt_a_value_in_another_branchs_file_stays():
    compile_agents(a=("codex", {"deny": ["host/shell", "host/web"]}))
    amac("apply")
    config = write(".codex/config.toml", 'web_search = "disabled"\n')
    compile_agents(a=("gemini", {}))
    assert "keeps `web_search`" in amac("apply")
    assert config.read_text() == 'web_search = "disabled"\n'


def test_another_server_under_a_catalogs_name_is_not_overwritten():
    own = {"mcpServers": {"m": {"command": "mine", "env": {"TOKEN": KEY}}}}
    write(".cursor/mcp.json", own)
    compile_agents(a=("cursor", {}))
    said = amac("apply", "--take-over", code=1)
    assert "rename the entry" in said and KEY not in said
    assert read_json(".cursor/mcp.json") == own


def test_a_receipt_reaches_no_file_outside_the_body():
    outside = write("../settings.json", {"deny": ["x"]})
    listed = {"settings": [{"key": ["deny"], "value": ["x"]}], "made_keys": [], "is_new_file": True}
    write(".amac-a.json", {"format_version": 1, "files": {"../settings.json": listed}})
    compile_agents(a=("claude-code", {}, {"portable": True}))
    amac("apply")
    assert read_json(outside) == {"deny": ["x"]}


def killed(monkeypatch, *args, at_file):
    """Runs a command that stops dead before it puts this file in place."""
    if child := os.fork():
        assert os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]) == 9
        return
    replace = os.replace
    monkeypatch.setattr(
        os, "replace", lambda old, new: os._exit(9) if new.name == at_file else replace(old, new)
    )
    try:
        amac(*args)
    finally:
        os._exit(1)


@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
@pytest.mark.parametrize("at_file", [".mcp.json", "settings.json", "applied.json"])
@pytest.mark.parametrize("run", [(), ("--undo",)])
@pytest.mark.parametrize("then", [(), ("--undo",)])
def test_edits_after_a_killed_run_stay(monkeypatch, at_file, run, then):
    write(".mcp.json", {"mcpServers": {}})
    deny()
    compile_agents(a=("claude-code", {"deny": ["host/shell"]}))
    if run:
        amac("apply")
    killed(monkeypatch, "apply", *run, at_file=at_file)
    servers = read_json(".mcp.json")["mcpServers"]
    write(".mcp.json", {"mcpServers": {**servers, "mine": {"command": "my-server"}}})
    deny(*denied(), "Read(.env)")
    assert "not put back: `.claude/settings.json`, `.mcp.json`" in amac("apply", *then)
    assert "mine" in read_json(".mcp.json")["mcpServers"]
    assert "Read(.env)" in denied()


def taken_over():
    write(".mcp.json", {"mcpServers": {"m": {"command": "mock", "env": {"API_TOKEN": KEY}}}})
    write(".gitignore", ".mcp.json\n")
    deny()
    compile_agents(a=("claude-code", {"deny": ["host/shell"]}))
    amac("apply", "--take-over")
    git("init")


@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
def test_a_killed_undo_leaves_no_key_for_git_or_for_other_users(monkeypatch):
    taken_over()
    killed(monkeypatch, "apply", "--undo", at_file=".mcp.json")
    git("add", "-A")
    assert git("grep", "--cached", "-l", KEY, ok=False) == ""
    copies = [Path(name) for name, data in tree().items() if KEY.encode() in data]
    copies.remove(Path(".mcp.json"))
    assert copies and all(0 in (at.stat().st_mode & 0o077 for at in (c, c.parent)) for c in copies)


def test_an_undo_that_runs_out_of_room_changes_nothing(monkeypatch):
    taken_over()
    before, stage = tree(), install.stage

    def until_full(path, *args):
        if path.name == "settings.json":
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC), str(path))
        stage(path, *args)

    monkeypatch.setattr(install, "stage", until_full)
    amac("apply", "--undo", code=2)
    assert tree() == before


def test_a_file_that_is_saved_during_an_apply_is_not_overwritten(monkeypatch):
    deny()
    compile_agents(a=("claude-code", {"deny": ["host/shell"]}))
    monkeypatch.setattr(ledger, "install", lambda files: (deny("Mine"), install.install(files)))
    assert "changed while amac was at work" in amac("apply", code=2)
    assert (denied(), Path(".mcp.json").exists()) == (["Mine"], False)


def share_a_skill(but=""):
    write("skills/triage/SKILL.md", SKILL_TEXT)
    roles = {name: {} if name in but else {"skills": ["triage"]} for name in "ab"}
    compile_agents(a=("codex", roles["a"]), b=("gemini", roles["b"]))


@pytest.mark.parametrize("applies", [[()], [("a",), ("b",)]], ids=["together", "in turn"])
@pytest.mark.parametrize("order", ["ab", "ba"])
@pytest.mark.parametrize("how", ["apply", "undo"])
def test_a_shared_skill_stays_until_the_last_agent_loses_it(applies, order, how):
    share_a_skill()
    for agents in applies:
        amac("apply", *agents)
    for number, name in enumerate(order, 1):
        assert Path(SKILL).exists()
        if how == "undo":
            amac("apply", "--undo", name)
        else:
            share_a_skill(but=order[:number])
            amac("apply", name)
    if how == "undo":
        share_a_skill(but="ab")
        amac("apply")
    assert not Path(SKILL).exists()


def test_coming_to_share_a_skill_is_undone_before_the_skill_is():
    share_a_skill(but="b")
    amac("apply")
    share_a_skill()
    amac("apply")
    amac("apply", "--undo")
    assert Path(SKILL).exists()
    amac("apply", "--undo")
    assert not Path(SKILL).exists()


def test_a_skills_source_in_the_hosts_own_folder_is_never_changed_or_removed():
    write(SKILL, SKILL_TEXT)
    compile_agents(a=("codex", {"skills": [".agents/skills/triage"]}))
    amac("apply")
    amac("check")
    compile_agents(a=("codex", {}))
    amac("apply")
    assert Path(SKILL).read_text() == SKILL_TEXT


def test_an_installed_skill_that_becomes_the_source_is_the_users():
    share_a_skill()
    amac("apply")
    shutil.rmtree("skills")
    edit(SKILL, "Sort.", "Sort them well.")
    mine = Path(SKILL).read_text()
    for role in ({"skills": [".agents/skills/triage"]}, {}):
        compile_agents(a=("codex", role))
        amac("apply")
        assert Path(SKILL).read_text() == mine


def test_the_users_own_listing_budget_comes_back():
    own = {"codemode": {"inlineBudget": 777}}
    write("body/.pi/settings.json", own)
    for role in ({"listing_tokens": 5}, {"listing_tokens": 6}):
        agents = {"a": {"role": "r", "runtime": "pi", "body": "body"}}
        roles = {"r": {"extends": "amm", "allow": ["codemode"], **role}}
        write("amac.yaml", {"version": 1, "roles": roles, "agents": agents})
        amac("compile")
        amac("apply")
        assert read_json("body/.pi/settings.json") != own
    compile_agents(b=("codex", {}))
    amac("apply")
    assert read_json("body/.pi/settings.json") == own


def test_a_comment_in_a_file_that_amac_made_keeps_the_file():
    compile_agents(a=("codex", {}))
    amac("apply")
    config = Path(".codex/config.toml")
    write(config, "# Remember the proxy.\n" + config.read_text())
    compile_agents(a=("gemini", {}))
    amac("apply")
    assert config.read_text().strip() == "# Remember the proxy."
