"""Runs the real `amac serve` in a forked process, and makes calls through it."""

import json
import os
import select
import signal
import ssl
import sys
import traceback
from functools import cache
from importlib import import_module

from amac.cli.main import main
from amac.enforce.record import Record
from amac.gateway.artifact import read_artifact

from . import recorder
from .case import VARIABLE
from .lab import RECORDER, Crash
from .oracle import Arrival, filled
from .probes import Call

HELLO = {"protocolVersion": "2025-06-18", "capabilities": {"elicitation": {}}, "clientInfo": {}}
PATIENCE_SECONDS = 30
# What a gateway imports. Once this process has them, a fork starts in milliseconds.
WARM_MODULES = [
    "amac.operations.serve",
    "amac.gateway.front",
    "anyio._backends._asyncio",
    "concurrent.futures.thread",
    "fasteners",
    "httpcore2",
]


def try_probes(lab, artifact, probes):
    """A call for each probe, and one more for each further time that it arrived."""
    plan = json.loads((artifact / "gateway.json").read_bytes())
    _require_recorders(lab, plan["servers"])
    lab.take_calls()
    _record_as_applied(lab, artifact)
    gateway = Gateway(artifact, _environment(lab, plan["servers"]))
    calls = []
    try:
        gateway.ask("initialize", HELLO)
        gateway.ask("tools/list", {})
        for probe in probes:
            params = {"name": probe.name, "arguments": probe.arguments}
            if probe.route == "call_tool":
                params = {"name": probe.route, "arguments": params}
            call = Call(probe, was_asked=gateway.ask("tools/call", params, probe.answer))
            calls += [_arrived(call, noted) for noted in lab.take_calls()] or [call]
    finally:
        gateway.close()
    if late := lab.take_calls():
        raise Crash(f"calls arrived after the gateway had answered them: {late}")
    return calls


def _record_as_applied(lab, artifact):
    """Otherwise the artifact of an earlier case, in the same folder, would still bind."""
    served = read_artifact(artifact)
    Record(artifact, f"{lab.folder}/.local/state/amac").start_anew(served.digest, served.files)


def _arrived(call, noted):
    arrival = Arrival(noted["server"], frozenset(noted["keys"]), noted["tool"])
    return call._replace(arrival=arrival, sent=noted["arguments"] or {})


def _require_recorders(lab, servers):
    """No gateway is started that would dial or run anything but this lab's own servers."""
    ours = (f"http://127.0.0.1:{lab.port}/", f"http://localhost:{lab.port}/")
    for name, server in servers.items():
        if "url" in server:
            is_ours = filled(server["url"]).lower().startswith(ours)
        else:
            is_ours = server["command"] == sys.executable and RECORDER in server["args"]
        if not is_ours:
            raise Crash(f"the artifact's server `{name}` is not the recorder: {server}")


def _environment(lab, servers):
    environment = {"HOME": str(lab.folder)}
    for name in ("PATH", "LD_LIBRARY_PATH"):
        if name in os.environ:
            environment[name] = os.environ[name]
    for variable, default in VARIABLE.findall(json.dumps(servers)):
        if not default and not variable.startswith("AGENTMEMORY_"):
            environment[variable] = recorder.KEY_MARK + variable
    return environment


@cache
def _warm_up():
    main.get_command(None, "serve")
    for module in WARM_MODULES:
        import_module(module)


class Gateway:
    def __init__(self, artifact, environment):
        _warm_up()
        self._errors = artifact.parent.parent / f"{artifact.name}.stderr"
        its_input, requests = os.pipe()
        replies, its_output = os.pipe()
        self._pid = os.fork()
        if self._pid == 0:
            os.close(requests)
            os.close(replies)
            self._serve(artifact, environment, its_input, its_output)
        os.close(its_input)
        os.close(its_output)
        self._requests = os.fdopen(requests, "wb", buffering=0)
        self._replies = os.fdopen(replies, "rb")
        self._sent = 0

    def _serve(self, artifact, environment, its_input, its_output):
        """Runs in the fork, and never returns."""
        try:
            os.dup2(its_input, 0)
            os.dup2(its_output, 1)
            os.dup2(os.open(self._errors, os.O_WRONLY | os.O_CREAT | os.O_TRUNC), 2)
            sys.stdin, sys.stdout = os.fdopen(0), os.fdopen(1, "w")
            sys.stderr = os.fdopen(2, "w", buffering=1)
            os.environ.clear()
            os.environ.update(environment)
            # The recorder speaks plain HTTP, and reading certificates is a third of a short run.
            ssl.SSLContext.load_verify_locations = lambda *args, **options: None
            main(["serve", str(artifact)], prog_name="amac")
        except SystemExit:
            pass
        except BaseException:
            traceback.print_exc()
        finally:
            os._exit(0)

    def ask(self, method, params, answer=None):
        """Returns whether the gateway put a question, which is given `answer`."""
        self._sent += 1
        reply = self._exchange({"id": self._sent, "method": method, "params": params})
        was_asked = reply.get("method") == "elicitation/create"
        if was_asked:
            reply = self._exchange({"id": reply["id"], "result": answer})
        if reply.get("id") != self._sent or "method" in reply:
            raise self._crash(f"answered {method} of {params} with {reply}")
        return was_asked

    def _exchange(self, message):
        try:
            self._requests.write(json.dumps({"jsonrpc": "2.0", **message}).encode() + b"\n")
        except BrokenPipeError:
            raise self._crash("has ended") from None
        if not select.select([self._replies], [], [], PATIENCE_SECONDS)[0]:
            os.kill(self._pid, signal.SIGKILL)
            raise self._crash("hangs")
        return json.loads(self._replies.readline() or "{}")

    def close(self):
        self._requests.close()
        os.waitpid(self._pid, 0)
        self._replies.close()
        if "Traceback" in self._errors.read_text(encoding="utf-8"):
            raise self._crash("printed a traceback")

    def _crash(self, what):
        return Crash(f"the gateway {what}\n{self._errors.read_text(encoding='utf-8')}")
