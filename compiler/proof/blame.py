"""From a route to the line that opens it, and the advice that closes it."""

from ..model.roles import Statement
from ..model.words import quote
from .case import Breach, Case
from .graph import LAUNCHER, Graph


def along_route(case: Case, graph: Graph, tool: str, message: str) -> Breach:
    route = graph.route(case, tool)
    first, source = quote(route.first), route.source
    breach = Breach(message, tool=tool, path=route.path)
    if source == LAUNCHER or route.first in case.surface.added:
        shell = " that has `bash`" if route.first.startswith("bg_") else ""
        return breach._replace(help=f"the launcher gives {first} to every office{shell}; no role can take it away")
    if not isinstance(source, Statement):
        return breach._replace(help=f"leave {first} out of the agent's allowlist", file=case.main_file)
    if source.built_in:
        help = f"{first} comes with built-in role `{source.role}`; deny it in a role of your own"
        return breach._replace(help=help, related=(("granted here", source.at),))
    if source.exact:
        return breach._replace(help=f"remove {first} from role {quote(source.role)}", at=source.at)
    help = f"narrow {quote(source.selector)} in role {quote(source.role)}, or deny {first}"
    return breach._replace(help=help, at=source.at)
