"""The permissions that Claude Code gives, from its settings, servers, subagents and skills."""

import re
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path

from ...model.host_tools import AGENTS, READ, SHELL, WEB, WRITE
from ...model.permissions import (
    Decision,
    Permission,
    Permissions,
    ServerBlock,
    ServerEntry,
    matches,
)
from ..interface import ConfigFile, Disk
from ..mcp.reading import (
    Config,
    Reader,
    here_and_above,
    repository_roots,
    subagents,
    user_folder,
)
from ..mcp.server_entries import entries_at_top, entries_in_header, entries_under, with_settings
from .gaps import gaps_in, is_skipped
from .read_hook import hook_in
from .read_sandbox import sandbox_in, what_gets_through
from .server_lists import under_lists

MANAGED = Path(
    "/Library/Application Support/ClaudeCode" if sys.platform == "darwin" else "/etc/claude-code"
)

# The tools that can do each kind of work. A name with brackets is one use of a tool.
_TOOLS = {
    SHELL: ("Bash", "PowerShell", "Monitor"),
    READ: ("Read", "Glob", "Grep", "LSP"),
    WRITE: (
        *("Edit", "Write", "NotebookEdit", "EnterWorktree", "ExitWorktree"),
        *("CronCreate", "CronDelete", "Workflow", "Agent(isolation:*)"),
    ),
    WEB: ("WebFetch", "WebSearch", "Artifact"),
    AGENTS: ("Agent", "Workflow", "SendMessage", "RemoteTrigger", "ListAgents", "Skill"),
}
_BUILT_IN_SUBAGENTS = ("Explore", "Plan", "general-purpose")


def config_files(folder: Path) -> list[ConfigFile]:
    user = user_folder("CLAUDE_CONFIG_DIR", "~/.claude")
    roots = [
        root for root in repository_roots(folder) if root not in (folder.resolve(), Path.home())
    ]
    return [
        ConfigFile(MANAGED, "managed-settings.d/*.json", "managed", "settings"),
        ConfigFile(MANAGED, "managed-settings.json", "managed", "settings"),
        # Local settings are kept at the repository's root. Shared ones load only where it starts.
        *(ConfigFile(root, ".claude/settings.local.json", "parent", "settings") for root in roots),
        ConfigFile(folder, ".claude/settings.local.json", "project", "settings"),
        ConfigFile(folder, ".claude/settings.json", "project", "settings"),
        ConfigFile(user, "settings.json", "user", "settings"),
        ConfigFile(MANAGED, "managed-mcp.json", "managed", "servers"),
        *here_and_above(folder, ".mcp.json", "servers"),
        ConfigFile(user_folder("CLAUDE_CONFIG_DIR", "~"), ".claude.json", "user", "state"),
        *here_and_above(folder, ".claude/agents/**/*.md", "helpers"),
        ConfigFile(user, "agents/**/*.md", "user", "helpers"),
        *here_and_above(folder, ".claude/skills/*/SKILL.md", "skills"),
        *here_and_above(folder, ".claude/commands/**/*.md", "skills"),
        ConfigFile(user, "skills/*/SKILL.md", "user", "skills"),
        ConfigFile(user, "commands/**/*.md", "user", "skills"),
    ]


def read(folder: Path, disk: Disk) -> Permissions:
    reader = Reader(disk, config_files(folder))
    settings, state = reader.load("settings"), reader.load("state")
    server_files, helpers = reader.load("servers"), reader.load("helpers")
    gaps = tuple(gaps_in(settings, [*helpers, *reader.load("skills")]))
    # The rules in a broken file of the project's are kept, since a gap says to correct it.
    settings = [each for each in settings if each.scope != "user" or not is_skipped(each)]
    servers = tuple(map(with_settings, _servers(reader, server_files, state, folder)))
    loaded = [each for each in settings if not is_skipped(each)]
    hook, hook_gaps = hook_in(settings, _tools_on(settings))
    sandbox, sandbox_gaps = sandbox_in(settings, folder, disk.is_real)
    return Permissions(
        rules=(*_own_rules(settings), *_server_rules(settings, servers)),
        servers=tuple(under_lists(server, loaded) for server in servers),
        helpers=subagents(helpers, _own_servers, _BUILT_IN_SUBAGENTS),
        hook=hook,
        sandbox=sandbox,
        lets_through=what_gets_through(sandbox),
        blocks=tuple(_blocks(settings, server_files, state, folder)),
        gaps=(*gaps, *hook_gaps, *sandbox_gaps),
        unreadable=reader.unreadable,
    )


def _listed(settings: Sequence[Config], decision: Decision) -> list[str]:
    """The rules of all files count together. `Tool(*)` is the same as `Tool`."""
    rules = [rule for config in settings for rule in config.texts("permissions", decision)]
    return [rule.removesuffix("(*)") for rule in rules]


def _own_rules(settings: Sequence[Config]) -> Iterator[Permission]:
    """A kind is held only as firmly as the loosest of its tools. `deny` wins over `ask`."""
    denied, asked = _listed(settings, "deny"), _listed(settings, "ask")
    for kind, tools in _TOOLS.items():
        decision: Decision = "allow"
        if all(_is_covered(tool, denied) for tool in tools):
            decision = "deny"
        elif all(_is_covered(tool, denied + asked) for tool in tools):
            decision = "ask"
        yield Permission(decision, kind, names=tuple(tool for tool in tools if "(" not in tool))


def _tools_on(settings: Sequence[Config]) -> dict[str, list[str]]:
    denied = _listed(settings, "deny")
    return {
        kind: [tool.partition("(")[0] for tool in tools if not _is_covered(tool, denied)]
        for kind, tools in _TOOLS.items()
    }


def _is_covered(tool: str, rules: Sequence[str]) -> bool:
    name = tool.partition("(")[0]
    return tool in rules or any(matches(rule, name) for rule in rules if "(" not in rule)


def _server_rules(
    settings: Sequence[Config], servers: Sequence[ServerEntry]
) -> Iterator[Permission]:
    """A server's tool is `mcp__SERVER__TOOL` in a rule, and `mcp__SERVER` is all of them."""
    for decision in ("deny", "ask"):
        rules = _listed(settings, decision)
        for server in servers:
            name = "mcp__" + re.sub(r"[^A-Za-z0-9_-]", "_", server.name)
            for rule in rules:
                tools = {"*"} if matches(rule, name) else _after_prefix(rule, f"{name}__")
                for tool in sorted(tools):
                    yield Permission(decision, tool, server=server.name)


def _after_prefix(pattern: str, prefix: str) -> set[str]:
    """The patterns for what can follow `prefix` in a name that fits `pattern`."""
    rests = {pattern}
    for character in prefix:
        inside_a_star = {rest for rest in rests if rest.startswith("*")}
        literals = {rest.lstrip("*") for rest in rests}
        rests = inside_a_star | {rest[1:] for rest in literals if rest.startswith(character)}
    return rests


def _servers(
    reader: Reader, server_files: Sequence[Config], state: Sequence[Config], folder: Path
) -> Iterator[ServerEntry]:
    for config in server_files:
        yield from entries_under(reader, config, "mcpServers")
        yield from entries_at_top(config)
    for config in state:
        yield from entries_under(reader, config, "mcpServers")
        for project in _project_keys(folder):
            yield from entries_under(reader, config, "projects", project, "mcpServers")


def _project_keys(folder: Path) -> list[str]:
    """The paths under which `.claude.json` may keep what it knows of this project."""
    return list(dict.fromkeys(map(str, [folder, folder.resolve(), *repository_roots(folder)])))


def _own_servers(helper: Config) -> Iterator[ServerEntry]:
    return map(with_settings, entries_in_header(helper, "mcpServers"))


def _blocks(
    settings: Sequence[Config],
    server_files: Sequence[Config],
    state: Sequence[Config],
    folder: Path,
) -> Iterator[ServerBlock]:
    for config in settings:
        off = frozenset(config.texts("disabledMcpjsonServers"))
        yield ServerBlock("disabledMcpjsonServers", off, is_allowlist=False, at=config.at)
        denied = _server_names(config, "deniedMcpServers")
        yield ServerBlock("deniedMcpServers", denied, is_allowlist=False, at=config.at)
    for config in state:
        for project in _project_keys(folder):
            for key in ("disabledMcpjsonServers", "disabledMcpServers"):
                off = frozenset(config.texts("projects", project, key))
                yield ServerBlock(key, off, is_allowlist=False, at=config.at)
    for config in server_files:
        if config.scope == "managed":
            yield ServerBlock("mcpServers", frozenset(), is_allowlist=True, at=config.at)


def _server_names(config: Config, key: str) -> frozenset[str]:
    entries = [entry for entry in config.items(key) if isinstance(entry, dict)]
    return frozenset(str(entry["serverName"]) for entry in entries if "serverName" in entry)
