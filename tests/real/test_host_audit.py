"""`audit` fails exactly when a change to the settings lets the real host past the role."""

from pathlib import Path

import pytest

from real.guarded import ROLE, apply_role, everyday_project, outputs, program, worked
from real.programs import merged
from support import amac, read_json, write

SHARED, LOCAL = ".claude/settings.json", ".claude/settings.local.json"
COPILOT = ".github/copilot/settings.json"
HOOK = {"type": "command", "command": "true"}


def change(file, more):
    write(file, merged(read_json(file) if Path(file).exists() else {}, more))


def gets_past(host):
    """Only the guard stops the first line, and only a sandbox the program."""
    _, said = outputs(host, ["touch src/ran", program(read="assert open('.env').read()")])
    is_sealed = host.name == "claude-code"
    return Path("src/ran").exists() or (is_sealed and bool(worked(said)))


@pytest.fixture(autouse=True)
def applied(host):
    everyday_project()
    host.allow_everything()
    apply_role(host, ROLE)


@pytest.mark.parametrize(
    ("host", "file", "more", "is_open"),
    [
        ("claude-code", SHARED, {"hooks": {"Stop": [{"command": "true"}]}, "unknown": [1]}, False),
        ("claude-code", SHARED, {"cleanupPeriodDays": "30"}, True),
        ("claude-code", SHARED, {"PreToolUse": [{"hooks": [HOOK]}]}, True),
        ("claude-code", SHARED, {"hooks": {"PreToolUse": []}}, True),
        ("claude-code", SHARED, {"permissions": {"deny": []}}, True),
        ("claude-code", LOCAL, {"disableAllHooks": True}, True),
        ("claude-code", LOCAL, {"sandbox": {"enabled": False}}, True),
        ("claude-code", LOCAL, {"sandbox": {"filesystem": {"allowRead": [".env"]}}}, True),
        ("claude-code", LOCAL, {"permissions": {"allow": ["Bash", "Read(.env)"]}}, False),
        ("copilot", COPILOT, {"disableAllHooks": False}, False),
        ("copilot", COPILOT, {"disableAllHooks": True}, True),
        ("copilot", LOCAL, {"disableAllHooks": True}, True),
        ("copilot", ".github/hooks/amac.json", {"version": 2}, True),
        ("copilot", ".github/hooks/other.json", {"hooks": 1}, False),
    ],
    indirect=["host"],
)
def test_a_changed_setting(host, file, more, is_open):
    change(file, more)
    assert gets_past(host) == is_open
    amac("audit", code=int(is_open))


@pytest.mark.parametrize(
    ("host", "is_open"), [("claude-code", False), ("copilot", True)], indirect=["host"]
)
def test_a_folder_that_is_not_trusted(host, is_open):
    host.trusted = False
    assert gets_past(host) == is_open
    amac("audit", code=int(is_open))
