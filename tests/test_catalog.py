"""`catalog import`, `classify` and `verify`."""

import subprocess
import sys
from pathlib import Path

import pytest
import yaml

from support import ROOT, amac, amac_json, edit, errors, policy, read_json, tree, upstream, write

SERVER = [sys.executable, ROOT / "tests" / "servers" / "stdio_server.py", "."]
FILE = Path("catalogs/x.yaml")


def listed(*tools):
    return write(
        "tools.json",
        {"tools": [{"name": tool} if isinstance(tool, str) else tool for tool in tools]},
    )


def tools(file=FILE):
    return yaml.safe_load(Path(file).read_text(encoding="utf-8-sig"))["tools"]


@pytest.mark.parametrize(
    "name", ["filesystem", "github", "playwright", "agentmemory-full", "agentmemory-standalone"]
)
def test_real_lists(name):
    source = upstream(f"tools/{name}.json")
    amac("catalog", "import", "x", "--prefix", "x_", "--from", source)
    assert list(tools()) == [tool["name"] for tool in read_json(source)["tools"]]
    assert all(
        "access" not in tool and tool["digest"] and tool["size"] for tool in tools().values()
    )
    amac("validate", "--strict", FILE)
    amac("catalog", "verify", "x", "--from", source)
    before = FILE.read_bytes()
    amac("catalog", "import", "x", "--from", source)
    assert FILE.read_bytes() == before
    amac("catalog", "classify", "x", "x/all", "--access", "agent")
    edit(FILE, "\ntools:\n", "\nserver: {command: x}\ntools:\n")
    policy(
        f"catalogs: {FILE}\nroles: {{r: {{allow: [x/all, codemode]}}}}\nagents: {{a: {{role: r, runtime: pi}}}}"
    )
    assert len(amac_json("compile")["agents"][0]["on_demand"]) == len(tools())


@pytest.mark.parametrize(
    "saved",
    [
        {"tools": [{"name": "a"}]},
        {"jsonrpc": "2.0", "id": 1, "result": {"tools": [{"name": "a"}]}},
        {"updated": "x", "tools": [{"name": "a"}]},
    ],
)
def test_saved_forms_need_no_sdk(saved):
    script = "import sys; sys.modules['mcp'] = None; from amac.cli import run; run()"
    subprocess.run(
        [sys.executable, "-c", script, "catalog", "import", "x", "--from", write("t.json", saved)],
        check=True,
    )
    assert list(tools()) == ["a"]


@pytest.mark.parametrize(
    ("saved", "says"),
    [
        ({"tools": [], "nextCursor": ""}, "incomplete"),
        ({"error": {"code": 1}}, "error reply"),
        ({"tools": [{"name": "a"}, {"name": "a"}]}, "twice"),
        ({"tools": [1]}, "item 1"),
        ({"tools": [{"name": "get.it"}, {"name": "get-it"}]}, "`get.it` and `get-it`"),
        ({"tools": [{"name": "get it"}, {"name": "get_it"}]}, "`get it` and `get_it`"),
    ],
)
def test_bad_lists_write_nothing(saved, says):
    assert says in amac("catalog", "import", "x", "--from", write("t.json", saved), code=1)
    assert not FILE.exists()


def test_annotations_suggest_and_never_grant():
    hints = [{"readOnlyHint": True}, {"destructiveHint": False}, {"readOnlyHint": False}, {}]
    text = "x: [\x1b\n# y"
    amac(
        "catalog",
        "import",
        "x",
        "--from",
        listed(
            *({"name": f"t{n}", "annotations": h, "description": text} for n, h in enumerate(hints))
        ),
    )
    assert [tool.get("effect") for tool in tools().values()] == [
        "read",
        "write",
        "destructive",
        None,
    ]
    assert tools()["t0"]["summary"] == "x: [ # y"
    policy(
        f"catalogs: {FILE}\nroles: {{r: {{allow: x/read}}}}\nagents: {{a: {{role: r, runtime: mcp}}}}"
    )
    assert amac_json("compile")["agents"][0]["on_demand"] == []


def test_a_reimport_keeps_the_users_work():
    text = """\ufeff# top
---
version: 1
catalog: x
tools:
  # reviewed on Monday
  a: &same {access: agent}  # harmless
  b: *same
  2024: {access: admin, summary: "mine"}
  old:
    access: leader  # why
sets:  # mine too
  daily: [a, old]
"""
    write(FILE, text.replace("\n", "\r\n"))
    amac(
        "catalog",
        "import",
        "x",
        "--from",
        listed("a", "b", {"name": "2024", "description": "theirs"}, "null", "on"),
    )
    amac("catalog", "classify", "x", "b", "--access", "admin")
    saved = FILE.read_bytes().decode()
    assert all(
        part in saved
        for part in (
            "\ufeff# top\r\n",
            "# reviewed on Monday",
            "# harmless",
            "# why",
            "# mine too",
            "[a, old]",
        )
    )
    found = tools()
    assert [found[name]["access"] for name in ("a", "b", 2024, "old")] == [
        "agent",
        "admin",
        "admin",
        "leader",
    ]
    assert (
        found[2024]["summary"],
        found["old"]["gone"],
        found["a"]["digest"] != found["b"]["digest"],
    ) == (
        "mine",
        True,
        True,
    )
    amac("catalog", "verify", "x", "--from", "tools.json")
    assert "`old` changed or came back, so it is unreviewed" in amac(
        "catalog", "import", "x", "--from", listed("a", "old")
    )
    assert "gone" not in tools()["old"]


def test_classify():
    amac("catalog", "import", "x", "--prefix", "x_", "--from", listed("get_a", "get_b", "drop"))
    assert "1 tool unreviewed" in amac("catalog", "classify", "x", "x_get_*", "--access", "agent")
    amac("catalog", "classify", "x", "drop", "--access", "admin")
    assert [tool["access"] for tool in tools().values()] == ["agent", "agent", "admin"]
    before = tree()
    assert "did you mean `x_drop`" in amac(
        "catalog", "classify", "x", "get_a", "x_dorp", "--access", "admin", code=1
    )
    assert "cannot be loosened" in amac(
        "catalog", "classify", "cerebro", "cb_agent_list", "--access", "agent", code=1
    )
    assert "cannot be a catalog's name" in amac(
        "catalog", "classify", "../x", "a", "--access", "agent", code=2
    )
    assert tree() == before


@pytest.mark.parametrize("selector", ["*", "x/all", "[dn]*"])
@pytest.mark.parametrize(
    "loosening", [("--access", "leader"), ("--effect", "write"), ("--unmarked", "path")]
)
def test_only_its_whole_name_loosens_a_tool(selector, loosening):
    strict = {"access": "admin", "effect": "destructive", "arguments": ["path"]}
    write(FILE, {"version": 1, "catalog": "x", "tools": {"drop": strict, "new": None}})
    assert "left `drop` unchanged" in amac("catalog", "classify", "x", selector, *loosening)
    assert tools()["drop"] == strict
    if loosening[0] != "--unmarked":
        assert tools()["new"] == {loosening[0][2:]: loosening[1]}
    amac("catalog", "classify", "x", selector, "drop", *loosening)
    assert tools()["drop"] != strict


TYPED = """
    True FALSE yes No on NULL Null null +34600111222 +0200 007 0x1F 0o17 1_000 1.10 1e3 .5 -.INF
    .NaN 12:30:45 2024-01-02 2024-01-02T03:04:05Z 2024-13-45 = -0 ñandú
"""
SCALARS = TYPED.split()


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_an_edit_leaves_every_other_value_as_it_was_typed(newline):
    head = (
        f"version: 1\ncatalog: x\nstateless: Yes\nserver:\n  command: mock\n  timeout: 1.50\n"
        f"  args: [{', '.join(each for each in SCALARS if ':' not in each)}]\n  env:\n"
        + "".join(f"    V{number}: {text}\n" for number, text in enumerate(SCALARS))
        + '    TRUE: "a\\tb"\n    BLOCK: |\n      one\n      two\n'
        + "tools:\n  007: {summary: +1, size: 010, gone: No}\n  True: {summary: ~}\n"
    )
    write(FILE, (head + "  a: null\n").replace("\n", newline))
    amac("catalog", "classify", "x", "a", "--access", "agent")
    assert FILE.read_text(encoding="utf-8") == head + "  a:\n    access: agent\n"
    amac("catalog", "import", "x", "--from", listed("a", "007", "True"))
    assert FILE.read_text(encoding="utf-8").startswith(head.partition("tools:")[0])
    assert "summary: +1" in FILE.read_text(encoding="utf-8")


def test_names_from_a_server_stay_text():
    schema = {"properties": {name: {} for name in [*SCALARS, "~", "a: b", "#", "[", " ", "\n"]}}
    source = listed(*({"name": n, "description": n, "inputSchema": schema} for n in ("no", "1e3")))
    amac("catalog", "import", "x", "--from", source)
    assert {name: tool["summary"] for name, tool in tools().items()} == {"no": "no", "1e3": "1e3"}
    assert tools()["no"]["arguments"] == sorted(schema["properties"])


def test_verify_names_the_drift_and_who_it_touches():
    amac("catalog", "import", "x", "--from", listed("get_a", "put", "drop"))
    amac("catalog", "classify", "x", "*", "--access", "agent")
    edit(FILE, "\ntools:\n", "\nserver: {command: x}\ntools:\n")
    agents = "agents: {reader: {role: r, runtime: mcp}, writer: {role: w, runtime: mcp}}"
    policy(f"catalogs: {FILE}\nroles: {{r: {{allow: get_?}}, w: {{allow: put}}}}\n{agents}")
    before = FILE.read_bytes()
    report = amac_json(
        "catalog",
        "verify",
        "x",
        "--from",
        listed("get_a", "get_b", {"name": "put", "description": "new"}),
        code=1,
    )
    assert [each["message"] for each in errors(report)] == [
        "`get_b` is new on the server; once reviewed it would go to `reader`",
        "`drop` is gone from the server; it touches no agent",
        "`put` has a changed definition; it touches `writer`",
    ]
    assert FILE.read_bytes() == before


def test_stdio_and_the_catalogs_own_server():
    listed("a")
    amac("catalog", "import", "x", "--", *SERVER)
    amac("catalog", "verify", "x")
    listed("a", "b")
    amac("catalog", "verify", "x", code=1)


@pytest.mark.parametrize(
    ("command", "says"),
    [
        ([*SERVER, "hangs"], "within 1 s"),
        ([*SERVER, "dies"], "bad token ***"),
        ([*SERVER, "refuses"], "it refused: not today"),
        ([*SERVER, "loops"], "repeats the cursor"),
        (["./no-such-program"], "cannot be started"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_server_that_fails(command, says, monkeypatch):
    monkeypatch.setenv("TOKEN", "s3cret-value")
    seconds = 1 if "hangs" in command else 30
    assert says in amac(
        "catalog", "import", "x", "--timeout", seconds, "--env", "TOKEN", "--", *command, code=2
    )
    assert not FILE.exists()


def test_http_with_paging_and_a_key(http_server, monkeypatch):
    command = ("catalog", "import", "x", "--url", http_server)
    assert "HTTP 401" in amac(*command, code=2)
    assert "`KEY` is not set" in amac(*command, "--header", "X-Merlin-Key=KEY", code=2)
    assert "s3cret" not in amac(*command, "--header", "X-Merlin-Key: s3cret-value", code=2)
    monkeypatch.setenv("KEY", "s3cret\nvalue")
    assert "s3cret" not in amac(*command, "--header", "X-Merlin-Key=KEY", code=2)
    monkeypatch.setenv("KEY", "s3cret-value")
    assert "s3cret" not in amac(*command, "--header", "X-Merlin-Key=KEY") + FILE.read_text()
    assert list(tools()) == ["task_get", "task_activity", "agent_revoke"]
    amac("catalog", "verify", "x")


def test_the_real_agentmemory(agentmemory):
    amac("catalog", "import", "x", "--prefix", "x_", "--env", "AGENTMEMORY_URL", "--", *agentmemory)
    assert len(tools()) == 7
    output = amac("catalog", "verify", "agentmemory", "--format=json", "--", *agentmemory, code=1)
    assert output.count('"severity": "error"') == 47
    assert "changed definition" not in output


@pytest.mark.parametrize(
    ("address", "asked"), [("", set()), ("http://shared.invalid", {"http://shared.invalid"})]
)
def test_agentmemory_forwards_only_to_an_address_that_the_user_set(
    agentmemory, monkeypatch, address, asked
):
    """The server's `fetch` is replaced by one that notes the address, and connects to nothing."""
    monkeypatch.setenv("AGENTMEMORY_URL", address)
    spy = write(
        "spy.cjs",
        "globalThis.fetch = async (url) => {"
        " require('fs').appendFileSync('asked', new URL(url).origin + ' '); throw Error('no') }",
    )
    write("asked", "")
    node, script = agentmemory
    amac("catalog", "import", "agentmemory", "--", node, "-r", Path(spy).resolve(), script)
    assert set(Path("asked").read_text().split()) == asked


def test_half_an_emoji_in_a_saved_list_is_pinned_as_a_live_one_is():
    amac("catalog", "import", "x", "--from", listed({"name": "a", "description": "cut \ud83d"}))
    amac("catalog", "verify", "x", "--", *SERVER)


def test_a_catalog_has_no_more_tools_than_a_server_may_list():
    head = "version: 1\ncatalog: x\ntools:\n" + "".join(f"  t{n}:\n" for n in range(10_000))
    amac("validate", write(FILE, head + "  old: {gone: true}\n"))
    assert "more than 10,000 tools" in amac("validate", write(FILE, head + "  new:\n"), code=1)
