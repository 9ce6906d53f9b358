"""A running gateway obeys the narrowest of the record, its first artifact and the one on disk."""

import shutil
from pathlib import Path

import pytest

from amac.gateway import grants
from amac.gateway.artifact import read_artifact
from gateway_host import (
    catalog,
    compile_agent,
    gateway,
    imported,
    logged,
    received,
    stdio_server,
    text,
    tool,
    worked,
)
from support import amac, edit, write

NAMES = ["one", "two", "three"]
TOOLS = [tool(name) for name in NAMES]


@pytest.fixture(autouse=True)
def project(scratch):
    catalog("t", stdio_server("t", TOOLS), NAMES)
    compile_agent(direct="t_one", allow="t_two")


def test_a_denial_binds_the_next_call_and_a_grant_waits_for_apply_and_a_restart():
    with gateway() as host:
        before = host.tools()
        assert worked(host.call("t_one"))
        compile_agent(allow="t/all", deny=["t_one", "t_two"])
        for name in ("t_one", "t_two"):
            assert "no longer granted" in text(host.call(name))
            assert "no longer granted" in text(host.call("call_tool", name=name))
        assert "`amac apply`" in text(host.call("t_three"))
        amac("apply")
        assert "after a restart" in text(host.call("t_three"))
        assert host.find() == {"tools": []}
        assert host.tools() == before
        compile_agent(allow="t_one")
        assert "`amac apply`" in text(host.call("t_one"))
        amac("apply")
        assert worked(host.call("t_one"))
    assert [call["params"]["name"] for call in received("t")] == ["one", "one"]
    first, second, *_ = logged()
    assert "artifact_on_disk" not in first
    assert second["artifact"] == first["artifact"] != second["artifact_on_disk"]


@pytest.mark.parametrize(
    "damage",
    [
        lambda: shutil.rmtree("artifacts/a"),
        lambda: write("artifacts/a/manifest.json", "<<<<<<< HEAD"),
        lambda: edit("artifacts/a/gateway.json", '"name": "two"', '"name": "owt"'),
    ],
    ids=["removed", "conflicted", "edited"],
)
def test_nothing_runs_while_the_artifact_is_broken(damage):
    with gateway() as host:
        damage()
        for name in ("t_one", "find_tools"):
            assert "`amac compile --force`" in text(host.call(name))
        assert received("t") == []
        amac("compile", "--force")
        assert worked(host.call("t_one"))


def test_a_server_that_now_starts_otherwise_is_not_called_as_it_was():
    with gateway() as host:
        catalog("t", stdio_server("t", TOOLS, timeout=30), NAMES)
        amac("compile")
        assert worked(host.call("t_one"))
        catalog("t", stdio_server("t", TOOLS, env={"ROOT": "docs"}), NAMES)
        amac("compile")
        assert "its server has changed" in text(host.call("t_one"))


def test_a_new_pin_binds_at_once():
    with gateway() as host:
        assert worked(host.call("t_one"))
        imported("t", stdio_server("t", [tool("one", description="Reviewed"), tool("two")]))
        amac("compile")
        assert "its pin" in text(host.call("t_one"))
        assert worked(host.call("t_two"))


def test_a_call_that_waits_for_its_server_is_judged_again():
    catalog("t", stdio_server("t", TOOLS, "waits"), NAMES)
    compile_agent(allow="t/all")
    with gateway() as host:
        host.start_call("t_one")
        host.listed()
        compile_agent(allow="t_two")
        write("t/go", "")
        assert "no longer granted" in text(host.receive()["result"])
    assert received("t") == []


def test_a_change_is_seen_in_an_artifact_that_had_long_been_still(monkeypatch):
    monkeypatch.setattr(grants, "_SECONDS_TO_SETTLE", -1)
    watched = grants.Grants(read_artifact(Path("artifacts/a").absolute()))
    assert list(watched.now().tools) == list(watched.now().tools) == ["t_one", "t_two"]
    compile_agent(allow="t_two")
    assert list(watched.now().tools) == ["t_two"]
