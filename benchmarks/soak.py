"""20,000 calls through the gateway while its servers are killed, hung and restarted. Linux only.

python benchmarks/soak.py [SEED]
"""

import json
import os
import queue
import random
import signal
import socket
import subprocess
import sys
import tempfile
import threading
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from timing import program, ratio

CALLS = 20_000
AT_ONCE = 16
CALLS_BETWEEN_FAULTS = 250
TIMEOUT_SECONDS = 0.5
SECONDS_UNTIL_UNANSWERED = 30
SERVER = [sys.executable, str(Path(__file__).resolve().with_name("soak_server.py"))]
SERVERS = ("one", "two", "web")


class Host:
    def __init__(self, folder: Path) -> None:
        self.gateway = subprocess.Popen(
            [program("amac"), "serve", "artifacts/a"],
            cwd=folder,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
        )
        self.replies: queue.Queue[dict[str, Any]] = queue.Queue()
        threading.Thread(target=self._read, daemon=True).start()
        self.send(-1, "initialize", {"protocolVersion": "2025-11-25", "capabilities": {}})
        self.replies.get(timeout=SECONDS_UNTIL_UNANSWERED)

    def _read(self) -> None:
        assert self.gateway.stdout
        for line in self.gateway.stdout:
            self.replies.put(json.loads(line))

    def send(self, number: int, method: str, params: dict[str, Any]) -> None:
        assert self.gateway.stdin
        request = {"jsonrpc": "2.0", "id": number, "method": method, "params": params}
        self.gateway.stdin.write(json.dumps(request).encode() + b"\n")
        self.gateway.stdin.flush()

    def megabytes(self) -> float:
        pages = Path(f"/proc/{self.gateway.pid}/statm").read_text().split()[1]
        return int(pages) * os.sysconf("SC_PAGE_SIZE") / (1 << 20)

    def open_files(self) -> int:
        return len(os.listdir(f"/proc/{self.gateway.pid}/fd"))

    def close(self) -> None:
        assert self.gateway.stdin
        self.gateway.stdin.close()
        self.gateway.wait()


@contextmanager
def web_server(folder: Path) -> Iterator[str]:
    """It is started again, without its sessions, when it dies or has been frozen for a second."""
    is_over = threading.Event()

    def supervise(descriptor: int) -> None:
        while not is_over.is_set():
            command = [*SERVER, "web", str(descriptor)]
            with subprocess.Popen(command, cwd=folder, pass_fds=[descriptor]) as server:
                changes = os.WEXITED | os.WSTOPPED | os.WNOHANG | os.WNOWAIT
                change = None
                while change is None and not is_over.wait(0.01):
                    change = os.waitid(os.P_PID, server.pid, changes)
                if change and change.si_status == signal.SIGSTOP:
                    time.sleep(1)
                server.kill()

    with socket.create_server(("127.0.0.1", 0)) as listener:
        supervisor = threading.Thread(target=supervise, args=[listener.fileno()])
        supervisor.start()
        try:
            yield f"http://127.0.0.1:{listener.getsockname()[1]}/mcp"
        finally:
            is_over.set()
            supervisor.join()


def compile_agent(folder: Path, url: str) -> None:
    for name in SERVERS:
        server: dict[str, Any] = {"command": SERVER[0], "args": [SERVER[1], name]}
        if name == "web":
            server = {"url": url}
        catalog = {
            "version": 1,
            "catalog": name,
            "prefix": f"{name}_",
            "server": server | {"timeout": TIMEOUT_SECONDS},
            "tools": {"echo": {"access": "agent"}},
        }
        (folder / f"{name}.yaml").write_text(json.dumps(catalog))
    policy = {
        "version": 1,
        "catalogs": [f"{name}.yaml" for name in SERVERS],
        "roles": {"r": {"direct": "*_echo"}},
        "agents": {"a": {"role": "r", "runtime": "mcp"}},
    }
    (folder / "amac.yaml").write_text(json.dumps(policy))
    subprocess.run([program("amac"), "compile"], cwd=folder, check=True, stdout=subprocess.DEVNULL)


def random_call(number: int, server: str, chance: random.Random) -> dict[str, Any]:
    arguments: dict[str, Any] = {"number": number}
    if chance.randrange(CALLS_BETWEEN_FAULTS) == 0:
        arguments["fate"] = chance.choice(["killed", "killed", "hung"])
        arguments["delay"] = chance.uniform(0, 0.02)
    call = {"name": f"{server}_echo", "arguments": arguments}
    return chance.choice([call, {"name": "call_tool", "arguments": call}])


def make_calls(host: Host, servers: list[str], chance: random.Random) -> list[dict[str, Any]]:
    replies = []
    megabytes = []
    with suppress(queue.Empty):
        for number in range(CALLS + AT_ONCE):
            if number >= AT_ONCE:
                replies.append(host.replies.get(timeout=SECONDS_UNTIL_UNANSWERED))
            if number < CALLS:
                host.send(number, "tools/call", random_call(number, servers[number], chance))
            if number and number % (CALLS // 4) == 0:
                megabytes.append(host.megabytes())
                print(f"after {number:,} calls: {megabytes[-1]:.1f} MB, {host.open_files()} files")
        ratio("memory at the end / after a quarter", megabytes[-1] / megabytes[0], "at most 1.05")
    return replies


def wrong_answers(
    replies: list[dict[str, Any]], servers: list[str], ran: Counter[int]
) -> dict[str, int]:
    answered = Counter(reply["id"] for reply in replies)
    crossed = untrue = 0
    for reply in replies:
        number, result = reply["id"], reply["result"]
        text = result["content"][0]["text"]
        if not result.get("isError"):
            crossed += text != f"{servers[number]} {number}"
        elif "may or may not" not in text:
            untrue += number in ran
    return {
        "unanswered": CALLS - len(answered),
        "answered twice": len(replies) - len(answered),
        "crossed": crossed,
        "repeated": sum(times > 1 for times in ran.values()),
        "run, and said not to have been": untrue,
    }


def processes_in(folder: Path) -> int:
    found = 0
    for link in Path("/proc").glob("[0-9]*/cwd"):
        with suppress(OSError):
            found += link.readlink() == folder
    return found


def soak(seed: int = 1) -> None:
    chance = random.Random(seed)
    servers = chance.choices(SERVERS, k=CALLS)
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary).resolve()
        with web_server(folder) as url:
            compile_agent(folder, url)
            host = Host(folder)
            try:
                replies = make_calls(host, servers, chance)
            finally:
                host.close()
        ran = Counter(map(int, (folder / "ran").read_text().split()))
        faults = wrong_answers(replies, servers, ran) | {"processes left": processes_in(folder)}
        files = (folder / ".amac/logs").glob("a.jsonl*")
        log = [line for file in files for line in file.read_text().splitlines()]
        print("faults:", dict(Counter((folder / "fates").read_text().split())))
        print(
            "outcomes:",
            dict(Counter(line["outcome"] for line in map(json.loads, log) if "outcome" in line)),
        )
    for label, number in faults.items():
        print(f"  {label}: {number} (target: 0)")
    if any(faults.values()):
        sys.exit("the soak failed")


if __name__ == "__main__":
    soak(*map(int, sys.argv[1:]))
