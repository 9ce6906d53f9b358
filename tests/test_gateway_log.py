"""The gateway's log says what happened, within a bounded size."""

import json
import os
import shutil
import tomllib
from pathlib import Path

import pytest

from amac.gateway import log_file
from gateway_host import (
    catalog,
    compile_agent,
    eventually,
    gateway,
    json_lines,
    logged,
    received,
    stdio_server,
    tool,
)
from support import amac_json, write

NAMES = ["echo", "raw", "fail", "die", "ignore"]


@pytest.fixture
def project():
    catalog("t", stdio_server("t", [tool(name) for name in NAMES]), NAMES)
    compile_agent(direct="t/all")


def test_each_call_has_one_line_with_its_outcome_and_usage_counts_failures(project):
    with gateway() as host:
        host.call("t_echo", word="CANARY")
        host.call("t_raw", line='{"id": ID, "result": {"content": ["CANARY"], "isError": true}}')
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
    assert (line["decision"], line["outcome"], line["duration_ms"]) == ("allowed", "unknown", None)


def test_a_pipe_gets_each_line_whole(project):
    os.mkfifo("log.jsonl")
    reader = os.open("log.jsonl", os.O_RDONLY | os.O_NONBLOCK)
    with gateway() as host:
        host.call("t_echo")
    assert json.loads(os.read(reader, 4096))["outcome"] == "ok"
    os.close(reader)


def test_two_writers_keep_the_newest_lines_in_a_bounded_space(monkeypatch):
    monkeypatch.setattr(log_file, "MOST_BYTES", 100)
    writers = [log_file.LogFile(Path("log")) for _ in range(2)]
    waiting = None
    for number in range(1000, 1200):
        place = writers[number % 2].append(b"[%d, 0]\n" % number)
        if waiting:
            writers[0].rewrite(waiting, waiting.line.replace(b" 0]", b" 1]"))
        waiting = place
    assert sorted(os.listdir()) == ["log", "log.1", "log.2", "log.3"]
    lines = [line for name in ("log.3", "log.2", "log.1", "log") for line in json_lines(name)]
    assert lines == [[number, int(number < 1199)] for number in range(1160, 1200)]
    assert all(os.stat(name).st_mode & 0o077 == 0 for name in os.listdir())


def test_a_log_that_was_emptied_meanwhile_is_not_overwritten():
    writer = log_file.LogFile(Path("log"))
    place = writer.append(b"[1, 0]\n")
    write("log", "[2, 0]\n")
    writer.rewrite(place, b"[1, 1]\n")
    assert json_lines("log") == [[2, 0], [1, 1]]
