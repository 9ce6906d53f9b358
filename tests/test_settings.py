"""amac's entry goes into a config as people write it, and nothing else there changes."""

import json
import random
import tomllib
from functools import reduce
from pathlib import Path

import pytest
import tomlkit

from amac.deploy.records import Share
from amac.deploy.settings import with_settings
from amac.deploy.targets import server_entry
from amac.formats import toml_edit
from amac.formats.json_file import comments_blanked
from amac.model.setting import Setting, canonical
from support import amac, edit, policy, read_json, write

ENTRY = {"command": "amac", "args": ["serve", "é"], "env": {"A": "b"}}
CHANGED = {"command": "other", "args": []}
TOML_PARTS = [
    ['mcp_servers.notes.command = "n"', 'mcp_servers.notes.args = ["-q"]', "# why", ""],
    ['sandbox_mode = "read-only"  # strict', "tui.theme = 'x'", "ratio = nan", "when = 1979-05-27"],
    ['note = """\n[mcp_servers.other]\n"""'],
    ['[mcp_servers.docs]\ncommand = "d"\n# about the next', '[profiles."a.b"]\nmodel = "m"'],
    ["[[hooks]]\nrun = 1", '[mcp_servers."late one".env]\nA = "1"', "# the end"],
]
JSON_FILES = [
    "",
    "{}",
    "// nothing yet",
    '{"a": 1.0, "big": 1e400, "mcpServers": {"x": {"command": "y"}}}',
    '{\n\t// why\n\t"mcpServers": { /* none */ },\n\t"url": "http://a//b" // last\n}\n',
    '{\n  "mcpServers": {\n    "x": {"command": "y"} // mine, too\n  }\n}\n',
    '\ufeff{\r\n    "a": "\\u00e9",\r\n    "mcpServers": {}\r\n}',
]


def merge(data, file, key, entries):
    earlier = Share(agents=("a",), settings=(server_entry(file, (key, "amac"), {}),))
    wanted = [server_entry(file, (key, name), fields) for name, fields in entries.items()]
    return with_settings(data, file, earlier, wanted)[0]


def without_ours(document, key):
    theirs = {name: entry for name, entry in document.get(key, {}).items() if name != "amac"}
    return json.dumps(document | {key: theirs}, sort_keys=True, default=str)


@pytest.mark.parametrize("seed", range(60))
def test_toml_keeps_every_value_and_every_line(seed):
    chance = random.Random(seed)
    lines = []
    for choices in TOML_PARTS:
        lines += chance.sample(choices, chance.randint(0, len(choices)))
    original = "\n".join(lines) + "\n"
    data = original.encode()
    for entries in ({"amac": ENTRY}, {"amac": CHANGED}, {"amac": ENTRY}, {}):
        data = merge(data, "config.toml", "mcp_servers", entries)
        document = tomllib.loads(data.decode())
        assert document.get("mcp_servers", {}).get("amac") == entries.get("amac")
        assert without_ours(document, "mcp_servers") == without_ours(
            tomllib.loads(original), "mcp_servers"
        )
        assert set(original.splitlines()) - {""} <= set(data.decode().splitlines())
    assert data.decode().strip() == original.strip()


@pytest.mark.parametrize(
    "text",
    [
        'mcp_servers = {x = {command = "y"}}\nmodel = "m"\n',
        'mcp_servers.amac.command = "old"\nmodel = "m"\n',
        '[mcp_servers]\namac = {command = "old"}\nx.command = "y"\n[tui]\na = 1\n',
        '[mcp_servers."amac"]\ncommand = "old"\n\n# about tui\n[tui]\na = 1\n',
    ],
)
def test_toml_with_an_entry_in_any_notation(text):
    data = text.encode()
    for entries in ({"amac": ENTRY}, {}):
        data = merge(data, "config.toml", "mcp_servers", entries)
        document = tomllib.loads(data.decode())
        assert document.get("mcp_servers", {}).get("amac") == entries.get("amac")
        assert without_ours(document, "mcp_servers") == without_ours(
            tomllib.loads(text), "mcp_servers"
        )
    assert data.count(b"#") == text.count("#")


@pytest.mark.parametrize("text", JSON_FILES)
def test_json_keeps_every_character(text):
    data = text.encode()
    for entry in (ENTRY, CHANGED, ENTRY):
        data = merge(data, "settings.json", "mcpServers", {"amac": entry})
        assert json.loads(comments_blanked(data.decode("utf-8-sig")))["mcpServers"]["amac"] == entry
        remaining = iter(data.decode())
        assert all(character in remaining for character in text.replace(" }", "}"))
    if '"x"' in text or "\r" in text:
        assert merge(data, "settings.json", "mcpServers", {}) == text.encode()


OWN_HOOK = {"matcher": "Bash", "hooks": [{"type": "command", "command": "./mine"}]}
OUR_HOOK = {"matcher": "*", "hooks": [{"type": "command", "command": "amac guard"}]}
SETTINGS = [
    (("hooks", "PreToolUse"), OUR_HOOK, "item"),
    (("permissions", "deny"), "Bash", "item"),
    (("permissions", "deny"), "WebFetch", "item"),
    (("sandbox", "enabled"), True, "value"),
    (("sandbox", "network", "allowed"), ["a.example"], "value"),
    (("sandbox", "network", "strict"), 1, "value"),
    (("mode",), "read-only", "value"),
    (("servers", "git"), {"command": "amac", "url": None}, "entry"),
    (("servers", "a.b"), {"command": "amac", "env": {"A": "b"}}, "entry"),
]
OWN_PARTS = [
    {"hooks": {"PreToolUse": [OWN_HOOK]}},
    {"permissions": {"deny": ["WebFetch", "Read(.env)"], "allow": []}},
    {"sandbox": {"enabled": False, "network": {"strict": True}}},
    {"mode": "open"},
    {"servers": {"docs": {"command": "docs"}}},
]


@pytest.mark.parametrize("file", ["settings.json", "config.toml"])
@pytest.mark.parametrize("seed", range(25))
def test_any_series_of_settings_ends_in_the_users_own_file(file, seed):
    chance = random.Random(seed)
    own = {"model": "m"}
    for part in chance.sample(OWN_PARTS, chance.randint(0, len(OWN_PARTS))):
        own |= part
    is_toml = file.endswith(".toml")
    original = tomlkit.dumps(own) if is_toml else json.dumps(own, indent=2)
    parse = tomllib.loads if is_toml else json.loads
    data, share = original.encode(), Share(agents=("a",))
    for _ in range(4):
        wanted = [Setting(file, *each) for each in chance.sample(SETTINGS, chance.randint(1, 9))]
        data, share = with_settings(data, file, share, wanted)
        assert with_settings(data, file, share, wanted)[0] == data
        for setting in wanted:
            found = reduce(dict.get, setting.key, parse(data.decode()))
            if setting.kind == "item":
                assert found.count(setting.value) == 1
            elif setting.kind == "entry":
                assert found["command"] == "amac"
            else:
                assert canonical(found) == canonical(setting.value)
    data, share = with_settings(data, file, share, [])
    assert canonical(parse(data.decode())) == canonical(own)
    assert (share.settings, share.replaced, share.made_keys) == ((), (), ())
    assert is_toml or data.decode() == original


def on_host(host):
    Path("body").mkdir(exist_ok=True)
    policy(f"agents: {{a: {{role: subagente, runtime: mcp, host: {host}, body: body}}}}")
    amac("compile")


def test_an_edit_that_would_change_the_users_settings_is_never_written(monkeypatch):
    on_host("codex")
    config = write("body/.codex/config.toml", 'sandbox_mode = "read-only"\n')
    monkeypatch.setattr(toml_edit, "with_member", lambda text, *_: f"[mcp_servers.amac]\n{text}")
    assert "leave the rest as it is" in amac("apply", code=1)
    assert config.read_text() == 'sandbox_mode = "read-only"\n'


def test_the_users_own_settings_in_amacs_entry_stay():
    on_host("cursor")
    amac("apply")
    config = "body/.cursor/mcp.json"
    edit(config, '"command"', '"timeout": 900,\n      "command"')
    amac("audit", "--strict")
    edit("amac.yaml", "body: body", "body: body, key_env: OTHER_KEY")
    amac("compile")
    amac("apply")
    entry = read_json(config)["mcpServers"]["cerebro"]
    assert (entry["timeout"], "OTHER_KEY" in entry["env"]) == (900, True)
    edit(config, '"command"', '"url": "http://example.test",\n      "command"')
    assert "edited by hand" in amac("apply", code=1)
