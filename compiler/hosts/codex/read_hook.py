"""Whether Codex starts the guard, from its hook files and its record of the hooks that it trusts."""

import hashlib
import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from ...model.boundaries import Hook
from ...model.host_tools import AGENTS, READ, SHELL, WEB, WRITE
from ...model.permissions import Gap, Permissions
from ..mcp.hook_reading import guard_in
from ..mcp.reading import Config, strongest, value_in
from ..mcp.shapes import wrong_key

# By the names that a hook's matcher sees.
_HOOKED = {
    SHELL: ("Bash",),
    READ: ("view_image",),
    WRITE: ("apply_patch",),
    WEB: ("webrun",),
    AGENTS: ("spawn_agent", "collaborationspawn_agent"),
}
_DEFAULT_TIME_OUT = 600
# A time-out lets the call run, so it must be well past the guard's own.
_SHORTEST_TIME_OUT = 60
_UNTIL_TRUSTED = (
    "codex skips the guard, and so runs unlisted commands unasked, until you trust its hook"
)
_HANDLER = {
    "type!": {"command", "mcp_tool", "prompt", "agent"},
    "command": str,
    "timeout": range(2**63),
    "async": bool,
}
_EVENTS = (
    *("PreToolUse", "PermissionRequest", "PostToolUse", "PreCompact", "PostCompact", "Stop"),
    *("SessionStart", "SessionEnd", "UserPromptSubmit", "SubagentStart", "SubagentStop"),
)
_GROUP = {"matcher": (str, type(None)), "hooks": [_HANDLER]}
_HOOKS = {"hooks": {event: [_GROUP] for event in _EVENTS}}


class Guard(NamedTuple):
    """`key` and `digest` are what Codex records when a person trusts the hook."""

    command: tuple[str, ...]
    kinds: frozenset[str]
    key: str
    digest: str


def with_guard(
    permissions: Permissions,
    hook_files: Sequence[Config],
    layers: Sequence[Config],
    requirements: Sequence[Config],
) -> Permissions:
    files = [*hook_files, *layers]
    gaps = list(_hooks_switched_off(files, layers, requirements))
    guard = None if gaps else _find_guard(files)
    if guard is None:
        return replace(permissions, gaps=(*permissions.gaps, *gaps))
    # With no file of the user's, Codex is not used on this machine, and nothing is known of trust.
    records = [config for config in layers if config.scope == "user"]
    gaps += [gap for record in records for gap in _hook_distrusted(guard, record)]
    lets_through = [_UNTIL_TRUSTED] if gaps or not records else []
    # An agent with a sandbox has `files`, `web` or `commands`, and so relies on a person's answers.
    gaps += _answers_for_a_person(files, layers) if permissions.sandbox else ()
    unseen = [(WEB, "web_search")] if WEB not in permissions.tools("deny") else []
    if value_in(layers, "features", "unified_exec_tty") is not False:
        unseen.append((SHELL, "write_stdin"))
    return replace(
        permissions,
        hook=Hook(guard.command, guard.kinds, unseen=tuple(unseen)),
        lets_through=(*permissions.lets_through, *lets_through),
        gaps=(*permissions.gaps, *gaps),
    )


def _find_guard(files: Sequence[Config]) -> Guard | None:
    for config in files:
        if _skipped_for(config):
            continue
        for group_number, group in enumerate(config.items("hooks", "PreToolUse")):
            for number, handler in enumerate(group.get("hooks", ())):
                command = guard_in(handler.get("command"))
                if command and _is_waited_for(handler):
                    kinds = _kinds_matched(group.get("matcher"))
                    key = f"{config.file.parent.resolve() / config.file.name}:pre_tool_use"
                    return Guard(
                        command, kinds, f"{key}:{group_number}:{number}", _digest(group, handler)
                    )
    return None


def _skipped_for(config: Config) -> str | None:
    """What makes Codex skip all the hooks in a file."""
    if config.file.suffix == ".json":
        if config.has_bom:
            return "a byte order mark"
        for key in sorted(config.data.keys() - {"description", "hooks"}):
            return f"the unknown key `{key}`"
    wrong = wrong_key(config.data, _HOOKS)
    return wrong and f"a value of the wrong shape under `{wrong}`"


def _is_waited_for(handler: dict[str, Any]) -> bool:
    is_patient = handler.get("timeout", _DEFAULT_TIME_OUT) >= _SHORTEST_TIME_OUT
    return handler["type"] == "command" and is_patient and not handler.get("async")


def _kinds_matched(matcher: str | None) -> frozenset[str]:
    """A matcher of plain names is exact. Any other is a regular expression, which is not read."""
    if matcher in (None, "", "*", ".*"):
        return frozenset(_HOOKED)
    names = set(matcher.split("|")) if matcher and re.fullmatch(r"[\w|]+", matcher) else set()
    return frozenset(kind for kind, tools in _HOOKED.items() if names.issuperset(tools))


def _digest(group: dict[str, Any], handler: dict[str, Any]) -> str:
    fields = {"timeout": _DEFAULT_TIME_OUT, "async": False}
    known = ("type", "command", "timeout", "statusMessage")
    fields |= {key: handler[key] for key in known if handler.get(key) is not None}
    identity: dict[str, Any] = {"event_name": "pre_tool_use", "hooks": [fields]}
    if group.get("matcher") is not None:
        identity["matcher"] = group["matcher"]
    text = json.dumps(identity, sort_keys=True, separators=(",", ":"), ensure_ascii=False)
    return f"sha256:{hashlib.sha256(text.encode(errors='replace')).hexdigest()}"


def _hooks_switched_off(
    files: Sequence[Config], layers: Sequence[Config], requirements: Sequence[Config]
) -> Iterator[Gap]:
    for config in files:
        is_the_projects = config.scope == "project" and config.file.suffix == ".json"
        if is_the_projects and (cause := _skipped_for(config)):
            message = f"has hooks in a file with {cause}, so codex skips them all"
            yield Gap(config.finding(message, "correct the file"), undoes_guard=True)
    for feature in ("hooks", "codex_hooks"):
        deciding = strongest([*requirements, *layers], "features", feature)
        if deciding and deciding.get("features", feature) is False:
            message = f"has `features.{feature}` off in codex, which then skips the guard"
            yield Gap(deciding.finding(message, "remove that setting"), undoes_guard=True)
    for config in requirements:
        if config.get("allow_managed_hooks_only"):
            message = "has `allow_managed_hooks_only` in the requirements of codex, "
            message += "which then skips the guard"
            help = "ask your administrator to change it"
            yield Gap(config.finding(message, help), undoes_guard=True)


def _hook_distrusted(guard: Guard, record: Config) -> Iterator[Gap]:
    """Any change to a hook, or to its place in the file, needs a person's trust again."""
    state = record.get("hooks", "state", guard.key)
    state = state if isinstance(state, dict) else {}
    if state.get("trusted_hash") != guard.digest or state.get("enabled") is False:
        message = "has a guard that codex skips, since you have not trusted its hook or have it off"
        help = "start `codex` in the agent's folder, and trust the hook under `/hooks`"
        yield Gap(record.finding(message, help), undoes_guard=True)


def _answers_for_a_person(files: Sequence[Config], layers: Sequence[Config]) -> Iterator[Gap]:
    for config in files:
        if config.items("hooks", "PermissionRequest"):
            message = "has a `PermissionRequest` hook in codex, which can answer for a person"
            yield Gap(config.finding(message, "remove that hook"), undoes_guard=True)
    reviewer = strongest(layers, "approvals_reviewer")
    if reviewer and reviewer.get("approvals_reviewer") != "user":
        message = "has `approvals_reviewer` in codex, by which a model answers for a person"
        yield Gap(reviewer.finding(message, "set it to `user`"), undoes_guard=True)
