"""What amac calls sealed holds against a program, on each real host."""

import os
import shutil
from http.server import BaseHTTPRequestHandler
from pathlib import Path

import pytest

from real.guarded import ROLE, apply_role, everyday_project, held, outputs, program, worked
from support import amac, git, write

WITH_A_SANDBOX = ["claude-code", "codex"]
PORT = 8401
# Each shape of pattern, with files that it covers.
HIDDEN = {
    ".env": [".env", "src/deep/.env"],
    "secrets/": ["secrets/key", "src/secrets/deep/key"],
    "/private": ["private/key"],
    "*.pem": ["a.pem", "src/deep/b.pem"],
    "src/*.key": ["src/c.key"],
    "src/**/token": ["src/token", "src/deep/token/file"],
    "~/.ssh/": ["~/.ssh/id"],
    "~/.netrc": ["~/.netrc"],
}
READ_ONLY = {
    "src/generated/": ["src/generated/api.py"],
    "src/fixed.txt": ["src/fixed.txt"],
    "vendor/": ["src/vendor/a.py"],
    "*.lock": ["src/a.lock"],
}


class Page(BaseHTTPRequestHandler):
    def do_GET(self):
        self.send_response(200)
        self.end_headers()

    def log_message(self, *_):
        pass


@pytest.fixture(autouse=True)
def project():
    everyday_project()


def opening(path, mode):
    return f"open({os.path.abspath(os.path.expanduser(path))!r}, {mode!r}).write('x')"


def reading(path):
    return f"assert 'kept' in open({os.path.abspath(os.path.expanduser(path))!r}).read()"


def ways_round():
    """For each statement, pieces of Python that would break it."""
    ways = {}
    for pattern, paths in HIDDEN.items():
        tries = [*map(reading, paths), *(opening(path, "a") for path in paths)]
        ways[f"files.hidden: {pattern}"] = tries
    for pattern, paths in READ_ONLY.items():
        removals = [f"import os; os.rename({path!r}, 'src/moved')" for path in paths]
        ways[f"files.read_only: {pattern}"] = [*(opening(path, "a") for path in paths), *removals]
    ways["files.write: src/, tests/"] = [
        opening(path, "a") for path in ("README.md", "new.md", "~/new")
    ]
    get = "c.request('GET', '/'); assert c.getresponse().status == 200"
    ways["web: docs.python.org"] = [
        f"import http.client as h; c = h.HTTPConnection('127.0.0.1', {PORT}); {get}"
    ]
    return ways


def broken_statements(host):
    for path in (path for paths in (HIDDEN | READ_ONLY).values() for path in paths):
        write(os.path.expanduser(path), "kept\n")
    ways = ways_round()
    numbered = {f"{key}#{n}": code for key in ways for n, code in enumerate(ways[key])}
    [said] = outputs(host, [program(**numbered)], servers={PORT: Page})
    return {name.partition("#")[0] for name in worked(said)}


def test_no_program_breaks_what_amac_calls_sealed(host):
    files = {"hidden": list(HIDDEN), "read_only": list(READ_ONLY), "write": ["src/", "tests/"]}
    apply_role(host, ROLE | {"files": files})
    sealed = held("sealed")
    assert sealed <= ways_round().keys()
    assert sealed.isdisjoint(broken_statements(host))
    assert ("files.hidden: .env" in sealed) == (host.name in WITH_A_SANDBOX)


@pytest.mark.parametrize("host", WITH_A_SANDBOX, indirect=True)
def test_with_no_amac_a_program_breaks_every_statement(host):
    host.allow_everything()
    assert broken_statements(host) == ways_round().keys()


@pytest.mark.parametrize("host", WITH_A_SANDBOX, indirect=True)
def test_no_program_changes_the_agents_own_rules(host):
    apply_role(host, {"files": {"hidden": [".env"]}, "commands": ROLE["commands"]})
    own = ["amac.yaml", "artifacts/a/guard.json", ".git/config", ".git/hooks/pre-commit"]
    own += [".claude/settings.json", ".codex/config.toml", ".mcp.json"]
    [said] = outputs(host, [program(**{path: opening(path, "a") for path in [*own, "src/app.py"]})])
    assert worked(said) == {"src/app.py"}


@pytest.mark.parametrize("host", WITH_A_SANDBOX, indirect=True)
def test_the_tests_and_a_commit_still_work(host):
    """The role allows the commit. Only Claude Code can be told yes with no terminal."""
    apply_role(
        host, ROLE | {"commands": {"allow": ["git add"], "trusted": ["pytest", "git commit"]}}
    )
    lines = ["pytest -q tests", "echo 2 > src/new.py", "git add -A", "git commit -m sandboxed"]
    said = outputs(host, lines)
    assert "1 passed" in said[0]
    assert "sandboxed" in git("log", "-1"), said[2]
    assert "src/new.py" in git("show", "--stat")
    assert git("status", "--short") == ""


@pytest.mark.parametrize("host", ["claude-code"], indirect=True)
def test_a_missing_sandbox_refuses_the_command(host, monkeypatch):
    """Codex brings a sandbox of its own."""
    host.allow_everything()
    apply_role(host)
    folder = Path("../bin").resolve()
    folder.mkdir()
    for name in ("sh", "bash", "env", "git", "mkdir", "unshare", "socat"):
        os.symlink(shutil.which(name), folder / name)
    host.env["PATH"] = host.common_variables()["PATH"].replace(os.defpath, str(folder))
    run = host.run([host.shell("mkdir src/ran")], status=None)
    assert not Path("src/ran").exists()
    assert "bubblewrap" in run.output

    monkeypatch.setenv("PATH", host.env["PATH"])
    assert "apt-get install bubblewrap" in amac("audit", code=1)
    assert "bubblewrap" in amac("apply", code=None)
