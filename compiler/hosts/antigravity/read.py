"""The permissions that Antigravity gives: all of its own tools, and the servers in its configs."""

from pathlib import Path

from ...model.host_tools import AGENTS, READ, SHELL, WEB, WRITE
from ...model.permissions import Permission, Permissions, ServerEntry
from ..interface import ConfigFile, Disk
from ..mcp.reading import Reader
from ..mcp.server_entries import entries_in_header, entries_under, field, names_in, with_settings

# Its documentation does not name its tools.
_TOOLS = {
    SHELL: "its shell",
    READ: "its file readers",
    WRITE: "its file writers",
    WEB: "its browser",
    AGENTS: "its subagents",
}


def config_files(folder: Path) -> list[ConfigFile]:
    return [
        ConfigFile(folder, ".agents/mcp_config.json", "project", "servers"),
        ConfigFile(Path.home(), ".gemini/config/mcp_config.json", "user", "servers"),
        ConfigFile(folder, ".agents/agents/**/*.md", "project", "helpers"),
    ]


def read(folder: Path, disk: Disk) -> Permissions:
    reader = Reader(disk, config_files(folder))
    servers: list[ServerEntry] = []
    for config in reader.load("servers"):
        servers += map(_server, entries_under(reader, config, "mcpServers"))
    helpers = {}
    for config in reader.load("helpers"):
        own_servers = tuple(map(_server, entries_in_header(config, "mcpServers")))
        helpers[str(config.file)] = Permissions(servers=own_servers)
    rules = [Permission("allow", kind, names=(tools,)) for kind, tools in _TOOLS.items()]
    for server in servers:
        for tool in sorted(names_in(server, "disabledTools") or ()):
            rules.append(Permission("deny", tool, server=server.name))
    return Permissions(
        rules=tuple(rules), servers=tuple(servers), helpers=helpers, unreadable=reader.unreadable
    )


def _server(entry: ServerEntry) -> ServerEntry:
    server = with_settings(entry, own_keys=("disabledTools",))
    return server._replace(is_off=field(entry, "disabled") is True)
