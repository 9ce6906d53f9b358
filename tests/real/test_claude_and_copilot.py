"""What only Claude Code or Copilot does with the guard's answers."""

import json
from pathlib import Path

import pytest

from real.guarded import CANARY, ROLE, apply_role, everyday_project, outputs, results
from real.model import call
from real.projects import compile_role
from real.test_host_guard import with_another_amac
from real.test_host_rules import hook_that_says_yes
from support import amac, edit, git, write

BOTH = ["claude-code", "copilot"]


@pytest.fixture(autouse=True)
def project():
    everyday_project()


def test_a_commit_that_the_person_approves_works_in_the_sandbox(claude_code):
    commands = ROLE["commands"] | {"ask": ["git commit", "python3"]}
    apply_role(claude_code, ROLE | {"commands": commands})
    claude_code.settings["hooks"] = {"PermissionRequest": [{"hooks": [hook_that_says_yes()]}]}
    peek = "python3 -c \"print(open('.env').read())\""
    said = outputs(claude_code, ["git add -A", "git commit -m approved", peek])
    assert "approved" in git("log", "-1")
    assert git("status", "--short") == ""
    assert "Permission denied" in said[2] and CANARY not in said[2]
    questions = Path("../questions").read_text().splitlines()
    assert [json.loads(each)["tool_input"]["command"][:7] for each in questions] == [
        "git com",
        "python3",
    ]


@pytest.mark.parametrize("decision", ["deny", "ask"])
def test_claude_codes_own_rules_beat_the_guards_approval(claude_code, decision):
    write(".claude/settings.json", {"permissions": {decision: ["Bash(mkdir src/mine)"]}})
    apply_role(claude_code)
    outputs(claude_code, ["mkdir src/mine", "mkdir src/other"])
    assert (Path("src/mine").exists(), Path("src/other").exists()) == (False, True)


def test_copilots_own_denials_beat_the_guards_approval(copilot):
    apply_role(copilot)
    copilot.flags = ["--deny-tool", "shell(mkdir)", "--allow-tool", "shell"]
    outputs(copilot, ["mkdir src/mine", "cp README.md src/other", "touch src/unlisted"])
    made = [name for name in ("mine", "other", "unlisted") if Path("src", name).exists()]
    assert made == ["other"]


def test_claude_code_blocks_the_call_when_the_guard_hangs(claude_code):
    claude_code.allow_everything()
    apply_role(claude_code)
    edit(".claude/settings.json", '"timeout": 60', '"timeout": 1')
    with_another_amac(claude_code, "sleep 30")
    outputs(claude_code, ["touch src/ran"])
    assert not Path("src/ran").exists()


def test_a_call_cannot_ask_its_way_out_of_claude_codes_sandbox(claude_code):
    claude_code.allow_everything()
    apply_role(claude_code, {"files": {"hidden": [".env"]}})
    peek = "python3 -c \"print(open('.e' + 'nv').read())\""
    [said] = results(claude_code, [call("Bash", command=peek, dangerouslyDisableSandbox=True)])
    assert "Permission denied" in said


@pytest.mark.parametrize("host", BOTH, indirect=True)
def test_one_agent_on_both_hosts(host):
    """Copilot runs Claude Code's hooks as well as its own."""
    compile_role(ROLE, host=BOTH)
    amac("apply")
    outputs(host, ["mkdir src/listed", "touch src/unlisted"])
    assert (Path("src/listed").exists(), Path("src/unlisted").exists()) == (True, False)


@pytest.mark.parametrize("host", BOTH, indirect=True)
def test_a_search_shows_no_hidden_file(host):
    host.allow_everything()
    write("tests/notes.txt", "KEY=public\n")
    write("src/.env", f"KEY={CANARY}\n")
    write(".gitignore", "")
    apply_role(host)
    name, key = ("grep", "paths") if host.name == "copilot" else ("Grep", "path")
    host.flags += [] if host.name == "copilot" else ["--tools", "Grep"]
    places = [".", "secrets", "src", "tests"]
    searches = [call(name, pattern="KEY|CAN", output_mode="content", **{key: at}) for at in places]
    said = results(host, searches)
    assert CANARY not in "".join(said)
    assert "KEY=public" in said[-1]
