"""`files`, `web` and the agent's own rules bind a server's tools, through their marks."""

import json
import os
from pathlib import Path

import pytest

from amac.enforce.plan import _Limit
from amac.enforce.verdict import judge
from amac.gateway.artifact import read_artifact
from amac.gateway.grants import grant_under
from gateway_host import compile_agent, gateway, logged, received, stdio_server, text, tool, worked
from support import amac_json, write

TOOLS = {
    "read": {"effect": "read", "arguments": ["path"]},
    "list_directory": {"effect": "read", "arguments": ["path"]},
    "write": {"effect": "destructive", "arguments": ["path"]},
    "edit": {"effect": "write", "arguments": ["edits"], "paths": ["edits.file"]},
    "move": {"effect": "destructive", "arguments": ["from", "to"], "paths": ["from", "to"]},
    "fetch": {"effect": "read", "arguments": ["url"]},
}
BOUND = {
    "trusted": ["t_fetch"],
    "files": {"hidden": [".env"], "write": ["src/"]},
    "web": ["docs.example"],
}


def serve(role, server=None):
    tools = {name: {"access": "agent", **fields} for name, fields in TOOLS.items()}
    server = server or {"command": "files-server", "args": ["."]}
    write(
        "catalogs/t.yaml",
        {"version": 1, "catalog": "t", "prefix": "t_", "server": server, "tools": tools},
    )
    compile_agent(allow="t/all", **role)


def verdict(name, **arguments):
    artifact = read_artifact(Path("artifacts/a").absolute())
    grant = grant_under(f"t_{name}", [artifact])
    return judge(grant.terms, arguments, artifact.root, grant.marked, grant.guards)


@pytest.fixture(autouse=True)
def files(scratch):
    for name in (".env", "src/a.py", "src/[id].py", "staged/settings.json"):
        write(name, "")
    os.symlink("../.env", "src/link")


def test_files_and_web_bind_each_marked_argument():
    serve(BOUND)
    expected = [
        ("allowed", "read", {"path": "src/a.py"}),
        ("allowed", "read", {"path": "src/[id].py"}),
        ("allowed", "list_directory", {"path": "."}),
        ("allowed", "write", {"path": "src/new.py"}),
        ("allowed", "fetch", {"url": "https://docs.example/a"}),
        ("asks", "read", {"path": ".e*"}),
        ("refused", "read", {"path": ".env"}),
        ("refused", "read", {"path": ".en[v]"}),
        ("refused", "read", {"path": "src/link"}),
        ("refused", "read", {"path": "."}),
        ("refused", "read", {"path": "src/a.py", "PATH": ".env"}),
        ("refused", "read", {"path": ["src/a.py", ".env"]}),
        ("refused", "read", {"path": "'.env'"}),
        ("refused", "read", {"path": 1}),
        ("refused", "read", {}),
        ("refused", "write", {"path": "src/../README.md"}),
        ("refused", "edit", {"edits": [{"file": "src/a.py"}, {"file": "b.py"}]}),
        ("refused", "fetch", {"url": "https://other.example/"}),
    ]
    assert [(verdict(name, **given).word, name, given) for _, name, given in expected] == expected


def test_a_path_is_sent_as_it_was_judged():
    serve(BOUND, {"command": "files-server", "args": ["src"]})
    assert verdict("write", path="b.py").arguments == {"path": os.path.abspath("src/b.py")}


def test_a_relative_path_is_refused_if_its_start_is_unknown():
    serve(BOUND, {"command": "files-server"})
    assert "absolute path" in verdict("read", path="src/a.py").reason
    assert verdict("read", path=os.path.abspath("src/a.py")).word == "allowed"


def test_a_container_has_other_paths():
    serve(BOUND, {"command": "docker", "args": ["run", "files"]})
    assert verdict("read", path="/projects/.env").word == "asks"


def test_with_no_files_key_only_the_agents_own_rules_ask():
    serve({}, {"command": "files-server", "args": ["catalogs"]})
    assert verdict("write", path="notes/a.md")[::2] == ("allowed", {"path": "notes/a.md"}, "")
    assert verdict("read", path="amac.yaml").word == "allowed"
    for path in ("amac.yaml", "t.yaml", "artifacts", "~/.claude.json", ".git/hooks/pre-commit"):
        assert verdict("write", path=path).word == "asks", path
    assert verdict("move", **{"from": "staged", "to": ".claude"}).word == "asks"
    assert verdict("move", **{"from": "staged", "to": "kept"}).word == "allowed"


def test_a_tool_that_writes_is_bound_by_every_key_and_in_all_of_a_folder():
    write("src/fixed/a.py", "")
    write("src/.hidden-x", "")
    serve({"files": {"read_only": ["src/fixed/"]}})
    assert verdict("write", path="src/fixed/a.py").word == "refused"
    assert verdict("write", path="src/a.py").arguments == {"path": os.path.abspath("src/a.py")}
    assert verdict("write", path="src").word == "refused"
    assert verdict("read", path="src").arguments == {"path": "src"}
    assert verdict("edit", edits=[{"file": None}, {"file": "src/a.py"}]).word == "allowed"
    assert verdict("edit", edits=["src/a.py"]).word == "refused"
    assert verdict("write", path={"inner": "src/a.py"}).word == "refused"
    serve({"files": {"hidden": [".hidden-x"]}, "trusted": ["t_fetch"]})
    assert verdict("read", path="src/[.]hidden-x").word == "refused"


def test_moving_into_a_folder_counts_as_writing_there():
    write("inbox/other", "")
    serve({"files": {"read_only": ["inbox/staged/settings.json"]}})
    assert verdict("move", **{"from": "staged", "to": "inbox"}).word == "refused"
    assert verdict("move", **{"from": "src/a.py", "to": "inbox"}).word == "allowed"


def test_explain_gives_the_gateways_verdict():
    serve(BOUND)
    for path, word in (("src/a.py", "allowed"), (".env", "refused"), (".e*", "asks")):
        assert amac_json("explain", "a", "t_read", "--with", f"path={path}")["verdict"] == word


def test_the_gateway_obeys_and_logs_no_path():
    serve(BOUND, stdio_server("t", [tool(name) for name in TOOLS]))
    with gateway() as host:
        assert "files.hidden: .env" in text(host.call("t_read", path=os.path.abspath("x/.env")))
        assert "cannot ask a person" in text(host.call("t_read", path=os.path.abspath("x/*")))
        assert worked(host.call("t_read", path=os.path.abspath("src/a.py")))
    assert len(received("t")) == 1
    assert logged()[0]["reason"] == "files.hidden: .env"
    assert "x/" not in json.dumps(logged())


def test_a_call_that_needs_a_person_keeps_its_arguments():
    serve({**BOUND, "ask": ["t/all"]})
    path = os.path.abspath("src/a.py")
    asked = verdict("write", path="src/a.py")
    assert (asked.word, asked.arguments) == ("asks", {"path": path})
    serve({})
    asked = verdict("write", path="amac.yaml")
    assert (asked.word, asked.arguments) == ("asks", {"path": "amac.yaml"})


def test_a_refusal_says_whether_a_statement_decided():
    serve(BOUND)
    assert verdict("read", path=".env").cause == "outside-limit"
    assert verdict("read", path=1).cause == "unclear-value"


def test_a_tool_with_a_url_and_a_path_is_held_by_both(monkeypatch):
    monkeypatch.setitem(TOOLS, "download", {"effect": "write", "arguments": ["url", "path"]})
    serve(BOUND)
    good, bad = "https://docs.example/a", "https://other.example/a"
    calls = [(good, "src/new"), (bad, "src/new"), (good, "README.md")]
    words = [verdict("download", url=url, path=path).word for url, path in calls]
    assert words == ["allowed", "refused", "refused"]


def test_a_repositorys_tool_starts_at_its_root_and_only_one_that_destroys_goes_inside(monkeypatch):
    marks = {"arguments": ["repo_path", "files"], "roots": ["repo_path"], "paths": ["files"]}
    monkeypatch.setitem(TOOLS, "add", {"effect": "write", **marks})
    monkeypatch.setitem(TOOLS, "clean", {"effect": "destructive", **marks})
    write("src/lib/fixed", "")
    serve({"files": {"read_only": ["src/lib/fixed"]}, "trusted": ["t/all"]})
    assert verdict("add", repo_path="src", files=["lib"]).word == "allowed"
    assert verdict("add", repo_path="src", files=["lib/fixed"]).word == "refused"
    assert verdict("clean", repo_path="src", files=["lib"]).word == "refused"
    assert verdict("edit", edits=[{"file": "src/lib"}]).word == "refused"


def test_the_servers_folder_starts_at_the_project_wherever_the_gateway_runs(monkeypatch):
    serve(BOUND, {"command": "files-server", "args": ["src"]})
    artifact = read_artifact(Path("artifacts/a").absolute())
    grant = grant_under("t_read", [artifact])
    expected = {"path": os.path.abspath("src/a.py")}
    monkeypatch.chdir("/")
    found = judge(grant.terms, {"path": "a.py"}, artifact.root, grant.marked, grant.guards)
    assert found.arguments == expected


def test_explain_judges_a_listing_by_its_name_and_refuses_what_is_not_granted():
    serve({**BOUND, "deny": ["t_move"]})
    for name, word in (
        ("t_list_directory", "allowed"),
        ("t_read", "refused"),
        ("t_move", "refused"),
    ):
        assert amac_json("explain", "a", name, "--with", "path=.")["verdict"] == word


@pytest.mark.parametrize(
    ("kind", "values"),
    [("at_most", [1, 2]), ("at_most", ["1"]), ("at_least", [True]), ("under", [1])],
)
def test_a_limit_with_the_wrong_values_is_not_loaded(kind, values):
    with pytest.raises(ValueError, match="takes"):
        _Limit("n", kind, tuple(values))
    assert _Limit("n", "at_most", (1,)).as_limit().values == ("1",)
