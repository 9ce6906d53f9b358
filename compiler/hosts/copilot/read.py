"""The permissions that Copilot gives: all of its own tools, and the servers in its configs."""

import os
from collections.abc import Iterator, Sequence
from pathlib import Path

from ...model.host_tools import AGENTS, READ, SHELL, WEB, WRITE
from ...model.permissions import Gap, Permission, Permissions, ServerEntry
from ..interface import ConfigFile, Disk
from ..mcp.reading import Config, Reader, here_and_above, subagents, untrusted, user_folder
from ..mcp.server_entries import (
    entries_at_top,
    entries_in_header,
    entries_under,
    from_editor_notation,
    names_in,
    with_settings,
)
from .read_hook import hook_in

MANAGED = Path("/etc/github-copilot")

# `skill`, `sql` (the session's own to-do list) and `fetch_copilot_cli_documentation` are of no kind.
_TOOLS = {
    SHELL: ("bash", "powershell", "read_bash", "stop_bash", "list_bash"),
    READ: ("view", "grep", "rg", "glob", "session_store_sql"),
    WRITE: ("create", "edit", "apply_patch"),
    WEB: ("web_fetch", "web_search"),
    AGENTS: ("task", "read_agent", "write_agent", "list_agents"),
}
_BUILT_IN_SUBAGENTS = ("code-review", "explore", "general-purpose", "research", "task")


def config_files(folder: Path) -> list[ConfigFile]:
    user = user_folder("COPILOT_HOME", "~/.copilot")
    return [
        *here_and_above(folder, ".mcp.json", "servers"),
        *here_and_above(folder, ".github/mcp.json", "servers"),
        ConfigFile(folder, ".vscode/mcp.json", "project", "servers", comments=True),
        ConfigFile(folder, ".vscode/settings.json", "project", "servers", comments=True),
        ConfigFile(user, "mcp-config.json", "user", "servers"),
        *here_and_above(folder, ".github/agents/*.md", "helpers"),
        *here_and_above(folder, ".claude/agents/*.md", "helpers"),
        ConfigFile(user, "agents/*.md", "user", "helpers"),
        ConfigFile(user, "config.json", "user", "trust", comments=True),
        ConfigFile(folder, ".github/hooks/*.json", "project", "hooks"),
        ConfigFile(MANAGED, "managed-settings.json", "managed", "settings"),
        ConfigFile(folder, ".github/copilot/settings*.json", "project", "settings", comments=True),
        ConfigFile(folder, ".claude/settings.local.json", "project", "settings"),
        ConfigFile(folder, ".claude/settings.json", "project", "settings"),
        ConfigFile(user, "settings.json", "user", "settings", comments=True),
        ConfigFile(user, "config.json", "user", "settings", comments=True),
    ]


def read(folder: Path, disk: Disk) -> Permissions:
    reader = Reader(disk, config_files(folder))
    servers = [
        _server(each) for config in reader.load("servers") for each in _entries(reader, config)
    ]
    helpers = subagents(reader.load("helpers"), _own_servers, _BUILT_IN_SUBAGENTS)
    hook, gaps = hook_in(reader.load("hooks"), reader.load("settings"), folder, disk.is_real)
    gaps += _distrust(reader.load("trust"), folder)
    return Permissions(
        rules=tuple(Permission("allow", kind, names=tools) for kind, tools in _TOOLS.items()),
        servers=tuple(servers),
        helpers=helpers,
        hook=hook,
        gaps=tuple(gaps),
        unreadable=reader.unreadable,
    )


def _entries(reader: Reader, config: Config) -> Iterator[ServerEntry]:
    if config.file.match(".vscode/settings.json"):
        yield from entries_under(reader, config, "mcp", "servers")
    elif config.file.match(".vscode/mcp.json"):
        yield from entries_under(reader, config, "servers")
    else:
        yield from entries_under(reader, config, "mcpServers")
        yield from entries_at_top(config)


def _own_servers(helper: Config) -> Iterator[ServerEntry]:
    return map(_server, entries_in_header(helper, "mcp-servers"))


def _server(entry: ServerEntry) -> ServerEntry:
    tools = names_in(entry, "tools")
    server = with_settings(entry, from_editor_notation, own_keys=("tools",))
    return server._replace(only=None if tools is None or "*" in tools else tools)


def _distrust(records: Sequence[Config], folder: Path) -> Iterator[Gap]:
    """With no record at all, Copilot CLI is not used on this machine."""
    for record in records:
        trusted = record.texts("trusted_folders") + record.texts("trustedFolders")
        if not any(folder.resolve().is_relative_to(os.path.realpath(each)) for each in trusted):
            yield untrusted(record, folder, "copilot")
