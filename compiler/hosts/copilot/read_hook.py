"""The guard, as Copilot's hook files start it, and what keeps it from running."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from ...artifacts.git import repository_root
from ...formats.text import shown
from ...model import ids
from ...model.boundaries import Hook
from ...model.findings import Finding, Location
from ...model.permissions import Gap
from ..mcp.hook_reading import guard_in
from ..mcp.reading import EVERY_KIND, Config

# With any other field, such as `matcher` or `env`, a handler may not run the guard on every call.
_PLAIN_FIELDS = {"type", "bash", "powershell", "timeoutSec"}
# Copilot runs the call when a hook times out, so the guard must be the first to give up.
_SHORTEST_TIMEOUT = 3600


def hook_in(
    hook_files: Sequence[Config], settings: Sequence[Config], folder: Path, is_real: bool
) -> tuple[Hook | None, list[Gap]]:
    commands = [
        command
        for config in hook_files
        if _is_loaded(config)
        for command in filter(None, map(_blocking_guard, config.items("hooks", "preToolUse")))
    ]
    gaps = list(_switched_off(settings))
    if is_real and repository_root(folder) != folder.resolve():
        gaps.append(_not_at_the_top(folder))
    if gaps or not commands:
        return None, gaps
    return Hook(commands[0], EVERY_KIND, sees_helpers=True), []


def _is_loaded(config: Config) -> bool:
    """A file with anything but the guard's event counts as broken, which is the safe mistake."""
    handlers = config.items("hooks", "preToolUse")
    return (
        config.data == {"version": 1, "hooks": {"preToolUse": handlers}}
        and all(map(_blocking_guard, handlers))
        and not config.has_bom
    )


def _blocking_guard(handler: Any) -> tuple[str, ...] | None:
    if not isinstance(handler, dict) or not handler.keys() <= _PLAIN_FIELDS:
        return None
    timeout = handler.get("timeoutSec")
    if handler.get("type") != "command" or type(timeout) is not int or timeout < _SHORTEST_TIMEOUT:
        return None
    return guard_in(handler.get("bash"), "COPILOT_PROJECT_DIR")


def _switched_off(settings: Sequence[Config]) -> Iterator[Gap]:
    for config in settings:
        is_managed = config.scope == "managed"
        for key in ("disableAllHooks", "allowManagedHooksOnly")[: 2 if is_managed else 1]:
            if config.get(key):
                message = f"has `{key}` in the settings of copilot, which then runs no guard"
                help = "ask your administrator to remove it" if is_managed else "remove it"
                yield Gap(config.finding(message, help), undoes_guard=True)


def _not_at_the_top(folder: Path) -> Gap:
    finding = Finding(
        rule=ids.HOST_SETTINGS,
        message="has no guard on copilot, which loads hooks only at the top of a git repository",
        at=Location(shown(folder / ".github/hooks")),
        help="run `git init` in its body, or make the top of the repository its body",
    )
    return Gap(finding, undoes_guard=True)
