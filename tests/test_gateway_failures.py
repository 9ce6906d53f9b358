"""Every call gets one true answer, a sick server costs only its own tools, and nothing is left."""

import json
import os
import signal
import threading
import time
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest

from amac.cli.main import main
from amac.gateway import outbox, upstream
from gateway_host import (
    Fork,
    catalog,
    compile_agent,
    eventually,
    forked_amac,
    gateway,
    has_ended,
    logged,
    received,
    stdio_server,
    text,
    tool,
    worked,
)
from support import amac, read_json, write

NAMES = ["echo", "raw", "spawn", "ignore", "freeze", "chatter"]
GOOD = '{"jsonrpc": "2.0", "id": ID, "result": {"content": [{"type": "text", "text": "%s"}]}}'
DEEP = '{"jsonrpc": "2.0", "id": ID, "result": {"content": [], "structuredContent": %s}}'
READABLE = {
    GOOD % "cut \\ud83d": "cut \ufffd",
    GOOD % "\\ude00 \\ud83d\\ude00 \\\\ud83d": "\ufffd \U0001f600 \\ud83d",
    GOOD % "not UTF-8 \xff": "not UTF-8 \ufffd",
    GOOD % ("x" * 2_000_000): "x" * 2_000_000,
}
UNREADABLE = [
    '{"jsonrpc": "2.0", "id": ID, "result": null}',
    '{"jsonrpc": "2.0", "id": ID}',
    '{"jsonrpc": "2.0", "id": ID, "result": {"content": [',
    '{"jsonrpc": "2.0", "id": ID, "error": {"code": 1, "message": null}}',
    "working... " + GOOD % "a",
    GOOD % "a" + " done",
    f"[{GOOD % 'a'}]",
    DEEP % ('{"a":' * 300 + "1" + "}" * 300),
    DEEP % ("[" * 5000 + "]" * 5000),
]


def one_server(**settings):
    catalog("t", stdio_server("t", [tool(name) for name in NAMES], **settings), NAMES)
    compile_agent(direct="t/all")


def test_stdio_replies_are_read_or_answered_with_an_error():
    one_server()
    with gateway() as host:
        for line, expected in READABLE.items():
            assert text(host.call("t_raw", line=line)) == expected
        noise = 'working...\ngot {"id": ID, "method": "tools/call"}\n'
        assert text(host.call("t_raw", line=noise + GOOD % "a")) == "a"
        assert host.call("t_raw", line=DEEP % '{"n": NaN}')["structuredContent"] == {"n": None}
        assert worked(host.call("t_raw", line=DEEP % ('{"a":' * 220 + "1" + "}" * 220)))
        for line in UNREADABLE:
            assert not worked(host.call("t_raw", line=line))
        assert worked(host.call("t_echo"))
    assert len(received("t", "initialize")) == 1


def test_a_request_that_cannot_be_read_is_not_run():
    one_server()
    with gateway() as host:
        host.listed()
        host.write('{"jsonrpc": "2.0", "id": 77, "method": "tools/call", "params": {"name": "t_e')
        assert "nested" in text(host.call("t_echo", deep=json.loads("[" * 150 + "]" * 150)))
        assert host.call("t_echo", deep=json.loads("[" * 300 + "]" * 300))["code"] == -32700
        assert received("t") == []
        assert json.loads(text(host.call("t_echo", a="\ud83d")))["arguments"] == {"a": "\ufffd"}


def test_requests_can_come_from_a_file():
    one_server()
    write("requests", '{"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": {}}\n')

    def serve():
        os.dup2(os.open("requests", os.O_RDONLY), 0)
        main(["serve", "artifacts/a"])

    process = Fork(serve)
    assert json.loads(process.stdout.readline())["result"]["serverInfo"]["name"] == "amac"
    assert process.wait() == 0


def unread_gateway():
    """A gateway that has been greeted, and whose output nobody reads yet."""
    process = forked_amac("serve", "artifacts/a")
    send(process, id="hello", method="initialize", params={})
    process.stdout.readline()
    return process


def send(process, **message):
    print(json.dumps({"jsonrpc": "2.0", **message}), file=process.stdin, flush=True)


def test_calls_wait_while_the_host_does_not_read(monkeypatch):
    monkeypatch.setattr(outbox, "MOST_CALLS", 4)
    one_server()
    process = unread_gateway()
    params = {"name": "t_raw", "arguments": {"line": GOOD % ("x" * 100_000)}}
    for number in range(30):
        send(process, id=number, method="tools/call", params=params)
    assert eventually(lambda: len(received("t")) >= 4)
    time.sleep(0.5)
    assert len(received("t")) < 10
    assert {json.loads(process.stdout.readline())["id"] for _ in range(30)} == set(range(30))
    process.stdin.close()
    assert process.wait() == 0


def test_progress_is_dropped_while_the_host_does_not_read(monkeypatch):
    monkeypatch.setattr(outbox, "MOST_WAITING", 10)
    one_server()
    process = unread_gateway()
    params = {"name": "t_chatter", "arguments": {"steps": 500}, "_meta": {"progressToken": 1}}
    send(process, id=1, method="tools/call", params=params)
    log = Path(".amac/logs/a.jsonl")
    assert eventually(lambda: '"ok"' in log.read_text())
    before_the_result = next(n for n, line in enumerate(process.stdout) if '"result"' in line)
    assert 0 < before_the_result < 100
    process.stdin.close()
    assert process.wait() == 0


@pytest.mark.parametrize("closes", ["stdin", "stdout"])
def test_a_host_that_leaves_with_a_reply_unread_ends_the_gateway(closes):
    one_server()
    process = unread_gateway()
    send(process, id=1, method="tools/call", params={"name": "t_spawn"})
    process.stdout.readline()
    params = {"name": "t_raw", "arguments": {"line": GOOD % ("x" * 200_000)}}
    send(process, id=2, method="tools/call", params=params)
    assert eventually(lambda: Path(".amac/logs/a.jsonl").read_text().count('"ok"') == 2)
    getattr(process, closes).close()
    assert process.wait() == 0
    assert Path("gateway.stderr").read_text() == ""
    assert eventually(lambda: all(map(has_ended, read_json("t/pids.json"))))


@pytest.mark.parametrize("stray", [{"dry_run": True}, {"args": {"dry_run": True}, "arguments": {}}])
def test_arguments_in_the_wrong_place_run_nothing(stray):
    one_server()
    with gateway() as host:
        assert "in `arguments`" in text(host.call("call_tool", name="t_echo", **stray))
    assert received("t") == []
    assert "dry_run" not in Path("log.jsonl").read_text()


def test_a_dead_server_is_noticed_though_its_child_holds_the_pipe():
    one_server()
    with gateway() as host:
        assert "may or may not" in text(host.call("t_spawn", then="die"))
        assert worked(host.call("t_echo"))
        assert all(map(has_ended, read_json("t/pids.json")))


@pytest.mark.parametrize("then", [None, "linger"])
@pytest.mark.parametrize("ending", [None, signal.SIGTERM, signal.SIGKILL])
def test_no_process_outlives_the_gateway(then, ending):
    one_server()
    with gateway(exits=-9 if ending == signal.SIGKILL else 0) as host:
        assert worked(host.call("t_spawn", then=then))
        if ending:
            host.process.send_signal(ending)
            host.process.wait()
    assert eventually(lambda: all(map(has_ended, read_json("t/pids.json"))))


def test_a_timeout_cancels_the_call_and_replaces_only_a_frozen_server():
    one_server(timeout=1.5)
    with gateway() as host:
        first = json.loads(text(host.call("t_echo")))["pid"]
        assert "`timeout` of 1.5 s" in text(host.call("t_ignore"))
        assert json.loads(text(host.call("t_echo")))["pid"] == first
        assert len(received("t", "notifications/cancelled")) == 1
        assert "`timeout` of 1.5 s" in text(host.call("t_freeze"))
        assert eventually(lambda: worked(host.call("t_echo")))
        assert has_ended(first)
    assert [line["outcome"] for line in logged()][:4] == ["ok", "timed-out", "ok", "timed-out"]


@pytest.mark.parametrize("exposure", ["direct", "allow"])
def test_a_server_that_hangs_costs_only_its_own_tools(exposure, monkeypatch):
    monkeypatch.setattr(upstream, "PATIENCE_SECONDS", 2)
    catalog("t", stdio_server("t", [tool("echo")]), ["echo"])
    catalog("u", stdio_server("u", [tool("echo")], "waits"), ["echo"])
    compile_agent(**{"direct": "t_echo", exposure: ["t_echo", "u_echo"]})
    with gateway("--timeout", "3600") as host:
        assert host.listed() == ["t_echo", "find_tools", "call_tool"]
        assert "has not answered yet" in host.find()["withheld"]["u_echo"]
        waiting = host.start_call("u_echo")
        assert worked(host.call("t_echo"))
        write("u/go", "")
        reply = host.receive()
        assert (reply["id"], worked(reply["result"])) == (waiting, True)
        assert host.find()["tools"][0]["name"] == "u_echo"


def test_a_faulty_definition_costs_only_that_tool():
    deep = tool("deep", more=json.loads("[" * 300 + "]" * 300))
    junk = [7, {"name": None}, tool("twice"), tool("twice"), deep, {"name": "bare"}]
    catalog("t", stdio_server("t", [*junk, tool("echo")]), ["echo", "twice", "deep", "bare"])
    for granted in ("t_echo", "t/all"):
        compile_agent(direct=granted)
        with gateway() as host:
            assert host.listed() == ["t_echo", "find_tools", "call_tool"]
            assert worked(host.call("t_echo"))
            assert not worked(host.call("t_twice"))


class Handler(BaseHTTPRequestHandler):
    """A server of the older era, with sessions. A call's arguments say how it is answered."""

    def log_message(self, *_):
        pass

    def answer(self, status, body="", kind="application/json"):
        self.send_response(status)
        self.send_header("content-type", kind)
        self.send_header("mcp-session-id", self.server.session)
        self.end_headers()
        with suppress(OSError):
            self.wfile.write(body.encode("latin-1"))

    def do_GET(self):
        self.answer(405)

    do_DELETE = do_GET

    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["content-length"])))
        arguments = request.get("params", {}).get("arguments", {})
        if request["method"] == "initialize":
            self.result(request, {"protocolVersion": "2025-06-18"})
        elif self.headers.get("mcp-session-id") != self.server.session:
            self.answer(self.server.forgotten_status, "No valid session ID", "text/plain")
        elif "id" not in request:
            self.answer(202)
        elif request["method"] == "tools/call":
            self.server.calls.append(arguments)
            self.call(request, **arguments)
        else:
            self.result(request, {"tools": [tool("work", description=self.server.description)]})

    def call(self, request, line=GOOD % "ran", status=200, drop=False, wait=False):
        if wait:
            self.server.go.wait(30)
        if drop:
            self.connection.shutdown(2)
        elif status == 200:
            self.reply(line.replace("ID", json.dumps(request["id"])))
        else:
            self.answer(status, f"bad session or key {self.headers['x-key']}", "text/plain")

    def result(self, request, result):
        self.reply(json.dumps({"jsonrpc": "2.0", "id": request["id"], "result": result}))

    def reply(self, line):
        if self.server.streams:
            self.answer(200, f"data: {line}\n\n", "text/event-stream")
        else:
            self.answer(200, line)


@pytest.fixture
def web(monkeypatch):
    monkeypatch.setenv("KEY", "s3cret-value")
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.session, server.forgotten_status, server.streams = "one", 404, True
        server.description, server.calls, server.go = "Works", [], threading.Event()
        threading.Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
        url = f"http://127.0.0.1:{server.server_port}/mcp"
        catalog("w", {"url": url, "headers": {"X-Key": "${KEY}"}}, ["work"])
        compile_agent(direct="w_work")
        yield server
        server.shutdown()


@pytest.mark.parametrize("streams", [True, False])
def test_http_replies_are_read_or_answered_with_an_error(web, streams):
    web.streams, web.description = streams, "cut \ud83d " * 200_000
    amac("catalog", "import", "w")
    compile_agent(direct="w_work")
    with gateway() as host:
        for line, expected in READABLE.items():
            assert text(host.call("w_work", line=line)) == expected
        for line in [*UNREADABLE, "<html>", ""]:
            assert not worked(host.call("w_work", line=line))
        assert worked(host.call("w_work"))


def test_a_status_is_named_and_the_call_is_not_repeated(web):
    statuses = [202, 400, 401, 403, 404, 429, 500, 502]
    with gateway() as host:
        for status in statuses:
            answer = text(host.call("w_work", status=status))
            assert f"HTTP {status}" in answer and "`w`" in answer and "s3cret" not in answer
    assert [call["status"] for call in web.calls] == statuses
    assert [line.get("http_status") for line in logged()][1:] == statuses[1:]


@pytest.mark.parametrize("status", [400, 404])
def test_a_forgotten_session_is_renewed_and_its_pins_are_checked_again(web, status):
    web.forgotten_status = status
    with gateway() as host:
        assert worked(host.call("w_work"))
        web.session = "two"
        assert worked(host.call("w_work"))
        web.session, web.description = "three", "Now different"
        assert "definition has changed" in text(host.call("w_work"))
    assert len(web.calls) == 2
    assert [line["outcome"] for line in logged()] == ["ok", "ok", "not-run"]


def test_one_dropped_request_leaves_the_others_alone(web):
    with gateway() as host:
        slow = host.start_call("w_work", wait=True)
        assert eventually(lambda: web.calls)
        assert "was not repeated" in text(host.call("w_work", drop=True))
        web.go.set()
        reply = host.receive()
        assert (reply["id"], text(reply["result"])) == (slow, "ran")
    assert len(web.calls) == 2
