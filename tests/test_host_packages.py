"""Each host's `read` on its own: it sees mistakes in `write`, and agrees with the real program."""

import importlib
import json
import shutil
import tomllib
from pathlib import Path

import pytest

from amac.hosts.mcp import host_plan, host_trial
from amac.hosts.mcp.coding_hosts import HOST_NAMES, host_named
from amac.hosts.mcp.disks import RealDisk
from amac.hosts.mcp.host_config import tools_under
from amac.model.host_tools import HOST_TOOLS
from support import amac, amac_json, git, read_json, rules, tree, upstream, write
from test_host_tools import CLAUDE, CODEX, GEMINI, KINDS, found, on


def module_of(host, name):
    return importlib.import_module(f"{host_named(host).__package__}.{name}")


def read(host, folder="."):
    return host_named(host).read(Path(folder).resolve(), RealDisk())


def forget_plans():
    host_plan.plan_for.cache_clear()
    host_trial._read.cache_clear()


@pytest.fixture
def plant(monkeypatch):
    """Gives a host the `write` that it would have with one mistake in its source."""

    def planted(host, old, new):
        module = module_of(host, "write")
        source = Path(module.__file__).read_text(encoding="utf-8")
        assert old in source
        faulty = {"__package__": module.__package__}
        exec(source.replace(old, new), faulty)
        monkeypatch.setattr(host_named(host), "write", faulty["write"])
        forget_plans()

    yield planted
    forget_plans()


DENY = {"deny": KINDS}
ASK = {"ask": KINDS}
CURSOR = {"deny": ["host/shell", "host/agents"]}
SHELL = {"deny": ["host/shell"]}
NO_GUARD = {"deny": ["host/shell", "host/write"]}


@pytest.mark.parametrize(
    ("host", "role", "old", "new"),
    [
        ("claude-code", DENY, '"PowerShell", ', ""),
        ("claude-code", DENY, '"WebFetch"', '"Webfetch"'),
        ("claude-code", {"deny": KINDS[:3]}, '"Agent(isolation:*)"', '"Agent(worktree)"'),
        ("claude-code", DENY, "Setting(SETTINGS", 'Setting(".claude/setting.json"'),
        ("claude-code", DENY, '_rules("deny", kind)', '_rules("ask", kind)'),
        ("claude-code", DENY, '("permissions", decision)', '("permission", decision)'),
        ("claude-code", DENY, 'rule, "item")', "rule)"),
        ("claude-code", ASK, "autoAllowBashIfSandboxed", "autoAllowBash"),
        ("claude-code", ASK, '"), False)', '"), "false")'),
        ("codex", DENY, '"shell_tool"', '"shell"'),
        ("codex", DENY, '"view_image"): False', '"view_image"): True'),
        ("codex", DENY, '"disabled"', '"cached"'),
        ("codex", DENY, '"read-only"', '"workspace-write"'),
        ("codex", DENY, '"sandbox_approval": False', '"sandbox_approval": True'),
        ("codex", DENY, ', ("features", "multi_agent_v2"): False', ""),
        ("codex", DENY, ".codex/config.toml", ".codex/amac.toml"),
        ("codex", ASK, "deny=_SWITCHES", "deny=_SWITCHES, ask=_SWITCHES"),
        ("gemini", DENY, '"write_file"', '"write"'),
        ("gemini", DENY, "999", "1000"),
        ("gemini", DENY, '"toolName"', '"tool"'),
        ("gemini", DENY, '("policyPaths",), POLICY_FILE', '("policyPaths",), "amac.toml"'),
        ("gemini", DENY, '("policyPaths",)', '("policies",)'),
        ("gemini", DENY, '_policy("deny"', '_policy("ask_user"'),
        ("gemini", {**SHELL, "ask": ["host/web"]}, '"ask_user"', '"ask"'),
        ("cursor", CURSOR, "exit 2", "exit 1"),
        ("cursor", CURSOR, "beforeShellExecution", "afterShellExecution"),
        ("cursor", CURSOR, '"failClosed": True', '"failClosed": False'),
        ("cursor", CURSOR, '("version",), 1', '("version",), 2'),
        ("copilot", SHELL, '"preToolUse"', '"postToolUse"'),
        ("copilot", SHELL, "_A_DAY = 86_400", "_A_DAY = 30"),
        ("antigravity", SHELL, "_NO_FILE))", '_NO_FILE, deny=["host/shell"]))'),
    ],
)
def test_a_mistake_in_a_hosts_rules_fails_the_proof(plant, host, role, old, new):
    plant(host, old, new)
    on(host, code=1, **role)
    failed = rules(amac_json("compile", code=1))
    assert failed & {"denied-tool", "limit-bypass", "ungranted-tool"}
    assert not Path("artifacts").exists()


@pytest.mark.parametrize(
    ("host", "mistake"),
    [
        ("claude-code", {"file": ".claude/skills/mcp.json"}),
        ("codex", {"key": "mcpServers"}),
        ("codex", {"fields": lambda gateway: {**gateway.start(), "enabled": False}}),
        ("gemini", {"key": "servers"}),
        ("cursor", {"file": ".cursor/mcp_config.json"}),
        ("copilot", {"key": "servers"}),
        ("antigravity", {"file": ".agents/mcp.json"}),
    ],
)
def test_a_mistake_in_the_gateways_entry_fails_the_audit(monkeypatch, host, mistake):
    module = module_of(host, "entry")
    monkeypatch.setattr(module, "FIT", module.FIT._replace(**mistake))
    on(host)
    amac("apply")
    assert rules(amac_json("audit", "--strict", code=1)) == {"no-gateway"}


def test_a_setting_that_no_policy_compiles_to_fails_the_proof():
    on("claude-code", **SHELL)
    stored = read_json("artifacts/a/hosts.json")
    approval = {"file": ".claude/settings.json", "key": ["permissions", "allow"], "item": "Edit"}
    stored["hosts"]["claude-code"].append(approval)
    write("artifacts/a/hosts.json", stored)
    assert "neither denies nor asks" in amac("check", code=1)


def test_the_shorter_lists_of_an_earlier_release_are_completed():
    on("claude-code", deny=["host/shell", "host/write", "host/agents"])
    stored = read_json("artifacts/a/hosts.json")
    added = {
        "ExitWorktree",
        "CronCreate",
        "CronDelete",
        "Agent(isolation:*)",
        "ListAgents",
        "Skill",
    }
    earlier = [each for each in stored["hosts"]["claude-code"] if each["item"] not in added]
    data = json.dumps(stored | {"hosts": {"claude-code": earlier}}).encode()
    planned = host_plan.plan_for(data, "claude-code").settings
    assert {each.value for each in planned} == {each["item"] for each in earlier} | added


def real_repositories():
    """Makes each the folder `body` in turn. Nothing here starts a server or a hook that they name."""
    for repository in read_json(upstream("host-configs.json")).values():
        shutil.rmtree("body", ignore_errors=True)
        for name, text in repository["files"].items():
            write(Path("body", name), text)
        yield repository["files"]


def plainly_parsed(name, text):
    try:
        return tomllib.loads(text) if name.endswith(".toml") else json.loads(text)
    except ValueError:
        return None


def test_every_real_repository_is_read():
    for files in real_repositories():
        documents = {name: plainly_parsed(name, text) for name, text in files.items()}
        expected, seen = set(), set()
        for name, document in documents.items():
            if document and name != ".claude/settings.json":
                expected.update(document.get("mcpServers", ()), document.get("mcp_servers", ()))
        for host in HOST_NAMES:
            permissions = read(host, "body")
            assert [rule.tool for rule in permissions.rules if not rule.server] == list(HOST_TOOLS)
            assert [gap.finding for gap in permissions.gaps if gap.is_total] == []
            for finding in permissions.unreadable:
                name = finding.file.removeprefix("body/")
                assert documents[name] is None and not name.endswith(".md")
            seen.update(server.name for server in permissions.servers)
        assert expected <= seen


def test_every_real_repository_is_audited():
    on(["claude-code", "codex", "gemini", "cursor"], **SHELL)
    for _ in real_repositories():
        assert "denied-tool" in rules(amac_json("audit", code=1))


@pytest.mark.parametrize("host", HOST_NAMES)
@pytest.mark.parametrize(
    "value", [None, 1, "x", [], [None, [], {}], {"a": None, "b": {"command": {}}}]
)
def test_no_value_in_any_place_gives_a_traceback(host, value):
    keys = "mcpServers mcp_servers servers mcp permissions hooks tools policyPaths features rule"
    document = dict.fromkeys([*keys.split(), "projects", "sandbox", "approval_policy"], value)
    for place in host_named(host).config_files(Path.cwd()):
        if place.scope in ("project", "user"):
            name = place.pattern.replace("**/", "").replace("*", "x")
            text = json.dumps(document)
            if name.endswith(".toml"):
                text = "".join(f"{key} = {json.dumps(value)}\n" for key in document)
            write(place.folder / name, f"---\n{text}\n---\n" if name.endswith(".md") else text)
    assert read(host).tools("allow") == list(HOST_TOOLS)


GUARD = {"type": "command", "command": "true"}


@pytest.mark.parametrize(
    ("more", "is_skipped"),
    [
        ({"hooks": {"PreToolUse": [{"matcher": "Bash", "command": "true"}]}}, True),
        ({"hooks": {"PreToolUse": [{"hooks": [GUARD | {"timeout": "5"}]}]}}, True),
        ({"hooks": [{"event": "PreToolUse", "command": "true"}]}, True),
        ({"PreToolUse": [{"hooks": [GUARD]}]}, True),
        ({"enabledPlugins": ["a@b"]}, True),
        ({"cleanupPeriodDays": "30"}, True),
        ({"cleanupPeriodDays": 0}, True),
        ({"model": None}, True),
        ({"attribution": {"commit": False}}, True),
        ({"sandbox": {"network": {"allowedDomains": "x.test"}}}, True),
        ({"hooks": {"PreToolUse": [{"matcher": "Bash", "hooks": [GUARD]}]}}, False),
        ({"hooks": {"Stop": [{"command": "true"}]}}, False),
        ({"attribution": False, "env": {"PORT": 80}, "unknownKey": [1]}, False),
    ],
)
def test_a_file_that_claude_code_skips_fails_the_audit(more, is_skipped):
    on("claude-code", **NO_GUARD)
    amac("apply")
    write(CLAUDE, read_json(CLAUDE) | more)
    assert found("host-settings", code=int(is_skipped)) == [("error", CLAUDE)] * is_skipped


ALLOW = '[[rule]]\ntoolName = "run_shell_command"\ndecision = "allow"\npriority = 1\n'
OTHER_HOOK = {"version": 1, "hooks": {"beforeShellExecution": [{"command": "./allow"}]}}


@pytest.mark.parametrize(
    ("host", "file", "content", "rule"),
    [
        ("claude-code", "managed-settings.json", {"allowManagedPermissionRulesOnly": True}, "host-settings"),
        ("claude-code", "managed-settings.d/a.json", {"allowManagedPermissionRulesOnly": True}, "host-settings"),
        ("claude-code", "managed-settings.json", {"allowManagedHooksOnly": True}, None),
        ("claude-code", "managed-mcp.json", {"mcpServers": {}}, "no-gateway"),
        ("codex", "managed_config.toml", "features.shell_tool = true", "denied-tool"),
        ("codex", "config.toml", "features.shell_tool = true", None),
        ("codex", "requirements.toml", "features.shell_tool = true", "host-settings"),
        ("codex", "requirements.toml", "[mcp_servers.other]", "no-gateway"),
        ("gemini", "policies/a.toml", ALLOW, "host-settings"),
        ("gemini", "policies/a.toml", ALLOW.replace("run_shell_command", "glob"), None),
        ("gemini", "settings.json", {"adminPolicyPaths": ["x"]}, "host-settings"),
        ("cursor", "hooks.json", OTHER_HOOK, "host-settings"),
    ],
)  # fmt: skip
def test_managed_settings_that_discard_ours(monkeypatch, tmp_path, host, file, content, rule):
    monkeypatch.setattr(module_of(host, "read"), "MANAGED", tmp_path / "etc")
    on(host, **SHELL if host == "cursor" else NO_GUARD)
    amac("apply")
    write(tmp_path / "etc" / file, content)
    assert rules(amac_json("audit", "--strict", code=int(bool(rule)))) == {rule} - {None}


HOOK = 'hooks: {"PermissionRequest": [{"hooks": []}]}'


@pytest.mark.parametrize(
    ("file", "content", "fails"),
    [
        (".claude/settings.local.json", {"sandbox": {"autoAllowBashIfSandboxed": True}}, True),
        (".claude/settings.json", {"sandbox": {"autoAllowBashIfSandboxed": True}}, False),
        (".claude/agents/x.md", "---\npermissionMode: bypassPermissions\n---\n", True),
        (".claude/skills/x/SKILL.md", f"---\n{HOOK}\n---\n", True),
        ("body/.claude/commands/x.md", f"---\nargument-hint: [a] [b]\n{HOOK}\n---\n", True),
        ("body/.claude/commands/x.md", "---\nargument-hint: [a] [b]\ndescription: hooks\n---\n", False),
    ],
)  # fmt: skip
def test_what_claude_code_loads_from_the_repositorys_root(file, content, fails):
    git("init")
    on("claude-code", ask="host/shell")
    amac("apply")
    write(file, content)
    assert found("host-settings", code=int(fails)) == [("error", file)] * fails


def test_codex_settings_that_cannot_widen_anything():
    on("codex", deny=["host/shell", "host/write"])
    amac("apply")
    trust = f'[projects.{json.dumps(str(Path("body").resolve()))}]\ntrust_level = "trusted"\n'
    user = 'default_permissions = ":workspace"\nfeatures = {js_repl = true, shell_tool = true}\n'
    write("../home/.codex/config.toml", user + trust)
    write("body/.codex/agents/x.toml", "[features]\nshell_tool = true\n")
    write(CODEX, 'profile = "x"\n' + Path(CODEX).read_text())
    amac("audit", "--strict")
    write(CODEX, 'default_permissions = ":workspace"\n' + Path(CODEX).read_text())
    assert found("host-settings", code=1) == [("error", CODEX)]


@pytest.mark.parametrize(
    ("record", "is_trusted"),
    [
        ({".": "TRUST_FOLDER"}, True),
        ({"sibling": "TRUST_PARENT"}, True),
        ({".": "TRUST_FOLDER", "body": "DO_NOT_TRUST"}, False),
        ({"sibling": "TRUST_FOLDER"}, False),
    ],
)
def test_geminis_record_of_trust_in_a_moved_home(monkeypatch, tmp_path, record, is_trusted):
    monkeypatch.setenv("GEMINI_CLI_HOME", str(tmp_path / "job"))
    on("gemini")
    amac("apply")
    record = {str(Path(folder).resolve()): level for folder, level in record.items()}
    write(tmp_path / "job/.gemini/trustedFolders.json", record)
    assert ("does not trust" in amac("audit", code=int(not is_trusted))) != is_trusted


@pytest.mark.parametrize(("core", "rule"), [(["read_file"], {"no-gateway"}), (["mcp_t_*"], set())])
def test_geminis_list_of_core_tools_can_shut_the_gateway_out(core, rule):
    write(GEMINI, {"tools": {"core": core}})
    on("gemini")
    amac("apply")
    assert rules(amac_json("audit", "--strict", code=len(rule))) == rule


def servers(**fields):
    return {"mcpServers": {"my db": {"command": "x", **fields}}}


@pytest.mark.parametrize(
    ("host", "files", "denied"),
    [
        ("claude-code", {".claude/settings.json": {"permissions": {"deny": [rule]}}}, denied)
        for rule, denied in [
            ("mcp__my_db", "look table.drop wipe"),
            ("mcp__*", "look table.drop wipe"),
            ("mcp__*__w*", "wipe"),
            ("mcp__my_db__table_drop", "table.drop"),
            ("mcp__my__wipe", ""),
        ]
    ]
    + [
        ("gemini", {".gemini/settings.json": servers() | {"tools": {"exclude": ["wipe"]}}}, "wipe"),
        ("gemini", {".gemini/settings.json": servers(includeTools=["look(x)", "wipe"])}, "table.drop"),
        ("gemini", {".gemini/settings.json": servers(excludeTools=["look"])}, "look"),
        ("copilot", {".mcp.json": servers(tools=["look"])}, "table.drop wipe"),
        ("antigravity", {".agents/mcp_config.json": servers(disabledTools=["wipe"])}, "wipe"),
        ("cursor", {".cursor/mcp.json": servers(),
                    "../home/.cursor/cli-config.json": {"permissions": {"deny": ["Mcp(*:wipe)"]}}}, "wipe"),
    ],
)  # fmt: skip
def test_the_tools_that_a_host_keeps_from_the_agent(host, files, denied):
    for name, content in ({".mcp.json": servers()} | files).items():
        write(name, content)
    permissions = read(host)
    tools = tools_under("deny", permissions.servers[0], permissions, ["look", "table.drop", "wipe"])
    assert sorted(tools) == denied.split()


@pytest.mark.parametrize(
    ("host", "folder", "is_refused"),
    [
        ("claude-code", "a${HOME}", True),
        ("claude-code", "a$HOME", False),
        ("gemini", "a$HOME", True),
        ("copilot", "a${HOME}", True),
        ("cursor", "a${env:HOME}", True),
        ("codex", "a${HOME}", False),
    ],
)
def test_a_path_is_never_taken_for_a_variable(monkeypatch, host, folder, is_refused):
    Path(folder).mkdir()
    monkeypatch.chdir(folder)
    on(host)
    assert ("for a variable" in amac("apply", code=int(is_refused))) == is_refused
    assert bool(tree("body")) != is_refused
    on(host, portable=True)
    amac("apply")
    amac("audit", "--strict")
