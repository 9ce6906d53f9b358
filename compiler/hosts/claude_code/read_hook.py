"""The guard, as Claude Code's settings start it, and the settings that switch it off."""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from ...model.boundaries import Hook
from ...model.permissions import Gap
from ...model.words import quote
from ..mcp.hook_reading import guard_in
from ..mcp.reading import Config, strongest

# With any other field, such as `async` or `if`, a handler may not run, or may not block.
_PLAIN_FIELDS = {"type", "command", "timeout", "onFailure", "statusMessage"}
# The guard reads a line as bash does.
_NOT_READ = ("PowerShell",)


def hook_in(
    settings: Sequence[Config], tools_on: Mapping[str, Sequence[str]]
) -> tuple[Hook | None, list[Gap]]:
    """`tools_on` has the tools of each kind that no rule denies."""
    handlers = [
        (command, str(group.get("matcher") or "*"))
        for config in settings
        for group in config.items("hooks", "PreToolUse")
        if isinstance(group, dict) and isinstance(group.get("hooks"), list)
        for command in filter(None, map(_blocking_guard, group["hooks"]))
    ]
    gaps = list(_switched_off(settings))
    if gaps or not handlers:
        return None, gaps
    command = handlers[0][0]
    matchers = [matcher for each, matcher in handlers if each == command]

    def is_seen(tool: str) -> bool:
        return any(_fits(matcher, tool) for matcher in matchers)

    kinds = {kind for kind, tools in tools_on.items() if all(map(is_seen, tools))}
    unread = tuple(tool for tools in tools_on.values() for tool in tools if tool in _NOT_READ)
    sees_all = not {"*", ".*"}.isdisjoint(matchers)
    return Hook(command, frozenset(kinds), sees_helpers=sees_all, unread=unread), []


def _blocking_guard(handler: Any) -> tuple[str, ...] | None:
    if not isinstance(handler, dict) or not handler.keys() <= _PLAIN_FIELDS:
        return None
    if (handler.get("type"), handler.get("onFailure")) != ("command", "block"):
        return None
    return guard_in(handler.get("command"), "CLAUDE_PROJECT_DIR")


def _fits(matcher: str, tool: str) -> bool:
    """Any other regular expression counts as no match, since Python may read it differently."""
    is_list = re.fullmatch(r"[\w|]+", matcher)
    return tool in matcher.split("|") if is_list else matcher in ("*", ".*")


def _switched_off(settings: Sequence[Config]) -> Iterator[Gap]:
    managed = [config for config in settings if config.scope == "managed"]
    for key, configs in [
        (("disableAllHooks",), settings),
        (("env", "CLAUDE_CODE_SIMPLE"), settings),
        (("env", "CLAUDE_CODE_SAFE_MODE"), settings),
        (("allowManagedHooksOnly",), managed),
        (("strictPluginOnlyCustomization",), managed),
    ]:
        config = strongest(configs, *key)
        value = config.get(*key) if config else None
        is_on = "hooks" in value if isinstance(value, list) else value not in (None, False, "", "0")
        if config and is_on:
            name = quote(".".join(key))
            message = f"has {name} in the settings of claude-code, which then runs no guard"
            help = "ask your administrator to remove it" if config in managed else "remove it"
            yield Gap(config.finding(message, help), undoes_guard=True)
