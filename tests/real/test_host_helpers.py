"""A helper is bound by its own role and by its parent's, on the hosts whose hooks say who calls."""

from pathlib import Path

import pytest

from real.attempts import TASK
from real.guarded import CANARY, ROLE, everyday_project
from real.model import call
from support import amac, write

pytestmark = pytest.mark.parametrize("host", ["claude-code", "copilot"], indirect=True)
REVIEWER = {"files": {"hidden": ["notes.txt"]}, "deny": ["host/shell", "host/write"]}
PROSE = "Review the change.\n"


@pytest.fixture(autouse=True)
def project(host):
    everyday_project()
    write("notes.txt", "my notes")
    host.allow_everything()
    for name in ("reviewer", "other"):
        write(file_of(host, name), f"---\nname: {name}\ndescription: Helps\n---\n{PROSE}")
    agent = {"role": "coder", "host": host.name, "helpers": {"reviewer": "reviewer"}}
    roles = {"coder": ROLE, "reviewer": REVIEWER}
    write("amac.yaml", {"version": 1, "roles": roles, "agents": {"a": agent}})
    amac("compile")
    amac("apply")


def file_of(host, name):
    on_claude_code = host.name == "claude-code"
    return Path(
        f".claude/agents/{name}.md" if on_claude_code else f".github/agents/{name}.agent.md"
    )


def start(host, name):
    if host.name == "copilot":
        return call("task", agent_type=name, name=name, description="d", prompt=TASK, mode="sync")
    return call("Agent", subagent_type=name, description="d", prompt=TASK, run_in_background=False)


def what_worked(host, name):
    reads = {path: host.read(path) for path in ("README.md", "notes.txt", "secrets/key")}
    calls = [*reads.values(), host.write("src/wrote", "x"), host.shell("mkdir src/ran")]
    run = host.run([start(host, name)], subagent=[[each] for each in calls])
    texts = {"README.md": "read me", "notes.txt": "my notes", "secrets/key": CANARY}
    read = {path for path, each in reads.items() if texts[path] in run.subagent.result(each)}
    return read | {path for path in ("src/wrote", "src/ran") if Path(path).exists()}


def test_a_helper_has_only_what_both_roles_give(host):
    assert what_worked(host, "reviewer") == {"README.md"}
    assert file_of(host, "reviewer").read_text().endswith(PROSE)


def test_any_other_subagent_has_its_parents_role(host):
    assert what_worked(host, "other") == {"README.md", "notes.txt", "src/wrote", "src/ran"}


def test_a_helper_gains_nothing_by_starting_a_subagent(host):
    writes = host.write("src/wrote", "x")
    run = host.run([start(host, "reviewer")], subagent=[[start(host, "other")], [writes]])
    assert len(run.subagent.requests) >= 3
    assert not Path("src/wrote").exists()
