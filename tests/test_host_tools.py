"""`deny` and `ask` on a host's own tools: compiled, applied, taken out again, and audited."""

import json
import tomllib
from pathlib import Path

import jsonschema
import pytest

from amac.hosts.mcp.coding_hosts import HOST_NAMES
from gateway_host import catalog, compile_agent
from support import (
    ROOT,
    amac,
    amac_json,
    commit,
    edit,
    errors,
    git,
    read_json,
    rules,
    tree,
    upstream,
    write,
)

KINDS = ["host/shell", "host/read", "host/write", "host/web", "host/agents"]
CLAUDE = "body/.claude/settings.json"
CODEX = "body/.codex/config.toml"
GEMINI = "body/.gemini/settings.json"


def on(host, code=0, portable=False, **role):
    Path("body").mkdir(exist_ok=True)
    if host == "copilot":
        # It loads hooks only at the top of a repository.
        git("init", "body")
    catalog("t", {"command": "t"}, ["echo"])
    agent = {"host": host, "body": "body", "portable": portable}
    return compile_agent(agent=agent, code=code, allow="t_echo", **role)


def toml(path):
    return tomllib.loads(Path(path).read_text(encoding="utf-8-sig"))


def found(rule, code):
    findings = amac_json("audit", code=code)["findings"]
    return [(each["severity"], each["file"]) for each in findings if each["rule"] == rule]


@pytest.mark.parametrize("host", HOST_NAMES)
def test_a_host_has_a_shell_until_it_is_denied(host):
    on(host)
    assert "host/shell -> bash" in amac("who-can", "bash")
    assert Path("artifacts/a/hosts.json").exists() == (host not in ("antigravity", "cursor"))
    rule = {"name": "n", "reach": "pi/shell", "only": []}
    write("amac.yaml", read_json("amac.yaml") | {"rules": [rule]})
    assert rules(amac_json("compile", code=1)) == {"policy-rule"}


@pytest.mark.parametrize(
    ("host", "denies", "asks"),
    [
        ("claude-code", KINDS, KINDS),
        ("codex", KINDS, []),
        ("gemini", KINDS, KINDS[1:]),
        ("cursor", ["host/shell", "host/agents"], []),
        ("copilot", KINDS, KINDS),
        ("antigravity", [], []),
    ],
)
def test_each_host_enforces_what_it_can_and_refuses_the_rest(host, denies, asks):
    for key, able in (("deny", denies), ("ask", asks)):
        for kind in KINDS:
            role = {key: [kind]}
            if (key, kind) == ("ask", "host/read"):
                role["trusted"] = ["host/write"]
            if kind != "host/shell" and "host/shell" in denies:
                role["deny"] = sorted({"host/shell", *role.get("deny", ())})
            on(host, code=int(kind not in able), **role)
            if kind in able:
                amac("apply")
                amac("audit", "--strict")
            else:
                assert "unenforceable" in rules(amac_json("compile", code=1))


@pytest.mark.parametrize("key", ["deny", "ask"])
def test_with_no_host_nothing_enforces_it(key):
    catalog("t", {"command": "t"}, ["echo"])
    assert "has no `host`" in compile_agent(code=1, allow="t_echo", **{key: "host/shell"})
    assert rules(amac_json("compile", code=1)) == {"unenforceable"}


def test_every_host_of_an_agent_must_enforce_it():
    on(["claude-code", "antigravity"], code=1, deny="host/shell")
    (error,) = errors(amac_json("compile", code=1))
    assert "runs on antigravity" in error["message"]


def test_a_host_that_cannot_show_the_gateways_question_is_refused():
    assert "cannot show the gateway's question" in on("gemini", code=1, ask="t_echo")


def test_a_hosts_name_for_a_tool_points_to_its_kind():
    assert "go by their kind" in on("claude-code", code=1, deny="Bash")


def test_what_claude_code_is_given():
    on("claude-code", deny="host/web", ask="host/shell")
    amac("apply")
    settings = read_json(CLAUDE)
    assert settings["permissions"]["deny"] == ["WebFetch", "WebSearch", "Artifact"]
    asked = [rule for rule in settings["permissions"]["ask"] if not rule.startswith("Edit(")]
    assert asked == ["Bash", "PowerShell", "Monitor"]
    assert settings["sandbox"] == {"autoAllowBashIfSandboxed": False}
    assert "asks" in amac("explain", "a", "host/shell", "--with", "command=ls", code=None)


def test_a_shell_under_ask_is_not_passed_over_in_silence():
    assert "a shell under `ask` is not counted" in on("claude-code", ask="host/shell")
    for tool in ("bash", "pi/shell"):
        output = amac("who-can", tool)
        assert "1 agent can reach" in output
        assert "a person agrees to each call" in output
        assert "`a` has `host/shell`" in amac("explain", "a", tool)


def test_what_codex_is_given():
    on("codex", deny=KINDS)
    amac("apply")
    config = toml(CODEX)
    features = {"shell_tool": False, "view_image": False, "multi_agent_v2": False}
    assert (config["features"], config["agents"]) == (features, {"enabled": False})
    assert (config["web_search"], config["sandbox_mode"]) == ("disabled", "read-only")
    assert config["approval_policy"]["granular"]["sandbox_approval"] is False
    jsonschema.validate(config, read_json(upstream("schemas/codex-config.schema.json")))


def test_what_gemini_is_given():
    on("gemini", deny="host/shell", ask="host/web")
    amac("apply")
    written = toml("body/.gemini/amac.toml")["rule"]
    assert [rule for rule in written if "argsPattern" not in rule] == [
        {"toolName": "run_shell_command", "decision": "deny", "priority": 999},
        {"toolName": "web_fetch", "decision": "ask_user", "priority": 999},
        {"toolName": "google_web_search", "decision": "ask_user", "priority": 999},
    ]
    settings = read_json(GEMINI)
    assert settings.keys() == {"policyPaths", "mcpServers", "hooks"}
    assert settings["policyPaths"] == [".gemini/amac.toml", "~/.gemini/policies"]
    jsonschema.validate(settings, read_json(upstream("schemas/gemini-settings.schema.json")))


def test_the_artifact_fits_its_schema():
    on(["claude-code", "codex", "gemini"], deny=KINDS)
    schema = read_json(ROOT / "schemas/hosts.schema.json")
    jsonschema.validate(read_json("artifacts/a/hosts.json"), schema)


OWN_SETTINGS = [
    ("claude-code", CLAUDE, '{"permissions": {"deny": ["Bash", "Read(.env)"]}, "model": "x"}'),
    ("claude-code", CLAUDE, '{\n\t"permissions": {\n\t\t"deny": [\n\t\t\t"Edit"\n\t\t]\n\t}\n}\n'),
    ("claude-code", CLAUDE, '{\n  "permissions": {\n    "deny": []\n  }\n}\n'),
    ("gemini", GEMINI, '{\n  // mine\n  "policyPaths": [\n    "mine.toml" /* why */\n  ]\n}\n'),
    ("codex", CODEX, 'approval_policy = "never" # why\n\n[features]\nshell_tool = true\n'),
    ("codex", CODEX, 'features.shell_tool = true\nweb_search = "live"\n'),
]


@pytest.mark.parametrize("saved", [str, lambda text: "\ufeff" + text.replace("\n", "\r\n")])
@pytest.mark.parametrize(("host", "file", "text"), OWN_SETTINGS)
def test_the_users_rules_stay_and_ours_go(host, file, text, saved):
    write(file, saved(text))
    before = tree("body")
    on(host, deny=KINDS)
    if saved is str:
        amac("apply")
        amac("audit", "--strict")
    else:
        assert "byte order mark" in amac("apply")
        assert found("host-settings", code=1) == [("error", file)]
    assert "up to date" in amac("apply")
    compile_agent(allow="t_echo")
    amac("apply")
    assert tree("body") == before


@pytest.mark.parametrize(
    "text",
    [
        "[features.multi_agent_v2]\nenabled = true\n\n[tui]\nanimations = false\n",
        "features = { multi_agent_v2 = { enabled = true } }\n",
    ],
)
def test_a_table_that_a_value_replaced_comes_back(text):
    write(CODEX, text)
    before = toml(CODEX)
    on("codex", deny="host/agents")
    amac("apply")
    assert toml(CODEX)["features"]["multi_agent_v2"] is False
    compile_agent(allow="t_echo")
    amac("apply")
    assert toml(CODEX) == before


def test_dropping_one_rule_keeps_the_others_and_what_the_user_added():
    on("claude-code", deny=["host/shell", "host/web"])
    amac("apply")
    edit(CLAUDE, '"Monitor"', '"Monitor", "Read(.env)"')
    on("claude-code", deny="host/shell")
    said = amac("apply", "--dry-run")
    assert CLAUDE in said and "+ host/" not in said
    amac("apply")
    assert read_json(CLAUDE)["permissions"]["deny"] == [
        "Bash",
        "PowerShell",
        "Monitor",
        "Read(.env)",
    ]


def test_a_setting_of_the_wrong_shape_changes_nothing():
    on("claude-code", deny="host/shell")
    write(CLAUDE, {"permissions": {"deny": "Bash"}})
    before = tree("body")
    assert "`permissions.deny` must be a list" in amac("apply", code=1)
    assert tree("body") == before


def test_lifting_a_denial_is_new_access_and_cannot_be_rolled_back_to():
    on("codex")
    git("init")
    commit()
    on("codex", deny="host/shell")
    commit()
    assert amac_json("diff", "HEAD..HEAD~1")["new_access"]
    git("checkout", "HEAD~1", "--", "artifacts/a")
    assert "denied-tool" in rules(amac_json("check", code=1))


@pytest.mark.parametrize(
    ("host", "file", "old", "new"),
    [
        ("claude-code", CLAUDE, '"PowerShell"', '"PowerShell(rm *)"'),
        ("claude-code", CLAUDE, '"permissions"', '// a comment\n"permissions"'),
        ("codex", CODEX, "shell_tool = false", "shell_tool = true"),
        ("gemini", GEMINI, '".gemini/amac.toml",', ""),
        ("gemini", "body/.gemini/amac.toml", "priority = 999", "priority = 5000"),
        ("cursor", "body/.cursor/hooks.json", "exit 2", "exit 0"),
    ],
)
def test_audit_proves_the_live_settings_and_not_the_artifact(host, file, old, new):
    # With no way to write it has no guard, so only these settings hold.
    on(host, deny=["host/shell"] if host == "cursor" else ["host/shell", "host/write"])
    assert "denied-tool" in rules(amac_json("audit", code=1))
    amac("apply")
    edit(file, old, new)
    amac("check")
    assert "denied-tool" in rules(amac_json("audit", code=1))


BYPASS = {"permissions": {"defaultMode": "bypassPermissions"}}
ALLOW_ALL = '[[rule]]\ntoolName = "*"\ndecision = "allow"\npriority = 999\n'


@pytest.mark.parametrize(
    ("host", "file", "content"),
    [
        ("claude-code", "body/.claude/settings.local.json", BYPASS),
        (
            "claude-code",
            "body/.claude/agents/x.md",
            "---\npermissionMode: bypassPermissions\n---\n",
        ),
        ("claude-code", "body/.claude/settings.local.json", {"hooks": {"Elicitation": [{}]}}),
        ("claude-code", "../home/.claude/settings.json", {"hooks": {"PermissionRequest": [{}]}}),
        (
            "claude-code",
            "body/.claude/settings.local.json",
            {"sandbox": {"autoAllowBashIfSandboxed": True}},
        ),
        ("gemini", "../home/.gemini/policies/x.toml", ALLOW_ALL),
        ("gemini", "../home/.gemini/settings.json", {"adminPolicyPaths": ["x"]}),
    ],
)
def test_audit_fails_on_what_undoes_the_settings(host, file, content):
    role = {"ask": ["host/shell", "t_echo"]} if host == "claude-code" else {"deny": "host/shell"}
    on(host, **role)
    amac("apply")
    write(file, content)
    ((severity, where),) = found("host-settings", code=1)
    assert (severity, Path(where).resolve()) == ("error", Path(file).resolve())
    assert "warning[host-settings]" in amac("apply")


def test_a_bypass_mode_undoes_nothing_while_the_role_relies_on_no_setting():
    on("claude-code")
    amac("apply")
    write("body/.claude/settings.local.json", BYPASS)
    assert found("host-settings", code=0) == []


def test_a_skill_cannot_approve_a_denied_tool_so_it_is_no_finding():
    on("claude-code", deny="host/shell")
    amac("apply")
    write("body/.claude/skills/x/SKILL.md", "---\nallowed-tools: Read, Bash(git *)\n---\n")
    amac("audit", "--strict")


def test_a_subagents_own_server_may_do_the_work_of_a_denied_tool():
    on("claude-code", deny=["host/shell", "host/write"])
    amac("apply")
    write("body/.claude/agents/x.md", "---\nmcpServers:\n  - fs: {command: files}\n---\n")
    assert found("beside-gateway", code=1) == [("error", "body/.claude/agents/x.md")]


@pytest.mark.parametrize(
    ("host", "file", "text", "trusting"),
    [
        ("codex", ".codex/config.toml", '[projects."BODY"]\ntrust_level = "LEVEL"', "trusted"),
        ("gemini", ".gemini/trustedFolders.json", '{"BODY": "LEVEL"}', "TRUST_FOLDER"),
    ],
)
def test_a_folder_that_the_host_does_not_trust(host, file, text, trusting):
    on(host, deny=["host/shell", "host/write"])
    assert "for an unattended run" in amac("apply")
    text = text.replace("BODY", str(Path("body").resolve()))
    write(f"../home/{file}", text.replace("LEVEL", "no"))
    assert "does not trust" in amac("audit", code=1)
    write(f"../home/{file}", text.replace("LEVEL", trusting))
    amac("audit", "--strict")


def test_a_clone_knows_which_rules_are_ours(monkeypatch):
    write(CLAUDE, {"permissions": {"deny": ["Bash"]}})
    write(CODEX, 'web_search = "live"\n')
    every = ["claude-code", "codex", "gemini"]
    on(every, portable=True, deny=["host/shell", "host/web"])
    amac("apply")
    git("init")
    commit()
    git("clone", "-c", "core.autocrlf=true", ".", "../clone")
    monkeypatch.chdir("../clone")
    amac("audit", "--strict")
    assert "up to date" in amac("apply", "--dry-run")
    on(every, portable=True)
    amac("apply")
    assert read_json(CLAUDE)["permissions"]["deny"] == ["Bash"]
    assert "shell_tool" not in toml(CODEX)["features"]
    assert toml(CODEX)["web_search"] == "live"
    assert "web_fetch" not in Path("body/.gemini/amac.toml").read_text()


def test_a_clone_takes_out_a_host_that_the_policy_drops(monkeypatch):
    write(CODEX, 'web_search = "live"\n')
    role = {"portable": True, "deny": ["host/shell", "host/web", "host/agents"]}
    on(["claude-code", "codex", "gemini"], **role)
    amac("apply")
    git("init")
    commit()
    git("clone", ".", "../clone")
    monkeypatch.chdir("../clone")
    on("claude-code", **role)
    assert found("host-settings", code=1) == [("error", CODEX), ("error", GEMINI)]
    before = tree("body")
    amac("apply")
    assert toml(CODEX) == {"web_search": "live"}
    assert not list(Path("body/.gemini").glob("*"))
    amac("audit", "--strict")
    amac("apply", "--undo")
    assert tree("body") == before


def test_a_gateway_that_was_entered_by_hand_on_another_host_is_reported_and_stays():
    on("claude-code", portable=True)
    entry = {"command": "amac", "args": ["serve", "../artifacts/a"]}
    write("body/.cursor/mcp.json", {"mcpServers": {"mine": entry}})
    amac("apply")
    assert found("host-settings", code=1) == [("error", "body/.cursor/mcp.json")]


def test_a_user_of_these_hosts_is_told_nothing_of_other_runtimes():
    said = on(["claude-code", "gemini"], deny="host/shell") + amac("audit", code=1)
    said += amac("apply") + amac("audit") + amac("check") + amac("explain", "a")
    said += json.dumps(amac_json("audit")["assumptions"])
    for word in ("Pi", "AMA", "office", "launcher", "allowlist", "lider", "Cerebro"):
        assert word not in said


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("entry", [{}, {"access": "agent"}, {"access": "admin"}])
def test_a_tool_cannot_take_the_name_of_a_kind(team, kind, entry):
    own = {"version": 1, "catalog": "c", "server": {"command": "c"}, "tools": {kind: entry}}
    write("c.yaml", own)
    roles = {"chief": {"extends": "lider", "allow": "bash", "deny": "host/shell"}}
    policy = {"version": 1, "catalogs": ["c.yaml"], "roles": roles, "agents": {"demo": "chief"}}
    write("amac.yaml", policy)
    assert rules(amac_json("compile", code=1)) == {"ambiguous-name"}

    write("c.yaml", own | {"prefix": "c_"})
    amac("compile")
    assert "cannot reach `bash`" in amac("explain", "demo", "bash")


def test_a_set_of_a_catalog_named_host_is_not_taken_for_the_hosts_tools():
    Path("body").mkdir()
    tools = {"look": {"access": "agent", "effect": "read"}}
    write("h.yaml", {"version": 1, "catalog": "host", "server": {"command": "h"}, "tools": tools})
    agent = {"role": "r", "runtime": "mcp", "host": "claude-code", "body": "body"}
    roles = {"r": {"deny": ["host/read", "host/shell"]}}
    write(
        "amac.yaml", {"version": 1, "catalogs": ["h.yaml"], "roles": roles, "agents": {"a": agent}}
    )
    said = amac("compile", code=1)
    assert "`a` keeps its host's own tools: `host/read` is a set of catalog `host`" in said
    assert "`host/shell` is a set" not in said


def with_no_shell(more, denies="host/shell"):
    agents = "agents: {a: {role: r, host: claude-code}}"
    write("amac.yaml", f"version: 1\nroles: {{r: {{deny: [{denies}]}}}}\n{agents}\n{more}\n")


@pytest.mark.parametrize(
    ("name", "kind"),
    [
        ("read", "host/read"),
        ("edit", "host/write"),
        ("write", "host/write"),
        ("web_search", "host/web"),
        ("subagent", "host/agents"),
    ],
)
def test_a_plain_name_in_a_safeguard_means_the_hosts_own_tools_too(name, kind):
    for safeguard, rule in (
        (f"tests: [{{agent: a, cannot: [{name}]}}]", "policy-test"),
        (f"rules: [{{name: x, reach: {name}, only: []}}]", "policy-rule"),
    ):
        with_no_shell(safeguard)
        [error] = errors(amac_json("compile", code=1))
        assert (error["rule"], error["tool"]) == (rule, kind)
        assert len(amac_json("who-can", name, code=1)["agents"]) == 1
        with_no_shell(safeguard, denies=f"host/shell, {kind}")
        amac("compile")
        assert amac_json("who-can", name)["agents"] == []


def test_a_flow_between_plain_names_is_found_on_a_host():
    with_no_shell("rules: [{name: x, no_flow: {from: fetch_content, to: write}}]")
    assert "policy-rule" in rules(amac_json("compile", code=1))


def test_a_role_that_seems_to_grant_only_reading_must_deny_the_rest():
    text = "version: 1\nroles: {r: {allow: [host/read], %s}}\nagents: {a: {role: r, host: gemini}}"
    write("amac.yaml", text % "ask: [host/web]")
    [error] = errors(amac_json("compile", code=1))
    line = "deny: [host/agents, host/shell, host/write]"
    assert error["rule"] == "unenforceable" and f"`{line}`" in error["help"]
    write("amac.yaml", text % f"ask: [host/web], {line}")
    amac("compile")
