"""Reading back shares nothing with emitting: a bug inside an emitter is never proved."""

import importlib
import types
from pathlib import Path

import pytest

from support import amac_json, policy, rules, write

TICKETS = """
version: 1
catalog: tickets
prefix: tk_
server:
  command: tickets
  env: {KEY: "${AMAC_AGENT_KEY}", STORE: "${AMAC_STORE}", NOTE: "!$DEMO_LEADER_KEY"}
tools: {list: {access: agent}, show: {access: agent}, purge: {access: admin}}
"""
POLICY = """
catalogs: tickets.yaml
roles:
  clerk: {extends: subagente, allow: tk_list, direct: tk_show}
  reader: {allow: read}
agents:
  outsider: {role: clerk, runtime: mcp}
  other: {role: clerk, runtime: mcp}
  by-hand: {role: plain, runtime: pi}
  demo-author: {helper: reader}
"""
PLAIN = "  plain: {allow: [codemode, tk_list], direct: tk_show}\nagents:"


@pytest.fixture
def project(team):
    write("tickets.yaml", TICKETS)
    policy(POLICY.replace("agents:", PLAIN))


def plant(monkeypatch, module_name, old, new):
    """Gives the module's functions the code that they would have with that bug in their source."""
    module = importlib.import_module(f"amac.hosts.{module_name}")
    source = Path(module.__file__).read_text(encoding="utf-8")
    assert old in source
    faulty = compile(source.replace(old, new), module.__file__, "exec")
    for code in faulty.co_consts:
        if isinstance(code, types.CodeType) and not code.co_name.startswith("<"):
            function = getattr(module, code.co_name)
            monkeypatch.setattr(getattr(function, "__wrapped__", function), "__code__", code)


def test_with_no_bug_it_is_proved(project):
    assert amac_json("compile")["findings"] == []


@pytest.mark.parametrize(
    ("module", "old", "new", "rule", "who"),
    [
        ("emit", "agent.key_env", '"DEMO_LEADER_KEY"', "privileged-route", "outsider"),
        ("emit", "agent.key_env", '"DEMO_LEADER_KEY"', "privileged-route", "by-hand"),
        ("emit", "agent.key_env", '"DEMO_OFFICE_KEY_OTHER"', "privileged-route", "outsider"),
        ("emit", ".replace(AGENT_KEY, key)", "", "privileged-route", "outsider"),
        ("emit", "{agent.name}", "other", "ungranted-tool", "outsider"),
        ("emit", "{agent.name}", "other", "ungranted-tool", "by-hand"),
        ("mcp.emit", "tool.local", '"purge"', "privileged-route", "outsider"),
        (
            "mcp.emit",
            "catalogs[name].server",
            'catalogs["tickets"].server',
            "privileged-route",
            "outsider",
        ),
        ("mcp.emit", "{*role.direct,", "{*role.grants,", "cap", "outsider"),
        ("pi.emit", 'text[end:].replace("$", "$$")', "text[end:]", "privileged-route", "by-hand"),
        ("pi.emit", 'return "$" + escaped', "return escaped", "ungranted-tool", "by-hand"),
        ("pi.emit", "__{tool.local}", "__purge", "privileged-route", "by-hand"),
        ("pi.emit", "toolbox.tools[tool].local]", '"show"]', "unreachable", "by-hand"),
        ("pi.emit", "role.profile})", '"lider"})', "cap", "demo-author"),
        ("pi.emit", "agent.helper.grants", "agent.role.grants", "ungranted-tool", "demo-author"),
        ("pi.emit", '| {"mcp__none"}', '| {"cb_*"}', "privileged-route", "demo"),
        ("pi.emit", '"cerebro-surface.json"', '"surface.json"', "ama-inactive", "demo"),
        ("pi.emit", '"herramientas_activar"', '"read"', "unreachable", "demo"),
        ("oficina.emit", 'if "bash" in allowed', "if allowed", None, None),
        ("oficina.emit", "(_ALWAYS_ADDED)", '(["bash"])', "ungranted-tool", "demo-author"),
        ("oficina.emit", "=_FOR_THE_GATE", "=()", "unreachable", "demo-author"),
    ],
)
def test_a_bug_in_an_emitter_fails_the_proof(project, monkeypatch, module, old, new, rule, who):
    plant(monkeypatch, module, old, new)
    report = amac_json("compile", code=int(rule is not None))
    if rule is None:
        # The launcher takes these off the card again, so the office is as it was.
        assert not any("bg_run" in each["activatable"] for each in report["agents"])
    else:
        assert (rule, who) in {(each["rule"], each["agent"]) for each in report["findings"]}, rules(
            report
        )
        assert not Path("artifacts").exists()
