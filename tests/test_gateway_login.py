"""OAuth, against the SDK's own authorization server on loopback."""

import sys
from pathlib import Path

import httpx2
import pytest

from gateway_host import SERVERS, catalog, compile_agent, forked_amac, gateway, listening, text
from support import amac, amac_json, commit, edit, git, rules, tree, write

BROWSER = """
import sys, urllib.request
open("browser-opened", "a").write("x")
urllib.request.build_opener(urllib.request.ProxyHandler({})).open(sys.argv[1])
"""


@pytest.fixture
def url(monkeypatch):
    monkeypatch.setenv("BROWSER", f"{sys.executable} {write('../browser.py', BROWSER)} %s")
    with listening(sys.executable, SERVERS / "oauth_server.py") as address:
        yield address


def login(*options):
    """In a fork, since `webbrowser` reads `BROWSER` once for each process."""
    process = forked_amac("catalog", "login", "s", *options, errors="../login.stderr")
    said = process.stdout.read() + Path("../login.stderr").read_text()
    assert process.wait() == 0, said
    return said


def expire(url, query=""):
    httpx2.get(url.replace("/mcp", f"/expire{query}"), trust_env=False).raise_for_status()


def test_from_a_401_to_a_call_that_outlives_its_token(url):
    said = amac("catalog", "import", "s", "--url", url, code=2)
    assert "HTTP 401" in said and "`amac catalog login s --url URL`" in said
    said += login("--url", url)
    said += amac("catalog", "import", "s", "--url", url, "--prefix", "s_")
    said += amac("catalog", "classify", "s", "*", "--access", "agent")
    said += amac("catalog", "verify", "s") + compile_agent(direct="s_work")

    with gateway() as host:
        assert text(host.call("s_work")) == "worked"
        expire(url)
        assert text(host.call("s_work")) == "worked"
        assert "revoked the tokens" in amac("catalog", "logout", "s")
        refusal = text(host.call("s_work"))
        assert "`amac catalog login s`" in refusal
        said += refusal + login()
        assert text(host.call("s_work")) == "worked"

    tokens = Path("issued").read_text().split()
    assert len(tokens) == 6
    everything = said + repr(tree(without=["issued"]))
    assert [token for token in tokens if token in everything] == []
    [store] = Path.home().rglob("oauth.sqlite3")
    assert store.stat().st_mode & 0o077 == store.parent.stat().st_mode & 0o077 == 0
    assert Path("browser-opened").read_text() == "xx"


def test_without_a_login_no_browser_opens_and_the_command_is_named(url):
    catalog("s", {"url": url, "auth": "oauth"}, ["work"])
    compile_agent(direct="s_work")
    assert "run `amac catalog login s`" in amac("catalog", "import", "s", code=2)
    assert "there was no login" in amac("catalog", "logout", "s")
    with gateway() as host:
        assert "`amac catalog login s`" in text(host.call("s_work"))
        assert "`amac catalog login s`" in host.find()["withheld"]["s_work"]
        assert not Path("browser-opened").exists()
        login()
        assert text(host.call("s_work")) == "worked"
        expire(url, "?refresh")
        assert "`amac catalog login s`" in text(host.call("s_work"))
    assert Path("browser-opened").read_text() == "x"


def test_a_login_that_cannot_work_writes_nothing(http_server):
    assert "cannot log in" in amac("catalog", "login", "s", "--url", http_server, code=2)
    assert "give `--url URL`" in amac("catalog", "login", "s", code=2)
    assert tree() == {}
    catalog("s", {"command": "s"}, [])
    assert "only an HTTP server" in amac("catalog", "login", "s", code=2)


@pytest.mark.parametrize(
    ("server", "says"),
    [
        ({"command": "s", "auth": "oauth"}, "mixes stdio and HTTP"),
        ({"url": "${U}", "auth": "oauth", "headers": {"authorization": "${K}"}}, "would replace"),
        ({"url": "${U}", "auth": "basic"}, "`oauth`"),
        ({"command": "s", "timeout": 0}, "at least"),
        ({"command": "s", "timeout": "soon"}, "a number"),
    ],
)
def test_settings_that_make_no_sense(server, says):
    catalog("s", server, ["work"])
    assert says in amac("validate", "catalogs/s.yaml", code=1)


@pytest.mark.parametrize("setting", [{"auth": "oauth"}, {"timeout": 1.5}])
def test_pi_refuses_what_only_the_gateway_acts_on(setting):
    catalog("s", {"url": "https://s.example.com/mcp", **setting}, ["work"])
    compile_agent(allow="s_work")
    compile_agent(agent={"runtime": "pi"}, allow=["s_work", "codemode"], code=1)
    assert "unenforceable" in rules(amac_json("compile", code=1))


def test_a_login_is_new_access_and_a_timeout_is_not():
    catalog("s", {"url": "https://s.example.com/mcp", "timeout": 5}, ["work"])
    compile_agent(allow="s_work")
    git("init")
    commit()
    edit("catalogs/s.yaml", '"timeout": 5', '"timeout": 9')
    assert not amac_json("diff")["new_access"]
    edit("catalogs/s.yaml", '"timeout": 9', '"auth": "oauth"')
    assert "changes `auth` from nothing to `oauth`" in amac("diff")
