"""The permissions that Cursor gives, from its hooks, its servers and the rules of its CLI."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from ...model.host_tools import AGENTS, READ, SHELL, WEB, WRITE
from ...model.permissions import Gap, Permission, Permissions, ServerEntry, matches
from ..interface import ConfigFile, Disk
from ..mcp.reading import Config, Reader, byte_order_marks
from ..mcp.server_entries import entries_under, from_editor_notation, with_settings

MANAGED = Path("/etc/cursor")

_TOOLS = {
    SHELL: ("Shell",),
    READ: ("Read", "Grep"),
    WRITE: ("Write", "Delete"),
    WEB: ("WebFetch",),
    AGENTS: ("Task",),
}
# The hooks that see every call of one kind.
_KIND_OF_EVENT = {"beforeShellExecution": SHELL, "subagentStart": AGENTS}


def config_files(folder: Path) -> list[ConfigFile]:
    return [
        ConfigFile(MANAGED, "hooks.json", "managed", "hooks"),
        ConfigFile(folder, ".cursor/hooks.json", "project", "hooks"),
        ConfigFile(folder, ".cursor/cli.json", "project", "rules", comments=True),
        ConfigFile(Path.home(), ".cursor/cli-config.json", "user", "rules", comments=True),
        ConfigFile(folder, ".cursor/mcp.json", "project", "servers", comments=True),
        ConfigFile(Path.home(), ".cursor/mcp.json", "user", "servers", comments=True),
    ]


def read(folder: Path, disk: Disk) -> Permissions:
    reader = Reader(disk, config_files(folder))
    hooks = reader.load("hooks")
    servers = []
    for config in reader.load("servers"):
        for entry in entries_under(reader, config, "mcpServers"):
            servers.append(with_settings(entry, from_editor_notation))
    denied = set()
    for event, kind in _KIND_OF_EVENT.items():
        if any(_always_blocks(config, event) for config in hooks):
            denied.add(kind)
    rules = [
        Permission("deny" if kind in denied else "allow", kind, names=tools)
        for kind, tools in _TOOLS.items()
    ]
    rules += _server_rules(reader.load("rules"), servers)
    return Permissions(
        rules=tuple(rules),
        servers=tuple(servers),
        gaps=(*byte_order_marks(hooks, "cursor"), *_overruling_hooks(hooks)),
        unreadable=reader.unreadable,
    )


def _always_blocks(config: Config, event: str) -> bool:
    """Exit status 2 blocks a call. Without `failClosed`, a hook that cannot start lets it run."""
    hooks = [hook for hook in config.items("hooks", event) if isinstance(hook, dict)]
    on_every_call = [hook for hook in hooks if hook.get("failClosed") and not hook.get("matcher")]
    blocks = any(hook.get("command") == "exit 2" for hook in on_every_call)
    return blocks and config.get("version") == 1


def _overruling_hooks(hooks: Sequence[Config]) -> Iterator[Gap]:
    for config in hooks:
        for event, kind in _KIND_OF_EVENT.items():
            is_other = config.get("hooks", event) and not _always_blocks(config, event)
            if config.scope == "managed" and is_other:
                message = (
                    f"has an enterprise hook for `{event}`, whose answer wins over the project's"
                )
                finding = config.finding(message, "ask your administrator to remove it")
                yield Gap(finding, denials=frozenset([kind]))


def _server_rules(
    configs: Sequence[Config], servers: Sequence[ServerEntry]
) -> Iterator[Permission]:
    for config in configs:
        for rule in config.texts("permissions", "deny"):
            if found := re.fullmatch(r"Mcp\(([^:]*):(.*)\)", rule):
                names = [server.name for server in servers if matches(found[1], server.name)]
                yield from (Permission("deny", found[2], server=name) for name in names)
