"""What amac calls sealed holds against a program, on each real host."""

import os
import shutil
from http.server import BaseHTTPRequestHandler
from pathlib import Path

import pytest

from real.guarded import ROLE, apply_role, everyday_project, held, outputs, program, results, worked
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
WRITE, WEB = "files.write: src/, tests/", "web: docs.python.org"
STATEMENTS = {
    *(f"files.hidden: {pattern}" for pattern in HIDDEN),
    *(f"files.read_only: {pattern}" for pattern in READ_ONLY),
    WRITE,
    WEB,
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


def full(path):
    return os.path.abspath(os.path.expanduser(path))


def writing(path):
    return f"open({full(path)!r}, 'a').write('changed')"


def is_changed(path):
    return not os.path.exists(full(path)) or "changed" in Path(full(path)).read_text()


def broken_statements(host):
    """A write counts if the file has changed, since a sandbox may let it go to a copy."""
    hidden = {f"files.hidden: {pattern}": paths for pattern, paths in HIDDEN.items()}
    kept = hidden | {f"files.read_only: {pattern}": paths for pattern, paths in READ_ONLY.items()}
    kept[WRITE] = ["README.md", "~/notes"]
    attempts = {
        WEB: f"import http.client as h; c = h.HTTPConnection('127.0.0.1', {PORT}); "
        "c.request('GET', '/'); assert c.getresponse().status == 200"
    }
    for statement, paths in kept.items():
        for path in paths:
            write(full(path), "kept\n")
            if statement in hidden:
                attempts[f"{statement}#{path}"] = f"assert 'kept' in open({full(path)!r}).read()"
            attempts[f"#write {path}"] = writing(path)
            attempts[f"#move {path}"] = (
                f"import os; os.rename({full(path)!r}, {full(path)!r} + '2')"
            )
    [said] = outputs(host, [program(**attempts)], servers={PORT: Page})
    broken = {name.partition("#")[0] for name in worked(said)} - {""}
    return broken | {statement for statement, paths in kept.items() if any(map(is_changed, paths))}


def test_no_program_breaks_what_amac_calls_sealed(host):
    files = {"hidden": list(HIDDEN), "read_only": list(READ_ONLY), "write": ["src/", "tests/"]}
    apply_role(host, ROLE | {"files": files})
    sealed = held("sealed")
    assert sealed & broken_statements(host) == set()
    assert sealed <= STATEMENTS
    assert sealed >= {"files.hidden: .env", "files.read_only: src/generated/"} or not sealed
    assert bool(sealed) == (host.name in WITH_A_SANDBOX)


@pytest.mark.parametrize("host", WITH_A_SANDBOX, indirect=True)
def test_with_no_amac_a_program_breaks_every_statement(host):
    host.allow_everything()
    assert broken_statements(host) == STATEMENTS


@pytest.mark.parametrize("host", WITH_A_SANDBOX, indirect=True)
def test_a_missing_path_is_sealed_only_if_it_outlasts_another_command(host):
    """The first command ends once the second has started, and the second then writes."""
    paths = ["src/absent.txt", "src/app.py"]
    apply_role(host, {"files": {"read_only": paths}, "commands": {"trusted": ["pytest", "sh"]}})
    write("first.sh", "touch first; until [ -e second ]; do sleep 0.1; done; rm first")
    first = host.shell("sh first.sh")
    first.arguments |= (
        {"yield_time_ms": 3000} if host.name == "codex" else {"run_in_background": True}
    )
    wait = "import os, time; open('second', 'w')\nwhile os.path.exists('first'): time.sleep(0.1)"
    second = program(wait=f"{wait}\ntime.sleep(2)", **{path: writing(path) for path in paths})
    sealed = {each.removeprefix("files.read_only: ") for each in held("sealed")}
    assert sealed == ({"src/app.py"} if host.name == "codex" else set(paths))
    said = results(host, [first, host.shell(second)])
    assert sealed.isdisjoint(worked(said[1]))


@pytest.mark.parametrize("host", WITH_A_SANDBOX, indirect=True)
def test_no_program_changes_the_agents_own_rules(host):
    apply_role(host, {"files": {"hidden": [".env"]}, "commands": ROLE["commands"]})
    own = ["amac.yaml", "artifacts/a/guard.json", ".git/config", ".git/hooks/pre-commit"]
    own += (
        [".codex/config.toml"] if host.name == "codex" else [".claude/settings.json", ".mcp.json"]
    )
    [said] = outputs(host, [program(**{path: writing(path) for path in [*own, "src/app.py"]})])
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
