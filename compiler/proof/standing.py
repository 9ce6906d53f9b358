"""Where each tool stands for an agent, and why."""

from typing import NamedTuple

from ..model.findings import Location
from ..model.roles import Statement
from ..model.words import quote
from .case import Case
from .graph import LAUNCHER, Graph

CALLABLE = ("direct", "on_demand", "activatable")


class Standing(NamedTuple):
    """`exposure` is one of CALLABLE, `dormant` (admitted, but off), `indirect`, or None if no path leads to it."""

    tool: str
    exposure: str | None
    status: str
    reason: str
    at: Location | None
    path: tuple[str, ...]
    access: str | None


def exposures(case: Case, graph: Graph) -> dict[str, str]:
    """Every tool to which a path leads, by policy name."""
    surface = case.surface
    found = dict.fromkeys(graph.reach(case), "indirect") | dict.fromkeys(case.held, "dormant")
    for exposure, names in (
        ("activatable", surface.activatable | surface.searchable),
        ("on_demand", surface.on_demand),
        ("direct", surface.direct),
    ):
        found |= dict.fromkeys(surface.named(names), exposure)
    return found


def standing(case: Case, graph: Graph, tool: str, exposure: str | None) -> Standing:
    known = graph.toolbox.tools.get(tool)
    access = known.access if known else None
    denial = case.role.denies.get(tool)
    if exposure is None:
        if denial:
            return Standing(tool, None, "denied", f"denied by {_statement(denial)}", denial.at, (), access)
        why = {None: ": it is unreviewed", "agent": ""}.get(access, f": it is `{access}`, so only `privileged` can")
        return Standing(tool, None, "never-granted", f"never granted{why}", None, (), access)

    route = graph.route(case, tool)
    source = route.source
    at = source.at if isinstance(source, Statement) else None
    if isinstance(source, Statement):
        status, reason = "granted", f"granted by {_statement(source)}"
        if route.first in case.surface.added:
            reason += ", and added by the launcher"
    elif source == LAUNCHER:
        status, reason = "launcher", "added by the launcher"
    else:
        status, reason = "ungranted", "in the artifact, though the policy does not grant it"
    if exposure == "indirect":
        status, reason = "indirect", f"reached through {quote(route.first)}, {reason}"
    if denial:
        reason += f", although denied by {_statement(denial)}"
    return Standing(tool, exposure, status, reason, at, route.path, access)


def _statement(statement: Statement) -> str:
    kind = "built-in role" if statement.built_in else "role"
    what = statement.key if statement.exact else f"{statement.key}: {statement.selector}"
    return f"{quote(what)} in {kind} {quote(statement.role)}"
