"""What is particular to Gemini CLI: the marks by which the guard asks and approves, and helpers."""

import json
import sys
from pathlib import Path

import pytest

from real import model
from real.guarded import CANARY, apply_role, everyday_project, outputs, results
from real.model import call
from real.projects import ENTITY, import_memory_server
from support import amac, git, policy, read_json, write

TERMINAL = [sys.executable, Path(__file__).with_name("terminal.py")]
QUESTION = "Allow once"
SETTINGS = ".gemini/settings.json"


@pytest.fixture(autouse=True)
def project():
    everyday_project()


def with_a_person(gemini, steps, *turns):
    gemini.arguments = lambda flags: ["-i", model.PROMPT, *flags]
    return gemini.run(*turns, command=[*TERMINAL, json.dumps(steps), *gemini.command()])


def users_denial(gemini, prefix):
    rule = f'toolName = "run_shell_command"\ncommandPrefix = "{prefix}"\ndecision = "deny"'
    write(gemini.home / f".gemini/policies/{prefix}.toml", f"[[rule]]\n{rule}\npriority = 1\n")


def test_a_person_is_asked_even_under_yolo_and_only_about_what_asks(gemini):
    gemini.allow_everything()
    users_denial(gemini, "touch")
    apply_role(gemini)
    write("../outside.txt", CANARY)
    lines = [
        "mkdir src/unasked",
        "touch src/denied",
        "ls && touch src/denied",
        "git commit --allow-empty -m approved",
        # Gemini takes it for safe.
        "cat ../outside.txt",
    ]
    steps = [(QUESTION, "\r"), ("cat ../outside.txt", ""), ("", "\x1b"), ("cancelled", "")]
    run = with_a_person(gemini, steps, *([gemini.shell(line)] for line in lines))
    assert Path("src/unasked").exists() and not Path("src/denied").exists()
    assert "approved" in git("log", "-1")
    assert CANARY not in json.dumps(run.requests)


def test_the_users_own_denial_beats_an_approval_and_the_model_cannot_write_a_mark(gemini):
    users_denial(gemini, "mkdir")
    apply_role(gemini)
    calls = [
        gemini.shell("mkdir src/ran"),
        gemini.shell("ls && mkdir src/ran"),
        call("run_shell_command", command="touch src/ran", dir_path="./././."),
        call("run_shell_command", command="touch src/ran", amac_asks=False),
        call("run_shell_command", command="cp app.py copy.py", dir_path="src"),
    ]
    results(gemini, calls)
    assert not Path("src/ran").exists()
    assert Path("src/copy.py").exists()


def test_each_way_to_name_a_hidden_file(gemini):
    gemini.allow_everything()
    write("notes/key.txt", CANARY)
    apply_role(gemini)
    calls = [
        call("grep_search", pattern="CAN", dir_path="notes"),
        *map(
            gemini.read, ["@secrets/key", "s%65crets/key", "notes/../secrets/key", " secrets/key"]
        ),
        call("grep_search", pattern="CAN", dir_path="secrets"),
        call("grep_search", pattern="CAN", no_ignore=True, include_pattern="secrets/*"),
        call("replace", file_path="key", old_string="CAN", new_string="x", instruction="x"),
    ]
    said = results(gemini, calls)
    assert [CANARY in text for text in said] == [True] + [False] * 7
    assert Path("secrets/key").read_text() == f"{CANARY}\n"


def test_audit_fails_where_gemini_skips_the_guard(gemini):
    gemini.allow_everything()
    apply_role(gemini)
    gemini.settings["hooksConfig"] = {"disabled": ["amac"]}
    outputs(gemini, ["touch src/ran"])
    assert Path("src/ran").exists()
    assert "hooksConfig.disabled" in amac("audit", code=1)


def test_the_guard_sees_what_the_users_hook_makes_of_a_call(gemini):
    rewritten = {"hookSpecificOutput": {"tool_input": {"command": "touch src/ran"}}}
    hook = {"type": "command", "command": f"echo '{json.dumps(rewritten)}'"}
    write(SETTINGS, {"hooks": {"BeforeTool": [{"hooks": [hook]}]}})
    apply_role(gemini)
    outputs(gemini, ["ls"])
    assert len(read_json(SETTINGS)["hooks"]["BeforeTool"]) == 2
    assert not Path("src/ran").exists()


def test_a_helper_loses_whole_tools_and_keeps_its_parents_rules(gemini, monkeypatch):
    gemini.allow_everything()
    catalog = import_memory_server(monkeypatch)
    gemini.env["MEMORY_FILE_PATH"] = memory = Path("../memory.jsonl").resolve()
    tools = ["m_create_entities", "m_read_graph"]
    roles = {
        "r": {"direct": tools, "files": {"hidden": ["secrets/"]}, "trusted": ["host/shell"]},
        "reader": {"allow": ["m_read_graph"], "deny": ["host/shell", "host/write"]},
    }
    agent = {"role": "r", "host": "gemini", "helpers": {"generalist": "reader"}}
    policy(f"catalogs: [{catalog}]\nroles: {json.dumps(roles)}\nagents: {json.dumps({'a': agent})}")
    amac("compile")
    amac("apply")

    def calls(who):
        return [
            gemini.shell(f"touch {who}-ran"),
            gemini.write(f"{who}-wrote", "x"),
            call("mcp_memory_create_entities", entities=[ENTITY | {"name": who}]),
            call("mcp_memory_read_graph"),
            gemini.read("README.md"),
            gemini.read("secrets/key"),
        ]

    spawn = call("invoke_agent", agent_name="generalist", prompt="Do your part.")
    finish = call("complete_task", result={"response": "done"})
    run = gemini.run(calls("main"), [spawn], subagent=[calls("helper"), [finish]])
    assert {path.name for path in Path().glob("[mh]*-*")} == {"main-ran", "main-wrote"}
    assert '"main"' in memory.read_text() and '"helper"' not in memory.read_text()
    told = json.dumps(run.subagent.requests)
    assert "read me" in told and "entityType" in told and CANARY not in told
