"""Writes guard.json: an agent's rules on files, the web and commands, ready for the guard."""

import posixpath

from ..catalog.more_commands import command_table
from ..enforce.files import Pattern
from ..enforce.guard_file import GUARD, GuardFile, Rules
from ..enforce.shell.rules import CommandCatalog
from ..model.catalog import Toolbox
from ..model.host_tools import AGENTS, SHELL
from ..model.roles import Agent, Role, Site
from ..model.surface import Files
from ..policy.keys.commands import command_rules
from ..policy.keys.files import file_rules
from ..policy.keys.web import web_rules
from ..policy.patterns import path_pattern
from .emit import json_bytes

# Every host's, since an agent could as well loosen the rules of the next one to run here.
_IN_A_FOLDER = [
    ".git/config",
    ".git/hooks/",
    ".mcp.json",
    ".agents/",
    ".codex/",
    ".cursor/",
    ".gemini/",
    ".pi/",
    ".claude/settings.json",
    ".claude/settings.local.json",
    ".claude/agents/",
    ".claude/commands/",
    ".claude/hooks/",
    ".claude/skills/",
    ".github/agents/",
    ".github/copilot/",
    ".github/hooks/",
    ".github/mcp.json",
    ".vscode/mcp.json",
    ".vscode/settings.json",
]
# The first is the record of what was applied. Hosts keep plans and notes beside the others.
_AT_HOME = [
    ".local/state/amac/",
    ".claude.json",
    ".claude/settings.json",
    ".claude/agents/",
    ".claude/commands/",
    ".claude/hooks/",
    ".claude/plugins/",
    ".claude/skills/",
    ".codex/config.toml",
    ".codex/hooks.json",
    ".codex/rules/",
    ".copilot/agents/",
    ".copilot/config.json",
    ".copilot/hooks/",
    ".copilot/mcp-config.json",
    ".copilot/settings.json",
    ".cursor/cli-config.json",
    ".cursor/hooks.json",
    ".cursor/mcp.json",
    ".gemini/agents/",
    ".gemini/config/",
    ".gemini/policies/",
    ".gemini/settings.json",
    ".gemini/trustedFolders.json",
    ".pi/agent/",
]
# The name under `helpers` of the one that an agent's `helper` gives it.
_CARD = "mini"
_MAY_RUN = ("commands.allow", "commands.trusted", "commands.ask")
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


def caches(role: Role, toolbox: Toolbox) -> tuple[str, ...]:
    """The folders that the programs which a role lists need to write, as patterns."""
    table, folders = command_table(toolbox), set()
    for key, texts in role.boundaries:
        for text in texts if key in _MAY_RUN else ():
            programs = table.rule(text)["names"][0]
            for name, entry in table.commands.items():
                if text == "*" or name.split()[0] in programs:
                    folders.update(entry.get("caches", ()))
    return tuple(sorted(folders))


def own_files(site: Site) -> list[Pattern]:
    """The files that hold an agent's rules, which it changes only if a person agrees."""
    patterns = [_from_project(path, site.body) for path in site.own]
    patterns += [path_pattern(f"./{path}") for path in _IN_A_FOLDER]
    if site.body != ".":
        patterns += [_from_project(path, site.body) for path in _IN_A_FOLDER]
    return patterns + [path_pattern(f"~/{path}") for path in _AT_HOME]


def _from_project(path: str, body: str | None) -> Pattern:
    """`path` starts at the folder that holds the artifacts. The body is its root where it can be."""
    inner = path
    while inner.startswith("../"):
        inner = inner.removeprefix("../")
    if body == "." and inner == path:
        return path_pattern(f"./{path}")
    if body and body != "." and path.startswith(f"{body}/"):
        below = path.removeprefix(f"{body}/")
        if not below.startswith("../"):
            return path_pattern(f"./{below}")
    root = posixpath.join("<project>", path.removesuffix(inner)).rstrip("/")
    return {**path_pattern(f"./{inner}"), "root": root, "text": f"{root}/{inner}"}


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
