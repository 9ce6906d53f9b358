"""Whether an agent has a tool, how, and why."""

from typing import NamedTuple

from ..model.findings import Location
from ..model.host_tools import HOST_TOOLS
from ..model.roles import Statement
from ..model.words import quote
from ..policy.keys.trusted import TRUSTED
from .graph import LISTED, Graph
from .subjects import Peers

CALLABLE = ("direct", "on_demand", "activatable", "host")


class _Status(NamedTuple):
    tool: str
    exposure: str | None
    status: str
    reason: str
    at: Location | None
    path: tuple[str, ...]
    access: str | None


class ToolStatus(_Status):
    """`exposure` is one of CALLABLE, `dormant`, `indirect`, or None if no path leads to it."""

    # Programs unpack the tuple, so what is added stands beside it.
    conditions: tuple[str, ...] = ()


def exposures(peers: Peers, graph: Graph) -> dict[str, str]:
    """Every tool to which a path leads, with the most immediate way in which it is exposed."""
    found: dict[str, str] = dict.fromkeys(graph.reach(peers), "indirect")
    for tool, accesses in peers.surface.by_tool.items():
        exposure = accesses[0].exposure
        found[tool] = "activatable" if exposure == "searchable" else exposure
    return found


def conditions(peers: Peers, tool: str) -> frozenset[str]:
    """What must hold for a call to go through, by whichever access it is made."""
    accesses = peers.surface.by_tool.get(tool)
    if not accesses:
        return frozenset()
    return frozenset.intersection(*(frozenset(access.terms.words) for access in accesses))


def status_of(tool: str, exposure: str | None, peers: Peers, graph: Graph) -> ToolStatus:
    known = graph.toolbox.tools.get(tool)
    access = known.access if known else None
    if tool in HOST_TOOLS:
        access = "agent"
    denial = peers.role.denies.get(tool)
    if exposure is None:
        return _out_of_reach(tool, access, denial)

    way = graph.way(peers, tool)
    at = None
    if isinstance(way.source, Statement):
        status, reason, at = "granted", f"granted by {_statement(way.source)}", way.source.at
        if exception := peers.role.excepted.get(way.first):
            reason = f"granted by an exception until {exception.until}: {quote(exception.why)}"
        if way.first in peers.surface.added:
            reason += f", and added by the {peers.surface.by_tool[way.first][0].added_by}"
    elif way.source == LISTED:
        status, reason = "ungranted", "in the artifact, though the policy does not grant it"
    else:
        status, reason = way.source, f"added by the {way.source}"
        if way.first in HOST_TOOLS:
            reason += f" ({'; '.join(each.name for each in peers.surface.by_tool[way.first])})"
            at = graph.first_agent(peers).setting_at("host")
    if exposure == "indirect":
        status = "indirect"
        if way.first in graph.toolbox.aliases.get(tool, ()):
            reason = f"another name for {quote(way.first)}, {reason}"
        else:
            reason = f"reached through {quote(way.first)}, {reason}"
    if denial:
        reason += f", although denied by {_statement(denial)}"
    terms = tuple(sorted(conditions(peers, tool)))
    if terms:
        reason += f"; only if {' and '.join(terms)}"
    if trust := TRUSTED.of(peers.role).get(tool):
        reason += f"; trusted to go round safeguards by {_statement(trust)}"
    found = ToolStatus(
        tool=tool,
        exposure=exposure,
        status=status,
        reason=reason,
        at=at,
        path=way.path,
        access=access,
    )
    found.conditions = terms
    return found


def _out_of_reach(tool: str, access: str | None, denial: Statement | None) -> ToolStatus:
    status, reason, at = "never-granted", "never granted", None
    if denial:
        status, reason, at = "denied", f"denied by {_statement(denial)}", denial.at
    elif access is None:
        reason += ": it is unreviewed"
    elif access != "agent":
        reason += f": it is `{access}`, so only `privileged` can"
    return ToolStatus(
        tool=tool, exposure=None, status=status, reason=reason, at=at, path=(), access=access
    )


def _statement(statement: Statement) -> str:
    kind = "built-in role" if statement.built_in else "role"
    what = statement.key if statement.exact else f"{statement.key}: {statement.selector}"
    return f"{quote(what)} in {kind} {quote(statement.role)}"
