"""Paths and helpers that the tests share."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from click.testing import CliRunner

from amac.cli.main import main

ROOT = Path(__file__).resolve().parent.parent
EXAMPLES = ROOT / "examples"
VECTORS = ROOT / "tests" / "vectors"
AMAC = [sys.executable, "-m", "amac"]


def vectors(name):
    cases = json.loads((VECTORS / f"{name}.json").read_text(encoding="utf-8"))
    return [pytest.param(case, id=case.get("name") or case["case"]) for case in cases]


def upstream(path):
    """Other people's files are not in this repository."""
    found = ROOT.parent / "shared" / "upstream" / path
    if not found.exists():
        pytest.skip(f"upstream's {path} is not beside the checkout")
    return found


def need(present, what):
    """A missing program skips a test on a laptop, and fails it in CI."""
    if not present:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(
            f"{what} is not installed; `tests/run-real` installs it"
        )


def use_python_servers(monkeypatch):
    """Puts the real git and fetch servers on the path."""
    programs = ROOT / ".ci/servers/bin"
    need(programs.exists(), "mcp-server-git")
    monkeypatch.setenv("PATH", f"{programs}{os.pathsep}{os.environ['PATH']}")


def amac(*args, code=0):
    """Runs a command in this process, checks its exit status, and returns all that it printed."""
    result = CliRunner().invoke(
        main, list(map(str, args)), catch_exceptions=False, prog_name="amac"
    )
    assert code is None or result.exit_code == code, result.output
    return result.output


def amac_json(*args, code=0):
    result = CliRunner().invoke(main, [*map(str, args), "--format", "json"], catch_exceptions=False)
    assert code is None or result.exit_code == code, result.output
    return json.loads(result.stdout)


def errors(report):
    return [finding for finding in report["findings"] if finding["severity"] == "error"]


def rules(report):
    return {finding["rule"] for finding in errors(report)}


def agent(report, name):
    return next(each for each in report["agents"] if each["name"] == name)


def write(path, content):
    path = Path(path)
    path.parent.mkdir(parents=True, exist_ok=True)
    if not isinstance(content, str | bytes):
        content = json.dumps(content, indent=2)
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path


def edit(path, old, new):
    text = Path(path).read_bytes().decode()
    assert old in text
    write(path, text.replace(old, new))


def read_json(path):
    return json.loads(Path(path).read_bytes())


def allowlist(name):
    return set(Path(f"artifacts/{name}/allowlist.txt").read_text().strip().split(","))


def tree(folder=".", without=(".git",)):
    paths = (path for path in sorted(Path(folder).rglob("*")) if path.is_file())
    return {
        path.relative_to(folder).as_posix(): path.read_bytes()
        for path in paths
        if set(without).isdisjoint(path.parts)
    }


def use_example(name):
    shutil.copytree(
        EXAMPLES / name, ".", dirs_exist_ok=True, ignore=shutil.ignore_patterns(".amac")
    )
    if Path("equipo.json").exists():
        Path("equipo.json").chmod(0o644)


def policy(text):
    write("amac.yaml", "version: 1\n" + text)


def git(*args, ok=True):
    done = subprocess.run(["git", *args], capture_output=True, text=True)
    assert ok is None or (done.returncode == 0) == ok, done.stdout + done.stderr
    return done.stdout + done.stderr


def commit(message="change"):
    git("add", "-A")
    return git("commit", "-m", message)
