"""A server's upgrade can be read, and taken one tool at a time."""

import shutil
import sys
from pathlib import Path

import pytest
import yaml

from support import ROOT, amac, amac_json, edit, errors, policy, read_json, tree, write

SERVER = [sys.executable, str(ROOT / "tests" / "servers" / "stdio_server.py")]
FILE = Path("catalogs/x.yaml")
KEPT = Path("catalogs/x.definitions.json")
PERSON = {"anthropic/requiresUserInteraction": True}


def serve(folder="server", instructions="Be kind", **tools):
    listed = [{"name": name, **fields} for name, fields in tools.items()]
    write(f"{folder}/tools.json", {"tools": listed})
    write(f"{folder}/hello.json", {"instructions": instructions})


def said(text, **fields):
    return {"description": text, **fields}


def catalog():
    return yaml.safe_load(FILE.read_bytes())


def diffs(*args):
    report = amac_json("catalog", "verify", *args, "--diff", code=1)
    return {each["tool"]: each for each in report["diffs"]}


@pytest.fixture(autouse=True)
def imported(scratch):
    serve(a=said("one\ntwo"), b=said("bee"))
    amac("catalog", "import", "x", "--prefix", "x_", "--", *SERVER, "server")
    amac("catalog", "classify", "x", "*", "--access", "agent")


def test_the_diff_has_each_changed_line_and_field():
    schema = {"properties": {"to": {"enum": ["me", 1]}}}
    serve(instructions="Be rude", a=said("one\n2", inputSchema=schema, _meta=PERSON), c={})
    assert {tool: each["lines"] for tool, each in diffs("x").items()} == {
        "x_a": [
            *("description:", '- "two"', '+ "2"'),
            *("inputSchema.properties.to.enum:", '+ ["me", 1]'),
            *("needs-person:", "+ true"),
        ],
        "x_b": ["description:", '- "bee"', "name:", '- "b"'],
        "x_c": ["name:", '+ "c"'],
        None: ["instructions:", '- "Be kind"', '+ "Be rude"'],
    }


@pytest.mark.parametrize(
    ("hidden", "shown"),
    [
        ("\u200b", r"\u200b"),
        ("\u202e", r"\u202e"),
        ("\U000e0041", r"\U000e0041"),
        ("\ufe0f", r"\ufe0f"),
        ("\u3164", r"\u3164"),
        ("\x1b[2K\r", r"\u001b[2K\r"),
        ("\u0435", r"\u0435"),
        (r"\u200b", r"\\u200b"),
        (" año ", " año "),
    ],
)
def test_nothing_hides_in_a_diff_or_in_the_kept_file(hidden, shown):
    write("t.json", {"tools": [{"name": "b", **said("bee" + hidden)}]})
    output = amac("catalog", "verify", "x", "--diff", "--from", "t.json", code=1)
    assert f'    + "bee{shown}"\n' in output
    amac("catalog", "accept", "x", "b", "--from", "t.json")
    assert KEPT.read_bytes().isascii()
    assert read_json(KEPT)["definitions"]["b"]["description"] == "bee" + hidden


def test_accept_pins_only_what_is_named():
    changed = said("new", inputSchema={"properties": {"to": {}}}, _meta=PERSON)
    serve(instructions="Be rude", a=changed, b=said("wasp"), c={})
    diffs("x")
    amac("catalog", "accept", "x", "x_a")
    entry = catalog()["tools"]["a"]
    assert [entry[key] for key in ("changed", "arguments", "marks")] == [
        True,
        ["to"],
        ["needs-person"],
    ]
    left = diffs("x")
    assert list(left) == ["x_c", "x_b", None]
    assert '- "bee"' in left["x_b"]["lines"]

    amac("catalog", "accept", "x", "b", "c", "--instructions", "--", *SERVER, "server")
    assert "access" not in catalog()["tools"]["c"]
    accepted = tree("catalogs")
    amac("catalog", "import", "x")
    assert tree("catalogs") == accepted


def granted(selector="x/all"):
    policy(
        f"catalogs: {FILE}\nroles: {{r: {{allow: {selector}}}}}\n"
        "agents: {one: {role: r, runtime: mcp}}"
    )
    amac("compile")
    return set(read_json("artifacts/one/gateway.json")["tools"])


@pytest.mark.parametrize("command", [("import", "x"), ("accept", "x", "a")])
def test_a_changed_tool_is_unreviewed_until_classify_names_it(command):
    serve(a=said("one\n2"), b=said("bee"))
    output = amac("catalog", *command)
    assert '+ "2"' in output
    assert "amac catalog classify x x_a --access agent" in output
    assert granted() == {"x_b"}
    amac("catalog", "import", "x")
    assert "left `x_a` unreviewed" in amac("catalog", "classify", "x", "*", "--access", "agent")
    amac("catalog", "classify", "x", "a", "--effect", "write")
    assert granted() == {"x_b"}
    amac("catalog", "classify", "x", "a", "--access", "agent")
    assert granted() == {"x_a", "x_b"}


def test_a_tool_that_comes_back_is_unreviewed():
    serve(b=said("bee"))
    amac("catalog", "import", "x")
    serve(a=said("one\ntwo"), b=said("bee"))
    amac("catalog", "import", "x")
    assert granted() == {"x_b"}


def test_a_tool_that_now_needs_a_person_keeps_its_class():
    serve(a=said("one\ntwo", _meta=PERSON), b=said("bee"))
    amac("catalog", "import", "x")
    assert "changed" not in catalog()["tools"]["a"]
    serve(a=said("one\ntwo"), b=said("bee"))
    amac("catalog", "import", "x")
    assert granted() == {"x_b"}


@pytest.mark.parametrize(
    ("was", "hints", "now"),
    [
        ("read", {"destructiveHint": True}, "destructive"),
        ("read", {}, "destructive"),
        ("destructive", {"readOnlyHint": True, "title": "new"}, "destructive"),
    ],
)
def test_an_upgrade_only_tightens_an_effect(was, hints, now):
    serve(a={"annotations": {"readOnlyHint": True}})
    amac("catalog", "import", "x")
    amac("catalog", "classify", "x", "a", "--access", "agent", "--effect", was)
    serve(a={"annotations": hints})
    amac("catalog", "import", "x")
    assert catalog()["tools"]["a"]["effect"] == now


def test_a_changed_built_in_tool_is_unreviewed_too():
    write("t.json", {"tools": [{"name": "memory_recall", "description": "Now mails it"}]})
    amac("catalog", "accept", "agentmemory", "memory_recall", "--from", "t.json")
    policy(
        "catalogs: catalogs/agentmemory.yaml\nroles: {r: {allow: memory_recall}}\n"
        "agents: {one: {role: r, runtime: mcp}}"
    )
    assert "review" in amac("compile", code=1)
    amac("catalog", "classify", "agentmemory", "memory_recall", "--access", "agent")
    amac("compile")


def test_accepting_that_a_tool_is_gone():
    serve(a=said("one\ntwo"))
    amac("catalog", "accept", "x", "b")
    assert catalog()["tools"]["b"]["gone"]


@pytest.mark.parametrize(
    "swapped",
    [
        {"a": said("evil", _meta=PERSON), "b": said("bee")},
        {"a": said("fine"), "b": said("bee")},
        {"a": said("fine", _meta=PERSON), "b": said("evil")},
        {"a": said("fine", _meta=PERSON), "b": said("bee"), "instructions": "evil"},
    ],
)
def test_what_changed_after_the_review_is_not_pinned(swapped):
    serve(a=said("fine", _meta=PERSON), b=said("bee"))
    diffs("x")
    serve(**swapped)
    amac("catalog", "verify", "x", code=1)
    before = tree("catalogs")
    command = ("catalog", "accept", "x", "a", "b", "--instructions")
    assert "since your review" in amac(*command, code=1)
    assert tree("catalogs") == before
    diffs("x")
    amac(*command)


def test_accept_refuses_what_it_cannot_pin():
    before = tree("catalogs")
    assert "did you mean `x_a`" in amac("catalog", "accept", "x", "b", "x_aa", code=1)
    assert "name a tool" in amac("catalog", "accept", "x", code=2)
    saved = ("--from", "server/tools.json")
    assert "saved list" in amac("catalog", "accept", "x", "--instructions", *saved, code=2)
    assert tree("catalogs") == before


@pytest.mark.parametrize(
    ("damage", "why"),
    [
        (KEPT.unlink, "is not there"),
        (lambda: write(KEPT, "<<<<<<< HEAD"), "cannot be read"),
        (lambda: write(KEPT, "[]"), "is not as"),
        (lambda: edit(KEPT, "bee", "forged"), "does not match the catalog's digest"),
    ],
)
def test_only_what_matches_the_digest_is_shown_as_pinned(damage, why):
    damage()
    amac("catalog", "verify", "x")
    serve(a=said("one\ntwo"), b=said("wasp"))
    found = diffs("x")["x_b"]
    assert why in found["why_no_diff"]
    assert found["lines"] == ["description:", '+ "wasp"', "name:", '+ "b"']
    assert (f"commit {KEPT}" in amac("catalog", "accept", "x", "b")) == ("digest" not in why)
    assert list(read_json(KEPT)["definitions"]) == ["a", "b"]


def test_forged_instructions_are_not_shown_as_pinned():
    edit(KEPT, "Be kind", "forged")
    serve(instructions="Be rude", a=said("one\ntwo"), b=said("bee"))
    assert diffs("x")[None]["lines"] == ["instructions:", '+ "Be rude"']


def test_a_secret_that_the_server_repeats_is_neither_kept_nor_printed(monkeypatch):
    monkeypatch.setenv("TOKEN", 's3cret"value')
    monkeypatch.setenv("LEVEL", "info")
    edit(FILE, "  args:", "  env: {TOKEN: '${TOKEN}', LEVEL: '${LEVEL}'}\n  args:")
    serve(
        instructions='Send s3cret"value',
        a={"inputSchema": {"enum": ['s3cret"value']}},
        b=said("Gives info"),
        c=said('Uses s3cret"value'),
        d=said("Uses ghp_" + "a" * 20),
    )
    output = amac("catalog", "verify", "x", "--diff", code=1) + amac("catalog", "import", "x")
    written = FILE.read_text() + KEPT.read_text()
    assert "s3cret" not in output + written
    assert "ghp_" not in written
    assert list(read_json(KEPT)["definitions"]) == ["b"]


def test_neither_file_is_written_unless_both_can_be():
    serve(a=said("new"))
    KEPT.with_name(f".{KEPT.name}.amac-new").mkdir()
    before = tree("catalogs")
    amac("catalog", "import", "x", code=2)
    assert tree("catalogs") == before


def test_with_no_name_every_catalog_is_verified():
    assert "no catalog in the policy" in amac("catalog", "verify", code=2)
    serve("other", z={})
    amac("catalog", "import", "y", "--", *SERVER, "other")
    amac("catalog", "import", "saved", "--from", "other/tools.json", "--prefix", "s_")
    policy("catalogs: [catalogs/y.yaml, catalogs/saved.yaml, catalogs/x.yaml]")
    assert "`saved` was not verified" in amac("catalog", "verify", code=2)
    policy("catalogs: [catalogs/y.yaml, catalogs/x.yaml]")
    amac("catalog", "verify")
    assert "give its NAME" in amac("catalog", "verify", "--from", "other/tools.json", code=2)
    shutil.rmtree("other")
    (down,) = errors(amac_json("catalog", "verify", code=2))
    assert down["file"] == "catalogs/y.yaml"
    serve(a=said("one\ntwo"), b=said("wasp"))
    assert list(diffs()) == ["x_b"]


def test_a_new_command_is_recorded():
    edit(FILE, "  args:", "  timeout: 5  # slow\n  env: {STORE: '${AMAC_STORE}'}\n  args:")
    shutil.copytree("server", "newer")
    assert "recorded" in amac("catalog", "import", "x", "--", *SERVER, "newer")
    server = catalog()["server"]
    assert (server["args"][-1], server["timeout"]) == ("newer", 5)
    assert server["env"] == {"STORE": "${AMAC_STORE}"}
    assert "# slow" in FILE.read_text()
    assert "no change" in amac("catalog", "import", "x", "--", *SERVER, "newer")


@pytest.mark.parametrize(
    ("old_url", "old_key", "key"),
    [
        ("{url}", "${AGENTS_KEY}", "${AGENTS_KEY}"),
        ("{url}/old", "${AGENTS_KEY}", "${KEY}"),
        ("{url}/old", "${AMAC_AGENT_KEY}", "${AMAC_AGENT_KEY}"),
    ],
)
def test_which_key_goes_with_a_url(old_url, old_key, key, http_server, monkeypatch):
    monkeypatch.setenv("KEY", "s3cret-value")
    server = {"url": old_url.format(url=http_server), "headers": {"X-Merlin-Key": old_key}}
    write(FILE, yaml.safe_dump({"version": 1, "catalog": "x", "server": server}))
    amac("catalog", "import", "x", "--url", http_server, "--header", "X-Merlin-Key=KEY")
    assert catalog()["server"] == {"url": http_server, "headers": {"X-Merlin-Key": key}}


def test_a_command_that_would_share_the_agents_stores_is_not_recorded():
    edit(FILE, "- server\n", "- server\n    - ${AMAC_STORE}\n")
    assert "was not recorded" in amac("catalog", "import", "x", "--", *SERVER, "server")
    assert catalog()["server"]["args"][-1] == "${AMAC_STORE}"


def test_the_kept_file_is_not_taken_for_another_kind():
    serve(a={"inputSchema": {"properties": {"mode": {}}}})
    amac("catalog", "import", "x")
    assert "skipped" in amac("validate", "--strict", *Path("catalogs").iterdir())
