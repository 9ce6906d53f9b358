"""Tools of an agent that now call another server, or another tool of it."""

from collections.abc import Iterator
from functools import lru_cache
from typing import Any

from ..formats.secrets import has_secret
from ..model.catalog import Toolbox
from ..model.server import SECTIONS, Server
from ..model.surface import Access, Surface
from ..model.weakening import ToolMatch
from ..model.words import listing, quote
from .tools import match_tools

# `store` only repeats a path that stands in another setting, and `timeout` opens nothing.
_PLAIN_SETTINGS = ("command", "args", "url", "cwd", "auth")


def server_changes(old: Surface, new: Surface, tools: ToolMatch) -> tuple[str, ...]:
    """Describes each change. It is new access, since nothing shows that the new server does less."""
    old_servers = {server.name: server.settings for server in old.servers}
    new_servers = {server.name: server.settings for server in new.servers}
    moves, renames = _moves(old.accesses, new.accesses, tools.old, tools.new)
    lines = list(renames)
    for (was, now), names in moves.items():
        for change in _changes(old_servers.get(was, {}), new_servers.get(now, {})):
            lines.append(f"server {quote(now)} changes {change}; this touches {listing(names, 5)}")
    return tuple(lines)


# Agents of one role differ in their keys and stores, and share their accesses.
@lru_cache(maxsize=256)
def _moves(
    old: frozenset[Access], new: frozenset[Access], old_toolbox: Toolbox, new_toolbox: Toolbox
) -> tuple[dict[tuple[str, str], set[str]], list[str]]:
    """The tools that go from each old server to each new one, and those that change on it."""
    tools = match_tools(old_toolbox, new_toolbox)
    before = {}
    for access in old:
        for tool in tools.now([access.tool]) or [access.tool]:
            if access.calls:
                before[tool, access.name] = access.calls
    by_tool = {tool: call for (tool, _), call in sorted(before.items())}
    moves: dict[tuple[str, str], set[str]] = {}
    renames = set()
    for access in sorted(new, key=lambda access: access.name):
        was = before.get((access.tool, access.name)) or by_tool.get(access.tool)
        if was is None or access.calls is None:
            continue
        (old_server, old_name), (new_server, new_name) = was, access.calls
        moves.setdefault((old_server, new_server), set()).add(access.tool)
        if old_name != new_name:
            renames.add(
                f"{quote(access.tool)} calls {quote(new_name)}, and called {quote(old_name)}"
            )
    return moves, sorted(renames)


def _changes(old: Server, new: Server) -> Iterator[str]:
    before, after = _flat(old), _flat(new)
    for setting in sorted(before.keys() | after.keys()):
        was, now = before.get(setting), after.get(setting)
        if was != now:
            yield f"{quote(setting)} from {_shown(setting, was)} to {_shown(setting, now)}"


def _flat(server: Server) -> dict[str, Any]:
    settings = {key: server[key] for key in _PLAIN_SETTINGS if server.get(key)}
    for section in SECTIONS:
        for name, text in server.get(section, {}).items():
            settings[f"{section}.{name}"] = text
    return settings


def _shown(setting: str, value: str | list[str] | None) -> str:
    if value is None:
        return "nothing"
    text = value if isinstance(value, str) else f"[{', '.join(value)}]"
    if setting != "auth" and has_secret(text, setting):
        return "what looks like a secret"
    return quote(text)
