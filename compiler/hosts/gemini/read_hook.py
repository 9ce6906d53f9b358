"""Whether Gemini CLI starts the guard, from the hooks in its settings."""

import re
from collections.abc import Iterator, Sequence
from typing import Any

from ...model.boundaries import Hook
from ...model.permissions import Gap
from ..mcp.hook_reading import guard_in
from ..mcp.reading import Config, strongest
from .policy import TOOLS

# In milliseconds. A time-out lets the call run, so a shorter one may come before the guard's own.
_DEFAULT_TIME_OUT = 60_000


def read_hook(settings: Sequence[Config]) -> tuple[Hook | None, list[Gap]]:
    for config in settings:
        for group in config.items("hooks", "BeforeTool"):
            handlers = group.get("hooks") if isinstance(group, dict) else None
            for handler in handlers if isinstance(handlers, list) else ():
                if command := _guard_of(handler):
                    gaps = list(_switched_off(handler.get("name") or handler["command"], settings))
                    return None if gaps else _hook(command, group.get("matcher")), gaps
    return None, []


def _guard_of(handler: Any) -> tuple[str, ...] | None:
    if not isinstance(handler, dict) or handler.get("type") != "command" or handler.get("env"):
        return None
    time_out = handler.get("timeout", _DEFAULT_TIME_OUT)
    # Node's timer fires at once for a number that needs more than 31 bits.
    if not (isinstance(time_out, int) and _DEFAULT_TIME_OUT <= time_out < 2**31):
        return None
    return guard_in(handler.get("command"))


def _hook(command: tuple[str, ...], matcher: Any) -> Hook:
    unseen = [
        (kind, tool)
        for kind, tools in TOOLS.items()
        for tool in tools
        if not _matches(matcher, tool)
    ]
    return Hook(command, kinds=frozenset(TOOLS), unseen=tuple(unseen))


def _matches(matcher: Any, tool: str) -> bool:
    try:
        return matcher in (None, "", "*") or bool(re.search(matcher.strip(), tool))
    except (re.error, AttributeError):
        return False


def _switched_off(name: str, settings: Sequence[Config]) -> Iterator[Gap]:
    """The strongest file's `enabled` counts, and every file's list."""
    deciding = strongest(settings, "hooksConfig", "enabled")
    if deciding and not deciding.get("hooksConfig", "enabled"):
        message = "has `hooksConfig.enabled` off in gemini, which then skips the guard"
        yield Gap(deciding.finding(message, "remove that setting"), undoes_guard=True)
    for config in settings:
        if name in config.texts("hooksConfig", "disabled"):
            message = "has the guard in `hooksConfig.disabled`, so gemini skips it"
            yield Gap(config.finding(message, "take it out of that list"), undoes_guard=True)
