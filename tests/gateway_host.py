"""A host that speaks raw JSON lines to `amac serve`, and small projects for it.

The gateway runs in a fork of the test's process, which has imported the SDK once for all tests.
The fork has the test's folder, environment and monkeypatches.
"""

import gc
import json
import os
import queue
import runpy
import shutil
import signal
import socket
import subprocess
import sys
import threading
import time
import traceback
from contextlib import contextmanager, suppress
from importlib import import_module
from pathlib import Path

from amac.cli.main import main
from support import ROOT, amac, write

SERVERS = ROOT / "tests" / "servers"
MODERN = "2026-07-28"
META = "io.modelcontextprotocol/"
PERSON = {"_meta": {"anthropic/requiresUserInteraction": True}}
READS = {"annotations": {"readOnlyHint": True}}
PATIENCE_SECONDS = 30
# What a gateway or a test's server imports. Once this process has them, a fork starts at once.
WARM_MODULES = [
    "amac.cli.servers",
    "amac.operations.serve",
    "amac.gateway.front",
    "amac.client.logins",
    "anyio._backends._asyncio",
    "httpcore2",
    "uvicorn",
]


class Fork:
    """Runs a function in a child process, with the part of `Popen`'s interface that tests use."""

    def __init__(self, function, errors=os.devnull, keep=None):
        """`keep` is a descriptor, which the child has as number 3."""
        for module in WARM_MODULES:
            import_module(module)
        its_input, ours_to_write = os.pipe()
        ours_to_read, its_output = os.pipe()
        its_errors = os.open(errors, os.O_WRONLY | os.O_CREAT | os.O_APPEND)
        self.returncode = None
        self.pid = os.fork()
        if self.pid == 0:
            self._run(function, [its_input, its_output, its_errors, *([keep] if keep else [])])
        for descriptor in (its_input, its_output, its_errors):
            os.close(descriptor)
        self.stdin = os.fdopen(ours_to_write, "w", encoding="utf-8")
        self.stdout = os.fdopen(ours_to_read, encoding="utf-8")

    def _run(self, function, descriptors):
        status = 1
        try:
            # Collecting the parent's objects would close numbers that the child has used again.
            gc.freeze()
            for number, descriptor in enumerate(descriptors):
                os.dup2(descriptor, number)
            os.closerange(len(descriptors), 4096)
            sys.stdin, sys.stdout = os.fdopen(0), os.fdopen(1, "w")
            sys.stderr = os.fdopen(2, "w", buffering=1)
            function()
            status = 0
        except SystemExit as ending:
            status = ending.code or 0
        except BaseException:
            traceback.print_exc()
        finally:
            with suppress(OSError, ValueError):
                sys.stdout.flush()
            os._exit(status)

    def send_signal(self, number):
        os.kill(self.pid, number)

    def kill(self):
        self.send_signal(signal.SIGKILL)

    def poll(self):
        if self.returncode is None and (ended := os.waitpid(self.pid, os.WNOHANG))[0]:
            self.returncode = os.waitstatus_to_exitcode(ended[1])
        return self.returncode

    def wait(self):
        if not eventually(lambda: self.poll() is not None):
            self.kill()
            raise AssertionError("the process did not end")
        return self.returncode


def forked_amac(*args, errors="gateway.stderr"):
    return Fork(lambda: main(list(args), prog_name="amac"), errors)


class Host:
    def __init__(self, process, is_modern, capabilities):
        self.process, self.sent = process, 0
        self.is_modern, self.capabilities = is_modern, capabilities
        self._lines = queue.Queue()
        threading.Thread(target=self._read, daemon=True).start()
        if is_modern:
            self.hello = self.ask("server/discover")
        else:
            self.hello = self.ask(
                "initialize", protocolVersion="2025-06-18", capabilities=capabilities, clientInfo={}
            )
            assert self.hello["protocolVersion"] == "2025-06-18"

    def _read(self):
        with suppress(ValueError), self.process.stdout:
            for line in self.process.stdout:
                self._lines.put(line)

    def write(self, line):
        print(line, file=self.process.stdin, flush=True)

    def send(self, method, params, notification=False):
        self.sent += 1
        if self.is_modern:
            envelope = {
                f"{META}protocolVersion": MODERN,
                f"{META}clientCapabilities": self.capabilities,
            }
            params = params | {"_meta": envelope | params.get("_meta", {})}
        message = {"jsonrpc": "2.0", "method": method, "params": params}
        if not notification:
            message["id"] = self.sent
        self.write(json.dumps(message))
        return self.sent

    def receive(self):
        return json.loads(self._lines.get(timeout=PATIENCE_SECONDS))

    def ask(self, method, **params):
        self.send(method, params)
        reply = self.receive()
        assert reply["id"] == self.sent
        return reply.get("result") or reply["error"]

    def call(self, tool, **arguments):
        return self.ask("tools/call", name=tool, arguments=arguments)

    def start_call(self, tool, **arguments):
        return self.send("tools/call", {"name": tool, "arguments": arguments})

    def tools(self):
        return {tool["name"]: tool for tool in self.ask("tools/list")["tools"]}

    def listed(self):
        return list(self.tools())

    def find(self, query=""):
        return json.loads(text(self.call("find_tools", query=query)))


@contextmanager
def gateway(*options, agent="a", is_modern=False, capabilities=None, exits=0, remembers=False):
    """Unless it `remembers`, it starts with no record, as in a fresh clone."""
    if not remembers:
        shutil.rmtree(Path.home() / ".local/state/amac/records", ignore_errors=True)
    process = forked_amac("serve", f"artifacts/{agent}", "--log", "log.jsonl", *options)
    try:
        yield Host(process, is_modern, capabilities or {})
    finally:
        process.stdin.close()
        process.wait()
    assert process.returncode == exits
    assert str(ROOT / "compiler") not in Path("gateway.stderr").read_text(), "a traceback"


@contextmanager
def gateway_command():
    """A command for a real client to start, once. It only joins that client to a forked gateway."""

    def serve():
        os.dup2(os.open("../replies", os.O_WRONLY), 1)
        os.dup2(os.open("../requests", os.O_RDONLY), 0)
        main(["serve", "artifacts/a"], prog_name="amac")

    for name in ("../requests", "../replies"):
        Path(name).unlink(missing_ok=True)
        os.mkfifo(name)
    process = Fork(serve, "gateway.stderr")
    try:
        yield ["sh", "-c", "cat ../replies & cat > ../requests; wait"]
    finally:
        process.wait()
    assert process.returncode == 0


def tool(name, **fields):
    return {"name": name, "inputSchema": {"type": "object"}, **fields}


def stdio_server(name, tools, mode="", **settings):
    """`tests/servers/stdio_server.py`, which lists the tools from a file in the folder `name`."""
    write(f"{name}/tools.json", {"tools": tools})
    script = str(SERVERS / "stdio_server.py")
    return {"command": sys.executable, "args": ["-S", script, name, mode], **settings}


def catalog(name, server, tools):
    reviewed = {each: {"access": "agent"} for each in tools}
    fields = {"catalog": name, "prefix": f"{name}_", "server": server, "tools": reviewed}
    write(f"catalogs/{name}.yaml", {"version": 1, **fields})


def imported(name, server):
    catalog(name, server, tools=[])
    amac("catalog", "import", name)
    amac("catalog", "classify", name, "*", "--access", "agent")


def compile_agent(agent=None, code=0, **role):
    """Agent `a`, with this role and every catalog."""
    fields = {
        "catalogs": sorted(map(str, Path("catalogs").glob("*.yaml"))),
        "roles": {"r": role},
        "agents": {"a": {"role": "r", "runtime": "mcp", **(agent or {})}},
    }
    write("amac.yaml", {"version": 1, **fields})
    return amac("compile", code=code)


def text(result):
    return result["content"][0]["text"]


def worked(result):
    return "content" in result and not result.get("isError")


def json_lines(path):
    return [json.loads(line) for line in Path(path).read_text().splitlines()]


def logged(path="log.jsonl"):
    """Each call's line, joined with the line of its outcome."""
    calls = {}
    for line in json_lines(path):
        if line["route"] != "start":
            calls.setdefault((line["session"], line["call"]), {}).update(line)
    return list(calls.values())


def received(server, method="tools/call"):
    lines = json_lines(f"{server}/received.jsonl")
    return [line for line in lines if line.get("method") == method]


def eventually(condition):
    deadline = time.monotonic() + PATIENCE_SECONDS
    while time.monotonic() < deadline:
        if condition():
            return True
        time.sleep(0.01)
    return False


def has_ended(pid):
    """Also if nobody has collected its exit status, as happens in a container."""
    try:
        os.kill(pid, 0)
    except ProcessLookupError:
        return True
    with suppress(OSError):
        return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[0] == "Z"
    return False


def _run_script(script, *args):
    sys.argv = [str(script), *args]
    runpy.run_path(str(script), run_name="__main__")


@contextmanager
def listening(*command):
    """Runs an HTTP server on a loopback socket, which it is handed as its last argument."""
    with socket.create_server(("127.0.0.1", 0)) as listener:
        descriptor = listener.fileno()
        if command[0] == sys.executable:
            server = Fork(lambda: _run_script(*command[1:], "3"), keep=descriptor)
        else:
            server = subprocess.Popen([*command, str(descriptor)], pass_fds=[descriptor])
        url = f"http://127.0.0.1:{listener.getsockname()[1]}/mcp"
    try:
        yield url
    finally:
        server.kill()
        server.wait()
