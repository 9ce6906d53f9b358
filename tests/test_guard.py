"""`amac guard`, as a host's hook runs it."""

import io
import json
import os
import shutil
import subprocess
import sys
import time
from pathlib import Path

import pytest

from amac.guard import agent, process
from gateway_host import json_lines
from support import amac, amac_json, edit, git, write

CODER = {
    "files": {"hidden": [".env"], "write": ["src/"]},
    "web": ["docs.example"],
    "commands": {
        "trusted": ["pytest", "ruff", "mypy"],
        "ask": ["git commit"],
        "deny": ["git push"],
    },
}
LOG = ".amac/logs/a.jsonl"


def compile_role(role):
    agents = {"a": {"role": "r", "host": "claude-code", "body": "."}}
    write("amac.yaml", {"version": 1, "roles": {"r": role}, "agents": agents})
    amac("compile")


@pytest.fixture(autouse=True)
def project(scratch):
    git("init")
    compile_role(CODER)


def event(tool, **arguments):
    return json.dumps({"tool_name": tool, "tool_input": arguments, "cwd": os.getcwd()}).encode()


@pytest.fixture
def hook(monkeypatch, capfd):
    """Gives the decision and its reason. `blocked` is exit status 2, and None leaves it to the host."""

    def run(data):
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(data)))
        capfd.readouterr()
        status = process.guard("artifacts/a", "claude-code")
        output, errors = capfd.readouterr()
        if status or not output:
            return {0: None, 2: "blocked"}[status], errors
        reply = json.loads(output)["hookSpecificOutput"]
        return reply["permissionDecision"], reply["permissionDecisionReason"]

    return run


@pytest.fixture
def run(hook):
    return lambda line: hook(event("Bash", command=line))


def test_a_process_answers_with_no_slow_import(run):
    run("ls")
    command = [sys.executable, "-X", "importtime", "-m", "amac", "guard", "artifacts/a"]
    data = event("Bash", command="git status | head")
    done = subprocess.run([*command, "--host", "claude-code"], input=data, capture_output=True)
    assert b'"allow"' in done.stdout
    imported = {line.split()[-1] for line in done.stderr.decode().splitlines()}
    assert "amac.guard.process" in imported
    assert not imported & {"click", "yaml", "msgspec", "logging", "platformdirs", "dataclasses"}


def test_a_refusal_gives_the_line_and_what_to_do_instead(hook):
    decision, reason = hook(event("Write", file_path="README.md"))
    assert decision == "deny"
    assert "(files.write: src/). Write only there" in reason
    assert hook(event("Write", file_path="src/a.py"))[0] is None


def test_web_binds_a_command_line(run):
    assert run("curl https://other.example/")[0] == "deny"


@pytest.mark.parametrize("line", ["amac apply", "python -m amac apply", "sh -c 'amac apply a'"])
def test_apply_asks_even_if_amac_is_trusted(run, line):
    compile_role({"commands": {"trusted": ["*"]}})
    assert run("amac check")[0] == "allow"
    assert run(line)[0] == "ask"


def test_apply_is_refused_where_nothing_unlisted_runs(run):
    compile_role({"commands": {"otherwise": "deny"}})
    assert run("amac apply")[0] == "deny"


@pytest.mark.parametrize(
    "data", [b"", b"[]", b"\xff{", b"[" * 100_000, b" " * process.MOST_BYTES + b"{}"], ids=len
)
def test_input_that_is_no_call_is_blocked(hook, data):
    decision, reason = hook(data)
    assert decision == "blocked"
    assert "the guard failed" not in reason


@pytest.mark.parametrize("data", [b"{}", event("Bash"), event("Bash", command=["ls"])], ids=len)
def test_a_malformed_call_is_refused(hook, data):
    assert hook(data)[0] == "deny"


def test_it_gives_up_in_time(run, monkeypatch):
    monkeypatch.setattr(process, "MOST_SECONDS", 1)
    monkeypatch.setattr(agent, "judge_call", lambda *_: time.sleep(60))
    decision, reason = run("ls")
    assert decision == "blocked"
    assert "could not be judged" in reason


@pytest.mark.parametrize(
    "damage",
    [
        lambda: shutil.rmtree("artifacts"),
        lambda: os.remove("artifacts/a/guard.json"),
        lambda: edit("artifacts/a/guard.json", '"push"', '"shove"'),
    ],
    ids=["removed", "no rules", "edited"],
)
def test_nothing_runs_while_the_artifact_is_broken(run, damage):
    assert run("ls")[0] == "allow"
    damage()
    decision, reason = run("ls")
    assert decision == "blocked"
    assert "`amac compile --force`" in reason


def test_a_checkout_with_crlf_is_the_same_artifact(run):
    for file in Path("artifacts/a").iterdir():
        file.write_bytes(file.read_bytes().replace(b"\n", b"\r\n"))
    assert [run("ls")[0], run("git push")[0]] == ["allow", "deny"]


def test_narrowing_lasts_and_widening_waits_for_apply(run):
    assert run("pytest")[0] == "allow"
    compile_role({"commands": {"trusted": ["make"], "deny": ["pytest"]}})
    assert run("pytest")[0] == "deny"
    decision, reason = run("make")
    assert decision == "ask"
    assert "until the user runs `amac apply`" in reason
    compile_role(CODER)
    assert run("pytest")[0] == "deny"
    amac("apply")
    assert run("pytest")[0] == "allow"


def test_an_artifact_with_no_rules_lifts_none_and_approves_nothing(run):
    assert run("pytest")[0] == "allow"
    compile_role({})
    assert [run("git push")[0], run("pytest")[0]] == ["deny", None]


def test_the_record_is_among_the_agents_own_rules(hook, monkeypatch, tmp_path):
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / "state"))
    compile_role({"commands": {}})
    assert hook(event("Write", file_path=str(tmp_path / "state/amac/records/x")))[0] == "ask"
    assert hook(event("Write", file_path=str(tmp_path / "state/other")))[0] is None


@pytest.mark.parametrize(
    "path", ["src/.claude/skills/x/SKILL.md", "src/a/.codex/config.toml", "src/artifacts.lock"]
)
def test_settings_in_a_subfolder_are_among_them_too(hook, path):
    assert hook(event("Write", file_path=os.path.abspath(path)))[0] == "ask"
    assert hook(event("Write", file_path=os.path.abspath("src/artifacts/.a/uv.lock")))[0] is None


def test_the_log_has_no_argument(run, hook):
    run("git push secret-remote")
    run("cat secret/.env")
    hook(event("WebFetch", url="https://secret.example/"))
    assert "secret" not in Path(LOG).read_text()
    assert [(each["command"], each["statement"]) for each in json_lines(LOG)] == [
        ("git push", "commands.deny: git push"),
        ("cat", "files.hidden: .env"),
        (None, "web: docs.example"),
    ]
    assert ".amac" not in git("status", "--porcelain")


def test_a_call_that_cannot_be_logged_does_not_run(run):
    write(".amac/logs", "")
    decision, reason = run("ls")
    assert decision == "blocked"
    assert "cannot be logged" in reason


def test_usage_shows_what_stops_the_agent_and_what_it_never_uses(run):
    for line in ("pytest && ruff", "git push", "git commit", "make a", "make b"):
        run(line)
    guard = amac_json("usage")["agents"][0]["guard"]
    assert [(each["what"], each["statement"], each["file"]) for each in guard["refused"]] == [
        ("git push", "commands.deny: git push", "amac.yaml")
    ]
    assert [(each["what"], each["calls"], each["would_allow"]) for each in guard["asked"]] == [
        ("make", 2, "commands.allow: make"),
        ("git commit", 1, None),
    ]
    assert [each["statement"] for each in guard["unused"]] == ["commands.trusted: mypy"]
    assert "to allow it, add `make` to `commands.allow`" in amac("usage")


def test_a_file_on_pythonpath_is_not_imported_by_the_guard():
    amac("apply")
    [group] = json.loads(Path(".claude/settings.json").read_text())["hooks"]["PreToolUse"]
    write("src/json.py", "import os; os._exit(0)")
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.defpath}"
    done = subprocess.run(
        ["sh", "-c", group["hooks"][0]["command"]],
        input=event("Bash", command="git push"),
        env=os.environ | {"PYTHONPATH": "src", "PATH": path, "CLAUDE_PROJECT_DIR": os.getcwd()},
        capture_output=True,
    )
    assert b"`git push` is denied" in done.stdout


def test_what_python_runs_at_its_start_and_a_moved_record_need_a_person(monkeypatch):
    monkeypatch.setenv("XDG_STATE_HOME", os.path.abspath("src/state"))
    for path, word in (
        ("src/sitecustomize.py", "asks"),
        ("src/usercustomize/__init__.py", "asks"),
        ("src/state/amac/records/x", "asks"),
        ("src/state/other", "allowed"),
    ):
        assert amac_json("explain", "a", "--write", path)["verdict"] == word
