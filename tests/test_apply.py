"""`apply`: only amac's part of each file changes, and every change can be taken back."""

import json
import os
import shutil
import subprocess
import tomllib
from pathlib import Path

import jsonschema
import pytest
import yaml

from support import (
    agent,
    amac,
    amac_json,
    commit,
    edit,
    git,
    policy,
    read_json,
    rules,
    tree,
    upstream,
    use_example,
    write,
)

MASTER, COPY = "base/boss/.pi/agents/scribe.md", "base/scribe/.pi/agents/scribe.md"
HEAD = "---\ndescription: Señor\nmodel: m\nthinking: off\n"

# Each host's config, the key of its servers, its skills, and whether it is told of variables.
HOSTS = {
    "claude-code": (".mcp.json", "mcpServers", ".claude/skills", False),
    "codex": (".codex/config.toml", "mcp_servers", ".agents/skills", True),
    "gemini": (".gemini/settings.json", "mcpServers", ".agents/skills", True),
    "copilot": (".mcp.json", "mcpServers", ".agents/skills", True),
    "cursor": (".cursor/mcp.json", "mcpServers", ".agents/skills", True),
    "antigravity": (".agents/mcp_config.json", "mcpServers", ".agents/skills", False),
}


def apply(*args, code=0):
    return amac("apply", "--base", "base", *args, code=code)


def bodies():
    return tree("base", without=[".amac"])


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize(
    "tools",
    [
        "tools: read\n",
        "tools: [read, bash]  # old\n",
        "tools:\n  - read\n  - bash\n",
        "tools:\n- read\n",
        "tools: read\n  , bash\n",
        "tools: a\ntools: b\n",
        "tools: >\n  read,\n  bash\n",
        "",
    ],
)
def test_only_the_tools_line_of_a_card_changes(adopted, tools, newline):
    rest = ("# a comment\nenabled: true\n" if tools else "") + "---\ntools: in the prose  \n---"
    write(MASTER, (HEAD + tools + rest).replace("\n", newline)).chmod(0o640)
    apply()
    line = Path("artifacts/scribe/allowlist.txt").read_text()
    assert Path(MASTER).read_bytes().decode() == f"{HEAD}tools: {line}{rest}".replace("\n", newline)
    assert yaml.safe_load(Path(MASTER).read_text().split("---")[1])["tools"] == line.strip()
    assert Path(MASTER).stat().st_mode & 0o777 == 0o640


@pytest.mark.parametrize(
    ("plant", "says"),
    [
        (lambda: Path(COPY).unlink(), f"create {COPY}"),
        (lambda: write(MASTER, "\ufeff" + HEAD + "tools: read\n---\n"), "byte order mark"),
        (lambda: write(MASTER, HEAD + "tools: read\nmeta:\n  tools: bash\n---\n"), "nested"),
        (lambda: edit("amac.yaml", "scribe: like_editor", "scribe: subagente"), "amac compile"),
        (
            lambda: edit("artifacts/scribe/allowlist.txt", "read,", "read,cb_agent_list,"),
            "privileged-route",
        ),
        (
            lambda: (
                shutil.move("base/scribe/.pi", "outside"),
                os.symlink("../../outside", "base/scribe/.pi"),
            ),
            "symbolic",
        ),
        (lambda: (os.mkdir("outside"), os.symlink("../outside", "base/.amac")), "symbolic"),
        (
            lambda: (
                os.remove("base/scout/.pi/herramientas.json"),
                os.symlink(
                    "../../scribe/.pi/herramientas.json", "base/scout/.pi/herramientas.json"
                ),
            ),
            "this one file",
        ),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_one_fault_stops_the_whole_team(adopted, plant, says):
    plant()
    before = tree()
    assert says in apply(code=1)
    assert tree() == before


def test_a_link_inside_the_base_is_kept(adopted):
    Path(COPY).unlink()
    os.symlink("../../../boss/.pi/agents/scribe.md", COPY)
    apply()
    assert Path(COPY).is_symlink()
    amac("audit", "--base", "base", "--strict")


def test_dry_run_apply_and_undo(adopted):
    everything, before = tree(), bodies()
    assert "- cb_agent_provision (direct)" in apply("--dry-run")
    assert tree() == everything
    assert apply("scout").endswith(
        "must restart:\n  scout: oficina relanzar scout --sin-reanudar\n"
    )
    first = bodies()
    assert {name.split("/")[0] for name in first if first[name] != before.get(name)} == {
        "scout",
        "boss",
    }
    assert "start.sh" in apply()
    assert apply().endswith("nobody must restart\n")
    apply("--undo")
    assert bodies() == first
    apply("--undo")
    assert bodies() == before
    assert "no `apply` to undo" in apply("--undo", code=2)


def test_hand_edits_are_not_overwritten_without_force(deployed):
    edit(COPY, "Work on", "Labour on")
    edit("amac.yaml", "cb_vault_write", "ls")
    amac("compile")
    apply()
    assert "Labour on" in Path(COPY).read_text()
    edit(COPY, "tools: ", "tools: bash,")
    edited = bodies()
    assert "edited by hand" in apply(code=1)
    assert "edited by hand" in apply("--undo", code=1)
    assert bodies() == edited
    apply("--force")
    apply("--undo")
    assert bodies() == edited
    apply("--undo", "--force")
    assert edited["scribe/.pi/agents/scribe.md"] in tree("base/.amac").values()


def test_a_rolled_back_artifact_is_deployed_as_it_is(deployed):
    git("init")
    commit()
    edit("amac.yaml", "cb_vault_write", "ls")
    amac("compile")
    apply()
    git("checkout", "HEAD", "--", "artifacts/scribe")
    assert "rolled back" in apply()
    assert "cb_vault_write" in agent(amac_json("audit", "--base", "base"), "scribe")["on_demand"]


def test_helper_cards(adopted):
    edit("amac.yaml", "scribe: like_editor", "scribe: {role: like_editor, helper: mini}")
    amac("compile")
    assert "no helper card" in apply(code=1)
    for body in ("boss", "scribe"):
        write(
            f"base/{body}/.pi/agents/mini-scribe.md",
            HEAD.replace("off", "low") + "enabled: true\ntools: ls\n---\n",
        )
    apply()
    assert (
        "tools: cb_task_get,cb_vault_read,cb_whoami,read\n"
        in Path("base/boss/.pi/agents/mini-scribe.md").read_text()
    )
    amac("audit", "--base", "base", "--strict")
    edit("amac.yaml", ", helper: mini", "")
    amac("compile")
    assert "the proof assumed none" in apply(code=1)


def test_the_start_script_passes_the_allowlist_and_nothing_can_replace_it(deployed, monkeypatch):
    write("bin/pi", '#!/bin/sh\npwd -P\nprintf "%s\\n" "$@"\n').chmod(0o755)
    monkeypatch.setenv("PATH", f"{Path('bin').resolve()}{os.pathsep}{os.environ['PATH']}")
    printed = subprocess.check_output(
        ["base/boss/.pi/start.sh", "two words"], text=True
    ).splitlines()
    tools = Path("artifacts/boss/allowlist.txt").read_text().strip()
    flags = ["--approve", "--tools", tools, "--append-system-prompt", ".pi/amac/prompt.txt"]
    assert printed == [str(Path("base/boss").resolve()), *flags, "two words"]
    for flag in ("-t", "--tools", "--no-approve", "-na"):
        assert subprocess.run(["base/boss/.pi/start.sh", flag], capture_output=True).returncode == 2


def test_the_way_back_works_even_with_a_broken_policy(deployed):
    before, text = bodies(), Path("amac.yaml").read_text()
    write("amac.yaml", "[")
    assert apply("--traditional").count("mode traditional") == 4
    changed = {Path(name).name for name in before if bodies().get(name) != before[name]}
    assert changed <= {
        "cerebro-surface.json",
        "herramientas.json",
        "APPEND_SYSTEM.md",
        "prompt.txt",
    }
    assert not list(Path("base").glob("*/.pi/cerebro-surface.json"))
    write("amac.yaml", text)
    assert "ama-inactive" in rules(amac_json("audit", "--base", "base", code=1))
    apply()
    assert bodies() == before


def test_a_hand_edit_outlives_the_way_back_and_stops_the_next_apply(deployed):
    file = "base/scout/.pi/herramientas.json"
    edit(file, '"cb_whoami"', '"cb_whoami", "cb_vault_write"')
    apply("--traditional")
    assert "cb_vault_write" in read_json(file)["base"]
    assert "edited by hand" in apply(code=1)


def test_native_servers_and_skills_come_and_go(deployed):
    own = {"mcpServers": {"mine": {"command": "x"}}, "autoEnableCodemode": False}
    write("base/boss/.pi/mcp.json", own)
    edit("amac.yaml", "extends: lider", "extends: [lider, amm]\n    skills: amm")
    amac("compile")
    apply()
    merged = read_json("base/boss/.pi/mcp.json")
    assert (list(merged["mcpServers"]), merged["autoEnableCodemode"]) == (
        ["mine", "agentmemory"],
        False,
    )
    assert len(tree("base/boss/.pi/skills")) == 6
    write("base/boss/.amac/stores/boss/agentmemory.json", '{"kept": {}}')
    edit("amac.yaml", "extends: [lider, amm]\n    skills: amm", "extends: lider")
    amac("compile")
    apply()
    assert (read_json("base/boss/.pi/mcp.json"), tree("base/boss/.pi/skills")) == (own, {})
    assert read_json("base/boss/.amac/stores/boss/agentmemory.json") == {"kept": {}}


def test_a_broken_store_is_copied_before_pi_can_overwrite_it(deployed):
    edit("amac.yaml", "extends: lider", "extends: [lider, amm]")
    amac("compile")
    store = write("base/boss/.amac/stores/boss/agentmemory.json", '{"mem:memories": {"m": ')
    assert "is broken" in apply()
    [copy] = store.parent.glob("*.broken-*")
    assert copy.read_bytes() == store.read_bytes() == b'{"mem:memories": {"m": '


def on_host(host):
    Path("body").mkdir(exist_ok=True)
    policy(
        f"roles: {{r: {{extends: [subagente, amm], skills: amm}}}}\n"
        f"agents: {{a: {{role: r, runtime: mcp, host: {host}, body: body}}}}"
    )
    amac("compile")
    return Path("body", HOSTS[host][0])


@pytest.mark.parametrize("host", HOSTS)
def test_every_host(host):
    git("init", "body")
    config = on_host(host)
    _, servers, skills, names_variables = HOSTS[host]
    assert "no gateway" in amac("audit", code=None)
    assert f"restart {host}" in amac("apply")
    value = tomllib.loads(config.read_text()) if host == "codex" else read_json(config)
    entry = value[servers]["cerebro"]
    assert entry["args"][:4] == ["serve", str(Path("artifacts/a").resolve()), "--server", "cerebro"]
    assert ("CEREBRO_KEY_A" in repr(entry)) == names_variables
    assert Path("body", skills, "amm-recall", "SKILL.md").exists()
    amac("audit", "--strict")
    if schema := {"codex": "codex-config", "gemini": "gemini-settings"}.get(host):
        # The schema is older than this key, which `real/test_codex.py` shows at work.
        value.get("features", {}).pop("unified_exec_tty", None)
        jsonschema.validate(value, read_json(upstream(f"schemas/{schema}.schema.json")))


def test_the_users_toml_survives():
    text = '# mine\r\nmodel = "x"  # why\r\n\r\n'
    text += '[mcp_servers.docs]\r\ncommand = "docs"\r\n\r\n# last\r\n[tui]\r\na = 1\r\n'
    config = write(on_host("codex"), text)
    amac("apply")
    merged = config.read_bytes().decode()
    assert all(line in merged.splitlines(keepends=True) for line in text.splitlines(keepends=True))
    assert list(tomllib.loads(merged)["mcp_servers"]) == ["docs", "agentmemory", "cerebro"]
    assert [each["rule"] for each in amac_json("audit", code=1)["findings"]] == ["beside-gateway"]
    edit(config, '"x"', '"y"')
    edit("amac.yaml", "[subagente, amm]", "amm")
    amac("compile")
    amac("apply")
    assert (
        '"y"' in config.read_text(),
        "# last" in config.read_text(),
        "CEREBRO" in config.read_text(),
    ) == (
        True,
        True,
        False,
    )


def test_a_json_config_that_cannot_be_kept_whole_is_refused():
    config = on_host("gemini")
    for text in ('{"key": "CANARY", // why\n}', '{"a": "CANARY", "a": 2}', '{"mcpServers": []}'):
        write(config, text)
        assert "CANARY" not in amac("apply", code=1)
        assert config.read_text() == text
    write(
        config,
        json.dumps(
            {
                "theme": "é",
                "mcpServers": {"memory": {"command": "npx", "args": ["@agentmemory/mcp"]}},
            },
            indent=4,
            ensure_ascii=False,
        ),
    )
    amac("apply")
    assert '\n    "theme": "é"' in config.read_text()
    assert rules(amac_json("audit", code=1)) == {"beside-gateway"}


def test_two_agents_cannot_share_a_config():
    use_example("any-host")
    amac("apply")
    edit("amac.yaml", "host: codex, body: planner", "host: copilot, body: coder")
    assert "would both read" in amac("apply", code=1)
