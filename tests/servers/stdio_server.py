"""A small stdio MCP server that misbehaves on request. `tools.json`, beside its log, is its list."""

import atexit
import json
import os
import signal
import subprocess
import sys
import time
from pathlib import Path

folder = Path(sys.argv[1])
mode = sys.argv[2] if len(sys.argv) > 2 else ""
PICTURE = {
    "content": [{"type": "image", "data": "aGk=", "mimeType": "image/png", "novel": None}],
    "structuredContent": {"n": 1.5},
    "_meta": {"a": 1},
}


def send(**message):
    print(json.dumps({"jsonrpc": "2.0", **message}), flush=True)


def send_text(id, value):
    send(id=id, result={"content": [{"type": "text", "text": json.dumps(value)}]})


def spawn(id, then=None):
    """The child holds this server's stdout."""
    child = subprocess.Popen(["sleep", "60"], stdin=subprocess.DEVNULL)
    (folder / "pids.json").write_text(json.dumps([os.getpid(), child.pid]))
    if then == "die":
        os._exit(1)
    if then == "linger":
        signal.signal(signal.SIGTERM, signal.SIG_IGN)
        atexit.register(time.sleep, 60)
    send_text(id, "spawned")


def call(id, params):
    name = params["name"]
    arguments = params.get("arguments") or {}
    if name == "raw":
        line = arguments["line"].replace("ID", json.dumps(id))
        sys.stdout.buffer.write(line.encode("latin-1") + b"\n")
        sys.stdout.flush()
    elif name == "spawn":
        spawn(id, **arguments)
    elif name == "ignore":
        pass
    elif name == "freeze":
        time.sleep(60)
    elif name == "ask":
        question = {"message": "Sure?", "requestedSchema": {"type": "object", "properties": {}}}
        send(id=f"for-{id}", method="elicitation/create", params=question)
    elif name == "die":
        os._exit(1)
    elif name == "fail":
        send(id=id, error={"code": -32042, "message": "no", "data": {"why": [1]}})
    elif name == "link":
        link = {
            "mode": "url",
            "elicitationId": "e",
            "url": "https://a.test/in",
            "message": "Log in",
        }
        send(id=id, error={"code": -32042, "message": "no", "data": {"elicitations": [link]}})
        send(method="notifications/elicitation/complete", params={"elicitationId": "e"})
    elif name == "chatter":
        for step in range(arguments["steps"]):
            progress = {"progressToken": params["_meta"]["progressToken"], "progress": step}
            send(method="notifications/progress", params=progress | {"message": "x" * 1000})
        send_text(id, "done")
    elif name == "picture":
        send(id=id, result=PICTURE)
    elif name == "wait":
        progress = {
            "progressToken": params["_meta"]["progressToken"],
            "progress": 1,
            "total": 2,
            "message": "half",
        }
        send(method="notifications/progress", params=progress)
    else:
        if name == "change":
            send(method="notifications/tools/list_changed")
        answer = {
            "arguments": params.get("arguments"),
            "pid": os.getpid(),
            "env": sorted(os.environ),
        }
        send_text(id, answer)


if mode == "dies":
    sys.exit(f"bad token {os.environ.get('TOKEN')}")
while mode == "waits" and not (folder / "go").exists():
    time.sleep(0.02)
for line in sys.stdin:
    with open(folder / "received.jsonl", "a") as log:
        log.write(line)
    request = json.loads(line)
    id, method = request.get("id"), request.get("method")
    if mode == "hangs" or id is None:
        continue
    if method is None:
        send_text(int(id.removeprefix("for-")), request.get("result", "nobody was asked"))
    elif method == "initialize":
        hello = {
            "protocolVersion": "2024-11-05",
            "capabilities": {"tools": {}},
            "serverInfo": {"name": "t", "version": "1"},
        }
        if (folder / "hello.json").exists():
            hello |= json.loads((folder / "hello.json").read_text())
        send(id=id, result=hello)
    elif method == "tools/list" and mode == "loops":
        send(id=id, result={"tools": [], "nextCursor": "again"})
    elif method == "tools/list" and mode != "refuses":
        send(id=id, result=json.loads((folder / "tools.json").read_text()))
    elif method == "tools/call":
        call(id, request["params"])
    else:
        send(id=id, error={"code": -32601, "message": "not today"})
