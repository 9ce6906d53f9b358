"""`limits`: what is refused at compile, and what the gateway then lets through."""

import json
import os
import random
from pathlib import Path

import pytest

from amac.enforce.arguments import OutsideTerms, admitted
from amac.model.limits import Limit, Terms
from gateway_host import (
    compile_agent,
    gateway,
    logged,
    received,
    stdio_server,
    text,
    tool,
    worked,
)
from support import agent, amac, amac_json, commit, edit, errors, git, read_json, rules, write

DOCS = {
    "tools": "t/read",
    "arguments": ["path", "paths"],
    "under": "docs",
    "not_under": "docs/private",
}

EVERYTHING = {"allow": "t/all", "trusted": "t/all"}


def taking(name, *arguments, reads=True):
    schema = {"type": "object", "properties": {each: {} for each in arguments}}
    return tool(
        name, description="Does it.", inputSchema=schema, annotations={"readOnlyHint": reads}
    )


TOOLS = [
    taking("read", "path", "head"),
    taking("many", "paths"),
    taking("roots"),
    taking("fetch", "url", "size", "method", "note", "options", reads=False),
]


@pytest.fixture(autouse=True)
def project(scratch):
    for name in (
        "docs/a.md",
        "docs/privé/key",
        "docs/private/key",
        "docs/sub/b.md",
        "docs-old/a.md",
        "secret",
    ):
        write(name, name)
    os.symlink("../secret", "docs/out")
    os.symlink("..", "docs/up")
    os.symlink("../missing", "docs/dangling")
    os.symlink("private", "docs/shortcut")
    os.symlink("loop", "docs/loop")
    os.symlink("docs/sub", "into")
    server = json.dumps(stdio_server("t", TOOLS))
    write("catalogs/t.yaml", f"version: 1\ncatalog: t\nprefix: t_\nserver: {server}\n")
    amac("catalog", "import", "t", "--from", "t/tools.json")
    amac("catalog", "classify", "t", "*", "--access", "agent")


def verdict(limit, name, **arguments):
    if not Path("amac.yaml").exists():
        compile_agent(**EVERYTHING, limits=[limit])
    flags = [f"--with={key}={json.dumps(value)}" for key, value in arguments.items()]
    return amac_json("explain", "a", name, *flags)["verdict"]


def test_paths():
    allowed = [
        "docs/a.md",
        "./docs//sub/../a.md",
        "docs/new/file.md",
        "into/b.md",
        str(Path("docs/sub").resolve()),
    ]
    refused = [
        "docs-old/a.md",
        "docs/../secret",
        "docs/out",
        "docs/up/secret",
        "docs/up/new.md",
        "docs/dangling",
    ]
    refused += [
        "docs/loop/../out",
        "docs/new/../out",
        "~/docs",
        "docs/a.md\0",
        "docs\\..\\secret",
        "",
        "/",
        5,
        None,
    ]
    refused += [
        "docs",
        "docs/private",
        "docs/private/key",
        "docs/shortcut/key",
        "docs/PRIVATE/key",
        "docs/private ",
    ]
    refused += ["docs/prive\u0301/key", "file:///etc/passwd", "docs/$HOME", {"a": "docs/a.md"}]
    assert {verdict(DOCS, "t_read", path=path) for path in allowed} == {"allowed"}
    assert [path for path in refused if verdict(DOCS, "t_read", path=path) != "refused"] == []


def test_lists_and_missing_or_undeclared_arguments():
    assert verdict(DOCS, "t_many", paths=["docs/a.md", "docs/sub"]) == "allowed"
    for paths in (["docs/a.md", "secret"], [], [["docs/a.md"]]):
        assert verdict(DOCS, "t_many", paths=paths) == "refused"
    assert verdict(DOCS, "t_read", head=1) == "refused"
    assert verdict(DOCS, "t_read", path="docs/a.md", head=1) == "allowed"
    assert verdict(DOCS, "t_read", path="docs/a.md", paths=["secret"]) == "refused"
    assert verdict(DOCS, "t_roots", path="secret") == "refused"


def test_hosts():
    limit = {"tools": "t_fetch", "arguments": "url", "hosts": ["docs.python.org", "*.Example.com"]}
    allowed = [
        "https://docs.python.org/3/?a=@b",
        "HTTP://DOCS.Python.org.:80",
        "https://a.b.example.com#x",
    ]
    refused = [
        "https://docs.python.org.evil.test",
        "https://docs.python.org@evil.test",
        "https://example.com",
    ]
    refused += [
        "https://evil.test\\@docs.python.org",
        "https://docs.python.org\\.evil.test",
        "https://notexample.com",
    ]
    refused += [
        "https://u@docs.python.org",
        "ftp://docs.python.org",
        "docs.python.org",
        " https://docs.python.org",
    ]
    refused += [
        "https://docs.python.org/\n",
        "https://docs%2epython.org",
        "https://docs\u3002python.org",
        True,
    ]
    refused += [
        "https://evil.test#.example.com",
        "https://docs.python.org..",
        "https://doc\u017f.python.org",
    ]
    assert {verdict(limit, "t_fetch", url=url) for url in allowed} == {"allowed"}
    assert [url for url in refused if verdict(limit, "t_fetch", url=url) != "refused"] == []


@pytest.mark.parametrize(
    ("condition", "allowed", "refused"),
    [
        (
            {"at_most": 5},
            [5, 1, 4.5],
            [0, -1, 0.5, 6, 5.01, True, "5", None, float("nan"), 10**400],
        ),
        ({"one_of": ["GET", 1, False]}, ["GET", 1, 1.0, False], ["get", "1", True, 0, None]),
        (
            {"starts_with": "Team/"},
            ["Team/a..b"],
            ["Team", "Teams/a", "Team/../x", "Team/%2e%2e/x", "Team/..\\x"],
        ),
    ],
)
def test_numbers_values_and_names(condition, allowed, refused):
    limit = {"tools": "t_fetch", "arguments": ["size", "options.inner"], **condition}

    def both(outer, inner):
        return verdict(limit, "t_fetch", size=outer, options=[{"inner": inner}])

    assert {both(value, value) for value in allowed} == {"allowed"}
    assert {both(value, allowed[0]) for value in refused} == {"refused"}
    assert {both(allowed[0], value) for value in refused} == {"refused"}
    assert verdict(limit, "t_fetch", size=allowed[0], options={}) == "refused"


@pytest.mark.parametrize("seed", range(10))
def test_no_accepted_path_resolves_outside_its_folder(seed):
    chance = random.Random(seed)
    parts = ["docs"] * 4 + [
        "..",
        "..",
        ".",
        "",
        "sub",
        "up",
        "out",
        "loop",
        "dangling",
        "shortcut",
        "private",
    ]
    parts += ["new", "into", "docs-old", "a.md", "secret", Path.cwd().name]
    limits = (Limit("path", "under", ("docs",)), Limit("path", "not_under", ("docs/private",)))
    docs, accepted = Path("docs").resolve(), 0
    for _ in range(600):
        written = "/".join(chance.choices(parts, k=chance.randint(1, 6)))
        try:
            sent = admitted([Terms(limits=limits)], {"path": written}, Path.cwd())["path"]
        except OutsideTerms:
            continue
        accepted += 1
        assert ".." not in Path(sent).parts
        sent = os.path.realpath(sent)
        assert Path(sent).is_relative_to(docs) and not Path(sent).is_relative_to(docs / "private")
        assert not os.path.exists(written) or os.path.samefile(written, sent)
    assert accepted > 30


@pytest.mark.parametrize("is_modern", [False, True])
def test_the_gateway_sends_the_path_that_it_checked_by_either_route(is_modern):
    compile_agent(direct="t_read", allow="t_many", limits=[DOCS])
    with gateway(is_modern=is_modern) as host:
        assert "refused unless `path` neither is under" in host.tools()["t_read"]["description"]
        assert "`paths` is under `docs`" in host.find("many")["tools"][0]["description"]
        assert worked(host.call("t_read", path="into/b.md"))
        assert worked(host.call("call_tool", name="t_many", arguments={"paths": ["docs/a.md"]}))
        assert "only if `path` is under `docs`" in text(host.call("t_read", path="docs-old/CANARY"))
        assert not worked(host.call("call_tool", name="t_read", arguments={"path": "docs/out"}))
        assert not worked(host.call("call_tool", name="t_read"))
    assert [call["params"]["arguments"] for call in received("t")] == [
        {"path": str(Path.cwd() / "into/b.md")},
        {"paths": [str(Path("docs/a.md").resolve())]},
    ]
    assert [line["decision"] for line in logged()] == ["allowed"] * 3 + ["refused"] * 3
    assert "CANARY" not in Path("log.jsonl").read_text()


def test_a_new_limit_binds_a_running_gateway_and_a_lifted_one_waits_for_a_restart():
    compile_agent(allow="t_read", limits=[DOCS])
    with gateway() as host:
        compile_agent(
            allow="t_read", limits=[{"tools": "t_read", "arguments": "head", "at_most": 3}]
        )
        assert worked(host.call("t_read", path="docs/a.md", head=3))
        assert not worked(host.call("t_read", path="docs/a.md", head=4))
        assert not worked(host.call("t_read", path="secret", head=3))


def test_folders_start_at_the_policy_wherever_the_artifacts_are():
    compile_agent(allow="t_read", limits=[DOCS])
    amac("compile", "--out", "build/deep/artifacts")
    [_, limit] = read_json("build/deep/artifacts/a/gateway.json")["tools"]["t_read"]["limits"]
    assert limit == {"argument": "path", "kind": "under", "values": ["docs"], "base": "../.."}
    report = amac_json(
        "explain", "a", "t_read", "--with", "path=docs/a.md", "--out", "build/deep/artifacts"
    )
    assert report["arguments"] == {"path": str(Path("docs/a.md").resolve())}


@pytest.mark.parametrize(
    ("change", "says"),
    [
        ({"arguments": "path"}, "`t_many`, which takes none of the limit's arguments"),
        ({"arguments": ["path", "paths", "pth"]}, "`pth`, which none of its tools takes"),
        ({"tools": "host/read"}, "limit on no server's tool"),
        ({"tools": "cb_vault_read", "arguments": "path"}, "whose server is not on this machine"),
        ({"under": None, "not_under": None}, "has no condition"),
        ({"hosts": "https://a.test/"}, "give a host"),
        ({"under": []}, "give it at least 1"),
    ],
)
def test_a_limit_that_cannot_bind_is_an_error(change, says):
    limit = {key: value for key, value in (DOCS | change).items() if value is not None}
    assert says in compile_agent(allow=["t/all", "cb_vault_read"], limits=[limit], code=1)


def test_a_catalog_with_no_argument_names_must_be_imported_again():
    catalog = Path("catalogs/t.yaml")
    lines = catalog.read_text().splitlines(keepends=True)
    write(catalog, "".join(line for line in lines if "arguments:" not in line))
    assert "run `amac catalog import t` again" in compile_agent(**EVERYTHING, limits=[DOCS], code=1)
    amac("catalog", "import", "t")
    amac("compile")


def test_pi_holds_limits_and_ask_in_its_extension():
    compile_agent({"runtime": "pi"}, allow=["codemode", "t/all"], limits=[DOCS], ask="t_fetch")
    bound = read_json("artifacts/a/extension.json")["agent"]
    assert bound["tools"]["mcp__t__fetch"]["ask"] and bound["tools"]["mcp__t__read"]["limits"]
    assert set(bound["tools"]) <= set(bound["guarded"])


def test_limits_are_inherited_and_all_must_hold():
    compile_agent(**EVERYTHING, limits=[DOCS])
    policy = read_json("amac.yaml")
    policy["roles"]["child"] = {
        "extends": "r",
        "limits": [DOCS | {"under": ["docs/sub", "docs-old"]}],
    }
    policy["agents"]["a"]["role"] = "child"
    write("amac.yaml", policy)
    paths = ("docs/sub/b.md", "docs/a.md", "docs-old/a.md")
    assert [verdict(None, "t_read", path=path) for path in paths] == [
        "allowed",
        "refused",
        "refused",
    ]


def test_another_name_or_another_tool_is_no_way_round():
    write(
        "catalogs/u.yaml",
        Path("catalogs/t.yaml").read_text().replace("t\nprefix: t_", "u\nprefix: u_"),
    )
    only_read = DOCS | {"tools": "t_read", "arguments": "path"}
    compile_agent(allow=["t_read", "u_read"], limits=[only_read])
    assert verdict(None, "u_read", path="secret") == "refused"

    edit("catalogs/t.yaml", "  fetch:\n", "  fetch:\n    reaches: [t_read]\n")
    for terms in ({"limits": [only_read]}, {"ask": "t_read"}):
        assert "with `t_fetch`" in compile_agent(allow="t_fetch", **terms, code=1)
    compile_agent(allow="t_fetch", ask=["t_read", "t_fetch"])


def test_the_hosts_own_tools_are_a_way_round():
    output = compile_agent(
        {"host": "claude-code", "body": "."}, allow="t_read", limits=[DOCS], code=1
    )
    assert "error[limit-bypass]" in output and "`host/read`, `host/shell`" in output


def test_every_view_shows_conditions():
    compile_agent(**EVERYTHING, limits=[DOCS], ask="t_fetch")
    assert "only if `path` is under `docs` and" in amac("explain", "a", "t_read")
    assert "a person agrees to each call" in amac("who-can", "t_fetch")
    report = amac_json("explain", "a", "t_fetch", "--with", "url=x")
    assert (report["verdict"], report["agents"][0]["tools"][0]["conditions"]) == (
        "asks",
        ["a person agrees to each call"],
    )
    assert set(agent(amac_json("check"), "a")["conditions"]) == {"t_fetch", "t_many", "t_read"}


@pytest.mark.parametrize(
    ("before", "narrower"),
    [
        ({"under": ["docs", "src"]}, {"under": "docs/sub"}),
        ({"under": "."}, {"under": "docs"}),
        ({"under": ".."}, {"under": "../other"}),
        ({"hosts": "a.test:*"}, {"hosts": "a.test"}),
        ({"at_most": 10, "at_least": 0}, {"at_most": 10}),
        ({"not_under": "docs/private"}, {"not_under": "docs"}),
        ({"hosts": "*.a.test"}, {"hosts": ["b.a.test", "*.c.a.test"]}),
        ({"starts_with": "a"}, {"starts_with": "a/"}),
        ({"one_of": [1, True]}, {"one_of": [1]}),
        ({"at_most": 10}, {"at_most": 9.5}),
    ],
)
def test_diff_tells_wider_from_narrower_and_a_rollback_cannot_widen(before, narrower):
    def compile_with(condition):
        compile_agent(
            allow="t_read", limits=[{"tools": "t_read", "arguments": "path", **condition}]
        )

    git("init")
    compile_with(before)
    commit()
    compile_with(narrower)
    assert "now needs that `path`" in amac("diff", "--no-new-access", "--no-weakening")
    commit()
    git("checkout", "HEAD~", "--", "artifacts/a")
    assert rules(amac_json("check", code=1)) == {"limit-bypass"}
    compile_with(before)
    assert "no longer needs that `path`" in amac("diff", "--no-new-access", code=1)
    assert "is wider or gone" in amac("diff", "--no-weakening", code=1)


def test_a_dropped_ask_is_new_access_and_no_rollback_drops_one():
    git("init")
    compile_agent(allow="t_fetch")
    commit()
    compile_agent(allow="t_fetch", ask="t_fetch")
    commit()
    git("checkout", "HEAD~", "--", "artifacts/a")
    [error] = errors(amac_json("check", code=1))
    assert "without the condition that a person agrees" in error["message"]
    compile_agent(allow="t_fetch")
    amac("diff", "--no-new-access", code=1)


@pytest.mark.parametrize(
    ("old", "today", "path"),
    [
        ({"under": "docs/up"}, {"under": "docs"}, "secret"),
        ({"under": "docs/up/.."}, {"under": "docs"}, "secret"),
        ({"not_under": "docs"}, {"not_under": "docs/out"}, "secret"),
    ],
)
def test_no_rollback_or_change_passes_for_narrower_by_the_name_of_a_link(old, today, path):
    git("init")
    for condition, verdict in ((old, "allowed"), (today, "refused")):
        compile_agent(
            allow="t_read", limits=[{"tools": "t_read", "arguments": "path", **condition}]
        )
        assert amac_json("explain", "a", "t_read", "--with", f"path={path}")["verdict"] == verdict
        commit()
    git("checkout", "HEAD~", "--", "artifacts/a")
    assert rules(amac_json("check", code=1)) == {"limit-bypass"}
    compile_agent(allow="t_read", limits=[{"tools": "t_read", "arguments": "path", **old}])
    assert "no longer needs that `path`" in amac("diff", "--no-new-access", code=1)
    assert "is wider or gone" in amac("diff", "--no-weakening", code=1)


def test_a_link_is_no_way_round_for_another_name():
    text = Path("catalogs/t.yaml").read_text()
    write("catalogs/u.yaml", text.replace("t\nprefix: t_", "u\nprefix: u_"))
    limits = [
        {"tools": "t_read", "arguments": "path", "under": "docs"},
        {"tools": "u_read", "arguments": "path", "under": "docs/up"},
    ]
    compile_agent(allow="u_read", limits=limits)
    assert verdict(None, "u_read", path="secret") == "refused"


@pytest.mark.parametrize("typed", ["docs/privat", "docs/Private", "docs/private.", "Docs/private"])
def test_a_mistyped_folder_is_pointed_out(typed):
    output = compile_agent(
        allow="t_read", limits=[DOCS | {"arguments": "path", "not_under": typed}]
    )
    assert f"`not_under: {typed}` names nothing that exists; did you mean" in output


@pytest.mark.parametrize("typed", ["docs/private", "docs/.env", "build/keys"])
def test_a_folder_that_is_only_absent_is_not(typed):
    output = compile_agent(
        allow="t_read", limits=[DOCS | {"arguments": "path", "not_under": typed}]
    )
    assert "names nothing" not in output


def test_a_refusal_does_not_tell_where_a_link_leads():
    compile_agent(allow="t_read", limits=[DOCS | {"arguments": "path"}])
    answer = amac("explain", "a", "t_read", "--with", "path=docs/out", code=None)
    assert "`docs/out` is not" in answer
    assert "secret" not in answer
