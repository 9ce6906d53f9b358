"""Compares an agent's role with a baseline's, one safeguard at a time.

A safeguard on something that the agent cannot do at all needs no line in its role.
"""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from ..catalog.more_commands import command_table
from ..model.boundaries import Boundary, patterns_under
from ..model.catalog import Tool
from ..model.findings import Location, editable
from ..model.host_tools import BASH, HOST_TOOLS, KIND_BY_PLAIN_NAME, READ, SHELL, WEB, WRITE
from ..model.roles import Role
from ..model.surface import Names
from ..model.weakening import ToolMatch
from ..model.words import listing, quote
from ..policy.baseline import Baseline
from ..policy.command_cover import interpreters
from ..policy.keys.ask import ASK
from ..policy.keys.commands import command_rules
from ..policy.keys.limits import LIMITS
from ..proof.boundaries.statements import ONLY_HERE, in_words, statements_of
from ..proof.subjects import Peers
from .boundaries import is_kept
from .catalogs import vouched_commands, weakened_entries

# Another version of a server has other definitions, and that takes no safeguard away.
_ABOUT_VERSIONS = ("digest", "gone", "marks", "server")


class Shortfall(NamedTuple):
    """`safeguard` is its short name, such as `git push`. `message` follows an agent's name."""

    safeguard: str
    message: str
    at: Location | None


def shortfalls(
    baseline: Baseline, peers: Peers, reach: Names, tools: ToolMatch
) -> Iterator[Shortfall]:
    """What the agents lack. The proof then looks at denials, rules and doors."""
    yield from _of_tools(baseline.role, peers, reach, tools)
    yield from _of_plain_names(baseline.role, peers, reach)
    for statement in _boundaries(baseline.role):
        if peers.surface.has_unknown_host or _can_go_against(statement, peers, reach, tools):
            yield from _of_boundary(statement, baseline.role, peers, tools)
    yield from _of_catalogs(baseline, reach, tools)


def short_name(statement: Boundary) -> str:
    is_whole_key = statement.key in (*ONLY_HERE, "commands.otherwise")
    return statement.key if is_whole_key else statement.patterns[0]


def line_of(statement: Boundary, role: Role) -> Location | None:
    return role.boundary_at(statement.key, ", ".join(statement.patterns) or "[]")


def _boundaries(role: Role) -> list[Boundary]:
    """`otherwise: ask` comes with any `commands`, so it counts only where it stands alone."""
    statements = list(statements_of(role.boundaries))
    if any(each.key in ("commands.ask", "commands.deny") for each in statements):
        return [each for each in statements if each != Boundary("commands.otherwise", ("ask",))]
    return statements


def _of_tools(was: Role, peers: Peers, reach: Names, tools: ToolMatch) -> Iterator[Shortfall]:
    within_reach = {old: new & reach for old, new in tools.successors.items()}
    now, tools = peers.role, tools._replace(successors=within_reach)
    for ask in dict.fromkeys(was.asks.values()):
        if any(ASK.compare(replace(was, asks=dict.fromkeys(ask.tools, ask)), now, tools)):
            yield Shortfall(ask.selector, _not_held(f"ask: {ask.selector}"), ask.at)
    for limit in was.limits:
        if any(LIMITS.compare(replace(was, limits=(limit,)), now, tools)):
            words = " and ".join(each.words for each in limit.limits)
            message = f"is not held to the baseline's limit that {words}"
            yield Shortfall(limit.arguments[0].text, message, limit.at)
    if editable(was.cap_at) and len(peers.surface.capped) > was.cap:
        yield Shortfall("cap", _not_held(f"cap: {was.cap}"), was.cap_at)
    for kind in HOST_TOOLS if peers.surface.has_unknown_host else ():
        if statement := was.denies.get(kind) or was.asks.get(kind):
            yield Shortfall(kind, _no_host(f"{statement.key}: {kind}"), statement.at)


def _of_plain_names(was: Role, peers: Peers, reach: Names) -> Iterator[Shortfall]:
    """On a host, a baseline's `deny: [write]` is about `host/write`."""
    for name, kind in {**KIND_BY_PLAIN_NAME, BASH: SHELL}.items():
        ask = None if kind in peers.surface.asked else was.asks.get(name)
        statement = was.denies.get(name) or ask
        if statement is None or kind in statement.tools:
            continue
        words = f"{statement.key}: {statement.selector}"
        if peers.surface.has_unknown_host:
            yield Shortfall(statement.selector, _no_host(words), statement.at)
        elif kind in reach:
            message = f"{_not_held(words)}: it has {quote(kind)}"
            yield Shortfall(statement.selector, message, statement.at)


def _can_go_against(statement: Boundary, peers: Peers, reach: Names, tools: ToolMatch) -> bool:
    def reaches(*kinds: str) -> bool:
        return any(not reach.isdisjoint(tools.old.covers[kind]) for kind in kinds)

    served = [tool for tool in map(tools.new.tools.get, reach) if tool and tool.on_server]
    if statement.key == "commands.ask" and SHELL in peers.role.asks:
        return False
    if statement.key.startswith("commands."):
        return reaches(SHELL)
    if statement.key == "web":
        return reaches(SHELL, WEB) or any(tool.urls for tool in served)
    if statement.key in ("files.write", "files.read_only"):
        writing = [tool for tool in served if tool.effects != {"read"}]
        return reaches(SHELL, WRITE) or any(map(_may_take_a_path, writing))
    return reaches(SHELL, READ, WRITE) or any(map(_may_take_a_path, served))


def _may_take_a_path(tool: Tool) -> bool:
    return bool(tool.paths or tool.roots) or tool.arguments is None


def _of_boundary(
    statement: Boundary, baseline: Role, peers: Peers, tools: ToolMatch
) -> Iterator[Shortfall]:
    own, table = peers.role.boundaries, command_table(tools.new)
    name, words, at = short_name(statement), in_words(statement), line_of(statement, baseline)
    if peers.surface.has_unknown_host:
        yield Shortfall(name, _no_host(words), at)
    elif not is_kept(statement, own, tools):
        yield Shortfall(name, _not_held(words), at)
    elif statement.key.startswith("commands."):
        accepted = set(patterns_under("commands.trusted", baseline.boundaries))
        if ways := set(interpreters(command_rules(own, table), table.commands)) - accepted:
            message = f"can get round {quote(words)} with code on the line of {listing(ways, 4)}"
            yield Shortfall(name, message, at)


def _of_catalogs(baseline: Baseline, reach: Names, tools: ToolMatch) -> Iterator[Shortfall]:
    """The proof believes the repository's catalogs, so they must be as strict as the baseline's."""
    for each in weakened_entries(tools):
        if each.kind not in _ABOUT_VERSIONS and not reach.isdisjoint(each.tools):
            message = f"has a catalog that is looser than the baseline's: {each.message}"
            yield Shortfall(each.kind, message, each.at)
    if baseline.role.boundaries and not reach.isdisjoint(tools.old.covers[SHELL]):
        for name, at in vouched_commands(tools).items():
            message = f"has a catalog that vouches for {quote(name)}, and the baseline's do not"
            yield Shortfall("commands", message, at)
    known = tools.now(tools.old.tools)
    for selector, at, covered in _sets_and_globs(baseline):
        catalogs = {tools.old.tools[name].catalog for name in covered & tools.old.tools.keys()}
        served = [each for name in catalogs for each in tools.servers.get(name, ()) if each.server]
        if unknown := reach.intersection(name for each in served for name in each.tools) - known:
            message = f"can reach {listing(unknown, 4)}, which the baseline's catalog lacks, "
            yield Shortfall(selector, f"{message}so {quote(selector)} may cover it", at)


def _sets_and_globs(baseline: Baseline) -> Iterator[tuple[str, Location, Names]]:
    """Each safeguard's selector that is no tool's name, with the tools that it covers."""
    role, toolbox = baseline.role, baseline.toolbox
    for statement in dict.fromkeys([*role.denies.values(), *role.asks.values()]):
        if not statement.exact:
            yield statement.selector, statement.at, statement.tools
    for limit in role.limits:
        for word in limit.selectors:
            if word.text not in toolbox.tools:
                yield word.text, limit.at, toolbox.covers.get(word.text, limit.tools)
    for rule in baseline.rules:
        for words, covered in zip(rule.written.entries, rule.entries, strict=True):
            for word in words:
                if word.text not in toolbox.tools:
                    yield word.text, word.at, toolbox.covers.get(word.text, covered)


def _not_held(statement: str) -> str:
    return f"is not held to the baseline's {quote(statement)}"


def _no_host(statement: str) -> str:
    return f"has no `host`, so nothing holds its host's own tools to {quote(statement)}"
