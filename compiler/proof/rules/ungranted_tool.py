"""Every callable tool was granted, or added by the launcher."""

from collections.abc import Iterator, Sequence

from ...load.built_in import fixed
from ...model.roles import Rule
from ...model.surface import HELPER
from ...model.words import quote
from ..blame import along_route
from ..case import Breach, Case
from ..graph import Graph


def check(case: Case, graph: Graph, rules: Sequence[Rule]) -> Iterator[Breach]:
    role, helper = case.role, case.helper
    for tool in sorted(case.held - role.grants.keys() - case.surface.added):
        message = f"has {quote(tool)}, which role {quote(role.name)} does not grant"
        breach = along_route(case, graph, tool, message)
        related = ((f"role {quote(role.name)} is here", role.at),) if role.at else ()
        yield breach._replace(related=related, dated=True)

    if case.surface.helper is not None and helper is None:
        message = "has a helper card that the policy does not declare"
        yield Breach(message, "give the agent `helper: ROLE`, or remove the card", file=HELPER, dated=True)
    for tool in sorted(case.helped):
        path = (role.name, fixed("pi")["spawn"], helper.name if helper else HELPER, tool)
        grant = helper.grants.get(tool) if helper else None
        if tool not in case.held:
            message = f"has a helper with {quote(tool)}, which it does not have itself"
            help = "a helper's tools must lie within its parent's: take it from one, or give it to the other"
            at = grant.at if grant and not grant.built_in else None
            yield Breach(message, help, tool, at=at, file=None if grant else HELPER, path=path)
        elif helper and not grant:
            message = f"has a helper with {quote(tool)}, which role {quote(helper.name)} does not grant"
            yield Breach(message, "take it off the helper's card", tool, file=HELPER, path=path, dated=True)
