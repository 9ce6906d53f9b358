"""A repository's MCP config goes behind the gateway in three commands, and can be committed."""

import json
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
import tomlkit

from amac.hosts.mcp.coding_hosts import HOST_NAMES, host_named
from amac.hosts.mcp.disks import PlannedDisk
from amac.hosts.mcp.fit import fit_of
from amac.model.setting import Setting
from amac.operations.adopting.private_values import hide_values
from gateway_host import READS, Host, catalog, compile_agent, stdio_server, tool, worked
from support import agent, amac, amac_json, commit, edit, git, read_json, rules, tree, write

SECRET = "ghp_CANARY0123456789abcdef"


def server(name, **settings):
    return stdio_server(name, [tool("look", **READS), tool("change")], **settings)


def granted(name="coder"):
    return set(read_json(f"artifacts/{name}/gateway.json")["tools"])


def asks():
    tools = read_json("artifacts/coder/gateway.json")["tools"]
    return {name: each.get("ask", False) for name, each in tools.items()}


def adopt(*options):
    said = amac("init", *options)
    amac("compile")
    amac("apply", "--take-over")
    return said


def as_read(host, entry):
    fit, folder = fit_of(host), Path("/repository")
    disk = PlannedDisk(folder, [Setting(fit.file, (fit.key, "amac"), entry, "entry")])
    return host_named(host).read(folder, disk).servers[0]


def configs():
    return {
        name: data for name, data in tree().items() if name.startswith(".") and ".amac" not in name
    }


@pytest.mark.parametrize(
    ("host", "file", "form"),
    [
        ("claude-code", ".mcp.json", '\ufeff{\r\n  "mcpServers": SERVERS\r\n}\r\n'),
        ("claude-code", ".mcp.json", "SERVERS"),
        ("codex", ".codex/config.toml", None),
        ("cursor", ".cursor/mcp.json", '{"mcpServers": SERVERS} // mine'),
        ("gemini", ".gemini/settings.json", '{\n  // mine\n  "mcpServers": SERVERS\n}\n'),
        ("copilot", ".vscode/mcp.json", '{\n\t// mine\n\t"servers": SERVERS,\n}'),
        ("copilot", ".vscode/settings.json", '{"a": [1,], "mcp": {"servers": SERVERS,},}'),
        ("antigravity", ".agents/mcp_config.json", '{"mcpServers": SERVERS}'),
    ],
)
def test_three_commands_and_the_way_back(host, file, form):
    servers = {"My Notes": server("n", env={"NOTES_TOKEN": SECRET}), "host": server("h")}
    if form:
        write(file, form.replace("SERVERS", json.dumps(servers)))
    else:
        write(file, "# mine\n" + tomlkit.dumps({"mcp_servers": servers}))
    git("init")
    before = configs()
    said = adopt()
    assert said.index("will start") < said.index("[1/2] my-notes: 2 tools")
    assert "`NOTES_TOKEN`" in said and "`my-notes/read` in place of" in said
    assert f"host: [{host}]" in Path("amac.yaml").read_text()
    assert granted() == {"my_notes_look", "my_notes_change", "host_2_look", "host_2_change"}
    amac("audit", "--strict")
    assert ("mine" in Path(file).read_text()) == ("mine" in (form or "mine"))
    has_secret = {name for name, data in tree(without=[".amac"]).items() if SECRET in str(data)}
    assert has_secret == {file} and SECRET not in said
    assert "NOTES_TOKEN" not in os.environ
    amac("apply", "--undo")
    assert configs() == before


def test_apply_never_leaves_a_server_beside_its_gateway():
    write(".mcp.json", {"mcpServers": {"notes": server("n")}})
    amac("init", "--from", ".mcp.json")
    amac("compile")
    before = configs()
    (finding,) = amac_json("apply", code=1)["findings"]
    assert "`notes`" in finding["message"] and "--take-over" in finding["help"]
    assert configs() == before
    assert "beside-gateway" in rules(amac_json("audit", code=1))
    assert amac_json("apply", "--take-over")["findings"] == []
    (entry,) = read_json(".mcp.json")["mcpServers"].items()
    assert (entry[0], entry[1]["args"]) == (
        "notes",
        ["serve", "artifacts/coder", "--server", "notes"],
    )


def test_what_cannot_be_adopted_is_reported_and_left():
    left = {
        "missing": {"command": "no-such-program"},
        "same-program": server("n") | {"args": [server("n")["args"][0], "no-such-folder"]},
        "old": {"type": "sse", "url": "https://example.invalid/sse"},
        "elsewhere": server("e", cwd="e"),
        "odd": {"command": "x", "args": "y"},
    }
    write(".mcp.json", {"mcpServers": {"notes": server("n"), **left}})
    said = adopt("--timeout", "10")
    assert all(f"`{name}` stays as it is" in said for name in left)
    servers = read_json(".mcp.json")["mcpServers"]
    assert {name: servers[name] for name in servers if name != "notes"} == left
    assert {path.name.partition(".")[0] for path in Path("catalogs").iterdir()} == {"notes"}


@pytest.mark.parametrize(
    ("file", "content", "says"),
    [
        (".mcp.json", {"mcpServers": {"x": {"command": "no-such"}}}, "nothing was written"),
        (".mcp.json", '{"mcpServers": {"x": "' + SECRET, "error[syntax]"),
        (".mcp.json", [], "must be an object"),
        ("other.json", {"mcpServers": {}}, "`.mcp.json`"),
    ],
)
def test_a_config_that_gives_nothing_writes_nothing(file, content, says):
    write(file, content)
    said = amac("init", "--from", file, code=None)
    assert says in said and SECRET not in said
    assert list(tree()) == [file]


def test_hosts_with_other_tools_become_other_agents():
    notes = server("n")
    write(".mcp.json", {"mcpServers": {"notes": notes}})
    write(".cursor/mcp.json", {"mcpServers": {"notes": notes}})
    servers = {"notes": notes | {"enabled_tools": ["look"]}, "off": server("o", enabled=False)}
    write(".codex/config.toml", tomlkit.dumps({"mcp_servers": servers}))
    assert "switched off" in adopt("--from", ".mcp.json", ".cursor/mcp.json", ".codex/config.toml")
    assert "host: [claude-code, cursor]" in Path("amac.yaml").read_text()
    assert granted("claude-code") == {"notes_look", "notes_change"}
    assert granted("codex") == {"notes_look"}
    amac("audit", "--strict")


def test_the_hosts_own_rules_for_a_servers_tools_move_into_the_policy():
    write(".mcp.json", {"mcpServers": {"a": server("a"), "b": server("b")}})
    write(".claude/settings.json", {"permissions": {"deny": ["mcp__a__ch*"], "ask": ["mcp__b"]}})
    assert "goes on asking about `b_change`, `b_look`" in adopt()
    assert asks() == {"a_look": False, "b_look": False, "b_change": False}


def test_codexs_questions_become_the_gateways():
    modes = {"default_tools_approval_mode": "prompt", "tools": {"look": {"approval_mode": "auto"}}}
    write(".codex/config.toml", tomlkit.dumps({"mcp_servers": {"a": server("a") | modes}}))
    adopt()
    assert asks() == {"a_look": False, "a_change": True}


def test_prefixes_do_not_clash():
    servers = {
        "git": stdio_server("g", [tool("git_log"), tool("git_hub_list")]),
        "git-hub": stdio_server("h", [tool("list")]),
        "find": stdio_server("f", [tool("tools")]),
    }
    write(".mcp.json", {"mcpServers": servers})
    adopt()
    assert granted() == {"git_log", "git_hub_list", "git_hub2_list", "find2_tools"}


def test_a_secret_in_a_header_still_reaches_its_server(http_server):
    entry = {"type": "http", "url": http_server, "headers": {"X-Merlin-Key": "s3cret-value"}}
    write(".mcp.json", {"mcpServers": {"web": entry}})
    assert "set `WEB_X_MERLIN_KEY`" in adopt()
    assert "s3cret" not in repr(tree(without=[".amac", ".mcp.json"]))
    assert read_json(".mcp.json")["mcpServers"]["web"]["env"] == {
        "WEB_X_MERLIN_KEY": "s3cret-value"
    }
    assert agent(amac_json("audit", "--strict"), "coder")["on_demand"]


@pytest.mark.parametrize(
    ("host", "entry", "expected", "secrets"),
    [
        ("cursor", {"command": "x", "args": ["${workspaceFolder}/a", "${env:B}"]},
         {"args": ["./a", "${B}"]}, {}),
        ("gemini", {"command": "x", "env": {"A": "$B", "PORT": 80}},
         {"env": {"A": "${B}", "PORT": "80"}}, {}),
        ("copilot", {"command": "x", "env": {"TOKEN": "${input:gh-pat}"}},
         {"env": {"TOKEN": "${GH_PAT}"}}, {}),
        ("codex", {"url": "https://h/", "bearer_token_env_var": "T"},
         {"headers": {"Authorization": "Bearer ${T}"}}, {}),
        ("codex", {"command": "docker run -e A image"},
         {"command": "docker", "env": {"A": "${A:-}"}}, {}),
        ("claude-code", {"command": "x", "args": ["--token", "ab=c", "--api-key=def"]},
         {"args": ["--token", "${S_TOKEN}", "--api-key=${S_API_KEY}"]},
         {"S_TOKEN": "ab=c", "S_API_KEY": "def"}),
        ("claude-code", {"command": "x", "args": ["postgres://u:p@h/db"]},
         {"args": ["${S_SECRET}"]}, {"S_SECRET": "postgres://u:p@h/db"}),
        ("claude-code", {"command": "x", "env": {"KEY": "${MY_KEY:-abc}"}},
         {"env": {"KEY": "${MY_KEY}"}}, {"MY_KEY": "abc"}),
        ("claude-code", {"url": "https://h/", "headers": {"Authorization": "Bearer abcde"}},
         {"headers": {"Authorization": "Bearer ${S_AUTHORIZATION}"}}, {"S_AUTHORIZATION": "abcde"}),
        ("claude-code", {"url": "https://h/s/a1b2c3d4e5f6g7h8i9j0k/mcp"},
         {"url": "${S_URL}"}, {"S_URL": "https://h/s/a1b2c3d4e5f6g7h8i9j0k/mcp"}),
    ],
)  # fmt: skip
def test_an_entry_in_a_catalogs_notation(host, entry, expected, secrets):
    adopted = hide_values("s", as_read(host, entry).settings, is_public=True)
    assert {key: adopted.server[key] for key in expected} == expected
    assert adopted.values == secrets


@pytest.mark.parametrize("folder", [".", "n"])
def test_a_fresh_clone_needs_nothing_and_starts_the_gateway(monkeypatch, folder):
    write(".mcp.json", {"mcpServers": {"notes": server("n")}})
    adopt()
    edit("amac.yaml", "[notes/all]", "[notes/all]\n    deny: [host/shell]")
    amac("compile")
    amac("apply")
    git("init")
    commit()
    git("clone", ".", "../clone")
    monkeypatch.chdir("../clone")
    amac("check", "--strict")
    amac("audit", "--strict")
    assert [each["files"] for each in amac_json("apply")["agents"]] == [[]]
    assert git("status", "--porcelain") == ""

    entry = read_json(".mcp.json")["mcpServers"]["notes"]
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)
    command, pipe = [entry["command"], *entry["args"]], subprocess.PIPE
    with subprocess.Popen(command, cwd=folder, stdin=pipe, stdout=pipe, text=True) as process:
        host = Host(process, is_modern=False, capabilities={})
        result = host.call("look")
        process.stdin.close()
        process.wait(30)
    assert worked(result)


@pytest.mark.parametrize("host", HOST_NAMES)
def test_a_portable_entry_has_no_path_of_this_machine(host):
    git("init", "body")
    catalog("t", {"command": "t"}, ["echo"])
    compile_agent(agent={"host": host, "body": "body", "portable": True}, allow="t_echo")
    amac("apply")
    config = Path("body", fit_of(host).file).read_text()
    assert "../artifacts/a" in config and os.getcwd() not in config and sys.prefix not in config
    amac("audit", "--strict")


def test_two_hosts_of_one_agent_share_its_entry():
    git("init", "body")
    catalog("t", {"command": "t"}, ["echo"])
    compile_agent(agent={"host": ["claude-code", "copilot"], "body": "body"}, allow="t_echo")
    amac("apply")
    assert read_json("body/.mcp.json")["mcpServers"]["t"]["tools"] == ["*"]
    amac("audit", "--strict")


@pytest.mark.parametrize(
    ("agents", "says"),
    [
        ({"a": {"host": ["codex", "claude-code"], "body": "."}, "b": {"host": "copilot", "body": "./"}},
         "would both read `.mcp.json`"),
        ({"a": {"host": ["codex", "gemni"], "body": "."}}, "did you mean `gemini`"),
        ({"a": {"host": "codex", "body": "/srv/a", "portable": True}}, "a path on this machine"),
    ],
)  # fmt: skip
def test_hosts_that_cannot_work_are_an_error_at_compile(agents, says):
    agents = {name: {"runtime": "mcp", **each} for name, each in agents.items()}
    write("amac.yaml", {"version": 1, "agents": agents})
    assert says in amac("compile", code=1)


PRIVATE = {"MYSQL_PW": "made-up-One!", "ODBC": "Server=db;PW=it's $made up", "REGION": "madeup"}


def to_commit():
    files = git("ls-files", "--others", "--exclude-standard").splitlines()
    return "".join(Path(file).read_text() for file in files if file != ".mcp.json")


@pytest.mark.parametrize("state", ["ignored", "edited since", "no repository"])
def test_no_value_of_an_untracked_config_is_committed_or_lost(state):
    entry = server("n")
    write(".mcp.json", {"mcpServers": {"db": entry}})
    if state != "no repository":
        git("init")
        write(".gitignore", ".mcp.json\n" if state == "ignored" else "")
        commit()
    write(".mcp.json", {"mcpServers": {"db": entry | {"env": PRIVATE}}})
    said = adopt()
    git("init")
    assert not re.search("made.?up", to_commit() + said)
    assert PRIVATE.items() <= read_json(".mcp.json")["mcpServers"]["db"]["env"].items()
    assert Path(".amac/servers.env").stat().st_mode & 0o077 == 0
    script = '. .amac/servers.env; printf "%s\\n" "$DB_MYSQL_PW" "$DB_ODBC" "$DB_REGION"'
    shown = subprocess.run(["sh", "-c", script], capture_output=True, text=True, check=True)
    assert shown.stdout.splitlines() == list(PRIVATE.values())


def test_a_tracked_config_keeps_its_plain_values():
    write(".mcp.json", {"mcpServers": {"db": server("n", env={"REGION": "north"})}})
    git("init")
    commit()
    adopt()
    assert "north" in Path("catalogs/db.yaml").read_text()
    assert not Path(".amac/servers.env").exists()


@pytest.mark.parametrize(
    ("entry", "expected"),
    [
        ({"command": "npx -y @scope/db@1.2 mcp --user mine -pmine --db=mine mine ."},
         {"args": ["-y", "@scope/db@1.2", "mcp", "--user", "${S_USER}", "${S_ARGUMENT}",
                   "--db=${S_DB}", "${S_ARGUMENT_2}", "."]}),
        ({"command": "docker run -i --rm -e A -e PW=mine org/image"},
         {"args": ["run", "-i", "--rm", "-e", "A", "-e", "${S_E}", "org/image"]}),
        ({"command": "db mine"}, {"args": ["${S_ARGUMENT}"]}),
        ({"command": "uvx --index mine db"}, {"args": ["--index", "${S_INDEX}", "${S_ARGUMENT}"]}),
        ({"command": "uvx git+https://mine@h.test/db"}, {"args": ["${S_ARGUMENT}"]}),
        ({"command": "x", "env": {"A": "${B}", "C": "${D:-mine}", "E": "true"}},
         {"env": {"A": "${B}", "C": "${D}", "E": "true"}}),
        ({"url": "https://h.test/v1/mcp", "headers": {"X-Team": "mine"}},
         {"url": "https://h.test/v1/mcp", "headers": {"X-Team": "${S_X_TEAM}"}}),
        ({"url": "https://h.test/mine/mcp"}, {"url": "https://h.test/${S_URL_PATH}"}),
        ({"url": "https://h.test/mcp?team=mine"}, {"url": "https://h.test/${S_URL_PATH}"}),
        ({"url": "https://mine@h.test/mcp"}, {"url": "${S_URL}"}),
    ],
)  # fmt: skip
def test_an_untracked_entry_keeps_only_what_says_which_server_it_is(entry, expected):
    hidden = hide_values("s", as_read("claude-code", entry).settings, is_public=False)
    assert {key: hidden.server[key] for key in expected} == expected
    assert "mine" not in repr(hidden.server) and "mine" in repr(hidden.values)


def test_plain_text_in_codexs_config_does_not_become_a_variable():
    assert "plain text" in as_read("codex", {"command": "x", "args": ["${HOME}"]}).obstacle


def test_the_ways_round_an_adopted_ask_are_named_in_the_policy():
    schema = {"type": "object", "properties": {"path": {"type": "string"}}}
    tools = [tool(name) | {"inputSchema": schema} for name in ("write_file", "edit_file")]
    entry = stdio_server("fs", tools) | {"tools": {"write_file": {"approval_mode": "prompt"}}}
    write(".codex/config.toml", tomlkit.dumps({"mcp_servers": {"fs": entry}}))
    assert "can go round `ask`" in adopt()
    policy = Path("amac.yaml").read_text()
    assert "trusted: [fs_edit_file, host/shell, host/write]" in policy
    assert "host/shell" in amac("check", "--strict")
