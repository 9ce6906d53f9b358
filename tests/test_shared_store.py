"""Several sessions of one Pi agent on one memory store, each with the real agentmemory."""

import json
import os
import signal
import subprocess
from contextlib import contextmanager
from pathlib import Path

import pytest

from amac.deploy.shared_store import sharing_its_store
from gateway_host import Host, text
from support import amac, policy, read_json, write

STORE = Path("body/.amac/stores/a/agentmemory.json")


@pytest.fixture
def session(agentmemory):
    """Starts the entry that `apply` wrote, with the installed server in place of `npx`."""
    Path("body").mkdir()
    role = "extends: amm, allow: [read, codemode]"
    policy(f"roles: {{r: {{{role}}}}}\nagents: {{a: {{role: r, runtime: pi, body: body}}}}")
    amac("compile")
    amac("apply")
    applied = read_json("body/.pi/mcp.json")["mcpServers"]["agentmemory"]
    entry = sharing_its_store({**applied, "command": agentmemory[0], "args": agentmemory[1:]})
    assert (applied["command"], applied["args"][:3]) == (entry["command"], entry["args"][:3])

    @contextmanager
    def start():
        process = subprocess.Popen(
            [entry["command"], *entry["args"]],
            cwd="body",
            env=os.environ | entry["env"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            text=True,
        )
        try:
            yield Memory(process)
        finally:
            process.stdin.close()
            process.wait(timeout=30)

    return start


class Memory(Host):
    def __init__(self, process):
        super().__init__(process, is_modern=False, capabilities={})

    def save(self, content):
        return json.loads(text(self.call("memory_save", content=content)))["saved"]


def stored():
    return sorted(each["content"] for each in read_json(STORE)["mem:memories"].values())


def test_two_sessions_keep_each_others_memories(session):
    with session() as first, session() as second:
        first.save("one")
        second.save("two")
        first.save("three")
        assert stored() == ["one", "three", "two"]
    with session() as later:
        assert "two" in text(later.call("memory_recall", query="two"))
    assert stored() == ["one", "three", "two"]
    assert STORE.stat().st_mode & 0o777 == 0o600
    assert not list(STORE.parent.glob("session-*"))


def test_what_one_session_deletes_the_other_does_not_bring_back(session):
    with session() as earlier:
        old = earlier.save("old")
    with session() as first, session() as second:
        first.call("memory_governance_delete", memoryIds=old)
        second.save("new")
    assert stored() == ["new"]


def test_a_memory_that_was_answered_outlasts_a_killed_session(session):
    with session() as killed:
        killed.save("kept")
        killed.process.send_signal(signal.SIGKILL)
    assert stored() == ["kept"]


def test_a_broken_store_is_copied_before_a_session_writes_over_it(session):
    write(STORE, '{"mem:memories": {"a": ')
    with session() as only:
        only.save("new")
    [copy] = STORE.parent.glob("*.broken-*")
    assert (copy.read_text(), stored()) == ('{"mem:memories": {"a": ', ["new"])
