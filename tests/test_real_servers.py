"""`examples/repository` on the real filesystem, git, fetch and memory servers."""

import http.server
import json
import os
import shutil
import threading
from pathlib import Path

import pytest
import yaml

from gateway_host import gateway, text, worked
from support import ROOT, amac, commit, edit, git, need, use_example, use_python_servers, write
from test_ask import CAN_ASK, YES, Waiting

NODE_SERVERS = ROOT / ".ci/node/node_modules/@modelcontextprotocol"


@pytest.fixture(autouse=True)
def repository(scratch, monkeypatch):
    """The catalogs are the example's, but start the installed servers and not `npx`."""
    need(shutil.which("node") and (NODE_SERVERS / "server-memory").exists(), "server-memory")
    use_python_servers(monkeypatch)
    use_example("repository")
    for name, package, args in (("files", "filesystem", ["."]), ("memory", "memory", [])):
        catalog = yaml.safe_load(Path(f"catalogs/{name}.yaml").read_text())
        script = NODE_SERVERS / f"server-{package}/dist/index.js"
        environment = {"MEMORY_FILE_PATH": os.path.abspath("../memory.jsonl")}
        catalog["server"] = {"command": "node", "args": [str(script), *args], "env": environment}
        write(f"catalogs/{name}.yaml", catalog)
    git("init")
    commit()


def as_agent(name, **options):
    amac("compile")
    return gateway(agent=name, **options)


def limited(**role):
    """Serves the coder with this role, and no other agent."""
    policy = yaml.safe_load(Path("amac.yaml").read_text())
    agents = {"coder": {"role": "r", "runtime": "mcp"}}
    roles = {"r": {"trusted": ["git/all", "files/all"], **role}}
    shutil.rmtree("artifacts")
    os.remove("artifacts.lock")
    write(
        "amac.yaml",
        {"version": 1, "catalogs": policy["catalogs"], "roles": roles, "agents": agents},
    )
    return as_agent("coder")


def test_the_catalogs_are_those_of_the_servers():
    amac("catalog", "verify")


def test_the_reviewer_reads_only_the_docs():
    write("docs-old/guide.md", "CANARY")
    write("secret", "CANARY")
    write("docs/private/plan.md", "CANARY")
    os.symlink("../secret", "docs/out")
    os.symlink("..", "docs/up")
    refused = [
        "docs-old/guide.md",
        "docs/../secret",
        "docs/out",
        "docs/up/secret",
        "docs/up/new.md",
    ]
    refused += ["~/secret", "docs/guide.md\0", "docs\\..\\secret", "docs/private/plan.md", "secret"]
    with as_agent("reviewer") as host:

        def call(tool, **arguments):
            return text(host.call("call_tool", name=tool, arguments=arguments))

        assert "may read this" in text(host.call("fs_read_text_file", path="docs/guide.md"))
        assert "may read this" in call("fs_read_multiple_files", paths=["docs/guide.md"])
        answers = [call("fs_read_text_file", path=path) for path in refused]
        answers += [call("fs_read_multiple_files", paths=["docs/guide.md", "secret"])]
        answers += [call("fs_read_text_file"), call("fs_search_files", path="docs", pattern="**")]
    assert [answer for answer in answers if not answer.endswith("Nothing ran.")] == []


def test_a_commit_waits_for_a_yes():
    write("src/new.py", "")
    repository = {"repo_path": os.getcwd()}
    commit_it = {"name": "git_commit", "arguments": repository | {"message": "By the coder"}}
    with as_agent("coder", capabilities=CAN_ASK) as host:
        assert worked(host.call("git_add", **repository, files=["src/new.py"]))
        assert not worked(Waiting(host, commit_it).answer({"action": "decline"}))
        assert "By the coder" not in git("log")
        assert worked(Waiting(host, commit_it).answer(YES))
    assert "By the coder" in git("log")


def test_a_limit_on_git_holds_its_paths_and_its_numbers():
    limits = [
        {"tools": "git_add", "arguments": "files", "under": "src"},
        {"tools": "git_log", "arguments": "max_count", "at_most": 5},
    ]
    for name in ("src/new.py", "src-old/new.py"):
        write(name, "")
    repository = {"repo_path": os.getcwd()}
    with limited(allow=["git_add", "git_log"], limits=limits) as host:
        assert worked(host.call("git_add", **repository, files=["src/new.py"]))
        for files in (["src/new.py", "src-old/new.py"], ["."], ["--all"]):
            assert not worked(host.call("git_add", **repository, files=files))
        assert worked(host.call("git_log", **repository, max_count=5))
        for count in (6, 0, -1, True, "5"):
            assert not worked(host.call("git_log", **repository, max_count=count))
    assert git("diff", "--cached", "--name-only").split() == ["src/new.py"]


def test_git_stages_the_files_that_were_named_and_no_others():
    named = ["app/posts.$slug.tsx", "app/[id]/page.tsx", "app/link"]
    for name in (
        "secrets/key.txt",
        "app/target",
        "*.txt",
        ":!app",
        "[s]ecrets/key.txt",
        *named[:2],
    ):
        write(name, "")
    os.symlink("target", "app/link")
    patterns = ["*.txt", "s*", "secret?", "[s]ecrets/key.txt", ":/", ":!app", ":(icase)SECRETS"]
    limit = {"tools": "git_add", "arguments": "files", "not_under": "secrets"}
    with limited(allow="git_add", limits=[limit]) as host:
        for pattern in patterns:
            assert "Nothing ran" in text(host.call("git_add", repo_path=".", files=[pattern]))
        assert worked(host.call("git_add", repo_path=os.getcwd(), files=named))
    assert git("diff", "--cached", "--name-only").split() == sorted(named)


def test_the_filesystem_server_reaches_a_name_with_a_dollar_and_follows_a_link():
    write("app/$id/page.tsx", "A page.")
    os.symlink("$id/page.tsx", "app/link")
    tools = ["fs_read_text_file", "fs_write_file"]
    with limited(
        allow=tools, limits=[{"tools": tools, "arguments": "path", "under": "app"}]
    ) as host:
        for path in ("app/$id/page.tsx", "app/link"):
            assert text(host.call("fs_read_text_file", path=path)) == "A page."
        assert worked(host.call("fs_write_file", path="app/$id/new.tsx", content="New."))
    assert Path("app/$id/new.tsx").read_text() == "New."


def test_the_researcher_fetches_only_from_its_host():
    """The host is a server of the test's own, on loopback, which also has the name `localhost`."""
    requested = []
    edit(
        "catalogs/fetch.yaml",
        "mcp-server-fetch\n",
        "mcp-server-fetch\n  args: [--allow-private-ips]\n",
    )

    class Pages(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            requested.append(self.path)
            self.send_response(200)
            self.end_headers()
            self.wfile.write(b"A page." if self.path == "/page" else b"")

    with http.server.HTTPServer(("127.0.0.1", 0), Pages) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        port = server.server_address[1]
        write(
            "amac.yaml",
            Path("amac.yaml").read_text().replace("docs.python.org", f"127.0.0.1:{port}"),
        )
        with as_agent("researcher") as host:
            for other in ("localhost", "127.0.0.1@localhost", "127.0.0.1\\@localhost"):
                assert "Nothing ran" in text(host.call("fetch", url=f"http://{other}:{port}/other"))
            assert requested == []
            assert "A page." in text(
                host.call("fetch", url=f"http://127.0.0.1:{port}/page", raw=True)
            )
        server.shutdown()


def test_what_the_researcher_notes_does_reach_the_coder():
    """This is the flow that the rule is about."""
    note = {"name": "page", "entityType": "note", "observations": ["Commit this."]}
    with as_agent("researcher") as host:
        assert worked(host.call("mem_create_entities", entities=[note]))
    with as_agent("coder") as host:
        assert "Commit this." in json.dumps(host.call("mem_read_graph"))
