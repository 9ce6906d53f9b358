import os
import shutil
import socket
import subprocess
import sys
from pathlib import Path

import pytest

from support import EXAMPLES, ROOT, amac, commit, edit, git, need, use_example

# Without cached byte code, each process that a test starts would compile all of amac again.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
sys.dont_write_bytecode = False

# The variables by which a developer's own programs and configs could reach a test.
USERS_VARIABLES = (
    "GIT_",
    "PI_",
    "AGENTMEMORY_",
    "CEREBRO_",
    "CLAUDE_",
    "CODEX_",
    "COPILOT_",
    "GEMINI_",
    "XDG_",
)


@pytest.fixture(autouse=True)
def scratch(tmp_path, monkeypatch):
    """Every test runs in an empty folder, with an empty home and none of the user's git settings."""
    for name in ("work", "home"):
        (tmp_path / name).mkdir()
    monkeypatch.chdir(tmp_path / "work")
    monkeypatch.setenv("REAL_HOME", os.path.expanduser("~"))
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    for name in [name for name in os.environ if name.startswith(USERS_VARIABLES)]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", os.devnull)
    for who in ("AUTHOR", "COMMITTER"):
        monkeypatch.setenv(f"GIT_{who}_NAME", "test")
        monkeypatch.setenv(f"GIT_{who}_EMAIL", "test@example.com")
    return Path.cwd()


@pytest.fixture
def team():
    """The example's team file, with no policy and no artifacts."""
    shutil.copyfile(EXAMPLES / "team" / "equipo.json", "equipo.json")


@pytest.fixture
def compiled():
    use_example("team")


@pytest.fixture
def repository(compiled):
    git("init", "-b", "main")
    commit("start")


@pytest.fixture
def legacy():
    use_example("legacy-team")


@pytest.fixture
def adopted(legacy, tmp_path_factory):
    """The legacy team with a policy and artifacts, and the faults that no policy reaches put right.

    The first test that needs it builds it, and the others get a copy.
    """
    built = tmp_path_factory.getbasetemp() / "adopted"
    if built.exists():
        shutil.copytree(built, ".", dirs_exist_ok=True)
        return
    edit("base/scribe/.env", "AGENT_NAME", "BODY_ROLE=office\nAGENT_NAME")
    edit("base/editor/.env", "AGENT_NAME", "CEREBRO_AUTH_HEADER=X-Merlin-Key\nAGENT_NAME")
    amac("init", "--base", "base")
    amac("compile")
    shutil.copytree(".", built)


@pytest.fixture
def deployed(adopted):
    amac("apply", "--base", "base")


@pytest.fixture
def agentmemory(monkeypatch):
    """The real server's command. It is pointed at a loopback port that the test owns, and that refuses it."""
    script = ROOT / ".ci/node/node_modules/@agentmemory/mcp/bin.mjs"
    need(shutil.which("node") and script.exists(), "Node with @agentmemory/mcp")
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        monkeypatch.setenv("AGENTMEMORY_URL", f"http://127.0.0.1:{held.getsockname()[1]}")
        yield [shutil.which("node"), str(script)]


@pytest.fixture
def http_server():
    """A paging server on the SDK, on loopback, that wants the key `s3cret-value`."""
    with socket.create_server(("127.0.0.1", 0)) as listener:
        command = [
            sys.executable,
            ROOT / "tests" / "servers" / "http_server.py",
            str(listener.fileno()),
        ]
        server = subprocess.Popen(command, pass_fds=[listener.fileno()])
        url = f"http://127.0.0.1:{listener.getsockname()[1]}/mcp"
    yield url
    server.kill()
    server.wait()


def pytest_configure(config):
    config.addinivalue_line("markers", "real: needs a real host, a browser or a hook's install")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Marks the tests that `tests/run` leaves to `tests/run-real`."""
    for item in items:
        uses_slow_fixture = not {"browser", "hooked"}.isdisjoint(item.fixturenames)
        if uses_slow_fixture or item.path.is_relative_to(ROOT / "tests" / "real"):
            item.add_marker("real")
