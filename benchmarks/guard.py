"""A whole `amac guard` process, as a host starts it before a call, beside `python -c pass`."""

import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from compileall import compile_dir
from pathlib import Path

import amac
from timing import program, ratio

POLICY = """\
version: 1
roles:
  coder:
    files: {hidden: [.env, secrets/], write: [src/, tests/]}
    commands: {trusted: [pytest], ask: [git commit], deny: [git push]}
agents:
  coder: {role: coder, host: claude-code, body: .}
"""
GUARD = [program("amac"), "guard", "artifacts/coder", "--host", "claude-code"]
CALLS = {
    "a pipeline": ("Bash", {"command": "git log --oneline | grep -v wip | head -5"}, b'"allow"'),
    "a denied command": ("Bash", {"command": "git push"}, b'"deny"'),
    "a hidden file": ("Read", {"file_path": ".env"}, b'"deny"'),
}


def seconds(command: list[str], event: bytes = b"", expected: bytes = b"") -> float:
    start = time.perf_counter()
    done = subprocess.run(command, input=event, capture_output=True, check=True)
    elapsed = time.perf_counter() - start
    if expected not in done.stdout:
        sys.exit(f"wrong answer: {done.stdout!r}")
    return elapsed


def measure(rounds: int) -> None:
    """The runs take turns, so that a busy moment on the machine falls on all of them alike."""
    runs = {"python -c pass": ([sys.executable, "-c", "pass"], b"", b"")}
    for name, (tool, arguments, expected) in CALLS.items():
        event = {"tool_name": tool, "tool_input": arguments, "cwd": os.getcwd()}
        runs[name] = (GUARD, json.dumps(event).encode(), expected)
    times = [{name: seconds(*run) for name, run in runs.items()} for _ in range(rounds + 1)][1:]
    medians = {name: statistics.median(each[name] for each in times) for name in runs}
    for name, median in medians.items():
        print(f"{name:<52} {median * 1000:7.1f} ms")
    slower = medians["a pipeline"] / medians["python -c pass"]
    ratio("a pipeline / python -c pass", slower, "at most 5")


if __name__ == "__main__":
    compile_dir(Path(amac.__file__).parent, quiet=1)
    with tempfile.TemporaryDirectory() as home, tempfile.TemporaryDirectory() as project:
        os.environ["HOME"] = home
        os.environ.pop("XDG_STATE_HOME", None)
        os.chdir(project)
        Path("amac.yaml").write_text(POLICY)
        seconds([program("amac"), "compile"])
        measure(rounds=int(sys.argv[1]) if sys.argv[1:] else 101)
