"""Writes guard.json: an agent's rules on files, the web and commands, ready for the guard."""

from ..catalog.more_commands import command_table
from ..enforce.guard_file import GUARD, GuardFile, Rules
from ..enforce.shell.rules import CommandCatalog
from ..model.catalog import Toolbox
from ..model.host_tools import AGENTS, SHELL
from ..model.roles import Agent, Role
from ..model.surface import Files
from ..policy.keys.commands import command_rules
from ..policy.keys.files import file_rules
from ..policy.keys.web import web_rules
from .emit import json_bytes
from .own_files import own_files

# The name under `helpers` of the one that an agent's `helper` gives it.
_CARD = "mini"
_NO_COMMANDS: CommandCatalog = {"commands": {}, "synonyms": {}, "variables": []}


def emit_guard(agent: Agent, toolbox: Toolbox) -> Files:
    return {GUARD: json_bytes(guard_of(agent, toolbox))}


def guard_of(agent: Agent, toolbox: Toolbox) -> GuardFile:
    rules = _rules(agent.role, toolbox)
    rules.setdefault("files", {})["own"] = own_files(agent.site)
    has_shell = SHELL not in agent.role.denies
    guard: GuardFile = {
        "format_version": 1,
        "body": agent.site.body or "",
        "rules": rules,
        "helpers": {},
        "catalog": command_table(toolbox).for_guard() if has_shell else _NO_COMMANDS,
    }
    for name, role in agent.helpers.items():
        guard["helpers"][name] = _helper_rules(role, agent.role, toolbox)
        # A subagent that a helper started would have the agent's whole role.
        guard["helpers"][name].setdefault("tools", {})[AGENTS] = "deny"
    if agent.helper:
        guard["helpers"][_CARD] = _helper_rules(agent.helper, agent.role, toolbox)
    return guard


def _rules(role: Role, toolbox: Toolbox) -> Rules:
    rules: Rules = {}
    if files := file_rules(role.boundaries):
        rules["files"] = files
    if web := web_rules(role.boundaries):
        rules["web"] = web
    if any(key == "commands.otherwise" for key, _ in role.boundaries):
        rules["commands"] = command_rules(role.boundaries, command_table(toolbox))
    for name in sorted(role.asks.keys() | role.denies.keys()):
        if not (name in toolbox.tools and toolbox.tools[name].on_server):
            rules.setdefault("tools", {})[name] = "deny" if name in role.denies else "ask"
    return rules


def _helper_rules(role: Role, parent: Role, toolbox: Toolbox) -> Rules:
    """A helper's calls of servers are listed too, since a server cannot tell it from its parent."""
    rules = _rules(role, toolbox)
    rules["calls"] = {}
    for name in sorted(role.grants.keys() & parent.grants.keys()):
        tool = toolbox.tools[name]
        if tool.on_server:
            rules["calls"][f"{tool.catalog}/{tool.local}"] = "ask" if name in role.asks else "allow"
    return rules
