"""What `audit` cannot read with certainty is an error, and so is any way round the gateway."""

import json
from pathlib import Path

import pytest

from support import amac, amac_json, errors, git, policy, read_json, rules, write

SCRIPT = "base/boss/.pi/start.sh"
FILES = {"command": "npx", "args": ["-y", "@acme/files@1.0.0", "docs"]}
URL = "https://tickets.example.com/mcp"


def team_audit():
    return amac_json("audit", "--base", "base", code=1)


@pytest.mark.parametrize(
    "change",
    [
        lambda text: text.replace("\nexec ", "\nif false; then\nexec ") + 'fi\nexec pi "$@"\n',
        lambda text: text.replace("cd ", 'pi "$@"; cd '),
        lambda text: text.replace(' "$@"\n', ' $MORE "$@"\n'),
        lambda text: text.replace("exec ", "exec ./wrapper "),
        lambda text: text.replace("--tools | ", ""),
        lambda text: text.replace("\n", "\r\n"),
    ],
)
def test_a_start_script_that_amac_did_not_write(deployed, change):
    write(SCRIPT, change(Path(SCRIPT).read_text()))
    assert "start-script" in rules(team_audit())
    amac("apply", "--base", "base", "--force")
    amac("audit", "--base", "base", "--strict")


@pytest.mark.parametrize(
    "file",
    ["base/boss/.pi/settings.json", "base/scribe/.pi/settings.json", "base/boss/.pi/mcp.json"],
)
def test_pis_own_files_that_cannot_be_parsed(deployed, file):
    write(file, '{\n"env": "sk-abcdefghijklmnop" oops}')
    [found] = errors(team_audit())
    assert (found["rule"], found["file"], found["line"]) == ("settings", file, 2)
    assert "sk-" not in amac("audit", "--base", "base", code=1)


@pytest.fixture
def spawning_agent():
    agents = "agents: {solo: {role: s, runtime: pi, body: solo}}"
    policy("roles: {s: {allow: [codemode, subagent]}}\n" + agents)
    Path("solo").mkdir()
    amac("compile")
    amac("apply")
    amac("audit", "--strict")


@pytest.mark.parametrize(
    ("card", "header", "rule"),
    [
        ("solo/.pi/agents/x.md", "tools: read, cb_agent_revoke", "privileged-route"),
        ("solo/.pi/agents/solo.md", '"tools":\n  - cb_agent_revoke', "privileged-route"),
        ("../home/.pi/agent/agents/x.md", "{tools: [cb_agent_revoke]}", "privileged-route"),
        ("solo/.pi/agents/x.md", "tools: read\ntools: cb_agent_revoke", "card"),
    ],
)
def test_any_card_that_can_be_spawned_is_in_the_graph(spawning_agent, card, header, rule):
    write(card, f"---\n{header}\n---\n")
    assert rule in rules(amac_json("audit", code=1))
    write(card, "---\nenabled: false\ntools: cb_agent_revoke\n---\n")
    amac("audit", "--strict")


def deploy_on(host):
    for name, server in (("files", FILES), ("tickets", {"url": URL})):
        tools = {"go": {"access": "agent"}}
        write(
            f"{name}.yaml",
            {"version": 1, "catalog": name, "prefix": name, "server": server, "tools": tools},
        )
    Path("top/body").mkdir(parents=True)
    if host == "copilot":
        git("init", "top/body")
    agents = (
        f"a: {{role: r, runtime: mcp, host: {host}, body: top/body}}, b: {{role: r, runtime: mcp}}"
    )
    policy(
        f"catalogs: [files.yaml, tickets.yaml]\nroles: {{r: {{allow: [filesgo, cb_task_get]}}}}\nagents: {{{agents}}}"
    )
    amac("compile")
    amac("apply")
    amac("audit", "--strict")


def toml(entry):
    return "[mcp_servers.x]\n" + "".join(
        f"{key} = {json.dumps(value)}\n" for key, value in entry.items()
    )


def markdown(key, servers):
    return f"---\nname: helper\n{key}: {json.dumps(servers)}\n---\n"


@pytest.mark.parametrize(
    ("host", "file", "content"),
    [
        ("copilot", "top/body/.vscode/mcp.json", {"servers": {"x": FILES}}),
        (
            "copilot",
            "top/body/.vscode/mcp.json",
            '{// mine\n"servers": {"files": {"url": "http://a//b",},}}',
        ),
        ("copilot", "top/body/.github/mcp.json", {"x": {"url": URL}}),
        ("copilot", "top/body/.github/agents/h.agent.md", markdown("mcp-servers", {"x": FILES})),
        ("codex", "top/.codex/config.toml", toml(FILES)),
        ("codex", "../home/.codex/config.toml", toml(FILES | {"args": ["@acme/files", "/"]})),
        (
            "claude-code",
            "top/body/.claude/agents/h.md",
            markdown("mcpServers", ["files", {"x": FILES}]),
        ),
        ("claude-code", "top/.mcp.json", {"mcpServers": {"x": FILES | {"enabled": False}}}),
        ("claude-code", "../home/.claude.json", {"mcpServers": {"x": {"url": URL}}}),
        ("gemini", "top/body/.gemini/agents/h.md", markdown("mcpServers", {"x": {"httpUrl": URL}})),
        (
            "cursor",
            "../home/.cursor/mcp.json",
            {"mcpServers": {"x": {"command": "npx", "args": ["mcp-remote", URL]}}},
        ),
        (
            "cursor",
            "../home/.cursor/mcp.json",
            {"mcpServers": {"x": {"command": "sh", "args": ["-c", "npx @acme/files ."]}}},
        ),
        (
            "antigravity",
            "../home/.gemini/config/mcp_config.json",
            {"mcpServers": {"x": {"serverUrl": URL}}},
        ),
        (
            "claude-code",
            "top/.mcp.json",
            {"mcpServers": {"x": {"command": "amac", "args": ["serve", "artifacts/b"]}}},
        ),
    ],
)
def test_a_catalogued_server_anywhere_that_the_host_looks(host, file, content):
    deploy_on(host)
    write(file, content)
    report = amac_json("audit", code=1)
    [found] = [each for each in errors(report) if each["rule"] == "beside-gateway"]
    assert Path(found["file"]).resolve() == Path(file).resolve()


@pytest.mark.parametrize(
    ("host", "file", "content"),
    [
        ("codex", "top/.codex/config.toml", toml(FILES | {"enabled": False})),
        ("codex", "top/.codex/config.toml", toml({"command": "docs", "args": ["serve", "."]})),
        (
            "claude-code",
            "top/.mcp.json",
            {"mcpServers": {"files": {"command": "amac", "args": ["serve", "b"]}}},
        ),
        ("claude-code", "top/body/.claude/agents/h.md", "---\ndescription: a: b\n---\n"),
        ("cursor", "top/body/.vscode/mcp.json", {"servers": {"x": FILES}}),
    ],
)
def test_what_the_host_would_not_start_or_the_policy_is_not_about(host, file, content):
    deploy_on(host)
    write(file, content)
    amac("audit", "--strict")


@pytest.mark.parametrize(
    ("host", "file", "content"),
    [
        ("copilot", "top/body/.vscode/mcp.json", '{"servers": '),
        ("codex", "top/.codex/config.toml", "[mcp_servers"),
        ("claude-code", "top/body/.claude/agents/h.md", "---\nmcpServers: [\n---\n"),
    ],
)
def test_a_hosts_file_that_cannot_be_parsed(host, file, content):
    deploy_on(host)
    write(file, content)
    assert [(each["rule"], each["file"]) for each in errors(amac_json("audit", code=1))] == [
        ("syntax", file)
    ]


def test_a_gateway_entry_that_hands_over_another_agents_key():
    deploy_on("cursor")
    config = read_json("top/body/.cursor/mcp.json")
    config["mcpServers"]["cerebro"]["env"]["CEREBRO_KEY_A"] = "${env:CEREBRO_KEY_B}"
    write("top/body/.cursor/mcp.json", config)
    assert rules(amac_json("audit", code=1)) == {"privileged-route"}
