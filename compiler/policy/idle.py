"""Finds safeguards that bind nothing: those on a tool that is gone, or on a mistaken folder."""

import os
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path

from ..catalog.selectors import Matcher
from ..model import ids
from ..model.catalog import Toolbox, Word
from ..model.findings import Finding
from ..model.limits import ABOUT_PATHS
from ..model.policy import Policy
from ..model.roles import Agent
from ..model.words import quote
from .keys import KEYS
from .keys.limits import LIMITS, LimitSpec

# How a .gitignore, a shell or Windows would spell a folder, and what to write instead.
_NOT_A_FOLDER = {
    re.compile(r"[*?[]|\{.*,.*\}|^!"): "is a pattern",
    re.compile(r"\$[\w{]|%\w+%"): "has a variable in it",
    re.compile(r"\\"): "has a backslash in it",
    re.compile(r"^\s|\s$|, "): "has a stray blank or comma in it",
}


def on_gone_tools(policy: Policy, toolbox: Toolbox) -> Iterator[Finding]:
    """Reports each safeguard whose tools are all gone: the server may only have renamed them."""
    gone = {name for name, tool in toolbox.tools.items() if tool.gone}
    matcher = Matcher(toolbox.tools, toolbox.covers, findings=[])
    for selector in _binding_selectors(policy) if gone else ():
        matched = toolbox.with_aliases(matcher.match(selector))
        if matched and matched <= gone:
            yield Finding(
                rule=ids.UNKNOWN_NAME,
                message=f"{quote(selector.text)} binds nothing: the server no longer has {quote(min(matched))}",
                at=selector.at,
                help="if the tool was renamed, write its new name here; if not, remove this one",
                tool=min(matched),
            )


def _binding_selectors(policy: Policy) -> Iterator[Word]:
    for role in policy.roles.values():
        for key in KEYS:
            yield from key.binds(key.written_in(role))
    for rule in policy.rules:
        for entry in rule.entries:
            yield from entry
    for test in policy.tests:
        yield from test.cannot
        if test.call:
            yield test.call.tool
    for spec in policy.sets.values():
        yield from spec.members


def on_mistaken_folders(
    policy: Policy, agents: Iterable[Agent], toolbox: Toolbox, root: Path
) -> Iterator[Finding]:
    """Reports each missing folder that plainly stands for another. `root` is the policy's folder."""
    limits = [limit for role in policy.roles.values() for limit in LIMITS.written_in(role)]
    if not limits:
        return
    bodies = _bodies_by_limit(agents)
    matcher = Matcher(toolbox.tools, toolbox.covers, findings=[])
    for limit in limits:
        for kind, folders in limit.conditions.items():
            for folder in folders if kind in ABOUT_PATHS else ():
                if os.path.lexists(root / os.path.expanduser(folder)):
                    continue
                starts = [
                    os.path.abspath(os.path.dirname(limit.at.file)),
                    *sorted(bodies[limit.at]),
                    *_server_arguments(matcher.match_all(limit.tools), toolbox),
                ]
                yield from _not_plain(folder, limit) or _elsewhere(
                    folder, folders, starts, limit, root
                )


def on_files_taken_for_folders(agents: Iterable[Agent], root: Path) -> Iterator[Finding]:
    """Reports a safeguard such as `.env/` where `.env` is a file, which it would not match."""
    for role, body in dict.fromkeys((agent.role, agent.body) for agent in agents if agent.body):
        for statement in role.boundary_statements:
            is_safeguard = statement.key in ("files.hidden", "files.read_only")
            for word in statement.patterns if is_safeguard else ():
                name = word.text.removesuffix("/")
                place = name[1:] if name.startswith("/") else os.path.expanduser(name)
                if name != word.text and os.path.isfile(root / os.path.expanduser(body) / place):
                    yield Finding(
                        rule=ids.UNKNOWN_NAME,
                        message=f"{quote(word.text)} matches only a folder, and that is a file",
                        at=word.at,
                        help=f"write {quote(name)}",
                    )


def _bodies_by_limit(agents: Iterable[Agent]) -> defaultdict[object, set[str]]:
    of_role = defaultdict(set)
    for agent in agents:
        if agent.body:
            of_role[agent.role].add(agent.body)
    bodies: defaultdict[object, set[str]] = defaultdict(set)
    for role, its_bodies in of_role.items():
        for limit in role.limits:
            bodies[limit.at] |= its_bodies
    return bodies


def _server_arguments(tools: Iterable[str], toolbox: Toolbox) -> Iterator[str]:
    """The arguments of the tools' servers, any of which may be the folder that one works in."""
    for name in sorted({toolbox.tools[tool].catalog for tool in tools if tool in toolbox.tools}):
        yield from (toolbox.catalogs[name].server or {}).get("args", ())


def _not_plain(folder: str, limit: LimitSpec) -> list[Finding]:
    for spelling, fault in _NOT_A_FOLDER.items():
        if spelling.search(folder):
            message = f"{quote(folder)} {fault}, and a limit takes each folder by its plain name"
            return [_fault(message, _plain_advice(folder), limit)]
    return []


def _plain_advice(folder: str) -> str:
    plain = re.sub(r"^(\$HOME|\$\{HOME\}|%USERPROFILE%)", "~", folder.strip().replace("\\", "/"))
    plain = re.sub(r"(/\*+)+$", "", plain)
    if any(spelling.search(plain) for spelling in _NOT_A_FOLDER):
        return "list each file or folder, by its path from the policy's folder"
    return f"write {quote(plain)}, which covers everything inside it"


def _elsewhere(
    folder: str, listed: Iterable[str], starts: Iterable[str], limit: LimitSpec, root: Path
) -> Iterator[Finding]:
    """Reports a folder that exists in one of `starts`, or without its leading `/`."""
    for start in dict.fromkeys([*starts, "."]):
        there = root / os.path.expanduser(start) / folder.lstrip("/")
        if not os.path.lexists(there):
            continue
        meant = os.path.relpath(there, root)
        if meant not in map(os.path.normpath, listed):
            message = f"there is no {quote(folder)}, and there is {quote(meant)}"
            help = f"write {quote(meant)}: a limit's folders start at the main policy's folder"
            yield _fault(message, help, limit)
            return


def _fault(message: str, help: str, limit: LimitSpec) -> Finding:
    return Finding(rule=ids.UNKNOWN_NAME, message=message, at=limit.at, help=help)
