"""The agent's files hold every statement of its role, even in a rollback. No `trusted` excuses that."""

from collections.abc import Iterator
from dataclasses import replace

from ...enforce.guard_file import GUARD
from ...model import ids
from ...model.boundaries import Boundary, Guarding, patterns_under
from ...model.findings import Finding, Location, in_artifact
from ...model.words import listing
from ..graph import Graph
from ..subjects import Peers
from .held import is_sealed
from .statements import beyond, in_words, is_implied, statements_of, ungranted


def check(peers: Peers, graph: Graph) -> Iterator[Finding]:
    if not peers.has_policy:
        return
    guard, boundaries = peers.surface.guard, peers.role.boundaries
    written = guard.boundaries if guard else ()
    statements = list(statements_of(boundaries))
    if lost := [each for each in statements if not is_implied(each, written)]:
        yield _fault(f"has no rule for the guard that holds {_named(lost)}", in_artifact(GUARD))
    if added := list(ungranted(written, by=boundaries)):
        message = f"has a guard that approves what its role does not: {_named(added)}"
        yield _fault(message, in_artifact(GUARD))
    for host in guard.hosts if guard else ():
        if host.host is not None:
            yield from _on_host(host, statements, peers, graph)


def _on_host(
    host: Guarding, statements: list[Boundary], peers: Peers, graph: Graph
) -> Iterator[Finding]:
    at = graph.first_agent(peers).setting_at("host")
    if host.hook is None and (statements or host.compiled_hook):
        what = _named(statements) or "its own rules"
        yield _fault(f"has no guard on {host.host}, so nothing checks {what}", at)
    compiled = host.compiled_sandbox.sealed if host.compiled_sandbox else ()
    unsealed = [
        each
        for each in statements
        if is_sealed(each, compiled, graph.toolbox)
        and not is_sealed(each, host.sealed, graph.toolbox)
    ]
    if unsealed:
        fault = _fault(f"has no sandbox on {host.host} that seals {_named(unsealed)}", at)
        yield replace(fault, help=_how_to_seal(unsealed, host)) if host.sandbox else fault


def _how_to_seal(unsealed: list[Boundary], host: Guarding) -> str:
    """The sandbox is on, so it is a setting that is not amac's which opens it."""
    open_hosts = Boundary("web", tuple(patterns_under("web", host.sealed)))
    for statement in unsealed:
        if statement.key == "web" and (more := list(beyond(open_hosts, statement.patterns))):
            return f"its settings also open {listing(more, 4)}: remove those rules, or add that to `web`"
    return "run `amac apply`; if that changes nothing, remove your own setting that opens it"


def _named(statements: list[Boundary]) -> str:
    return listing(map(in_words, statements), 4)


def _fault(message: str, at: Location) -> Finding:
    help = "run `amac compile`, then `amac apply`"
    return Finding(rule=ids.LIMIT_BYPASS, message=message, at=at, help=help)
