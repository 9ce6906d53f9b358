"""`allowedMcpServers` and `deniedMcpServers`, which pick servers by name, command or address."""

import os
import re
from collections.abc import Sequence
from typing import Any

from ...model.permissions import ServerEntry, matches
from ..mcp.reading import Config, value_in
from ..mcp.server_entries import field

_BY_ITS_COMMAND = (
    "`allowedMcpServers` admits it by its command or address, "
    "which the gateway's entry would not have"
)


def under_lists(server: ServerEntry, settings: Sequence[Config]) -> ServerEntry:
    """The entry, switched off if the lists shut it out. The lists of all files count together."""
    if any(_picks(each, server) for each in _listed(settings, "deniedMcpServers")):
        return server._replace(is_off=True)
    managed = [config for config in settings if config.scope == "managed"]
    sources = managed if value_in(managed, "allowManagedMcpServersOnly") else settings
    if not isinstance(value_in(sources, "allowedMcpServers"), list):
        return server
    allowed = _listed(sources, "allowedMcpServers")
    # Once the list has a command, or an address, a name admits no server of that sort.
    own_key = "serverUrl" if field(server, "url") else "serverCommand"
    exact = [each for each in allowed if own_key in each]
    if not any(_picks(each, server) for each in exact or allowed):
        return server._replace(is_off=True)
    if exact or any("serverCommand" in each for each in allowed):
        return server._replace(obstacle=server.obstacle or _BY_ITS_COMMAND)
    return server


def _listed(settings: Sequence[Config], key: str) -> list[dict[str, Any]]:
    return [each for config in settings for each in config.items(key) if isinstance(each, dict)]


def _picks(listed: dict[str, Any], server: ServerEntry) -> bool:
    url, args = field(server, "url"), field(server, "args")
    if isinstance(words := listed.get("serverCommand"), list):
        command = [field(server, "command"), *(args if isinstance(args, list) else [])]
        return list(map(_expanded, words)) == list(map(_expanded, command))
    if url and "serverUrl" in listed:
        pattern, address = _expanded(listed["serverUrl"]).lower(), _expanded(url).lower()
        return matches(pattern, address) or matches(f"{pattern}/*", f"{address}/")
    return listed.get("serverName") == server.name


def _expanded(word: Any) -> str:
    def value(found: re.Match[str]) -> str:
        return os.environ.get(found[1], found[0] if found[2] is None else found[2])

    return re.sub(r"\$\{(\w+)(?::-([^}]*))?\}", value, str(word))
