"""A fixture for each real program. Its home is the test's own, which starts empty."""

import pytest

from real.programs import HOSTS, ClaudeCode, Codex, Copilot, Gemini, Pi


@pytest.fixture(params=HOSTS)
def host(request, tmp_path):
    """Each coding host in turn. Its `name` is the one that a policy uses."""
    return HOSTS[request.param](request.param, tmp_path)


@pytest.fixture
def claude_code(tmp_path):
    return ClaudeCode("claude-code", tmp_path)


@pytest.fixture
def codex(tmp_path):
    return Codex("codex", tmp_path)


@pytest.fixture
def gemini(tmp_path):
    return Gemini("gemini", tmp_path)


@pytest.fixture
def copilot(tmp_path):
    return Copilot("copilot", tmp_path)


@pytest.fixture(params=["pi-oldest", "pi-newest"])
def pi(request, tmp_path):
    """The oldest Pi that amac supports, and then the newest."""
    return Pi(request.param, tmp_path)
