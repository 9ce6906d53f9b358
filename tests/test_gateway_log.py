"""The gateway's log says what happened, within a bounded size."""

import json
import os
import resource
import shutil
import tomllib
from pathlib import Path

import pytest

from amac.enforce import log_file
from gateway_host import (
    Fork,
    Host,
    catalog,
    compile_agent,
    eventually,
    forked_amac,
    gateway,
    json_lines,
    logged,
    received,
    stdio_server,
    text,
    tool,
    worked,
)
from support import ROOT, amac_json, write

NAMES = ["echo", "raw", "fail", "die", "ignore"]


@pytest.fixture
def project():
    catalog("t", stdio_server("t", [tool(name) for name in NAMES]), NAMES)
    compile_agent(direct="t/all")


def test_each_call_is_logged_with_its_outcome_and_usage_counts_failures(project):
    with gateway() as host:
        host.call("t_echo", word="CANARY")
        host.call(
            "t_raw",
            line='{"jsonrpc": "2.0", "id": ID, "result": {"content": ["CANARY"], "isError": true}}',
        )
        host.call("t_fail")
        host.call("t_other")
        host.call("t_die")
    with gateway() as host:
        request = host.start_call("t_ignore")
        assert eventually(lambda: len(received("t")) == 5)
        host.send("notifications/cancelled", {"requestId": request}, notification=True)

    lines = logged()
    outcomes = ["ok", "error", "error", "not-run", "failed", "cancelled"]
    assert [line["outcome"] for line in lines] == outcomes
    assert all(line["duration_ms"] >= 0 for line in lines)
    assert [line["session"] == lines[0]["session"] for line in lines] == [True] * 5 + [False]
    lock = tomllib.loads(Path("artifacts.lock").read_text())
    assert {line["artifact"] for line in lines} == {lock["agents"]["a"]["sha256"]}
    assert "CANARY" not in Path("log.jsonl").read_text()

    Path(".amac/logs").mkdir(parents=True)
    shutil.copy("log.jsonl", ".amac/logs/a.jsonl.1")
    [used] = amac_json("usage")["agents"]
    failed = {each["tool"]: each["failed"] for each in used["calls"]}
    assert failed == {"t_echo": 0, "t_raw": 1, "t_fail": 1, "t_die": 1, "t_ignore": 0}


def test_a_call_is_on_record_though_the_gateway_is_killed(project):
    with gateway(exits=-9) as host:
        host.listed()
        host.start_call("t_ignore")
        assert eventually(lambda: received("t"))
        host.process.kill()
    [line] = logged()
    assert (line["decision"], "outcome" in line) == ("allowed", False)


def test_a_pipe_gets_each_line_whole(project):
    os.mkfifo("log.jsonl")
    reader = os.open("log.jsonl", os.O_RDONLY | os.O_NONBLOCK)
    with gateway() as host:
        host.call("t_echo")
    assert [json.loads(line).get("outcome") for line in os.read(reader, 4096).splitlines()] == [
        None,
        "ok",
    ]
    os.close(reader)


def test_several_processes_share_a_log_of_bounded_size(monkeypatch):
    monkeypatch.setattr(log_file, "MOST_BYTES", 1000)

    def write_lines(writer, count):
        log = log_file.LogFile(Path("log"))
        for number in range(1000, 1000 + count):
            log.append(f"[{writer}, {number}]")

    def kept():
        return [line for name in ("log.3", "log.2", "log.1", "log") for line in json_lines(name)]

    writers = [Fork(lambda writer=writer: write_lines(writer, 100)) for writer in range(4)]
    assert [each.wait() for each in writers] == [0] * 4
    assert sorted(kept()) == [[writer, 1000 + n] for writer in range(4) for n in range(100)]
    write_lines(9, 500)
    assert kept() == [[9, number] for number in range(1100, 1500)]
    assert len(list(Path().glob("log*"))) == 4
    assert all(os.stat(name).st_mode & 0o077 == 0 for name in os.listdir())


def test_the_log_is_made_again_after_its_folder_is_deleted(project):
    process = forked_amac("serve", "artifacts/a")
    host = Host(process, is_modern=False, capabilities={})
    assert worked(host.call("t_echo"))
    shutil.rmtree(".amac")
    assert worked(host.call("t_echo"))
    process.stdin.close()
    process.wait()
    assert [line["outcome"] for line in logged(".amac/logs/a.jsonl")] == ["ok"]
    assert Path(".amac/.gitignore").read_text() == "*\n"


@pytest.mark.skipif(not hasattr(resource, "prlimit"), reason="only Linux limits another process")
def test_a_call_that_cannot_be_logged_is_refused_until_there_is_room(project):
    with gateway() as host:
        assert worked(host.call("t_echo"))
        room = os.path.getsize("log.jsonl") + 20
        limits = resource.prlimit(host.process.pid, resource.RLIMIT_FSIZE)
        resource.prlimit(host.process.pid, resource.RLIMIT_FSIZE, (room, limits[1]))
        assert "cannot write its log" in text(host.call("t_echo"))
        resource.prlimit(host.process.pid, resource.RLIMIT_FSIZE, limits)
        assert worked(host.call("t_echo"))
    assert len(received("t")) == 2
    lines = Path("log.jsonl").read_text().splitlines()
    assert [json.loads(line).get("outcome") for line in lines[3:]] == [None, "ok"]


def test_a_log_with_the_outcome_in_the_calls_own_line_is_counted(project):
    [old, *_] = json_lines(ROOT / "tests/frozen/release-1/gateway.jsonl")
    call = old | {"agent": "a", "tool": "t_echo", "route": "direct", "decision": "allowed"}
    lines = [call | {"outcome": outcome} for outcome in ("ok", "error", "unknown")]
    write(".amac/logs/a.jsonl.3", "".join(f"{json.dumps(line)}   \n" for line in lines))
    [used] = amac_json("usage")["agents"]
    assert [(each["calls"], each["failed"]) for each in used["calls"]] == [(3, 1)]
